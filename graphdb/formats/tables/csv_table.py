"""CSV and TSV files as tables."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from graphdb.formats.decoding import Decoder, count_breaks
from graphdb.formats.delimited import DELIMITERS, EXCEL_DELIMITER, Cells, Reader
from graphdb.formats.formulas import unguard
from graphdb.formats.sources import Source
from graphdb.formats.spans import Spans
from graphdb.formats.tables import table
from graphdb.formats.tables.headers import SAMPLE_ROWS, Header, Row, find_header, note_skipped
from graphdb.formats.tables.options import Dialect
from graphdb.formats.tables.table import Chunk, Strings, Table

ENCODING_ADVICE = "save the file as UTF-8, or name its encoding with --encoding"
ENCODING_NOTE = "it is not UTF-8, so it was read as Windows-1252; --encoding names another"
_SAMPLE_BYTES = 1 << 17


class CsvTable(Table):
    strings = Strings.ANYTHING
    unit = "line"

    def __init__(self, source: Source, dialect: Dialect) -> None:
        super().__init__(source.name, source.size)
        self._source, self._encoding = source, dialect.encoding
        with source.open() as file:
            decoder = self._decoder(file)
            sample = decoder.read(_SAMPLE_BYTES, lambda text: 1 + count_breaks(text))
        first = dialect.header_line or 1
        lines = list(islice(io.StringIO(sample, newline=""), first - 1, None))
        if dialect.header_line and not lines and decoder.ended:
            raise self.error(None, f"there is no line {first} to take for the header")
        named = EXCEL_DELIMITER.fullmatch(lines[0].strip()) if lines else None
        if named:
            first, lines = first + 1, lines[1:]
        self.delimiter = dialect.delimiter or (named[1] if named else _delimiter(lines, dialect))
        rows = _rows(lines, self.delimiter, first) if self.delimiter else []
        header = next(iter(rows), None) if dialect.header_line else find_header(rows)
        self._lines = header.lines if header else None
        if header is None and dialect.header_line:
            self._lines = range(first, first + 1)
        if header:
            note_skipped(self, rows, header)

    def chunks(self) -> Iterator[Chunk]:
        with self._source.open() as file:
            decoder = self._decoder(file)
            reader = Reader(
                self._source, file, decoder, delimiter=self.delimiter, header=self._lines
            )
            header = Header(self, reader.header_line, list(map(unguard, reader.header)))
            for batch in reader.batches(table.CHUNK_BYTES, trim=True):
                columns = header.label(list(map(_unguarded, batch.columns)))
                yield Chunk(columns, batch.lines, reader.position)
        if decoder.is_guessed:
            self.note(ENCODING_NOTE)

    def _decoder(self, file: BinaryIO) -> Decoder:
        return Decoder(self._source, file, self._encoding, ENCODING_ADVICE)


def _rows(lines: list[str], delimiter: str, first: int) -> list[Row]:
    """The first rows, roughly. `Reader` has the last word on them, and says what is wrong."""
    reader, rows, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [], first
    with suppress(csv.Error):
        for cells in islice(reader, SAMPLE_ROWS):
            rows.append(Row(range(start, first + reader.line_num), cells))
            start = first + reader.line_num
    return rows


def _delimiter(lines: list[str], dialect: Dialect) -> str | None:
    """The one that cuts most rows to the width of the header that it gives."""

    def merit(delimiter: str) -> tuple[bool, bool, int, int]:
        rows = [row for row in _rows(lines, delimiter, 1) if row.filled]
        header = next(iter(rows), None) if dialect.header_line else find_header(rows)
        if header is None or len(header.cells) < 2:
            return False, False, 0, 0
        alike = Counter(len(row.cells) for row in rows)[len(header.cells)]
        return True, delimiter == "\t" and dialect.format == "tsv", alike, len(header.cells)

    if not lines:
        return None
    best = max(DELIMITERS, key=merit)
    # A table of one column may have commas in its cells, if it is said to be TSV.
    if dialect.format == "tsv" and best not in lines[0]:
        return "\t"
    return best


def _unguarded(cells: Cells) -> Cells:
    if isinstance(cells, Spans) and ord("'") not in cells.data.take(cells.starts):
        return cells
    if "'" not in "".join(filter(None, cells)):
        return cells
    return [cell and unguard(cell) for cell in cells]
