"""Rows as a table of plain text. What doesn't fit is wrapped, and nothing is ever cut.

rich's tables drop columns that don't fit, take longer to import than a query takes to run, and
need seconds for some thousands of rows.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from graphdb.cli.terminal import Paint, counted, printable, unpainted, width_of
from graphdb.values.spelling import as_text

_NARROWEST = 10  # A column is not wrapped to less than this.
_LONGEST_WORD = 24  # Nor to less than its words need, up to this. Any number is that short.
_WORD = re.compile("[^ ]+ ?")  # The space stays on its line.


def table_lines(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], limit: int | None, encoding: str
) -> Iterator[str]:
    """The table's lines and its row count, within `limit` cells of width if there is one."""
    rows = list(rows)
    yield from grid_lines(columns, rows, limit, encoding)
    yield f"({counted(len(rows), 'row')})"


def grid_lines(
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    limit: int | None,
    encoding: str,
    paint: Paint = unpainted,
) -> Iterator[str]:
    """The table without its row count."""

    def shown(value: Any) -> str:
        text = printable(as_text(value))
        return (
            text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)
        )

    def ruled(widths: list[int]) -> str:
        return paint(f"{rule}{cross}{rule}".join(rule * width for width in widths), "dim")

    def lines(cells: Sequence[str], styles: Sequence[str]) -> Iterator[str]:
        for pieces in zip_longest(*map(_wrap, cells, widths), fillvalue=""):
            padded = list(map(_pad, pieces, widths, right))
            if not right[-1]:
                padded[-1] = pieces[-1]
            yield gutter.join(map(paint, padded, styles))

    titles = [shown(column) for column in columns]
    texts = [[shown(value) for value in row] for row in rows]
    bar, rule, cross = "│─┼" if encoding.lower().startswith("utf") else "|-+"
    gutter = paint(f" {bar} ", "dim")
    natural = [max(1, *map(width_of, column)) for column in zip(titles, *texts, strict=True)]
    widths = natural if limit is None else _fitted(natural, texts, limit - 3 * (len(columns) - 1))
    if widths:
        right = [_numeric(row[index] for row in rows) for index in range(len(columns))]
        yield from lines(titles, ["bold"] * len(titles))
        yield ruled(widths)
        for row, cells in zip(rows, texts, strict=True):
            yield from lines(cells, list(map(_style, row)))
    else:
        # Too many columns to stand side by side: a block for each row, a line for each column.
        assert limit is not None
        left = min(max(map(width_of, titles)), max(limit // 3, 2))
        widths, right = [left, max(limit - left - 3, 2)], [False, False]
        blank = [[""] * len(titles)]
        for row, cells in zip(rows or blank, texts or blank, strict=True):
            yield ruled(widths)
            for title, value, cell in zip(titles, row, cells, strict=True):
                yield from lines([title, cell], ["bold", _style(value)])


def _style(value: Any) -> str:
    """This tells null from the string 'null'."""
    return "dim" if value is None else ""


def _numeric(values: Iterable[Any]) -> bool:
    types = {type(value) for value in values if value is not None}
    return bool(types) and types <= {int, float}


def _fitted(natural: list[int], texts: list[list[str]], room: int) -> list[int]:
    """Narrow the widest columns until all fit, or give no widths if they can't."""
    if sum(natural) <= room:
        return natural
    least = [_least_width(row[index] for row in texts) for index in range(len(natural))]
    for cap in range(min(max(natural), room), 0, -1):
        widths = [min(most, max(low, cap)) for most, low in zip(natural, least, strict=True)]
        if sum(widths) <= room:
            return widths
    return []


def _least_width(cells: Iterable[str]) -> int:
    words = {word for cell in cells for word in _WORD.findall(cell)}
    return min(max([_NARROWEST, *map(width_of, words)]), _LONGEST_WORD)


def _pad(text: str, width: int, right: bool) -> str:
    padding = " " * (width - width_of(text))
    return padding + text if right else text + padding


def _wrap(text: str, width: int) -> list[str]:
    """Break after spaces where there are some. The pieces join to give the text again."""
    if width_of(text) <= width:
        return [text]
    pieces, start = [], 0
    while start < len(text):
        piece = text[start : start + width]
        while width_of(piece) > width and len(piece) > 1:
            piece = piece[:-1]
        if start + len(piece) < len(text) and (kept := piece.rfind(" ") + 1):
            word = _WORD.match(text, start + kept, start + kept + width + 1)
            if 2 * kept > len(piece) or (word and width_of(word[0]) <= width):
                piece = piece[:kept]
        pieces.append(piece)
        start += len(piece)
    return pieces
