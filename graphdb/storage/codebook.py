"""Dictionary coding: a column holds small integers, and its codebook the values they stand for."""

from __future__ import annotations

import ctypes
import sys
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from graphdb.storage.arrays import Ints, by_id, covering
from graphdb.storage.mutex import mutex
from graphdb.storage.records import encode_value
from graphdb.values.special import UNKNOWN
from graphdb.values.temporal import Date, LocalDateTime, LocalTime

T = TypeVar("T")

NULL_CODE = 0
# Two values of these types are the same for DISTINCT only if they are the very same.
EXACT_TYPES = frozenset({bool, int, str, bytes, Date, LocalDateTime, LocalTime})
_VALUE_BYTES = 64  # A guess at what a Python value takes, beyond its text.


class Codebook:
    """Values by code. It only ever grows, so the columns of several snapshots can share it.

    In a `canonical` book, code 0 is the one null, and DISTINCT takes no two values for the same.
    In one that has a `kind`, all other values are of that type too, and the codes from 1 up to
    `ordered` are in the order of their values.
    """

    def __init__(self, values: list[Any], *, canonical: bool = False) -> None:
        self.values = values
        self.canonical = canonical
        self.kind: type | None = None
        self.ordered = 1
        self.nbytes = 0
        self.has_grown = False  # Since the cache last counted it.
        self.numbers: Ints | None = None  # The values, if its kind is numeric, with room for more.
        self.is_text = False  # After its null it has only strings, though in no order.
        self.derived: dict[Hashable, tuple[int, Any]] = {}  # See `derive`.
        self._codes: dict[Hashable, int] = {}  # Those that `code_of` has added.

    @classmethod
    def empty(cls) -> Codebook:
        return cls([None], canonical=True)

    @classmethod
    def of_strings(cls, ascending: list[str]) -> Codebook:
        book = cls._sorted(str, ascending)
        is_ascii = all(map(str.isascii, ascending))
        book.nbytes += sum(map(len if is_ascii else str.__sizeof__, ascending))
        return book

    @classmethod
    def of_numbers(cls, ascending: Ints) -> Codebook:
        """None may be NaN or -0.0."""
        book = cls._sorted(float if ascending.dtype.kind == "f" else int, ascending.tolist())
        book.numbers = by_id(len(ascending), np.float64 if book.kind is float else np.int64)
        book.numbers[1 : len(ascending) + 1] = ascending
        return book

    @classmethod
    def _sorted(cls, kind: type, ascending: list[Any]) -> Codebook:
        book = cls([None, *ascending], canonical=True)
        book.kind, book.ordered = kind, len(book.values)
        book.nbytes = _VALUE_BYTES * len(ascending)
        if sys.implementation.name == "cpython":
            # Values are in no cycle, and every full collection in the program would visit them all.
            ctypes.pythonapi.PyObject_GC_UnTrack(ctypes.py_object(book.values))
        return book

    def derive(self, work_out: Callable[[Codebook], T], size: int) -> T:
        """Something that follows from the first so many values, kept until more are asked about."""
        known: tuple[int, T] | None = self.derived.get(work_out)
        if known is None or known[0] != size:
            with mutex:  # Another thread may be adding to the book.
                found = work_out(self)
                self.nbytes += _nbytes(found) - (_nbytes(known[1]) if known else 0)
                known = self.derived[work_out] = size, found
                self.has_grown = True
        return known[1]

    def encode(self, values: Iterable[Any]) -> list[int]:
        """The values' codes, new ones among them. Not for a book that was made from a list."""
        with mutex:
            return list(map(self._code_of, values))

    def _code_of(self, value: Any) -> int:
        if value is None or value is UNKNOWN:
            return NULL_CODE
        kind, values = type(value), self.values
        is_plain = kind is not float or (value == value and str(value) != "-0.0")
        if self.ordered > 1 and kind is type(values[1]) and is_plain:
            code = bisect_left(values, value, 1, self.ordered)
            if code < self.ordered and values[code] == value:
                return code
        key = value if kind is str or kind is int else encode_value(value)
        if key not in self._codes:
            if kind is not self.kind or not is_plain:
                self.canonical &= kind in EXACT_TYPES and self.kind is not float
                self.kind = None
            elif self.numbers is not None:
                self.numbers = covering(self.numbers, len(values), owned=True)
                self.numbers[len(values)] = value
            self.nbytes += 2 * _VALUE_BYTES + (0 if kind is int else len(key))
            values.append(value)
            self._codes[key] = len(values) - 1
        return self._codes[key]

    @property
    def dtype(self) -> type:
        """The narrowest type that holds its codes, with room for some more."""
        size = len(self.values) + 8
        return np.uint8 if size <= 1 << 8 else np.uint16 if size <= 1 << 16 else np.int32


def _nbytes(derived: Any) -> int:
    return sum(map(_nbytes, derived)) if type(derived) is tuple else sys.getsizeof(derived)
