"""One sheet of an Excel workbook as a table. Importing this module needs openpyxl."""

from __future__ import annotations

import datetime
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice, repeat, zip_longest
from typing import Any

import openpyxl
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from graphdb.errors import GraphDBError, did_you_mean
from graphdb.formats.sources import Source
from graphdb.formats.tables.headers import SAMPLE_ROWS, Header, Row, find_header, note_skipped
from graphdb.formats.tables.options import Dialect
from graphdb.formats.tables.records import cell
from graphdb.formats.tables.table import (
    Chunk,
    SpooledTable,
    Strings,
    Text,
    Unreadable,
    rows_per_chunk,
)

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb"mergeCell ref=[\"']([A-Z]+[0-9]+:[A-Z]+[0-9]+)[\"']")
_PADDED = re.compile(r"00[0\\-]*")  # As for postal codes: 00000, or 00000\-0000.
_BLOCK, _OVERLAP = 1 << 20, 64


class XlsxTable(SpooledTable):
    strings = Strings.ANYTHING

    def __init__(self, source: Source, dialect: Dialect, needed: Collection[str]) -> None:
        """Among several sheets, the one with the `needed` columns is meant."""
        super().__init__(source.name, source.size)
        self._source, self._dialect = source, dialect
        self._needed = {name.casefold() for name in needed}

    def read(self) -> Iterator[Chunk]:
        with ExitStack() as stack:
            with self._reading():
                sheet = self._choose(self._open(stack, data_only=True))
                has_formulas, merged = _scan(sheet)
                # openpyxl gives a cell's formula or its value, and only both show a missing one.
                twin = self._open(stack, data_only=False)[sheet.title] if has_formulas else None
                self.name = f"{self.name}, sheet {sheet.title!r}"
                total = max(sheet.max_row or 1, 1)
                rows = _rows(sheet, twin, merged)
                sample, header = self._find_header(rows)
            if header is None:
                raise self.error(None, "the sheet is empty; it needs at least a header")
            note_skipped(self, sample, header)
            names = Header(self, header.lines.start, header.cells)
            body = chain(sample[sample.index(header) + 1 :], rows)
            while True:
                with self._reading():
                    some = list(islice(body, rows_per_chunk(len(header.cells))))
                if not some:
                    return
                lines = [row.lines.start for row in some]
                columns = names.label(list(zip_longest(*(row.cells for row in some))))
                yield Chunk(columns, lines, self.size * min(lines[-1], total) // total)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # Of styles and the like that it drops.
                yield
        except (GraphDBError, MemoryError):
            raise
        except Exception as error:  # A damaged file can make openpyxl raise anything.
            raise self.error(None, f"this is not a readable .xlsx workbook: {error}") from None

    def _open(self, stack: ExitStack, *, data_only: bool) -> Any:
        file = stack.enter_context(self._source.open())
        book = openpyxl.load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
        return stack.enter_context(closing(book))

    def _find_header(self, rows: Iterator[Row]) -> tuple[list[Row], Row | None]:
        if line := self._dialect.header_line:
            header = next((row for row in rows if row.lines.start >= line), None)
            return [header] if header else [], header
        sample = list(islice(rows, SAMPLE_ROWS))
        width = max((len(row.cells) for row in sample), default=0)
        sample = [Row(at, [*cells, *repeat(None, width - len(cells))]) for at, cells in sample]
        return sample, find_header(sample)

    def _choose(self, book: Any) -> Any:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        listed = ", ".join(map(repr, sheets))
        if (name := self._dialect.sheet) is not None:
            if name not in sheets:
                hint = did_you_mean(name, sheets) or f"; it has {listed}"
                raise self.error(None, f"there is no sheet {name!r:.80}{hint}")
            return sheets[name]
        if len(sheets) == 1:
            return book.worksheets[0]
        merits = {name: self._merit(sheet) for name, sheet in sheets.items()}
        best = [name for name in sheets if merits[name] == max(merits.values())]
        if len(best) > 1 and any(merits[best[0]]):
            raise self.error(None, f"it has the sheets {listed}; choose one with --sheet")
        if sum(map(any, merits.values())) > 1:
            self.note(f"read only {best[0]!r} of the sheets {listed}; --sheet chooses another")
        return sheets[best[0]]

    def _merit(self, sheet: Any) -> tuple[bool, ...]:
        """How much a sheet looks like the table that is meant, and not like notes on it."""
        sample, header = self._find_header(_rows(sheet, None, {}))
        if header is None:
            return (False,)
        names = {str(name).casefold() for name in header.filled}
        is_table = len(names) > 1 and (header is not sample[-1] or bool(self._dialect.header_line))
        return True, self._needed <= names, is_table, sheet.sheet_state == "visible"


def _scan(sheet: Any) -> tuple[bool, dict[tuple[int, int], int]]:
    """Whether there are formulas, and the last row of each merged cell by its row and column.

    A read-only sheet tells neither.
    """
    has_formulas, merged, text = False, {}, b""
    with sheet._get_source() as xml:
        while block := xml.read(_BLOCK):
            text = text[-_OVERLAP:] + block
            has_formulas = has_formulas or bool(_FORMULA.search(text))
            for cells in _MERGED.findall(text):
                column, first, _, last = range_boundaries(cells.decode())
                merged[first, column - 1] = last
    return has_formulas, merged


def _rows(sheet: Any, twin: Any, merged: dict[tuple[int, int], int]) -> Iterator[Row]:
    """The rows that are not blank. A cell that is merged downwards is in each of its rows."""
    for each in filter(None, (sheet, twin)):
        each.reset_dimensions()  # Some programs write wrong ones.
    formulas = twin.iter_rows() if twin else repeat(())
    spanning: dict[int, tuple[int, Any]] = {}
    for number, (cells, written) in enumerate(zip(sheet.iter_rows(), formulas, strict=False), 1):
        values = list(map(_value, cells))
        for place, formula in enumerate(written):
            # A formula whose result is "" has no value either, but has the type of one.
            if formula.data_type == "f" and values[place] is None and cells[place].data_type == "n":
                values[place] = Unreadable(
                    f"the formula in {formula.coordinate} has no saved result; "
                    "open the workbook in a spreadsheet and save it"
                )
        if all(value is None for value in values):
            continue
        for place, (last, value) in spanning.items():
            if number <= last:
                values += repeat(None, place + 1 - len(values))
                values[place] = value
        for place, value in enumerate(values) if merged else ():
            if (number, place) in merged:
                spanning[place] = merged[number, place], value
        while values and values[-1] is None:
            values.pop()
        yield Row(range(number, number + 1), values)


def _value(source: Any) -> Any:
    value = source.value
    if value is None or isinstance(value, bool):
        return value
    if source.data_type == "e":
        return Unreadable(f"{source.coordinate} holds the error {value}; mend or empty the cell")
    style = source.number_format
    if isinstance(value, str):
        text = unescape(value).strip()
        return (Text(text) if style == "@" else text) or None
    if isinstance(value, datetime.datetime) and is_datetime(style.lower()) == "date":
        value = value if value.time() != datetime.time() else value.date()
    elif isinstance(value, float) and value.is_integer() and abs(value) < 1 << 53:
        value = int(value)  # A sheet has one type of number.
    if isinstance(value, int) and value >= 0 and _PADDED.fullmatch(style):
        return Text(_padded(value, style.replace("\\", "")))
    return cell(value)


def _padded(number: int, style: str) -> str:
    """The number as the sheet shows it."""
    digits = list(str(number).zfill(style.count("0")))
    shown = [digits.pop() if place == "0" else place for place in reversed(style)]
    return "".join([*digits, *reversed(shown)])
