"""Rows as a table of plain text. What doesn't fit is wrapped, and nothing is ever cut.

rich's tables drop columns that don't fit, take longer to import than a query takes to run, and
need seconds for some thousands of rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from graphdb.cli.spelling import as_text
from graphdb.cli.terminal import counted, printable

_NARROWEST = 10  # A column is not wrapped to less than this.


def table_lines(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], limit: int | None, encoding: str
) -> Iterator[str]:
    """The table's lines, within `limit` cells of width if there is one."""

    def shown(value: Any) -> str:
        text = printable(as_text(value))
        return (
            text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)
        )

    rows = list(rows)
    titles = [shown(column) for column in columns]
    texts = [[shown(value) for value in row] for row in rows]
    bar, rule, cross = "│─┼" if encoding.lower().startswith("utf") else "|-+"
    natural = [max(1, *map(_width, column)) for column in zip(titles, *texts, strict=True)]
    widths = natural if limit is None else _fitted(natural, limit - 3 * (len(columns) - 1))
    if widths is not None:
        right = [_numeric(row[index] for row in rows) for index in range(len(columns))]
        yield from _lines(titles, widths, right, bar)
        yield f"{rule}{cross}{rule}".join(rule * width for width in widths)
        for row in texts:
            yield from _lines(row, widths, right, bar)
    else:
        # Too many columns to stand side by side: a block for each row, a line for each column.
        assert limit is not None
        left = min(max(map(_width, titles)), max(limit // 3, 2))
        widths = [left, max(limit - left - 3, 2)]
        for row in texts or [[""] * len(titles)]:
            yield f"{rule}{cross}{rule}".join(rule * width for width in widths)
            for pair in zip(titles, row, strict=True):
                yield from _lines(pair, widths, [False, False], bar)
    yield f"({counted(len(rows), 'row')})"


def _numeric(values: Iterable[Any]) -> bool:
    types = {type(value) for value in values if value is not None}
    return bool(types) and types <= {int, float}


def _fitted(natural: list[int], room: int) -> list[int] | None:
    """Narrow the widest columns until all fit, or give None if they can't."""
    for cap in range(min(max(natural), room), 0, -1):
        widths = [min(width, cap) for width in natural]
        if widths != natural and cap < _NARROWEST:
            break
        if sum(widths) <= room:
            return widths
    return None


def _lines(cells: Sequence[str], widths: list[int], right: list[bool], bar: str) -> Iterator[str]:
    wrapped = map(_wrap, cells, widths)
    for pieces in zip_longest(*wrapped, fillvalue=""):
        padded = list(map(_pad, pieces, widths, right))
        if not right[-1]:
            padded[-1] = pieces[-1]
        yield f" {bar} ".join(padded)


def _pad(text: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def _wrap(text: str, width: int) -> list[str]:
    """Break after spaces where there are some. The pieces join to give the text again."""
    if _width(text) <= width:
        return [text]
    pieces, start = [], 0
    while start < len(text):
        piece = text[start : start + width]
        while _width(piece) > width and len(piece) > 1:
            piece = piece[:-1]
        if start + len(piece) < len(text) and (space := piece.rfind(" ")) >= len(piece) // 2:
            piece = piece[: space + 1]
        pieces.append(piece)
        start += len(piece)
    return pieces


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
