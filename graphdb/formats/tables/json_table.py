"""JSON as a table: an array of objects, an object that wraps one, or one object after another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphdb.formats.decoding import Decoder
from graphdb.formats.json_text import Scanner
from graphdb.formats.sources import Source
from graphdb.formats.tables import table
from graphdb.formats.tables.csv_table import ENCODING_ADVICE, ENCODING_NOTE
from graphdb.formats.tables.options import Dialect
from graphdb.formats.tables.records import columns_of
from graphdb.formats.tables.table import Chunk, SpooledTable, Strings
from graphdb.values.types import brief


class JsonTable(SpooledTable):
    strings = Strings.DATES
    unit = "line"

    def __init__(self, source: Source, dialect: Dialect) -> None:
        super().__init__(source.name, source.size)
        self._source, self._dialect = source, dialect

    def read(self) -> Iterator[Chunk]:
        wrapped = None if self._dialect.format == "jsonl" else self._wrapping_key()
        with self._source.open() as file:
            decoder = Decoder(self._source, file, self._dialect.encoding, ENCODING_ADVICE)
            scanner = Scanner(self._source, decoder)
            records: list[dict[str, Any]] = []
            lines: list[int] = []
            keys: set[str] = set()
            start = 0
            for _ in self._rows(scanner, wrapped):
                scanner.peek()
                lines.append(scanner.line)
                records.append(record := scanner.value())
                if type(record) is not dict:
                    raise self.error(lines[-1], f"a row must be an object, not {brief(record)}")
                keys.update(record)
                if (
                    len(records) * len(keys) >= table.CHUNK_CELLS
                    or file.tell() - start > table.CHUNK_BYTES
                ):
                    yield Chunk(columns_of(self, records, lines), lines, start := file.tell())
                    records, lines, keys = [], [], set()
            if records:
                yield Chunk(columns_of(self, records, lines), lines, self.size)
        if decoder.is_guessed:
            self.note(ENCODING_NOTE)

    def _rows(self, scanner: Scanner, wrapped: str | None) -> Iterator[None]:
        """Stop before each row."""
        if not scanner.peek():
            raise self.error(1, "the file is empty")
        if wrapped is not None:
            for _ in scanner.items():
                if scanner.key() == wrapped and scanner.peek() == "[":
                    yield from scanner.items()
                else:
                    _skip(scanner)
        while first := scanner.peek():
            if first == "[":
                yield from scanner.items()
            else:
                yield

    def _wrapping_key(self) -> str | None:
        """If the file is one object, the key of its array of rows."""
        with self._source.open() as file:
            decoder = Decoder(self._source, file, self._dialect.encoding, ENCODING_ADVICE)
            scanner = Scanner(self._source, decoder)
            if scanner.peek() != "{":
                return None
            members: dict[str, str] = {}
            for _ in scanner.items():
                if (key := scanner.key()) in members:
                    raise self.error(scanner.line, f"an object has the key {brief(key)} twice")
                members[key] = _skip(scanner)
            return None if scanner.peek() else self._choose(members)

    def _choose(self, members: dict[str, str]) -> str | None:
        arrays = [key for key, what in members.items() if what == "rows"]
        empty = [key for key, what in members.items() if what == "nothing"]
        listed = ", ".join(map(brief, arrays[:10])) or "none"
        if (chosen := self._dialect.sheet) is not None:
            if chosen not in arrays + empty:
                raise self.error(None, f"{brief(chosen)} is not an array of rows; it has {listed}")
            return chosen
        if len(arrays) > 1:
            raise self.error(None, f"it has several arrays of rows, {listed}; --sheet picks one")
        if arrays and len(members) > 1:
            self.note(f"the rows are those of {listed}, and the keys beside it were left out")
        if arrays or (empty and len(members) == 1):
            return (arrays or empty)[0]
        if members and "scalar" not in members.values():
            raise self.error(
                None,
                "it is one object with no array of rows in it; write an array of objects, "
                "as pandas does with orient='records'",
            )
        return None


def _skip(scanner: Scanner) -> str:
    """Pass over a value without holding all of it, and say what it was."""
    first, what = scanner.peek(), "nothing"
    if first not in ("[", "{"):
        scanner.value()
        return "scalar"
    for _ in scanner.items():
        if first == "{":
            scanner.key()
        is_row = type(scanner.value()) is dict and first == "["
        what = "rows" if is_row or what == "rows" else "other"
    return what if first == "[" else "other"
