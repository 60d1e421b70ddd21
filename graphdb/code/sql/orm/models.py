"""Models as their users see them, and declarations as each framework's reader does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec import Struct, field, msgpack

from graphdb.code.facts import Key
from graphdb.code.sql.orm.sketch import Assignment, Body, Declaration, Sketch, Target, Term
from graphdb.code.sql.orm.sketch import qualified_name as dotted
from graphdb.code.sql.summary import Name

_BODY = msgpack.Decoder(Body)
USER = "<user>"  # Django's user model, whichever that is.


class Relation(Struct, array_like=True):
    target: Key
    many: bool = False
    through: Name | None = None  # The table between the two.


class Model(Struct, array_like=True):
    """`tables` are its own, then those of the models that it inherits from."""

    is_django: bool
    tables: list[Name]
    columns: dict[str, tuple[Name, str]] = field(default_factory=dict)  # By attribute.
    relations: dict[str, Relation] = field(default_factory=dict)
    lookups: dict[str, Relation] = field(default_factory=dict)  # As filters name them.
    managers: list[str] = field(default_factory=list)


class Registry(Struct):
    """`aliases` lead to models from `app.model`, from `USER`, and from the classes of managers."""

    models: dict[Key, Model] = field(default_factory=dict)
    aliases: dict[str, list[Key]] = field(default_factory=dict)


class File:
    def __init__(self, path: str, sketch: Sketch) -> None:
        self.path = path
        self.targets = sketch.targets
        self.ancestors = sketch.ancestors
        self._body = sketch.body

    @cached_property
    def body(self) -> Body:
        return _BODY.decode(self._body)

    @property
    def declarations(self) -> list[Declaration]:
        """Those that may matter."""
        every = self.body.declarations if self.ancestors else []
        return [each for each in every if each.key in self.ancestors]


class Expression:
    """A term of a declaration."""

    def __init__(self, file: File, number: int) -> None:
        self.file = file
        self.term: Term = file.body.terms[number]

    def __bool__(self) -> bool:
        return self.term.operation != "unknown"

    @property
    def text(self) -> str:
        """Of a string, or of the one that a call such as `_("Title")` is given."""
        if self.term.operation == "call" and self.called in (
            "_",
            "gettext",
            "gettext_lazy",
            "text",
        ):
            return self.argument(0).text
        return self.term.name if self.term.operation == "text" else ""

    @property
    def literal(self) -> str | None:
        if self.term.operation in ("text", "constant"):
            return None if self.term == Term("constant", "None") else self.term.name
        return self.text or None

    @property
    def flag(self) -> bool | None:
        return {"True": True, "False": False}.get(self.term.name) if self.literal else None

    @property
    def callee(self) -> Expression:
        return Expression(self.file, self.term.of if self.term.operation == "call" else 0)

    @property
    def called(self) -> str:
        """The last name of what is called, in the library's spelling if it is imported."""
        return self.callee.last_name

    @property
    def last_name(self) -> str:
        for target in self.targets:
            return (dotted(target.name), *target.attributes)[-1].rpartition(".")[2]
        return self.term.name if self.term.operation in ("name", "attribute") else ""

    @property
    def targets(self) -> list[Target]:
        return self.file.targets[self.term.of] if self.term.operation == "name" else []

    @property
    def items(self) -> list[Expression]:
        """The elements of a container, or the positional arguments of a call."""
        return [Expression(self.file, number) for number in self.term.arguments]

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self.items if item.text]

    def argument(self, position: int | None, keyword: str = "") -> Expression:
        number = dict(self.term.keywords).get(keyword, 0)
        if not number and position is not None and position < len(self.term.arguments):
            number = self.term.arguments[position]
        return Expression(self.file, number)

    def keyword(self, name: str) -> Expression:
        return self.argument(None, name)

    def walk(self) -> Iterator[Expression]:
        yield self
        term = self.term
        inner = [term.of] if term.operation not in ("name", "unknown", "text", "constant") else []
        for number in filter(None, (*inner, *term.arguments)):
            yield from Expression(self.file, number).walk()


class Declared:
    """A class or a variable, with its file."""

    def __init__(self, file: File, declaration: Declaration) -> None:
        self.file = file
        self.declaration = declaration
        self.key = declaration.key
        self.name = dotted(self.key).rpartition(".")[2]
        self.ancestors = file.ancestors.get(self.key, [])

    def value(self, name: str) -> Expression:
        return self._expression(self.declaration.attributes.get(name))

    def meta(self, name: str) -> Expression:
        return self._expression(self.declaration.meta.get(name))

    def _expression(self, assignment: Assignment | None) -> Expression:
        return Expression(self.file, assignment.value if assignment else 0)

    def lineage(self, classes: Mapping[Key, Declared]) -> list[Declared]:
        """Itself, and those of its ancestors that are known."""
        known = (each for each in self.ancestors if each.name in classes and not each.attributes)
        return [self, *(classes[each.name] for each in known)]
