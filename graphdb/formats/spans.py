"""Cutting a block of CSV into columns with NumPy, without making a string of each cell.

This serves the blocks that have nothing unusual in them. `delimited` reads the others, and has the
last word on what a file means.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from graphdb.storage.arrays import Ints, ranges

_BREAK, _SPACE, _QUOTE = b'\n "'
_MARGIN = bytes(8)  # So that a whole word can be read at either end.
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class Spans(Sequence[str | None]):
    """A column's cells as places in UTF-8 text. None holds a NUL or a line break."""

    def __init__(self, data: Ints, starts: Ints, ends: Ints) -> None:
        self.data = data
        self.starts = starts
        self.ends = ends
        self.lengths = ends - starts

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: Any) -> Any:
        return self.strings[row]

    def __iter__(self) -> Iterator[str | None]:
        return iter(self.strings)

    @cached_property
    def strings(self) -> list[str | None]:
        if self.only is not None:
            return [self.only] * len(self)
        sizes = self.lengths + 1
        text = self.data.take(ranges(self.starts, sizes))
        text[sizes.cumsum() - 1] = _BREAK
        cells: list[Any] = text[:-1].tobytes().decode().split("\n")
        return cells if self.lengths.all() else [cell or None for cell in cells]

    @cached_property
    def only(self) -> str | None:
        """The text that every cell has, if there is one."""
        length = int(self.lengths[0])
        if (self.lengths != length).any():
            return None
        cells = self._items(f"V{length or 1}")[self.starts].tobytes()
        if not length or cells != cells[:length] * len(self):
            return None
        return cells[:length].decode()

    def words(self, width: int) -> Ints:
        """The start of each cell as `width` little-endian words, padded with NULs."""
        words = np.empty((len(self), width), np.uint64)
        for column in range(width):
            places = np.minimum(self.starts + 8 * column, self.ends) if column else self.starts
            masks = _LOW_BYTES.take(self.lengths - 8 * column, mode="clip")
            np.bitwise_and(self.words_at(places), masks, out=words[:, column])
        return words

    def words_at(self, places: Ints) -> Ints:
        words: Ints = self._items("<u8")[places]
        return words

    def _items(self, dtype: str) -> Ints:
        """Overlapping items, one starting at each byte."""
        count = len(self.data) - np.dtype(dtype).itemsize + 1
        return np.ndarray(count, dtype, self.data, strides=(1,))


def split(text: str, delimiter: str, width: int, *, trim: bool) -> list[Spans] | None:
    """The columns of whole lines, or None unless each line is plainly a row of that width."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if width == 1 or not text or "\r" in text or "\0" in text:
        return None
    data = np.frombuffer(b"".join([_MARGIN, text.encode(), _MARGIN]), np.uint8)
    is_break = data == _BREAK
    rows = int(np.count_nonzero(is_break))
    is_end = is_break | (data == ord(delimiter))
    if '"' in text:
        is_quote = data == _QUOTE
        is_end &= ~np.logical_xor.accumulate(is_quote)
    ends = is_end.nonzero()[0]
    if len(ends) != rows * width or not is_break.take(ends[width - 1 :: width]).all():
        return None
    starts = np.concatenate(([len(_MARGIN)], ends[:-1] + 1))
    if trim and " " in text and _SPACE in np.concatenate((data.take(starts), data.take(ends - 1))):
        return None
    if '"' in text:
        # Each quote must be one of a pair that encloses a whole cell, and not an empty one.
        quoted = is_quote.take(starts) & is_quote.take(ends - 1) & (ends - starts > 2)
        if 2 * np.count_nonzero(quoted) != np.count_nonzero(is_quote):
            return None
        starts, ends = starts + quoted, ends - quoted
    columns = [Spans(data, starts[at::width].copy(), ends[at::width].copy()) for at in range(width)]
    # Unless some column is full, there may be a row of empty cells to skip.
    return columns if any(column.lengths.all() for column in columns) else None
