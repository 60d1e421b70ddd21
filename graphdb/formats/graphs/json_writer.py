"""JSON Lines in the shape of APOC's export, with the additions that make it lose nothing."""

from __future__ import annotations

from typing import Any

import msgspec

from graphdb.formats.graphs.elements import OntologyEnd
from graphdb.formats.graphs.json_values import to_json
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_file


def write(view: View, destination: str) -> None:
    encode = msgspec.json.Encoder().encode
    with output_file(destination, "JSON Lines") as file:
        for vertex in view.vertices(everything=True, names=True):
            line: dict[str, Any] = {
                "type": "node",
                "id": str(vertex.id),
                "labels": vertex.labels,
                "properties": _values(vertex.values),
            }
            if vertex.names:
                line["names"] = {tag: each._asdict() for tag, each in vertex.names.items()}
            file.write(encode(line) + b"\n")
        for edge in view.edges(everything=True, templates=True):
            line = {
                "type": "relationship",
                "id": str(edge.id),
                "label": edge.type,
                "start": _end(edge.start),
                "end": _end(edge.end),
                "properties": _values(edge.values),
            }
            if edge.reciprocal_values:
                line["reciprocal_properties"] = _values(edge.reciprocal_values)
            if edge.template:
                line["template"] = edge.template
            file.write(encode(line) + b"\n")


def _values(values: dict[str, Any]) -> dict[str, Any]:
    return {name: to_json(value) for name, value in values.items()}


def _end(end: int | str | OntologyEnd) -> dict[str, str]:
    if isinstance(end, OntologyEnd):
        return {"kind": end.kind, "name": end.name}
    return {"id": str(end)}
