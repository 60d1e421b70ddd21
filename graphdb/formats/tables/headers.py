"""Finding the header among a table's first rows, and naming the columns after it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from graphdb.formats.tables.table import Column, Table
from graphdb.values.types import brief

SAMPLE_ROWS = 50
_MOST_QUOTED = 3
_NUMBER = re.compile(r"\s*-?[0-9]+(?:[.,][0-9]+)?\s*")


class Row(NamedTuple):
    lines: range
    cells: Sequence[Any]

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if cell is not None and str(cell).strip()]


def find_header(rows: Sequence[Row]) -> Row | None:
    """The first row that is not a title, a note or a row of group names. None if all are blank.

    Those fill at most half as many cells as the table does, or fewer and have a gap below them.
    """
    rows = [row for row in rows if row.filled]
    if not rows:
        return None
    # A row with a stray delimiter must not set the table's width.
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 or len(rows) > 2)
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    if usual == 1 and len(rows[-1].cells) > 1 and len(rows[-2].cells) == len(rows[-1].cells):
        usual = len(rows[-1].cells)  # The title is longer than the table.
    full = max(len(row.filled) for row in rows if len(row.cells) <= usual)
    at = next(place for place, row in enumerate(rows) if len(row.filled) >= full)
    block = at
    while block and rows[block - 1].lines.stop == rows[block].lines.start:
        block -= 1
    header = next(row for row in rows[block : at + 1] if 2 * len(row.filled) > full)
    # Numbers are data, so the header is above them, though it leaves columns without a name.
    is_data = any(not isinstance(cell, str) or _NUMBER.fullmatch(cell) for cell in header.filled)
    above = rows[: rows.index(header)]
    if is_data and above and (above[-1].lines.stop == header.lines.start or len(above) == 1):
        titled = len(above[-1].filled) == 1 and len(header.filled) > 2
        return header if titled else above[-1]
    return header


def note_skipped(table: Table, rows: Sequence[Row], header: Row) -> None:
    """It quotes the rows, as they may be data that only looks like a title."""
    above = [row.filled for row in rows if row.filled and row.lines.start < header.lines.start]
    if above:
        quoted = ", ".join(brief(" ".join(map(str, cells))) for cells in above[:_MOST_QUOTED])
        more = f" and {len(above) - _MOST_QUOTED} more" if len(above) > _MOST_QUOTED else ""
        table.note(
            f"took {table.unit} {header.lines.start} for the header, and skipped what is above "
            f"it: {quoted}{more}; --header-line chooses another"
        )


class Header:
    """The columns' names. One that has none is named by its place, if it ever has a value."""

    def __init__(self, table: Table, line: int, cells: Sequence[Any]) -> None:
        self._table = table
        self._names = ["" if cell is None else " ".join(str(cell).split()) for cell in cells]
        table.header = [name for name in self._names if name]
        for name, count in Counter(table.header).items():
            if count > 1:
                cause = f"the header has {name!r:.80} {count} times; rename the columns"
                raise table.error(line, f"{cause}, or name the header with --header-line")

    def label(self, columns: Sequence[Column]) -> dict[str, Column]:
        labelled = {}
        for place, column in enumerate(columns):
            name = self._names[place] if place < len(self._names) else ""
            if not name and any(cell not in (None, "") for cell in column):
                name = f"column{place + 1}"
                while name in self._names:
                    name += "_"
                self._table.note(
                    f"column {place + 1} has no name in the header, so it is {name!r}; "
                    f"--type {name}=skip leaves it out"
                )
            if name:
                labelled[name] = column
        return labelled
