"""The second pass over a table, which gives its cells as values."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from types import NoneType
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats import cells
from graphdb.formats.spans import Spans
from graphdb.formats.tables.inference import Reading
from graphdb.formats.tables.parsers import as_text, parser_for
from graphdb.formats.tables.survey import Survey
from graphdb.formats.tables.table import Chunk, Column, Strings
from graphdb.instances.bulk import RowError
from graphdb.storage.bulk import as_list
from graphdb.values.types import TYPE_NAMES, brief

_PLAIN_PARSERS = {"integer": cells.integer, "float": cells.floating}


class Rows:
    """A table whose columns' readings are settled. One without a reading is left out."""

    def __init__(
        self, survey: Survey, readings: Mapping[str, Reading], progress: Callable[[int], None]
    ) -> None:
        self.table = survey.table
        self.readings = readings
        self._survey = survey
        self._progress = progress

    def chunks(self, only: Collection[str] | None = None) -> Iterator[Chunk]:
        for chunk in self.table.chunks():
            columns = {}
            for title, column in chunk.columns.items():
                name = self._survey.spelling.get(title, title)
                if name in self.readings and (only is None or name in only):
                    try:
                        columns[name] = self._values(name, column)
                    except RowError as error:
                        cause = str(error)
                        if self.readings[name].is_inferred:
                            cause += f"; --type {name}=string keeps the column as text"
                        raise self.table.error(chunk.lines[error.row], cause, name) from None
            yield Chunk(columns, chunk.lines, chunk.done)
            if only is None:
                self._progress(chunk.done)

    def _values(self, name: str, column: Column) -> Column:
        reading, types = self.readings[name], self._survey.profiles[name].types
        kind = reading.kind
        if kind is None:
            return column
        if kind == "string":
            texts = list(column) if types <= {str} else [_text(cell) for cell in column]
            composes = reading.is_inferred and self.table.strings is not Strings.THEMSELVES
            return self._composed(name, texts) if composes else texts
        if types <= {str}:
            if kind in _PLAIN_PARSERS and (reading.mark == "." or kind == "integer"):
                with suppress(RowError):  # Most numbers are plain, and those are read in bulk.
                    return as_list(cells.parse_column(_PLAIN_PARSERS[kind], column))
            column = column.strings if isinstance(column, Spans) else column
            return as_list(
                cells.parse_column(parser_for(kind, reading.mark, reading.order), column)
            )
        return _converted(reading, kind, column)

    def _composed(self, name: str, texts: list[Any]) -> Column:
        """macOS writes é as e and an accent, which no query would match."""
        if unicodedata.is_normalized("NFC", "\n".join(filter(None, texts))):
            return texts
        for row, text in enumerate(texts):
            if text and len(composed := unicodedata.normalize("NFC", text)) < len(text):
                texts[row] = composed
                self.table.note(
                    f"column {brief(name)} has accents apart from their letters, which were "
                    f"joined (NFC); --type {name}=string keeps them apart"
                )
        return texts


def _text(cell: Any) -> str | None:
    return None if cell is None else as_text(cell)


def _converted(reading: Reading, kind: str, column: Column) -> Column:
    """A value of another type goes by way of its text, so the same rules hold for both."""
    fitting = {NoneType, *(type_ for type_, name in TYPE_NAMES.items() if name == kind)}
    if set(map(type, column)) <= fitting:
        return column
    parse, reparse = parser_for(kind, reading.mark, reading.order), parser_for(kind)
    values = list(column)
    for row, cell in enumerate(values):
        try:
            if isinstance(cell, str):
                values[row] = parse(cell) if cell.strip() else None
            elif kind == "float" and type(cell) is int:
                if (number := float(cell)) != cell:
                    raise ValidationError(f"a float can't hold {cell} exactly")
                values[row] = number
            elif type(cell) not in fitting:
                values[row] = reparse(as_text(cell))
        except ValidationError as error:
            raise RowError(row, error) from None
    return values
