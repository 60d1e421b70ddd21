"""Cuts input into statements and commands, by the lexer's own rules for strings and comments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphdb.query.syntax.lexer import CLOSING, OPENING, TOKEN

# What ends a token that is still open, by its first character.
_CLOSERS = {"'": "'", '"': '"', "`": "`", "/": "*/"}

# No statement begins like this. Other shells' `\q` and `.help` are taken, to be put right.
_COMMAND = re.compile(r"[:\\.]|(?i:help|exit|quit)(?![^\s;])")
# A command's argument may be a path, where `/*`, `//` and a lone quote mean nothing.
_COMMAND_LINE = re.compile(r"""(?:(?<=\s)(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`)|(?!\s//)[^;\n])*""")
_TAKES_CYPHER = re.compile(r":params?\b", re.IGNORECASE)
# After `SET n:A` without its semicolon, such a line would pass for one more label.
_LONE_COMMAND = re.compile(
    r"\s*(:(?:begin|commit|rollback|exit|quit|q|help|use|params?|format|limit|language|tree))"
    r"[\s;]*(//.*\s*)?"
)


class Lexeme(NamedTuple):
    """`kind` is a group of the lexer's pattern, or `blank` for spaces and comments, or `open`.

    An open string, name or comment takes the rest of the text.
    """

    kind: str
    text: str
    start: int


class Piece(NamedTuple):
    """A statement or command without its semicolon, and where it begins, counting from 1."""

    text: str
    line: int
    column: int
    is_command: bool
    runs_into: str = ""  # The command on a statement's last line, where a semicolon was forgotten.


def scan(text: str, start: int = 0) -> Iterator[Lexeme]:
    """Lexemes that cover all of the text, however wrong it is."""
    for found in TOKEN.finditer(text, start):
        kind = str(found.lastgroup)
        start = found.start(kind)
        if start > found.start():
            yield Lexeme("blank", text[found.start() : start], found.start())
        if kind == "end":
            return
        if kind == "stray" and found[kind] in _CLOSERS:
            yield Lexeme("open", text[start:], start)
            return
        yield Lexeme(kind, found[kind], start)


class Splitter:
    """Takes a line at a time, so that a piped statement runs as soon as it has ended."""

    def __init__(self) -> None:
        self._line, self._column = 1, 1  # Of the first character that is not yet taken.
        self._head: Piece | None = None  # The piece that has begun, still without its text.
        self._parts: list[str] = []
        self._depth = 0
        self._open: list[str] = []  # The lines of an open token.

    @property
    def is_waiting(self) -> bool:
        return bool(self._head or self._open)

    def feed(self, line: str) -> Iterator[Piece]:
        if self._open and _CLOSERS[self._open[0][0]] not in line:
            self._open.append(line)
            return
        is_outside = not self._open and self._depth <= 0
        if self._head and is_outside and (lone := _LONE_COMMAND.fullmatch(line)):
            self._head = self._head._replace(runs_into=lone[1])
        text, self._open = "".join([*self._open, line]), []
        lexemes = scan(text)
        while lexeme := next(lexemes, None):
            if lexeme.kind == "open":
                self._open = [lexeme.text]
                return
            if lexeme.text == ";":
                yield from self._end()
            elif self._head is None and lexeme.kind != "blank":
                is_command = bool(_COMMAND.match(text, lexeme.start))
                self._head = Piece("", self._line, self._column, is_command)
                if is_command and not _TAKES_CYPHER.match(text, lexeme.start):
                    whole = _COMMAND_LINE.match(text, lexeme.start)
                    assert whole is not None
                    self._take(whole[0])
                    yield from self._end()
                    lexemes = scan(text, whole.end())
                    continue
            self._take(lexeme.text)
        if self._head and (self._head.is_command or self._head.runs_into) and self._depth <= 0:
            yield from self._end()

    def finish(self) -> Iterator[Piece]:
        """What is left at the end of the input. If a token is open, the parser will say so."""
        if self._open:
            self._head = self._head or Piece("", self._line, self._column, False)
            self._parts += self._open
        return self._end()

    def _take(self, text: str) -> None:
        if self._head:
            self._parts.append(text)
            self._depth += (text in OPENING) - (text in CLOSING)
        if "\n" in text:
            self._line += text.count("\n")
            self._column = len(text) - text.rindex("\n")
        else:
            self._column += len(text)

    def _end(self) -> Iterator[Piece]:
        head, text = self._head, "".join(self._parts).rstrip()
        self._head, self._parts, self._depth = None, [], 0
        if head:
            yield head._replace(text=text)


def split(lines: Iterable[str]) -> Iterator[Piece]:
    splitter = Splitter()
    for line in lines:
        yield from splitter.feed(line)
    yield from splitter.finish()


def lines_of(text: str) -> list[str]:
    """`str.splitlines` also breaks at characters that the engine doesn't count as lines."""
    return re.findall(r".*\n|.+", text)


def is_complete(text: str) -> bool:
    splitter = Splitter()
    for line in lines_of(text):
        list(splitter.feed(line))
    return not splitter.is_waiting


def placed_pieces(text: str) -> Iterator[tuple[int, Piece]]:
    """Each piece of a text, after its offset."""
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    for piece in split(lines_of(text)):
        yield starts[piece.line - 1] + piece.column - 1, piece


def unquoted(text: str) -> str:
    """A command's argument, which may stand in quotes or backticks."""
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
        return text[1:-1].replace("``", "`") if text[0] == "`" else text[1:-1]
    return text
