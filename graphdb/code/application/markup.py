"""XML as a tree that knows its lines. Nothing is fetched, and no entity is expanded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from xml.parsers import expat

from msgspec import Struct, field

_DEEPEST = 200


class MarkupError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line, self.message = line, message


class Element(Struct, array_like=True):
    tag: str
    attributes: dict[str, str]
    line: int
    children: list[Element] = field(default_factory=list)
    text: str = ""  # Its own, without its children's.

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def find(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def walk(self) -> Iterator[Element]:
        """Itself, and all in it, in the document's order."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += element.children[::-1]


def parse_xml(data: bytes, prefixes: Mapping[str, str] | None = None) -> Element:
    """A name in one of the namespaces of `prefixes` is `prefix:name`, and any other is bare."""
    parser = expat.ParserCreate(namespace_separator=" ")
    stack, texts = [Element("", {}, 0)], [list[str]()]

    def named(name: str) -> str:
        namespace, _, local = name.rpartition(" ")
        return f"{prefixes[namespace]}:{local}" if prefixes and namespace in prefixes else local

    def start(tag: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber
        if len(stack) > _DEEPEST:
            raise MarkupError(line, f"its elements are nested more than {_DEEPEST} deep")
        element = Element(named(tag), {named(key): attributes[key] for key in attributes}, line)
        stack[-1].children.append(element)
        stack.append(element)
        texts.append([])

    def end(_: str) -> None:
        stack.pop().text = "".join(texts.pop())

    def refuse(name: str, *_: object) -> None:
        message = f"it declares the entity {name!r}, and entities are never expanded"
        raise MarkupError(parser.CurrentLineNumber, message)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: texts[-1].append(text)
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        message = f"not well-formed XML: {expat.ErrorString(error.code)}"
        raise MarkupError(error.lineno, message) from None
    except (LookupError, ValueError) as error:
        raise MarkupError(1, f"its encoding can't be read: {error}") from None
    return stack[0].children[0]
