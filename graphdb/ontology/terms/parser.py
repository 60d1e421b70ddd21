"""Text to terms, with Lark."""

from __future__ import annotations

import functools
import re
import reprlib
from importlib import resources
from typing import Final

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from graphdb.ontology.terms import literals
from graphdb.ontology.terms.term import LineError, Term

MAX_NESTING: Final = 64

_OPENERS: Final = frozenset({"BINARY_OPEN", "LIST_OPEN", "MAP_OPEN", "TUPLE_OPEN"})
_CLOSERS: Final = frozenset({"_BINARY_CLOSE", "_BRACE_CLOSE", "_LIST_CLOSE"})
_PUNCTUATION: Final = {
    "_COMMA": "','",
    "_ARROW": "'=>'",
    "_BRACE_CLOSE": "'}'",
    "_LIST_CLOSE": "']'",
    "_BINARY_CLOSE": "'>>'",
    "_DOT": "a full stop",
}


def parse_terms(text: str) -> list[Term]:
    """Every top-level term of `text`, whose lines end in a line feed."""
    parser = _parser().parse_interactive(text)
    previous: Token | None = None
    depth = 0
    try:
        for token in parser.iter_parse():
            depth += (token.type in _OPENERS) - (token.type in _CLOSERS)
            if depth > MAX_NESTING:
                raise LineError(_line(token), f"terms are nested more than {MAX_NESTING} deep")
            if token == '""' and text.startswith('"""', token.start_pos):
                # It would pass for three adjacent strings, and mean something else.
                raise LineError(_line(token), "triple-quoted strings are not supported")
            # The parser has yet to see `token`, and may refuse it.
            before, previous = previous, token
        before = previous
        terms: list[Term] = parser.feed_eof(previous)  # type: ignore[no-untyped-call]
    except UnexpectedToken as error:
        found = "the end of the file" if error.token.type == "$END" else _show(error.token)
        cause = f"expected {_expectation(parser.accepts())}, found {found}"  # type: ignore[no-untyped-call]
        raise LineError(error.line, f"syntax error: {cause}{_hint(before, error.line)}") from None
    except UnexpectedCharacters as error:
        cause = _stray_character(text, error.pos_in_stream or 0)
        raise LineError(error.line, f"syntax error: {cause}{_hint(previous, error.line)}") from None
    return terms


def build_parser(*, strict: bool = False) -> Lark:
    grammar = resources.files(__package__).joinpath("terms.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_TermBuilder(), strict=strict)


_parser = functools.cache(build_parser)


def _expectation(accepted: set[str]) -> str:
    if accepted <= _CLOSERS:  # The parser had already given up on a longer sequence.
        accepted = accepted | {"_COMMA"}
    choices = [shown for name, shown in _PUNCTUATION.items() if name in accepted]
    if "TUPLE_OPEN" in accepted:
        choices.insert(0, "a term")
    elif "INTEGER" in accepted:
        choices.insert(0, "a string or an integer" if "STRING" in accepted else "a number")
    elif "ATOM" in accepted:
        choices.insert(0, "utf8")
    return " or ".join(choices)


def _stray_character(text: str, offset: int) -> str:
    character = text[offset]
    if character in "\"'":
        return f"the quote {character} is never closed"
    if character in "\u2018\u2019\u201c\u201d":
        return f"unexpected {character}; use straight quotes"
    if word := re.compile(r"\w{1,40}").match(text, offset):
        return f"unexpected {word[0]}; put text in double quotes, or an atom in single quotes"
    if text.startswith(("#", "//", "/*", ";"), offset):
        return f"unexpected {character!r}; a comment starts with %"
    return f"unexpected {character!r}"


def _hint(previous: Token | None, line: int) -> str:
    """A missing quote or full stop is noticed lines after the place to mend."""
    if previous is None or _line(previous) == line or previous.type == "_DOT":
        return ""
    if previous.type in ("STRING", "QUOTED_ATOM") and "\n" in previous:
        return f" (is a closing quote missing on line {previous.line}?)"
    return f" (after {_show(previous)} on line {previous.line})"


def _show(token: Token) -> str:
    return reprlib.repr(str(token))


def _line(token: Token) -> int:
    assert token.line is not None
    return token.line


@v_args(inline=True)
class _TermBuilder(Transformer[Token, list[Term]]):
    """Runs as the parser reduces, so nothing recurses. It has no state, so threads share it."""

    def start(self, *terms: Term) -> list[Term]:
        return list(terms)

    def atom(self, token: Token) -> Term:
        if token.type == "ATOM":
            return Term("atom", str(token), _line(token))
        return Term("atom", literals.unescape(token[1:-1], _line(token)), _line(token))

    def integer(self, sign: Token | None, token: Token) -> Term:
        line = _line(token)
        return Term("integer", literals.read_integer(str(token), sign == "-", line), line)

    def float(self, sign: Token | None, token: Token) -> Term:
        line = _line(token)
        return Term("float", literals.read_float(str(token), sign == "-", line), line)

    def string(self, *tokens: Token) -> Term:
        text = "".join(literals.unescape(token[1:-1], _line(token)) for token in tokens)
        return Term("string", text, _line(tokens[0]))

    def segment(self, term: Term, encoding: Token | None) -> tuple[Term, bool]:
        if encoding not in (None, "utf8"):
            raise LineError(term.line, f"only /utf8 is supported in a binary, not /{encoding}")
        return term, encoding is not None

    def binary(self, opener: Token, *segments: tuple[Term, bool]) -> Term:
        return literals.read_binary(segments, _line(opener))

    def entry(self, key: Term, value: Term) -> tuple[Term, Term]:
        return key, value

    def map(self, opener: Token, *entries: tuple[Term, Term]) -> Term:
        return Term("map", list(entries), _line(opener))

    # Last, because they hide the built-in types from the annotations that follow them.
    def tuple(self, opener: Token, *items: Term) -> Term:
        return Term("tuple", list(items), _line(opener))

    def list(self, opener: Token, *items: Term) -> Term:
        return Term("list", list(items), _line(opener))
