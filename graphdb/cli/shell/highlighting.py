"""Colours for the entry that is being typed. They are the terminal's own, so any theme suits."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from graphdb.cli.shell import commands, names
from graphdb.cli.shell.context import Nesting
from graphdb.cli.shell.splitting import Lexeme, placed_pieces, scan

STYLE = Style.from_dict(
    {
        "project": "bold",
        "state": "ansiyellow bold",
        "more": "ansibrightblack",
        "command": "ansimagenta bold",
        "keyword": "ansiblue bold",
        "function": "ansiblue",
        "label": "ansicyan",
        "string": "ansigreen",
        "number": "ansiyellow",
        "parameter": "ansimagenta",
        "comment": "ansibrightblack italic",
    }
)
_LONGEST = 20_000  # Characters. The whole entry is read again at each key.
_OPEN_KINDS = {"/": "comment", "`": "quoted"}


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        text = document.text
        styled = _styled(text) if len(text) <= _LONGEST else [("", text)]
        lines = list(split_lines((kind and f"class:{kind}", part) for kind, part in styled))
        return lambda number: lines[number] if number < len(lines) else []


def _styled(text: str) -> Iterator[tuple[str, str]]:
    done = 0
    for start, piece in placed_pieces(text):
        yield from _cypher(text[done:start])
        done = start + len(piece.text)
        if piece.is_command:
            word = commands.parts(piece.text)[0]
            yield "command" if (command := commands.called(word)) else "", word
            rest = piece.text[len(word) :]
            yield from _cypher(rest) if command and command.name == "param" else [("", rest)]
        else:
            yield from _cypher(piece.text)
    yield from _cypher(text[done:])


def _cypher(text: str) -> Iterator[tuple[str, str]]:
    lexemes, nesting = list(scan(text)), Nesting()
    for lexeme, following in zip(lexemes, [*lexemes[1:], None], strict=False):
        yield _kind(lexeme, nesting, following.text if following else ""), lexeme.text
        nesting.take(lexeme)


def _kind(lexeme: Lexeme, nesting: Nesting, following: str) -> str:
    if lexeme.kind == "blank":
        return "comment" if lexeme.text.strip() else ""
    if lexeme.kind == "open":
        return _OPEN_KINDS.get(lexeme.text[0], "string")
    if lexeme.kind not in ("name", "quoted"):
        return lexeme.kind
    if nesting.expects_label:
        return "label"
    if nesting.last in (".", "AS") or nesting.expects_key or following == ":":
        return "function" if following == "(" else ""
    if lexeme.text.upper() in names.keywords()[0]:
        return "keyword"
    return "function" if following == "(" else ""
