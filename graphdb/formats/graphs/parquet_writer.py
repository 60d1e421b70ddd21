"""A graph as the two tables of a Spark GraphFrame: vertices.parquet and edges.parquet."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from graphdb.formats.graphs import parquet_columns
from graphdb.formats.graphs.parquet_columns import NREF, Shape, merged, shape_of
from graphdb.formats.graphs.renaming import unused
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_directory
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.types import TYPE_NAMES

# The cells that place an element in the graph, and its values.
Row = tuple[tuple[Any, ...], dict[str, Any]]

GROUP_BYTES = 1 << 24  # A row group is held in memory, where it takes several times this.
_VERTEX_FIELDS = [
    pa.field("id", pa.int64(), nullable=False, metadata={NREF: "true"}),
    pa.field("labels", pa.list_(pa.string()), nullable=False),
]
_EDGE_FIELDS = [
    pa.field("src", pa.int64(), nullable=False),
    pa.field("dst", pa.int64(), nullable=False),
    pa.field("relationship", pa.string(), nullable=False),
]


class _Column(NamedTuple):
    """The values of a property that have one of the `types`."""

    title: str
    property: str
    types: tuple[type, ...]
    shape: Shape


def write(view: View, destination: str) -> None:
    def vertices() -> Iterator[Row]:
        return (((each.id, each.labels), each.values) for each in view.vertices())

    def edges() -> Iterator[Row]:
        return (((each.start, each.end, each.type), each.values) for each in view.edges())

    tables = ("vertices", _VERTEX_FIELDS, vertices), ("edges", _EDGE_FIELDS, edges)
    with output_directory(destination, "a Parquet export") as directory:
        for stem, fields, rows in tables:
            # A table with `src` and `dst` would be taken for edges.
            reserved = {"src", "dst", *(field.name for field in fields)}
            columns = _lay_out(rows(), reserved, _noting(view, stem))
            _write_file(os.path.join(directory, f"{stem}.parquet"), fields, columns, rows())


def _noting(view: View, stem: str) -> Callable[[str, str], None]:
    return lambda name, change: view.note(f"{name!r} of {stem}: {change}")


def _lay_out(
    rows: Iterator[Row], taken: set[str], note: Callable[[str, str], None]
) -> list[_Column]:
    """A column for each type of each property, under titles that differ in more than case."""
    shapes: dict[str, dict[type, Shape]] = {}
    counts: Counter[tuple[str, type]] = Counter()
    beyond_floats = set()
    for _, values in rows:
        for name, value in values.items():
            if value is UNKNOWN:
                note(name, "left out UNKNOWN values")
                continue
            actual, shape, found = type(value), shape_of(value), shapes.setdefault(name, {})
            found[actual] = merged(found.get(actual, shape), shape)
            counts[name, actual] += 1
            if actual is int and float(value) != value:
                beyond_floats.add(name)

    # Each property has the first claim to its own name, before any stand-in is made up.
    owners = {name.lower(): name for name in reversed(shapes) if name.lower() not in taken}
    taken = taken | owners.keys()
    columns = []
    for name, found in shapes.items():
        groups: dict[type, tuple[type, ...]] = {actual: (actual,) for actual in found}
        if int in found and float in found and name not in beyond_floats:
            groups[float] += groups.pop(int)
            note(name, "wrote its integers as floats, like its other numbers")
        commonest = max(groups, key=lambda key: sum(counts[name, each] for each in groups[key]))
        for actual, types in groups.items():
            kind, shape = TYPE_NAMES[actual], found[actual]
            if actual is not commonest:
                title = unused(f"{name}_{kind}", taken, str.lower)
                note(
                    name, f"its {kind} values are in the column {title!r}, as a column has one type"
                )
            elif owners.get(name.lower()) == name:
                title = name
            else:
                title = unused(name, taken, str.lower)
                note(name, f"it is in the column {title!r}, as Spark would confuse it with another")
            if shape.is_text:
                form = "JSON" if shape.kind == "json" else "ISO 8601"
                note(name, f"wrote its {kind} values as {form} text, as no type of Spark's fits")
            columns.append(_Column(title, name, types, shape))
    return columns


def _write_file(path: str, fields: list[Any], columns: list[_Column], rows: Iterator[Row]) -> None:
    held = [parquet_columns.field(each.title, each.property, each.shape) for each in columns]
    schema = pa.schema(fields + held)
    with open(path, "xb") as file, pq.ParquetWriter(file, schema) as writer:
        for group in _groups(rows, len(schema)):
            places = zip(fields, zip(*(row[0] for row in group), strict=True), strict=True)
            arrays = [pa.array(cells, field.type) for field, cells in places]
            for column in columns:
                values = (row[1].get(column.property) for row in group)
                own = [value if type(value) in column.types else None for value in values]
                arrays.append(parquet_columns.encode(own, column.shape))
            writer.write_table(pa.table(arrays, schema=schema))


def _groups(rows: Iterator[Row], width: int) -> Iterator[list[Row]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += 128 + 8 * width + sum(map(_size, row[1].values()))
        if size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _size(value: Any) -> int:
    actual = type(value)
    if actual is list:
        return sum(map(_size, value))
    return 8 * len(value) if actual is Vector else len(value) if actual in (str, bytes) else 8
