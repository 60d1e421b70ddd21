"""What the cached arrays have in common.

An array that is indexed by id has room for every id of its snapshot, and some to spare, so that a
patch seldom has to move it. Id 0 is no one's, and stands for null.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints = NDArray[Any]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    ends = lengths.cumsum()
    places: Ints = (starts - ends + lengths).repeat(lengths)
    places += np.arange(len(places))
    return places


def by_id(last: int, dtype: DTypeLike) -> Ints:
    """Zeros for the ids up to the last, and more. Pages that are never written take no memory."""
    return np.zeros(last + last // 16 + 64, dtype)


def covering(array: Ints, last: int, *, owned: bool) -> Ints:
    """The array with room for the ids, ready to be changed: a copy, unless it is `owned`."""
    if last + 1 < len(array):
        return array if owned else array.copy()
    grown = by_id(last, array.dtype)
    grown[: len(array)] = array
    return grown
