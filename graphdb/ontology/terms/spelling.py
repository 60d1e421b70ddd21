"""Values as terms: the inverse of `values`, `tagged` and `literals`."""

from __future__ import annotations

import math
from typing import Any, Final

from graphdb.ontology.terms.tagged import DOUBLE, NAMED_FLOATS
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.types import TYPE_NAMES

_ESCAPES: Final = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_FLOAT_NAMES: Final = {DOUBLE.pack(number): name for name, number in NAMED_FLOATS.items()}


def spell(value: Any) -> str:
    """A stored value as a term of one line, which reads back as exactly that value."""
    match value:
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case float():
            return _float(value)
        case str():
            return quoted(value)
        case bytes():
            return f"<<{','.join(map(str, value))}>>"
        case list():
            return f"[{', '.join(map(spell, value))}]"
        case Vector():
            content = spell([_shortest_single(number) for number in value])
        case _:
            content = "true" if value is UNKNOWN else quoted(str(value))
    return f"#{{{TYPE_NAMES[type(value)]} => {content}}}"


def quoted(text: str) -> str:
    """A string with no line break or control character in it, so a comment can hold it too."""
    return f'"{"".join(map(_escaped, text))}"'


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    return character if character.isprintable() else f"\\x{{{ord(character):X}}}"


def _float(number: float) -> str:
    if not math.isfinite(number):
        bits = DOUBLE.pack(number)
        return f"#{{float => {_FLOAT_NAMES.get(bits) or spell(bits)}}}"
    text = repr(number)
    return text if "." in text else text.replace("e", ".0e")  # Erlang has no 1e+20.


def _shortest_single(number: float) -> float:
    """0.1 in place of 0.10000000149011612, as both are the same float32."""
    shorter = (float(f"{number:.{digits}g}") for digits in range(6, 10))
    return next((each for each in shorter if Vector([each])[0] == number), number)
