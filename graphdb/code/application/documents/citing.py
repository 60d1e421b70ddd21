"""Where code names a requirement's id or a feature flag."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from graphdb.code.application.documents import phrases
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity
from graphdb.code.retrieval import words

_ID = re.compile(rf"(?<![\w-]){phrases.ID}")
_COMMENT = re.compile(r"#|//|/\*|--|^\s*\*|^\s*@")
_PREAMBLE = re.compile(r"\s*(?:#|//|/\*|\*|--|@)")
_UNDONE = re.compile(r"\b(?:TODO|FIXME|(?i:not (?:yet )?(?:implemented|supported|done)))\b")
_OF_FLAGS = re.compile(r"flag|feature|toggle|enabled|experiment|variation|is_?(?:on|active)", re.I)


class Citation(NamedTuple):
    name: str
    symbol: Entity
    path: str
    line: int
    text: str  # Of the line.


class Code:
    """The text of the files that have symbols."""

    def __init__(self, application: Application) -> None:
        self._application = application
        graph = application.graph
        self._paths = sorted({graph.paths[key] for key in graph.paths if key.startswith("symbol:")})

    def _texts(self) -> Iterator[tuple[str, str]]:
        for path in self._paths:
            yield path, self._application.read(path).decode(errors="replace")

    def citations(
        self, ids: Collection[str], flags: Collection[str]
    ) -> tuple[list[Citation], list[Citation]]:
        """Of the ids, and of the flags."""
        cited, checked = list[Citation](), list[Citation]()
        spellings = {each: flag for flag in sorted(flags) for each in _spellings(flag)}
        spellings |= {flag: flag for flag in flags}
        either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        flag_pattern = re.compile(rf"(?<![\w-])(?:{either})(?![\w-])")
        prefixes = {re.split(r"\d", each)[0] for each in ids}
        for path, text in self._texts() if ids or flags else ():
            has_id = any(prefix in text for prefix in prefixes)
            has_flag = any(each in text for each in spellings)
            lines = text.split("\n") if has_id or has_flag else []
            for number, line in enumerate(lines, 1):
                for found in _ID.finditer(line) if has_id else ():
                    if found[0] in ids and (symbol := self._remarked(path, lines, number, found)):
                        cited.append(Citation(found[0], symbol, path, number, line))
                for found in flag_pattern.finditer(line) if has_flag else ():
                    flag = spellings[found[0]]
                    if _is_flag(found, flag) and (
                        symbol := self._application.symbol_at(path, number)
                    ):
                        checked.append(Citation(flag, symbol, path, number, line))
        return cited, checked

    def absent(self, names: set[str]) -> set[str]:
        """Those of the identifiers that are nowhere in the code, not even in a string."""
        for _, text in self._texts() if names else ():
            if not (names := names.difference(words.identifiers(text))):
                break
        return names

    def _remarked(
        self, path: str, lines: list[str], number: int, id_: re.Match[str]
    ) -> Entity | None:
        """What the comment, annotation or docstring is about: a definition below, or around it."""
        application, line = self._application, lines[number - 1]
        if _UNDONE.search(line):
            return None
        around = application.symbol_at(path, number)
        if _PREAMBLE.match(line):
            below = number
            while below < len(lines) and _PREAMBLE.match(lines[below - 1]):
                below += 1
            symbol = application.symbol_at(path, below)
            if symbol and symbol.cls != "Script" and number <= symbol.values["line"] <= below:
                return symbol
        if around and (
            _COMMENT.search(line, 0, id_.start())
            or line.strip(" \t\r\"'") in around.values.get("docstring", "")
        ):
            return around
        return None


def _spellings(flag: str) -> set[str]:
    parts = [part for word in re.split(r"[\W_]+", flag) for part in words.parts(word)]
    snake, camel = "_".join(parts), "".join(map(str.capitalize, parts))
    return {snake, snake.upper(), camel, camel[:1].lower() + camel[1:]} - {""}


def _is_flag(found: re.Match[str], flag: str) -> bool:
    """A function may well have the name of the flag that gates it."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_quoted = before.endswith(("'", '"', "`")) and found[0] == flag
    if is_quoted and len(words.parts(flag)) > 1:
        return True
    return bool(_OF_FLAGS.search(before + after)) and not _PREAMBLE.match(before)
