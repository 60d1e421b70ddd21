"""Arrays by code that follow from a codebook's values. Each is kept until the book grows."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from graphdb.query.runtime.ordering import group_key, sort_key
from graphdb.storage.arrays import Ints
from graphdb.storage.codebook import Codebook

T = TypeVar("T")


def _kept(derive: Callable[[Codebook], T]) -> Callable[[Codebook], T]:
    return lambda book: book.derive(derive, len(book.values))


@_kept
def group_codes(book: Codebook) -> Ints:
    """For each code, the first whose value DISTINCT takes for the same."""
    first: dict[Any, int] = {}
    codes = [first.setdefault(group_key(value), code) for code, value in enumerate(book.values)]
    return np.array(codes, np.intp)


@_kept
def ranks(book: Codebook) -> Ints:
    """Numbers in ORDER BY's order of the values. Equal values share one."""
    values, ordered = book.values, book.ordered
    if book.kind is None:
        keys = list(map(sort_key, values))
        places = {key: place for place, key in enumerate(sorted(set(keys)))}
        return np.array([places[key] for key in keys], np.intp)
    # The values that patches have added go in the gaps between the others.
    added = sorted(range(ordered, len(values)), key=values.__getitem__)
    gap = len(added) + 1
    spaced = np.arange(0, len(values) * gap, gap)
    spaced[0] = ordered * gap
    spaced[added] = [
        (bisect_left(values, values[code], 1, ordered) - 1) * gap + place
        for place, code in enumerate(added, 1)
    ]
    return spaced


@_kept
def present(book: Codebook) -> Ints:
    return np.array([value is not None for value in book.values], bool)


def numbers(book: Codebook) -> Ints | None:
    """The values, with 0 for null, if all others are integers, or floats that are not NaN."""
    return book.numbers if book.kind else _any_numbers(book)


@_kept
def _any_numbers(book: Codebook) -> Ints | None:
    types = set(map(type, book.values)) - {type(None)}
    if types != {int} and types != {float}:
        return None
    try:
        table: Ints = np.array([0 if each is None else each for each in book.values], types.pop())
    except OverflowError:  # A subtotal.
        return None
    return None if table.dtype.kind == "f" and np.isnan(table).any() else table


def joined(book: Codebook) -> tuple[bytes, Ints] | None:
    """The ordered strings as UTF-8, each ended by a zero, and where; None if one holds a zero."""
    return book.derive(_joined, book.ordered)


def _joined(book: Codebook) -> tuple[bytes, Ints] | None:
    text = "\0".join([*book.values[1 : book.ordered], ""]).encode()
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == 0)
    return (text, ends) if len(ends) == book.ordered - 1 else None
