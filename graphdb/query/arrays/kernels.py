"""Comparisons and arithmetic on whole vectors. Each gives None where it has no exact answer."""

from __future__ import annotations

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from graphdb.query.arrays import books, vectors
from graphdb.query.arrays.vectors import Coded, Numbers, Vector
from graphdb.query.codegen.expressions import BINARY
from graphdb.query.runtime.context import Pace
from graphdb.storage.arrays import Ints
from graphdb.storage.codebook import Codebook

_ORDER: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TEXT: dict[str, Callable[[str, str], bool]] = {
    "STARTS WITH": str.startswith,
    "ENDS WITH": str.endswith,
    "CONTAINS": operator.contains,
}
ON_STRINGS: dict[str, Callable[[str], Any]] = {
    "size": len,
    "tolower": str.lower,
    "toupper": str.upper,
    "trim": str.strip,
}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.fmod}
_EXACT_IN_FLOAT = 2.0**53
_FEW_CODES = 4

# An array, or one value for all rows.
Operand = Any


def against_constant(vector: Vector, size: int, sign: str, value: Any, paced: Pace) -> Ints | None:
    """Where `vector sign value` is true."""
    if not isinstance(vector, Coded):
        return compare(vectors.numbers(vector), sign, value)
    book = vector.book
    values, kind = book.values, book.kind
    count = len(values)
    if kind is str and type(value) is str and sign in ("ENDS WITH", "CONTAINS"):
        found = _search(book, value, at_end=sign == "ENDS WITH") if count < 64 * size else None
        if found is not None:
            return _listed(vector.codes, found)
    if (kind is str or book.is_text) and type(value) is str:
        test = _ORDER.get(sign) or _TEXT.get(sign)
    elif kind in (int, float) and type(value) in (int, float) and value == value:
        test = _ORDER.get(sign)
    else:
        test = None
    if test is None or kind is None or sign in ("<>", "ENDS WITH", "CONTAINS"):
        if count > 2 * size + 16:
            return None
        if test is None:
            answers = map(BINARY[sign], paced(values[:count]), repeat(value))
            table = _flags(map(operator.truth, answers))
        else:
            table = _flags(chain([False], map(test, islice(values, 1, count), repeat(value))))
        return _listed(vector.codes, table)
    low, high = _codes_where(values, book.ordered, sign, value)
    codes = vector.codes
    if high <= low + 1:
        mask: Ints = codes == low if low < high else np.zeros(len(codes), bool)
    else:
        mask = (codes >= low) & (codes < high)
    if count > book.ordered:
        added = _flags(map(test, values[book.ordered : count], repeat(value)))
        if added.any():
            more = _listed(codes, np.concatenate((np.zeros(book.ordered, bool), added)))
            return mask | more if low < high else more
    return mask


def of_strings(function: str, vector: Vector, size: int) -> Vector | None:
    """A function of one string, applied to a whole codebook with no Python call for each."""
    if not isinstance(vector, Coded) or len(vector.book.values) > 2 * size + 16:
        return None
    if vector.book.kind is not str and not vector.book.is_text:
        return None
    results = map(ON_STRINGS[function], islice(vector.book.values, 1, None))
    if ON_STRINGS[function] is len and vectors.present(vector) is None:
        return Numbers(np.fromiter(chain([0], results), np.int64).take(vector.codes))
    book = Codebook([None, *results])
    book.is_text = ON_STRINGS[function] is not len
    return Coded(vector.codes, book)


def compare(left: Operand, sign: str, right: Operand) -> Ints | None:
    if sign not in _ORDER or not (_is_number(left) and _is_number(right)):
        return None
    # NumPy compares an integer with a float as floats.
    if _is_float(left) != _is_float(right) and (
        _magnitude(right if _is_float(left) else left) >= _EXACT_IN_FLOAT
    ):
        return None
    result: Ints = _ORDER[sign](left, right)
    return result


def calculate(left: Operand, sign: str, right: Operand) -> Operand:
    if sign not in _ARITHMETIC or not (_is_number(left) and _is_number(right)):
        return None
    if sign in "/%" and not np.all(right):
        return None
    if _is_float(left) or _is_float(right):
        with np.errstate(all="ignore"):
            result = _ARITHMETIC[sign](left, right, dtype=float)
        # Grouping would take -0.0 for 0.0.
        return None if (np.isnan(result) | np.signbit(result) & (result == 0)).any() else result
    one, other = _magnitude(left), _magnitude(right)
    if (one * other if sign == "*" else one + other) >= 2.0**62:
        return None
    if sign == "/":  # Cypher rounds towards zero.
        return (left - np.fmod(left, right)) // right
    return _ARITHMETIC[sign](left, right)


def _codes_where(values: list[Any], ordered: int, sign: str, value: Any) -> tuple[int, int]:
    """The run of a sorted book's codes that pass."""
    first = bisect_left(values, value, 1, ordered)
    if sign == "STARTS WITH":
        return first, bisect_right(values, value, first, ordered, key=lambda v: v[: len(value)])
    past = first + (first < ordered and values[first] == value)
    runs = {"=": (first, past), "<": (1, first), "<=": (1, past), ">": (past, ordered)}
    return runs.get(sign, (first, ordered))


def _search(book: Codebook, part: str, *, at_end: bool) -> Ints | None:
    """Which codes' strings hold the part: one search of them all, joined, is the quickest."""
    ordered = book.ordered
    if not part or "\0" in part or (joined := books.joined(book)) is None:
        return None
    text, ends = joined
    wanted = part.encode(errors="surrogatepass") + b"\0" * at_end
    matches = re.finditer(re.escape(wanted), text)
    places = np.fromiter(map(re.Match.start, matches), np.int64)
    table = np.zeros(ordered, bool)
    table[ends.searchsorted(places) + 1] = True
    added = map(_TEXT["ENDS WITH" if at_end else "CONTAINS"], book.values[ordered:], repeat(part))
    return np.concatenate((table, _flags(added)))


def _flags(results: Iterable[bool]) -> Ints:
    return np.frombuffer(bytes(results), bool)


def _listed(codes: Ints, table: Ints) -> Ints:
    """Where the table is true for the code. A few comparisons are quicker than one lookup."""
    if np.count_nonzero(table) > _FEW_CODES:
        return table.take(codes)
    first, *others = table.nonzero()[0].tolist() or [len(table)]
    mask: Ints = codes == first if first < len(table) else np.zeros(len(codes), bool)
    for code in others:
        mask |= codes == code
    return mask


def _is_number(operand: Operand) -> bool:
    return type(operand) in (int, float) or isinstance(operand, np.ndarray | np.number)


def _is_float(operand: Operand) -> bool:
    return type(operand) is float or (type(operand) is not int and operand.dtype.kind == "f")


def _magnitude(operand: Operand) -> float:
    if type(operand) is int:
        return float(abs(operand))
    return max(-float(operand.min()), float(operand.max()))
