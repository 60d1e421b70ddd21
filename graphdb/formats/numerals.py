"""Reading a column of plain decimal numbers with NumPy, eight digits at a time.

An empty cell gives 0. If any cell is not plain, the result is None and `cells` takes a closer look.
"""

from __future__ import annotations

import numpy as np

from graphdb.formats.spans import Spans
from graphdb.storage.arrays import Ints

_MINUS, _POINT = b"-."
_INTEGER_DIGITS = 18  # Any such number fits in 64 bits.
_FLOAT_DIGITS = 15  # A double holds any such integer, so one division rounds as `float` does.
_POWERS = 10 ** np.arange(_FLOAT_DIGITS + 1, dtype=np.int64)
_HIGH_BYTES = np.array([(1 << 64) - (1 << 64 - 8 * count) for count in range(9)], np.uint64)
_EACH_BYTE = 0x0101010101010101


def integers(cells: Spans) -> Ints | None:
    negative = (cells.data.take(cells.starts) == _MINUS) & (cells.lengths > 1)
    lengths = cells.lengths - negative
    if lengths.max() > _INTEGER_DIGITS or (numbers := _digits(cells, cells.ends, lengths)) is None:
        return None
    return np.negative(numbers, out=numbers, where=negative)


def floats(cells: Spans) -> Ints | None:
    if cells.lengths.max() > _FLOAT_DIGITS + 2:
        return None
    negative = cells.data.take(cells.starts) == _MINUS
    points = np.append((cells.data == _POINT).nonzero()[0], len(cells.data))
    points = np.minimum(points.take(points.searchsorted(cells.starts)), cells.ends)
    before, after = points - cells.starts - negative, np.maximum(cells.ends - points - 1, 0)
    digits = before + after
    if digits.max() > _FLOAT_DIGITS or np.count_nonzero(digits) != np.count_nonzero(cells.lengths):
        return None
    whole, fraction = _digits(cells, points, before), _digits(cells, cells.ends, after)
    if whole is None or fraction is None:
        return None
    scale = _POWERS.take(after)
    numbers: Ints = (whole * scale + fraction) / scale
    return np.negative(numbers, out=numbers, where=negative)


def _digits(cells: Spans, ends: Ints, lengths: Ints) -> Ints | None:
    """The numbers that so many digits before each end spell, or None if any is not a digit."""
    numbers = np.zeros(len(ends), np.int64)
    for done in range(0, int(lengths.max()), 8):
        words = cells.words_at(np.maximum(ends - done - 8, 0)) ^ ord("0") * _EACH_BYTE
        words &= _HIGH_BYTES.take(lengths - done, mode="clip")
        if np.bitwise_or.reduce(words | words + 6 * _EACH_BYTE) & 0xF0 * _EACH_BYTE:
            return None  # Some byte is over 9.
        # Neighbouring digits are joined into twos, the twos into fours, and those into one number.
        words = (words * 10 + (words >> 8)) & 0x00FF00FF00FF00FF
        words = (words * 100 + (words >> 16)) & 0x0000FFFF0000FFFF
        words = (words * 10_000 + (words >> 32)) & 0xFFFFFFFF
        numbers += words.view(np.int64) * 10**done
    return numbers
