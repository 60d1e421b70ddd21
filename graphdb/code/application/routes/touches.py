"""Links screens to the endpoints and the table that they touch, and files to fields they expose."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TypeVar

from graphdb.code.application.reach import handlers, reach, runs, screens_code
from graphdb.code.application.routes.matching import weakest
from graphdb.code.application.view import Application, Graph
from graphdb.code.facts import CONFIDENCES, Confidence, Facts, Key, Link, file_key

_WEIGHTS = {"CREATES": 3, "WRITES": 2, "DELETES": 2, "READS": 1}

_K = TypeVar("_K")
_Touch = tuple[str, Key, Key]  # A kind of access, the symbol that makes it, and the table.


def link(application: Application) -> dict[str, Facts]:
    graph, found = application.graph, dict[str, Facts]()
    for path, made in (*_of_screens(graph), *_exposed(graph)):
        found.setdefault(path, Facts()).links.append(made)
    return found


def _of_screens(graph: Graph) -> Iterator[tuple[str, Link]]:
    code = screens_code(graph)
    everyone = {key for keys in code.values() for key in keys}
    behind = cache(lambda endpoint: _behind(graph, endpoint))
    for screen, own in code.items():
        starts = dict.fromkeys(own | handlers(graph, screen), CONFIDENCES[0])
        reached = reach(graph, starts, everyone)
        endpoints: dict[Key, Confidence] = {}
        for key, trust in reached.items():
            for each in graph.outgoing(key, "CALLS_ENDPOINT", *(["SERVES"] if key in own else [])):
                _keep_best(endpoints, each.end, weakest(trust, each.confidence))
        touches = _touches(graph, reached)
        for endpoint, trust in endpoints.items():
            for touch, further in behind(endpoint).items():
                _keep_best(touches, touch, weakest(trust, further))
        ends = [("CALLS_ENDPOINT", *each) for each in sorted(endpoints.items())]
        if touches:
            ends.append(("PRIMARY_TABLE", *_primary(touches)))
        lines = [graph.entities[screen].values.get("line", 0)]
        for type_, end, trust in ends:
            made = Link(type_, screen, end, lines, "derived", weakest(trust, "derived"))
            yield graph.paths[screen], made


def _keep_best(found: dict[_K, Confidence], key: _K, trust: Confidence) -> None:
    found[key] = min(trust, found.get(key, trust), key=CONFIDENCES.index)


def _touches(graph: Graph, reached: dict[Key, Confidence]) -> dict[_Touch, Confidence]:
    found: dict[_Touch, Confidence] = {}
    for key, trust in reached.items():
        for each in graph.outgoing(key, *_WEIGHTS):
            _keep_best(found, (each.type, key, each.end), weakest(trust, each.confidence))
    return found


def _behind(graph: Graph, endpoint: Key) -> dict[_Touch, Confidence]:
    """What its handlers do to tables. Of a handler written in place, only its own lines count."""
    starts: dict[Key, Confidence] = {}
    direct: dict[_Touch, Confidence] = {}
    for serves in graph.incoming(endpoint, "SERVES"):
        if "end_line" not in serves.values:
            _keep_best(starts, serves.start, serves.confidence)
            continue
        for each in _within(runs(graph, serves.start), serves):
            _keep_best(starts, each.end, weakest(serves.confidence, each.confidence))
        for each in _within(graph.outgoing(serves.start, *_WEIGHTS), serves):
            trust = weakest(serves.confidence, each.confidence)
            _keep_best(direct, (each.type, each.start, each.end), trust)
    return direct | _touches(graph, reach(graph, starts))


def _within(links: Iterable[Link], serves: Link) -> Iterator[Link]:
    span = range(serves.values["line"], serves.values["end_line"] + 1)
    return (each for each in links if any(line in span for line in each.lines))


def _primary(touches: dict[_Touch, Confidence]) -> tuple[Key, Confidence]:
    scores: dict[Key, int] = {}
    trusts: dict[Key, Confidence] = {}
    for (type_, _, table), trust in touches.items():
        scores[table] = scores.get(table, 0) + _WEIGHTS[type_]
        _keep_best(trusts, table, trust)
    best = min(scores, key=lambda table: (-scores[table], table))
    return best, trusts[best]


def _exposed(graph: Graph) -> Iterator[tuple[str, Link]]:
    """A handler's file exposes the fields of what its endpoint returns, at any depth."""
    seen: set[tuple[str, Key, Confidence]] = set()
    for endpoint in graph.of_class("Endpoint"):
        for serves in graph.incoming(endpoint.key, "SERVES"):
            path, trust = graph.paths[serves.start], weakest(serves.confidence, "derived")
            lines = [graph.entities[serves.start].values.get("line", 0)]
            waiting = [each.end for each in graph.outgoing(endpoint.key, "RETURNS")]
            for key in waiting:
                if (path, key, trust) in seen or key not in graph.entities:
                    continue
                seen.add((path, key, trust))
                waiting += [
                    e.end for e in graph.outgoing(key, "HAS_FIELD", "REFERENCES", "INHERITS")
                ]
                if graph.entities[key].cls == "Field":
                    yield path, Link("EXPOSES", file_key(path), key, lines, "derived", trust)
