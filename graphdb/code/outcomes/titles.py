"""The tests of Jest and its like, which are calls with a title, and not symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

_CALL = re.compile(
    r"""^(?P<indent>[ \t]*)(?:
      (?:before|after)(?:Each|All)?\(
    | (?P<kind>describe|context|suite|it|test)(?:\.(?:only|skip|concurrent|failing|describe))*
      (?P<each>\.each\s*(?:\((?s:.{0,2000}?)\)|`[^`]*`))?
      \(\s*(?P<quote>['"`])(?P<title>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"%[psdifjo#]|\$\{[^}]*\}|\$[\w.#]+")


class Block(NamedTuple):
    """`groups` are the titles around it. `set_up` are the lines of their hooks."""

    title: str
    groups: tuple[str, ...]
    is_template: bool
    lines: range
    set_up: tuple[range, ...]


def blocks(text: str) -> Iterator[Block]:
    """Each lasts until a line that is indented no further, as formatters leave them."""
    lines = text.split("\n")
    groups: list[tuple[str, range]] = []
    hooks: list[tuple[range, range]] = []  # Each with the lines that it is for.
    line, offset = 1, 0
    for call in _CALL.finditer(text):
        line, offset = line + text.count("\n", offset, call.start()), call.start()
        last = line + call[0].count("\n")
        span = range(line, _end(lines, last, len(call["indent"])) + 1)
        groups = [each for each in groups if line in each[1]]
        title = " ".join(re.sub(r"\\(.)", r"\1", call["title"] or "").split())
        if not call["kind"]:
            hooks.append((span, groups[-1][1] if groups else range(len(lines) + 1)))
        elif call["kind"] not in ("it", "test") or call[0].lstrip().startswith("test.describe"):
            groups.append((title, span))
        elif title:
            hooks = [each for each in hooks if line in each[1]]
            is_template = bool(call["each"]) or (call["quote"] == "`" and "${" in title)
            around = tuple(each for each, _ in groups)
            yield Block(title, around, is_template, span, tuple(each for each, _ in hooks))


def _end(lines: list[str], line: int, indent: int) -> int:
    while line < len(lines):
        text = lines[line].lstrip()
        if text and len(lines[line]) - len(text) <= indent:
            return line + text.startswith(("}", ")"))
        line += 1
    return line


class Index(Generic[T]):
    """Finds blocks by a case's name, which is the title, perhaps after those of its groups."""

    def __init__(self) -> None:
        self._plain: dict[str, list[T]] = {}
        self._templates: list[tuple[list[str], T]] = []

    def add(self, block: Block, value: T) -> None:
        if block.is_template and len(pieces := _PLACEHOLDER.split(block.title)) > 1:
            if any(map(str.strip, pieces)):
                self._templates.append((pieces, value))
            return
        for groups in (), block.groups:
            for separator in " ", " > ", " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} ":
                held = self._plain.setdefault(separator.join([*groups, block.title]), [])
                if value not in held[-1:]:
                    held.append(value)

    def find(self, name: str) -> list[T]:
        return self._plain.get(name) or [v for pieces, v in self._templates if _fits(pieces, name)]


def _fits(pieces: list[str], name: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := name.find(piece, at)) < 0:
            return False
        at += len(piece)
    return name.endswith(pieces[-1])
