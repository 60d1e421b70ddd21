"""GraphML, with labels as APOC writes them. What XML or GraphML can't hold is written as JSON."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from graphdb.errors import ValidationError
from graphdb.formats.graphs.elements import Edge, Vertex, unused_name
from graphdb.formats.graphs.json_values import to_json
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_file

GRAPHML = "http://graphml.graphdrawing.org/xmlns"
OURS = "urn:graphdb:graphml"

_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_JSON = "json"


class _Key(NamedTuple):
    domain: str  # "node" or "edge".
    name: str | None  # None for a node's labels, and an edge's type.
    type: str


def write(view: View, destination: str) -> None:
    keys = {key: None for element in _elements(view) for key, _ in _data(element)}
    ids = {key: f"d{number}" for number, key in enumerate(keys)}
    with output_file(destination, "GraphML") as file:
        text = io.TextIOWrapper(file, "utf-8", newline="\n")
        try:
            text.writelines(_lines(view, ids))
        finally:
            text.detach()
    if as_json := sorted({key.name or "labels" for key in ids if key.type == _JSON}):
        view.note(f"other programs will see JSON text in: {', '.join(as_json)}")


def _lines(view: View, ids: dict[_Key, str]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<graphml xmlns="{GRAPHML}" xmlns:graphdb="{OURS}">\n'
    for key, id_ in ids.items():
        yield f'  <key id="{id_}" for="{key.domain}" {_declaration(key, ids)}/>\n'
    yield '  <graph id="G" edgedefault="directed" graphdb:ids="nrefs">\n'
    for element in _elements(view):
        data = "".join(
            f'<data key="{ids[key]}">{_text(key, v)}</data>' for key, v in _data(element)
        )
        if isinstance(element, Vertex):
            yield f'    <node id="n{element.id}">{data}</node>\n'
        else:
            ends = f'source="n{element.start}" target="n{element.end}"'
            yield f'    <edge id="e{element.id}" {ends}>{data}</edge>\n'
    yield "  </graph>\n</graphml>\n"


def _declaration(key: _Key, keys: Iterable[_Key]) -> str:
    name, more = key.name, ' graphdb:encoding="json"' if key.type == _JSON else ""
    if name is None:
        taken = {each.name for each in keys if each.name and each.domain == key.domain}
        name = unused_name("labels" if key.domain == "node" else "label", taken)
        more += ' graphdb:role="label"'
    elif _NOT_XML.search(name):
        raise ValidationError(f"XML can't hold the attribute name {name!r}; rename it")
    type_ = "string" if key.type == _JSON else key.type
    return f'attr.name={quoteattr(name)} attr.type="{type_}"{more}'


def _elements(view: View) -> Iterator[Vertex | Edge]:
    yield from view.vertices()
    yield from view.edges()


def _data(element: Vertex | Edge) -> Iterator[tuple[_Key, Any]]:
    domain = "edge" if isinstance(element, Edge) else "node"
    if isinstance(element, Edge):
        yield _Key(domain, None, _type(element.type)), element.type
    elif element.labels:
        joined = "".join(f":{label}" for label in element.labels)
        is_plain = joined.count(":") == len(element.labels) and _type(joined) != _JSON
        labels = joined if is_plain else element.labels
        yield _Key(domain, None, _type(labels)), labels
    for name, value in element.values.items():
        yield _Key(domain, name, _type(value)), value


def _type(value: Any) -> str:
    if type(value) is str and _NOT_XML.search(value):
        return _JSON
    return _TYPES.get(type(value), _JSON)


def _text(key: _Key, value: Any) -> str:
    if key.type == "string":
        return escape(value, {"\r": "&#13;"})  # A parser turns a bare CR into LF.
    if key.type == _JSON:
        return escape(json.dumps(to_json(value)))
    return json.dumps(value) if key.type == "boolean" or not math.isfinite(value) else repr(value)
