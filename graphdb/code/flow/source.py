"""Where a statement is in its file, and its text."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from importlib.util import decode_source
from itertools import accumulate
from typing import Any, NamedTuple

from graphdb.code.flow.effects import header

_LONGEST = 1000
_TO_COLON = re.compile(rb"(?:[^:#]|#[^\n]*)*+:?")


class Excerpt(NamedTuple):
    line: int
    end_line: int
    text: str


class Source:
    def __init__(self, data: bytes) -> None:
        with suppress(UnicodeError, SyntaxError):  # The parser lets any byte pass in a comment.
            data = decode_source(data).encode()  # `ast` counts columns in UTF-8.
        self._lines = data.splitlines()
        self._data = b"\n".join(self._lines)
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self._lines)]

    def excerpt(self, node: Any) -> Excerpt:
        """Of a compound statement, only the header, with any decorators."""
        if isinstance(node, ast.match_case):
            line, column = self._opening(node.pattern.lineno, b"case")
        elif getattr(node, "decorator_list", None):
            line, column = self._opening(node.decorator_list[0].lineno, b"@")
        else:
            line, column = node.lineno, node.col_offset
        start = self._starts[line] + column
        if hasattr(node, "body") or isinstance(node, ast.Match):
            colon = _TO_COLON.match(self._data, max([start, *map(self._end, header(node))]))
            end = colon.end() if colon else start
        else:
            end = self._end(node)
        text = self._data[start:end].decode(errors="replace")
        if breaks := text.count("\n"):
            text = re.sub(rf"\n[ \t]{{0,{column}}}", "\n", text)
        if len(text) > _LONGEST:
            text = text[: _LONGEST - 3] + "..."
        return Excerpt(line, line + breaks, text)

    def _opening(self, line: int, word: bytes) -> tuple[int, int]:
        """The place of a word that `ast` gives none for. It opens this line, or one above."""
        while line > 1 and not self._lines[line - 1].lstrip().startswith(word):
            line -= 1
        return line, max(self._lines[line - 1].find(word), 0)

    def _end(self, node: Any) -> int:
        if hasattr(node, "end_lineno"):
            return int(self._starts[node.end_lineno] + node.end_col_offset)
        return max(map(self._end, ast.iter_child_nodes(node)), default=0)
