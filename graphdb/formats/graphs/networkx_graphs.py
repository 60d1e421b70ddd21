"""NetworkX graphs, both ways."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats.graphs.elements import UNTYPED, Edge, Vertex, flattened, keep_id, unused_name
from graphdb.formats.graphs.loader import Loader
from graphdb.formats.graphs.view import View
from graphdb.formats.job import Job
from graphdb.instances.copies import detached
from graphdb.values.nrefs import Nref
from graphdb.values.types import brief, storable

_PER_REPORT = 4096


def is_graph(given: object) -> bool:
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(given, networkx.Graph)


def build(view: View) -> Any:
    """`graph.graph` names the attributes that hold labels and types, as values may have theirs."""
    import networkx

    vertices, edges = list(view.vertices()), list(view.edges())
    labels = unused_name("labels", {name for each in vertices for name in each.values})
    type_ = unused_name("type", {name for each in edges for name in each.values})
    graph, nref = (
        networkx.MultiDiGraph(labels_attribute=labels, type_attribute=type_),
        view.graph.nref,
    )
    nodes: dict[object, Nref] = {each.id: nref(int(each.id)) for each in vertices}
    graph.add_nodes_from((nodes[v.id], {labels: v.labels} | _copied(v.values)) for v in vertices)
    graph.add_edges_from(
        (nodes[e.start], nodes[e.end], e.id, {type_: e.type} | _copied(e.values)) for e in edges
    )
    for note in view.notes():
        warnings.warn(f"to_networkx() {note}", stacklevel=3)
    return graph


def load(job: Job, graph: Any) -> None:
    loader, total = Loader(job), len(graph) + graph.number_of_edges()
    notes: dict[str, None] = {}

    def reported(elements: Iterable[Vertex | Edge]) -> Iterator[Vertex | Edge]:
        for done, element in enumerate(elements):
            if not done % _PER_REPORT:
                job.progress(done, total)
            yield element

    loader.add(SimpleNamespace(name="the graph"), reported(_elements(graph, notes)), unit="")
    loader.finish()
    job.progress(total, total)
    job.notes += notes


def _elements(graph: Any, notes: dict[str, None]) -> Iterator[Vertex | Edge]:
    positions = {key: position for position, key in enumerate(graph)}
    labels_name = graph.graph.get("labels_attribute", "labels")
    for key, data in graph.nodes(data=True):
        place = f"node {brief(key)}"
        values = _values(data, place)
        labels = _labels(values.get(labels_name))
        if labels is not None:
            del values[labels_name]
        if not isinstance(key, Nref):
            notes[f"the graph's node keys are kept as {keep_id(values, _key_value(key))!r}"] = None
        yield Vertex(positions[key], labels or [], values, place)

    type_names = (graph.graph.get("type_attribute", "type"), "label")
    for start, end, data in graph.edges(data=True):
        place = f"edge {brief((start, end))}"
        values = _values(data, place)
        name = next((n for n in type_names if isinstance(values.get(n), str) and values[n]), None)
        if name is None:
            notes[f"edges without a `type` or `label` became {UNTYPED} relationships"] = None
        if not graph.is_directed():
            notes["an undirected edge is stored once; match it without a direction"] = None
        type_ = UNTYPED if name is None else values.pop(name)
        yield Edge(type_, positions[start], positions[end], values, place=place)


def _values(data: Mapping[Any, Any], place: str) -> dict[str, Any]:
    try:
        return flattened({name: _listed(value) for name, value in data.items()})
    except ValidationError as error:
        raise ValidationError(f"the graph, {place}: {error}") from None


def _listed(value: Any) -> Any:
    return sorted(value, key=repr) if isinstance(value, set | frozenset) else value


def _labels(given: object) -> list[str] | None:
    """None if the attribute is not a node's labels, but one of its values."""
    if isinstance(given, str):
        return list(filter(None, given.split(":"))) if given.startswith(":") else [given]
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        return list(given)
    return None


def _key_value(key: object) -> Any:
    try:
        return storable(key)
    except ValidationError:
        return str(key)


def _copied(values: dict[str, Any]) -> dict[str, Any]:
    return {name: detached(value) for name, value in values.items()}
