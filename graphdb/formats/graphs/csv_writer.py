"""A graph as nodes.csv and edges.csv, which are safe in a spreadsheet and load back exactly.

The headers are neo4j-admin's, with the types `bytes` and `json`. The option `{escaped:true}` tells
the reader that cells are guarded against formulas, and that names are percent-encoded.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from graphdb.formats.formulas import guard
from graphdb.formats.graphs import csv_cells
from graphdb.formats.graphs.csv_cells import SCALAR_TYPES, json_text, line, quoted, text_of
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_directory
from graphdb.values.special import Vector

# The cells that place an element in the graph, and its values.
Rows = Iterator[tuple[list[str], dict[str, Any]]]


def write(view: View, destination: str) -> None:
    escaped = cache(csv_cells.escape_name)

    def nodes() -> Rows:
        for vertex in view.vertices(everything=True):
            labels = _cell(";".join(map(escaped, vertex.labels))) if vertex.labels else ""
            yield [str(vertex.id), labels], vertex.values

    def edges() -> Rows:
        for edge in view.edges():
            yield [str(edge.start), str(edge.end), _cell(escaped(edge.type))], edge.values

    with output_directory(destination, "a CSV export") as directory:
        _write_file(os.path.join(directory, "nodes.csv"), [":ID{escaped:true}", ":LABEL"], nodes)
        roles = [":START_ID{escaped:true}", ":END_ID", ":TYPE"]
        _write_file(os.path.join(directory, "edges.csv"), roles, edges)


def _write_file(path: str, roles: list[str], rows: Callable[[], Rows]) -> None:
    types: dict[str, str] = {}
    for _, values in rows():
        for name, value in values.items():
            if types.setdefault(name, type_ := _column_type(value)) != type_:
                types[name] = "json"
    titles = [_cell(f"{csv_cells.escape_name(name)}:{type_}") for name, type_ in types.items()]
    places = {name: place for place, name in enumerate(types, len(roles))}
    blanks = [""] * len(types)
    with csv_cells.create(path) as file:
        file.write(line(roles + titles))
        for cells, values in rows():
            cells += blanks
            for name, value in values.items():
                cells[places[name]] = _value_cell(value, types[name])
            file.write(line(cells))


def _column_type(value: Any) -> str:
    """The plainest type whose cell gives the value back."""
    actual = type(value)
    if actual in SCALAR_TYPES:
        return SCALAR_TYPES[actual]
    if actual is bytes and value:
        return "bytes"
    if actual is Vector and value and all(map(math.isfinite, value)):
        return "vector"
    if actual is list and len(set(map(type, value))) == 1 and type(value[0]) in SCALAR_TYPES:
        is_text = type(value[0]) is str
        if not is_text or (value != [""] and ";" not in "".join(value)):
            return f"{SCALAR_TYPES[type(value[0])]}[]"
    return "json"


def _value_cell(value: Any, type_: str) -> str:
    text = json_text(value) if type_ == "json" else text_of(value)
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    return text if is_number else _cell(text)


def _cell(text: str) -> str:
    return quoted(guard(text))
