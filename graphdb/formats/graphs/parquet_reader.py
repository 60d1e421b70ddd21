"""Loading the vertex and edge tables of a Spark GraphFrame, ours or another program's."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from graphdb.errors import ValidationError
from graphdb.formats.graphs.elements import UNTYPED, Edge, Vertex
from graphdb.formats.graphs.loader import Loader
from graphdb.formats.graphs.parquet_columns import NREF, PROPERTY, decoder
from graphdb.formats.job import Job
from graphdb.formats.sources import Source
from graphdb.values.arrow import from_arrow
from graphdb.values.types import brief

BATCH_BYTES = 1 << 22
# The titles that each role goes by, in order of preference.
_VERTEX_ROLES = {"id": ("id",), "labels": ("labels", "label")}
_EDGE_ROLES = {"src": ("src",), "dst": ("dst",), "type": ("relationship", "type", "label")}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def load(job: Job, sources: Sequence[Source]) -> None:
    """Write the files' vertices, and then their edges. Every schema is checked before a row is."""
    tables = sorted(map(_Table, sources), key=lambda table: table.holds_edges)
    loader, done, total = Loader(job), 0, sum(table.row_count for table in tables)
    for table in tables:
        if table.holds_edges and table.row_count and "type" not in table.roles:
            note = f"edges without a `relationship` column became {UNTYPED} relationships"
            job.notes += [] if note in job.notes else [note]
        for elements in table.batches():
            loader.add(table.source, elements, unit="row")
            done += len(elements)
            job.progress(done, total)
    loader.finish()


class _Table:
    def __init__(self, source: Source) -> None:
        self.source = source
        with self._open() as file:
            self._fields = list(file.schema_arrow)
            titles = [field.name for field in self._fields]
            self.row_count: int = file.metadata.num_rows
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            row_bytes = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=0)
        self._batch_size = max(1, BATCH_BYTES // (max(row_bytes, 0) + 32 * len(titles) + 1))
        for title in titles:
            if titles.count(title) > 1:
                raise ValidationError(f"{source.name}: two columns are called {brief(title)}")
        self._partition = {k: v for k, v in _partition(source.name).items() if k not in titles}
        titles += self._partition
        self._names = dict(zip(titles, titles, strict=True))  # Of the columns' properties.
        for field in self._fields:
            if name := (field.metadata or {}).get(PROPERTY):
                self._names[field.name] = name.decode(errors="replace")
                titles.remove(field.name)

        by_case = {title.lower(): title for title in reversed(titles)}  # As Spark compares them.
        self.holds_edges = "src" in by_case and "dst" in by_case
        if not self.holds_edges and "id" not in by_case:
            raise ValidationError(
                f"{source.name}: this is not a table of vertices, which has an `id` column, or of "
                "edges, which has `src` and `dst`; to import a plain table, say what its rows are "
                "with --class or --relationship"
            )
        self.roles: dict[str, str] = {}
        for role, choices in (_EDGE_ROLES if self.holds_edges else _VERTEX_ROLES).items():
            if found := [by_case[choice] for choice in choices if choice in by_case]:
                self.roles[role] = found[0]
                # Another program's ids may be all that identifies its vertices, so they are kept.
                if role != "id" or any(NREF in (each.metadata or {}) for each in self._fields):
                    del self._names[found[0]]

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self.source.open() as stream:
            try:
                yield pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 16)
            except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
                cause = " ".join(str(error).split())
                raise ValidationError(
                    f"{self.source.name}: the file is damaged, or is not Parquet: {cause:.200}"
                ) from None

    def batches(self) -> Iterator[list[Vertex | Edge]]:
        first = 1
        with self._open() as file:
            for batch in file.iter_batches(self._batch_size, use_threads=False):
                columns = {
                    field.name: self._cells(field, array, first)
                    for field, array in zip(self._fields, batch.columns, strict=True)
                }
                rows = zip(*columns.values(), strict=True) if columns else [()] * len(batch)
                yield [
                    self._element(dict(zip(columns, row, strict=True)) | self._partition, place)
                    for place, row in enumerate(rows, first)
                ]
                first += len(batch)

    def _cells(self, field: Any, array: Any, first: int) -> list[Any]:
        try:
            cells, decode = from_arrow(array), decoder(field)
            return [None if cell is None else decode(cell) for cell in cells] if decode else cells
        except ValidationError as error:
            if len(array) <= 1:
                raise self._error(first, field.name, error) from None
        half = len(array) // 2  # Narrow it down to the row.
        early = self._cells(field, array[:half], first)
        return early + self._cells(field, array[half:], first + half)

    def _element(self, row: dict[str, Any], place: int) -> Vertex | Edge:
        values: dict[str, Any] = {}
        for title, name in self._names.items():
            if row[title] is None:
                continue
            for key, value in _flattened(name, row[title]):
                if key in values:
                    raise self._error(place, title, f"another column has a value for {key!r} too")
                values[key] = value
        if not self.holds_edges:
            return Vertex(self._id(row, "id", place), self._labels(row, place), values, place)
        type_ = row[self.roles["type"]] if "type" in self.roles else UNTYPED
        if not type_ or type(type_) is not str:
            cause = f"expected a relationship's name, got {_shown(type_)}"
            raise self._error(place, self.roles["type"], cause)
        start, end = self._id(row, "src", place), self._id(row, "dst", place)
        return Edge(type_, start, end, values, place=place)

    def _id(self, row: dict[str, Any], role: str, place: int) -> int | str:
        id_ = row[self.roles[role]]
        if id_ is None or id_ != id_ or isinstance(id_, list | dict):
            raise self._error(place, self.roles[role], f"expected an id, got {_shown(id_)}")
        # pandas turns a column of integers into floats if it ever held a null.
        return (
            int(id_) if type(id_) is int or (type(id_) is float and id_.is_integer()) else str(id_)
        )

    def _labels(self, row: dict[str, Any], place: int) -> list[str]:
        cell = row[self.roles["labels"]] if "labels" in self.roles else None
        labels = [] if cell in (None, "") else cell if type(cell) is list else [cell]
        if not all(type(label) is str for label in labels):
            cause = f"expected the name of a class or a list of them, got {brief(cell)}"
            raise self._error(place, self.roles["labels"], cause)
        return labels

    def _error(self, row: int, title: str, cause: object) -> ValidationError:
        return ValidationError(f"{self.source.name}, row {row}, column {title!r:.80}: {cause}")


def _partition(path: str) -> dict[str, str | None]:
    """The columns that Spark's `partitionBy` moved into the names of directories."""
    columns: dict[str, str | None] = {}
    for directory in reversed(os.path.dirname(path).split(os.sep)):
        title, equals, cell = map(unquote, directory.partition("="))
        if not (title and equals):
            break
        columns[title] = None if cell == _NULL_PARTITION else cell
    return columns


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A struct's or a map's entries are properties of their own, such as `address.city`."""
    if type(value) is dict:
        for key, item in value.items():
            yield from _flattened(f"{name}.{key}", item)
    elif value is not None:
        yield name, value


def _shown(cell: Any) -> str:
    return "null" if cell is None else brief(cell)
