"""Cuts a query into tokens, and reads the values of its literals."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from graphdb.errors import QueryError
from graphdb.query.syntax import limits


class Token(NamedTuple):
    """`kind` is name, string, integer, float, malformed, parameter, end, or the punctuation."""

    kind: str
    value: str | int | float
    start: int
    end: int
    word: str = ""  # In upper case, for a name that could be a keyword.


OPENING = {"(": ")", "[": "]", "{": "}"}
CLOSING = frozenset(OPENING.values())

# Wider than a name allows, since `\w` lacks combining marks; `_check_name` narrows it.
_LETTER = r"[^\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]"

# Atomic groups, because a possessive repeat of a group matches wrongly in early Python 3.11.
_QUOTED = r"`(?>[^`]*(?:``[^`]*)*)`"
TOKEN = re.compile(
    rf"""(?>\s*(?:(?://[^\r\n]*|/\*.*?\*/)\s*)*)
    (?: (?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?{_LETTER}*)
      | (?P<name>{_LETTER}+)
      | (?P<punctuation>\.\.|::|\|\||<>|!=|<=|>=|=~|\+=|/(?!\*)|[-+*%^=<>()\[\]{{}}.,:;|&!])
      | (?P<string>'(?>[^'\\]*(?:\\.[^'\\]*)*)'|"(?>[^"\\]*(?:\\.[^"\\]*)*)")
      | (?P<quoted>{_QUOTED})
      | (?P<parameter>\$(?:{_LETTER}+|{_QUOTED}))
      | (?P<end>\Z)
      | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_INTEGER = re.compile(r"0|[1-9][0-9]*|0[xX][0-9a-fA-F]+|0o[0-7]+")
_FLOAT = re.compile(r"[0-9]*\.[0-9]+(?:[eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")
# Few queries need these two, so they are compiled at their first use.
_SURROGATE = "[\ud800-\udfff]"
_ESCAPE = (
    r"(?s)\\(?:u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})"
    r"|(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|.)"
)
_ESCAPED = dict(zip("\\'\"`bfnrt", "\\'\"`\b\f\n\r\t", strict=True))
_STRAY = {
    "'": "this string has no closing quote",
    '"': "this string has no closing quote",
    "`": "this name has no closing backtick",
    "/": "this comment has no closing */",
    "$": "expected a parameter's name after $",
}


def syntax_error(
    text: str, offset: int, message: str, detail: str = "UnexpectedSyntax"
) -> QueryError:
    return QueryError(message, detail=detail).at(text, offset)


def integer_overflow(text: str, offset: int) -> QueryError:
    return syntax_error(text, offset, "this integer does not fit in 64 bits", "IntegerOverflow")


def tokenize(text: str) -> tuple[list[Token], dict[int, int]]:
    """The tokens, up to one of kind `end`, and by index the token that closes each bracket."""
    if len(text) > limits.MAX_CHARACTERS:
        raise limits.too_long(limits.MAX_CHARACTERS, "characters")
    if not text.isascii() and (surrogate := re.search(_SURROGATE, text)):
        # The excerpt in the message has to be printable.
        printable = re.sub(_SURROGATE, "?", text)
        message = "this is not a valid Unicode character"
        raise syntax_error(printable, surrogate.start(), message, "InvalidUnicodeCharacter")

    tokens: list[Token] = []
    closers: dict[int, int] = {}
    unclosed: list[int] = []
    for index, found in enumerate(TOKEN.finditer(text)):
        token = _token(text, found)
        tokens.append(token)
        if token.kind in OPENING:
            unclosed.append(index)
            if len(unclosed) > limits.MAX_BRACKETS:
                raise limits.too_deep()
        elif token.kind in CLOSING and unclosed:
            closers[unclosed.pop()] = index
        elif token.kind == "end":
            break
        if index >= limits.MAX_TOKENS:
            raise limits.too_long(limits.MAX_TOKENS, "words and symbols")
    # A bracket that is never closed takes in the rest of the query.
    closers.update(dict.fromkeys(unclosed, len(tokens) - 1))
    return tokens, closers


def _token(text: str, found: re.Match[str]) -> Token:
    kind = found.lastgroup
    assert kind is not None
    spelling = found[kind]
    start, end = found.span(kind)
    match kind:
        case "punctuation":
            symbol = "<>" if spelling == "!=" else spelling
            return Token(symbol, symbol, start, end)
        case "name" if spelling.isascii():
            return Token(kind, spelling, start, end, spelling.upper())
        case "name" | "quoted":
            return Token("name", _name(text, start, spelling), start, end)
        case "parameter":
            return Token(kind, _name(text, start + 1, spelling[1:]), start, end)
        case "string":
            return Token(kind, _string(text, start + 1, spelling[1:-1]), start, end)
        case "number":
            return Token(*_number(text, start, spelling), start, end)
        case "end":
            # An error at the end points just past the last token, not at trailing blank lines.
            return Token(kind, "", found.start(), found.start())
    raise syntax_error(text, start, _STRAY.get(spelling, f"unexpected character {spelling!r}"))


def _name(text: str, start: int, spelling: str) -> str:
    if spelling.startswith("`"):
        return spelling[1:-1].replace("``", "`")
    if not spelling.isascii():
        _check_name(text, start, spelling)
    return spelling


def _check_name(text: str, start: int, spelling: str) -> None:
    for offset, character in enumerate(spelling, start):
        if not ("_" + character).isidentifier():
            message = f"unexpected character {character!r} (U+{ord(character):04X})"
            raise syntax_error(text, offset, message, "InvalidUnicodeCharacter")


def _number(text: str, start: int, spelling: str) -> tuple[str, str | int | float]:
    if _INTEGER.fullmatch(spelling):
        # The exact range depends on the sign. This only spares `int` a huge conversion.
        if spelling.isdigit() and len(spelling) > 20:
            raise integer_overflow(text, start)
        return "integer", int(spelling, 0)
    if _FLOAT.fullmatch(spelling):
        value = float(spelling)
        if math.isinf(value):
            raise syntax_error(text, start, "this float is too large", "FloatingPointOverflow")
        return "float", value
    _check_name(text, start, re.sub("[.+-]", "0", spelling))
    # Whether it is a bad number or a bad name depends on where it stands.
    return "malformed", spelling


def _string(text: str, start: int, body: str) -> str:
    def unescape(escape: re.Match[str]) -> str:
        high, low, code = escape.groups()
        if high:
            return bytes.fromhex(high + low).decode("utf-16-be")
        letter = escape[0][1].lower()
        if letter in _ESCAPED:
            return _ESCAPED[letter]
        offset = start + escape.start()
        if letter != "u":
            message = f"unknown escape {escape[0]}; write \\\\ for a backslash"
            raise syntax_error(text, offset, message)
        point = int(code[1:], 16) if code else -1
        if not 0 <= point <= 0x10FFFF or 0xD800 <= point <= 0xDFFF:
            message = "expected a character's code: four hex digits after \\u, or eight after \\U"
            raise syntax_error(text, offset, message, "InvalidUnicodeLiteral")
        return chr(point)

    return re.sub(_ESCAPE, unescape, body) if "\\" in body else body
