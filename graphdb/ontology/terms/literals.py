"""The meaning of Erlang's literals: escapes, numbers and binaries."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Sequence
from typing import Final

from graphdb.ontology.terms.term import LineError, Term

_ESCAPE: Final = re.compile(
    r"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9a-fA-F]{2}|\{[0-9a-fA-F]+\})|\^(?P<control>.)|.)",
    re.DOTALL,
)
_NAMED_ESCAPES: Final = dict(zip("bdefnrstv", "\b\x7f\x1b\f\n\r \t\v", strict=True))


def unescape(text: str, line: int) -> str:
    """Replace the escapes in `text`, which starts on `line`."""

    def replace(escape: re.Match[str]) -> str:
        character = _escaped_character(escape)
        if character is None:
            place = line + text.count("\n", 0, escape.start())
            raise LineError(place, f"the escape {escape[0][:20]} does not name a character")
        return character

    return _ESCAPE.sub(replace, text)


def _escaped_character(escape: re.Match[str]) -> str | None:
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    if escape["hex"]:
        return _character(int(escape["hex"].strip("{}"), 16))
    if control := escape["control"]:
        if control == "?":
            return "\x7f"
        return chr(ord(control) & 31) if "@" <= control <= "z" and control != "`" else None
    letter = escape[0][1]
    return None if letter in "x^" else _NAMED_ESCAPES.get(letter, letter)


def _character(code: int) -> str | None:
    return chr(code) if 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF else None


def read_integer(text: str, negative: bool, line: int) -> int:
    """Read `12`, `1_000`, `16#ff` or `$a`."""
    if text.startswith("$"):
        number = ord(unescape(text[1:], line))
    else:
        base, _, digits = text.replace("_", "").rpartition("#")
        number = _read_digits(digits, _read_digits(base, 10, line) if base else 10, line)
    number = -number if negative else number
    if not -(2**63) <= number < 2**63:
        raise LineError(line, f"{reprlib.repr(text)} is out of range: integers have 64 bits")
    return number


def _read_digits(digits: str, base: int, line: int) -> int:
    if not 2 <= base <= 36:
        raise LineError(line, f"an integer's base is from 2 to 36, not {base}")
    # Checked digit by digit, because int() would also take Python's 0x and 0b prefixes.
    if any(int(digit, 36) >= base for digit in digits):
        raise LineError(line, f"{reprlib.repr(digits)} is not a number in base {base}")
    # 65 digits are out of range in any base, and int() refuses thousands.
    return int(digits.lstrip("0")[:65] or "0", base)


def read_float(text: str, negative: bool, line: int) -> float:
    number = float(text)
    if math.isinf(number):
        raise LineError(line, f"{reprlib.repr(text)} is out of range for a float")
    return -number if negative else number


def read_binary(segments: Sequence[tuple[Term, bool]], line: int) -> Term:
    """A binary of strings alone is text, any other is bytes. The flag marks `/utf8` segments."""
    if segments and all(term.type == "string" for term, _ in segments):
        return Term("string", "".join(term.value for term, _ in segments), line)
    return Term("binary", b"".join(_segment_bytes(*segment) for segment in segments), line)


def _segment_bytes(term: Term, utf8: bool) -> bytes:
    text: str | None = term.value if term.type == "string" else _character(term.value)
    if text is not None and utf8:
        return text.encode()
    # Erlang would keep the low eight bits without a word.
    if text is None or any(character > "\xff" for character in text):
        raise term.mismatch("a character before /utf8" if utf8 else "bytes from 0 to 255")
    return text.encode("latin-1")
