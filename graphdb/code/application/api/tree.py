"""YAML or JSON as a tree that knows its lines.

Scalars are read by YAML 1.2, as OpenAPI asks: `no`, `on` and `2024-01-01` are strings, and so is
every key.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from graphdb.code.decoding import as_unicode, with_line_feeds

_DEEPEST = 150
_MOST_REPEATED = 500_000  # Nodes that aliases may add.
_MOST_FOR_PYTHON = 1_000_000  # Characters that PyYAML's own parser reads in a few seconds.
_CONSTANTS: dict[str, bool | None] = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?')
# YAML 1.1 ends lines at these too, or refuses them. Private characters stand in while it parses.
_AWKWARD = {code: 0x10F000 + n for n, code in enumerate((*range(0x7F, 0xA0), 0x2028, 0x2029))}
_RESTORED = {stand_in: code for code, stand_in in _AWKWARD.items()}


class TreeError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line, self.message = line, message


class Node(Struct, array_like=True, gc=False):
    """The `line` of a mapping's value is that of its key."""

    line: int
    value: dict[str, Node] | list[Node] | str | int | float | bool | None

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: each.plain() for key, each in self.value.items()}
        return [each.plain() for each in self.value] if isinstance(self.value, list) else self.value


def decode(data: bytes) -> str:
    """Every line ends in a line feed."""
    return with_line_feeds(as_unicode(data))


def parse_json(text: str, repeats: list[Node]) -> Node:
    """Of a key that is repeated the last value holds, and the key is added to `repeats`."""
    try:
        parsed = json.loads(text, object_pairs_hook=tuple, parse_int=_number, strict=False)
    except json.JSONDecodeError as error:
        raise TreeError(error.lineno, f"not valid JSON: {error.msg}") from None
    lines = _key_lines(text)

    def node(value: Any, line: int, depth: int) -> Node:
        _check_depth(depth, line)
        if isinstance(value, tuple):
            pairs: dict[str, Node] = {}
            for key, each in value:
                held, key = node(each, next(lines), depth + 1), _whole(key)
                if key in pairs:
                    repeats.append(Node(held.line, key))
                pairs[key] = held
            return Node(line, pairs)
        if isinstance(value, list):
            items = [node(each, line, depth + 1) for each in value]
            for item in items:
                if isinstance(item.value, dict):
                    item.line = next(iter(item.value.values()), item).line
            return Node(line, items)
        return Node(line, _whole(value) if isinstance(value, str) else value)

    return node(parsed, 1, 0)


def _key_lines(text: str) -> Iterator[int]:
    line, last = 1, 0
    for match in _JSON_STRING.finditer(text):
        if match[1]:
            line += text.count("\n", last, match.start())
            last = match.start()
            yield line


def parse_yaml(text: str, repeats: list[Node]) -> list[Node]:
    """Its documents. No tag is acted on."""
    import yaml

    hidden = text.translate(_AWKWARD)
    # libyaml is many times faster, but refuses a little valid YAML, such as some tabs in text.
    loaders = [yaml.CBaseLoader] if yaml.__with_libyaml__ else list[Any]()
    if not loaders or len(text) < _MOST_FOR_PYTHON:
        loaders.append(yaml.BaseLoader)
    line, cause = 1, None
    for loader in loaders:
        composer = _Composer(restores=hidden != text)
        try:
            for event in yaml.parse(hidden, loader):
                composer.take(event)
            repeats += composer.repeats
            return composer.documents
        except yaml.MarkedYAMLError as error:
            line, cause = error.problem_mark.line + 1 if error.problem_mark else 1, error.problem
            if error.context_mark and error.context_mark.line + 1 != line:
                cause = f"{cause}, {error.context} from line {error.context_mark.line + 1}"
        except yaml.reader.ReaderError as error:
            line, cause = (
                text.partition(chr(max(error.character, 0)))[0].count("\n") + 1,
                error.reason,
            )
        except (OverflowError, ValueError):  # PyYAML's own parser, at an escape beyond Unicode.
            cause = cause or "an escape is no character"
    raise TreeError(line, f"not valid YAML: {cause}")


class _Open(Struct):
    """A collection that has yet to end."""

    node: Node
    anchor: str | None
    start: int  # How many nodes came before it.
    key: Node | None = None
    merges: bool = False  # The key is `<<`.
    height: int = 0
    keys: set[str] = field(default_factory=set)  # Without those that are merged in.


class _Composer:
    """PyYAML's own recurses in C without a limit, and doesn't count what aliases stand for."""

    def __init__(self, *, restores: bool) -> None:
        self.documents: list[Node] = []
        self.repeats: list[Node] = []
        self._restores = restores
        self._open = [_Open(Node(1, self.documents), None, 0)]
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # With its size and height.
        self._count = self._repeated = 0

    def take(self, event: Any) -> None:
        kind, line = type(event).__name__, event.start_mark.line + 1
        if kind == "ScalarEvent":
            self._scalar(event, line)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            _check_depth(len(self._open), line)
            node = Node(line, {} if kind == "MappingStartEvent" else [])
            self._anchors.pop(event.anchor, None)
            self._open.append(_Open(node, event.anchor, self._count))
            self._count += 1
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            done = self._open.pop()
            if done.anchor:
                self._anchors[done.anchor] = done.node, self._count - done.start, done.height
            self._add(done.node, done.height)
        elif kind == "AliasEvent":
            self._alias(event.anchor, line)

    def _scalar(self, event: Any, line: int) -> None:
        whole, is_plain = self._open[-1], event.implicit[0]
        text = _whole(event.value.translate(_RESTORED) if self._restores else event.value)
        node, size = Node(line, text), 1 + len(text) // 50
        if isinstance(whole.node.value, dict) and whole.key is None:
            whole.merges = is_plain and text == "<<"
        elif is_plain or str(event.tag).endswith((":int", ":float", ":bool", ":null")):
            node.value = _number(text) if _NUMBER.fullmatch(text) else _CONSTANTS.get(text, text)
        if event.anchor:
            self._anchors[event.anchor] = node, size, 0
        self._count += size
        self._add(node, 0)

    def _alias(self, name: str, line: int) -> None:
        if name not in self._anchors:
            raise TreeError(line, f"the alias *{name} is not defined, or is inside its own anchor")
        node, size, height = self._anchors[name]
        self._count += size
        self._repeated += size
        if self._repeated > _MOST_REPEATED:
            raise TreeError(line, f"its aliases stand for more than {_MOST_REPEATED:,} values")
        _check_depth(len(self._open) + height, line)
        self._add(Node(line, node.value), height)

    def _add(self, node: Node, height: int) -> None:
        whole = self._open[-1]
        whole.height = max(whole.height, height + 1)
        held, key = whole.node.value, whole.key
        if isinstance(held, list):
            held.append(node)
        elif key is None:
            whole.key = node
        elif isinstance(held, dict):
            if whole.merges:
                for merged in node.value if isinstance(node.value, list) else [node]:
                    if not isinstance(merged.value, dict):
                        raise TreeError(key.line, "not valid YAML: << can merge only mappings")
                    held.update({k: v for k, v in merged.value.items() if k not in held})
            elif not isinstance(key.value, dict | list):
                if (name := str(key.value)) in whole.keys:
                    self.repeats.append(key)
                whole.keys.add(name)
                held[name] = Node(key.line, node.value)
            whole.key, whole.merges = None, False


def _check_depth(depth: int, line: int) -> None:
    if depth > _DEEPEST:
        raise TreeError(line, f"its values are nested more than {_DEEPEST} deep")


def _number(text: str) -> int | float | str:
    """An integer that may not fit 64 bits keeps its digits."""
    if _INTEGER.fullmatch(text):
        return int(text)
    return text if text.lstrip("+-").isdigit() else float(text)


def _whole(text: str) -> str:
    """Escapes can give surrogates, which can't be stored."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
