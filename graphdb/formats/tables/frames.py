"""Tables that have types of their own: Parquet, Arrow, pandas, polars, and Python's dicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from itertools import count, islice
from typing import Any

from graphdb.errors import GraphDBError, ValidationError
from graphdb.formats.sources import Source
from graphdb.formats.tables.records import columns_of, flattened, with_nanoseconds
from graphdb.formats.tables.table import (
    Chunk,
    Column,
    SpooledTable,
    Table,
    Unreadable,
    rows_per_chunk,
)
from graphdb.values.special import Vector
from graphdb.values.types import brief

_USUAL_WIDTH = 16
_INDEX_LEFT_OUT = "the index has no name, so it was left out; pandas' reset_index() keeps it"


class RecordsTable(SpooledTable):
    def __init__(self, records: Iterable[Any]) -> None:
        super().__init__("the records", len(records) if isinstance(records, Sized) else 0)
        self._records = records

    def read(self) -> Iterator[Chunk]:
        rest, done = iter(self._records), 0
        while records := list(islice(rest, rows_per_chunk(_USUAL_WIDTH))):
            lines = range(done + 1, (done := done + len(records)) + 1)
            for line, record in zip(lines, records, strict=True):
                if not isinstance(record, Mapping):
                    raise self.error(line, f"a row must be a dict, not {brief(record)}")
            self.size = max(self.size, done)
            yield Chunk(columns_of(self, records, lines), lines, done)


class _FrameTable(SpooledTable):
    """`piece` gives the values of some rows of one of the columns."""

    def __init__(
        self, names: list[str], columns: list[Any], piece: Callable[[Any, int, int], Column]
    ) -> None:
        super().__init__("the DataFrame", len(columns[0]) if columns else 0)
        self._columns, self._piece = _by_name(self, names, columns), piece

    def read(self) -> Iterator[Chunk]:
        step = rows_per_chunk(len(self._columns))
        for start in range(0, self.size, step):
            stop = min(start + step, self.size)
            lines = range(start + 1, stop + 1)
            columns = {name: self._piece(each, start, stop) for name, each in self._columns.items()}
            yield Chunk(flattened(self, columns, lines), lines, stop)


def pandas_table(frame: Any) -> Table:
    """The levels of the index that have names are columns too."""
    names = [
        ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    columns = [frame.iloc[:, place].array for place in range(len(names))]
    for level, name in reversed(list(enumerate(frame.index.names))):
        if name is not None and str(name) not in names:
            names.insert(0, str(name))
            columns.insert(0, frame.index.get_level_values(level).array)
    table = _FrameTable(names, columns, lambda column, start, stop: column[start:stop].tolist())
    for level, name in enumerate(frame.index.names):
        # Integers only number the rows.
        if name is None and table.size and frame.index.get_level_values(level).dtype.kind != "i":
            table.note(_INDEX_LEFT_OUT)
    return table


def polars_table(frame: Any) -> Table:
    return _FrameTable(frame.columns, frame.get_columns(), _polars_piece)


def _polars_piece(column: Any, start: int, stop: int) -> Column:
    import polars

    piece, type_ = column.slice(start, stop - start), column.dtype
    if isinstance(type_, polars.Array) and type_.inner == polars.Float32:
        return [Vector(each) if each and None not in each else each for each in piece.to_list()]
    if type_ != polars.Time and getattr(type_, "time_unit", None) != "ns":
        return list(piece.to_list())
    # `datetime` stops at microseconds, so the rest is taken off first and put back after.
    ticks = piece.to_physical()
    rests = ticks % 1000
    pairs = zip((ticks - rests).cast(type_).to_list(), rests.to_list(), strict=True)
    return [None if whole is None else with_nanoseconds(whole, rest) for whole, rest in pairs]


class ArrowTable(SpooledTable):
    """Anything that can give a stream of Arrow batches."""

    def __init__(self, data: Any) -> None:
        super().__init__("the Arrow table", getattr(data, "num_rows", 0))
        self._data = data

    def read(self) -> Iterator[Chunk]:
        import pyarrow

        with _arrow_errors(self, "it can't be read"):
            reader = pyarrow.RecordBatchReader.from_stream(self._data)
            for chunk in _arrow_chunks(self, reader.schema.names, reader):
                self.size = max(self.size, chunk.done)
                yield chunk


class ParquetTable(SpooledTable):
    def __init__(self, source: Source) -> None:
        super().__init__(source.name, source.size)
        self._source = source

    def read(self) -> Iterator[Chunk]:
        from pyarrow import parquet

        with self._source.open() as file, _arrow_errors(self, "this is not readable Parquet"):
            reader = parquet.ParquetFile(file)
            names, total = reader.schema_arrow.names, reader.metadata.num_rows
            batches = reader.iter_batches(rows_per_chunk(len(names)), use_threads=False)
            for chunk in _arrow_chunks(self, names, batches):
                yield Chunk(chunk.columns, chunk.lines, self.size * chunk.done // total)


def _arrow_chunks(table: Table, names: list[str], batches: Iterable[Any]) -> Iterator[Chunk]:
    import pyarrow

    from graphdb.values.arrow import from_arrow

    places = _by_name(table, names, count())
    # That is what pandas calls an index without a name.
    indexes = [places.pop(name) for name in names if name.startswith("__index_level_")]
    table.header, done, step = list(places), 0, rows_per_chunk(len(names))
    for batch in batches:
        if not all(pyarrow.types.is_integer(batch.column(place).type) for place in indexes):
            table.note(_INDEX_LEFT_OUT)
        for start in range(0, batch.num_rows, step):
            piece = batch.slice(start, step)
            lines = range(done + 1, (done := done + piece.num_rows) + 1)
            columns, unreadable = {}, {}
            for name, place in places.items():
                try:
                    columns[name] = from_arrow(piece.column(place))
                except ValidationError as error:
                    unreadable[name] = [Unreadable(str(error))] * len(lines)
            yield Chunk({**flattened(table, columns, lines), **unreadable}, lines, done)


@contextmanager
def _arrow_errors(table: Table, what: str) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (GraphDBError, MemoryError):
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise table.error(None, f"{what}: {error}") from None


def _by_name(table: Table, names: Sequence[str], items: Iterable[Any]) -> dict[str, Any]:
    for name, times in Counter(names).items():
        if times > 1:
            raise table.error(None, f"{times} columns are called {brief(name)}")
    table.header = list(names)
    return dict(zip(names, items, strict=False))
