"""From facts to what the graph should hold: each file's share, and the sum of the shares."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import Any

from msgspec import Struct, field, json
from msgspec.structs import replace

from graphdb.code.facts import (
    CONFIDENCES,
    EXTERNAL,
    REPOSITORY,
    Confidence,
    Entity,
    Facts,
    Key,
    Problem,
    Source,
    file_key,
)

SYMBOLS = frozenset({"Class", "Function", "Method", "Variable", "Parameter", "Script"})
STRUCTURE = frozenset({"CONTAINS", "DEFINES", "HAS_METHOD"})
_ROLLED_UP = frozenset({"READS", "WRITES", "CREATES", "DELETES", "REFERENCES_FIELD"})
_RANK = {confidence: rank for rank, confidence in enumerate(CONFIDENCES)}
_NONE: dict[str, Any] = {}

Ends = tuple[str, Key, Key]  # A relationship's type, start and end.


class Edge(Struct, gc=False):
    """A relationship's values. Sheets share edges and their lists, so none is ever changed."""

    path: str
    lines: list[int]  # Ascending.
    source: Source
    confidence: Confidence
    values: dict[str, Any]


class Sheet(Struct):
    """The entities and relationships that a file accounts for, or that several do."""

    nodes: dict[Key, Entity] = field(default_factory=dict)
    edges: dict[Ends, Edge] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def declare(self, entity: Entity) -> None:
        """An entity that is declared again can only gain values."""
        if (known := self.nodes.setdefault(entity.key, entity)) is not entity:
            self.nodes[entity.key] = replace(known, values=entity.values | known.values)

    def connect(self, ends: Ends, edge: Edge) -> None:
        if (known := self.edges.setdefault(ends, edge)) is not edge:
            self.edges[ends] = _joined(known, edge)

    def undeclared(self) -> set[Key]:
        """The keys that it uses, but leaves to others to declare."""
        keys = {entity.parent for entity in self.nodes.values()}
        keys.update(map(itemgetter(1), self.edges), map(itemgetter(2), self.edges))
        keys.discard("")
        return keys.difference(self.nodes)


class Totals(Struct, array_like=True, gc=False):
    symbols: int = 0
    unresolved_calls: int = 0

    def __add__(self, other: Totals) -> Totals:
        return Totals(self.symbols + other.symbols, self.unresolved_calls + other.unresolved_calls)


def totals_of(sheet: Sheet) -> Totals:
    entities = sheet.nodes.values()
    return Totals(
        sum([entity.cls in SYMBOLS for entity in entities]),
        sum([len(entity.values.get("unresolved_calls", ())) for entity in entities]),
    )


def included(sheet: Sheet) -> list[Key]:
    return sorted({end for type_, _, end in sheet.edges if type_ == "INCLUDES"})


def sheet_of(path: str, facts: Facts) -> Sheet:
    """The facts, and all that follows from them alone."""
    # The cache gives an `Omission` back as a plain `Problem`, and every run must report alike.
    problems = [Problem(each.path, each.line, each.message) for each in facts.problems]
    sheet, file = Sheet(problems=problems), file_key(path)
    nodes, connect = sheet.nodes, sheet.connect
    for entity in facts.entities:
        sheet.declare(entity)
    for key, entity in nodes.items():
        if entity.cls in SYMBOLS and entity.cls != "Parameter":
            line = entity.values.get("line")
            edge = Edge(path, [line] if type(line) is int else [], "ast", "compiler", _NONE)
            if path:
                connect(("DEFINES", file, key), edge)
            if entity.cls == "Method" and _may_be_class(nodes, entity.parent):
                connect(("HAS_METHOD", entity.parent, key), edge)
    _add_unresolved(sheet, path, facts)

    rolled: dict[Ends, list[Edge]] = {}
    for link in facts.links:
        type_, start, end, lines = link.type, link.start, link.end, link.lines
        if len(lines) > 1:
            lines = sorted(set(lines))
        edge = Edge(path, lines, link.source, link.confidence, link.values)
        connect((type_, start, end), edge)
        if end.startswith(EXTERNAL):
            if end not in nodes:
                nodes[end] = external(end)
        elif type_ not in STRUCTURE and (here := file_of(start)):
            if type_ in _ROLLED_UP:
                if here != start:
                    rolled.setdefault((type_, here, end), []).append(edge)
            elif (there := file_of(end)) and there != here:
                rolled.setdefault(("DEPENDS_ON", here, there), []).append(edge)
                if type_ == "CALLS" and (here != start or there != end):
                    rolled.setdefault((type_, here, there), []).append(edge)
    for ends, edges in rolled.items():
        connect(ends, _rolled_up(edges, ends[0] == "CALLS"))
    return sheet


def merged(sheets: Iterable[Sheet], scope: Collection[Key] | None = None) -> Sheet:
    """The entities in `scope`, or all, and the relationships that start at them."""
    total = Sheet()
    for sheet in sheets:
        nodes, edges = sheet.nodes, sheet.edges
        if scope is not None:
            nodes = {key: entity for key, entity in nodes.items() if key in scope}
            edges = {ends: edge for ends, edge in edges.items() if ends[1] in scope}
        for entity in nodes.values():
            total.declare(entity)
        if total.edges.keys().isdisjoint(edges):
            total.edges.update(edges)
        else:
            for ends, edge in edges.items():
                total.connect(ends, edge)
    return total


def external(key: Key) -> Entity:
    name = key.removeprefix(EXTERNAL)
    return Entity(key, "External", name.rpartition(".")[2] or name, name, REPOSITORY)


def file_of(key: Key) -> Key | None:
    """The file that an entity is or is in, for one whose key tells."""
    if key.startswith("symbol:"):
        return "file:" + key.rpartition("\0")[2]
    return key if key.startswith("file:") else None


def _may_be_class(nodes: dict[Key, Entity], key: Key) -> bool:
    return nodes[key].cls == "Class" if key in nodes else key.startswith("symbol:")


def _add_unresolved(sheet: Sheet, path: str, facts: Facts) -> None:
    """The file sums them up, or else each caller does, so that no answer reads every symbol."""
    calls: dict[Key, set[tuple[int, str]]] = {}
    summaries: dict[Key, list[tuple[str, list[Any], list[Any]]]] = {}
    file = file_key(path)
    for call in facts.unresolved:
        calls.setdefault(call.caller, set()).add((call.line, call.name))
    for key, sites in calls.items():
        lines, names = map(list, zip(*sorted(sites), strict=True))
        if caller := sheet.nodes.get(key):
            values = caller.values | {"unresolved_calls": names, "unresolved_lines": lines}
            sheet.nodes[key] = replace(caller, values=values)
            holder = file if file in sheet.nodes else key
            summaries.setdefault(holder, []).append((caller.qualified_name, names, lines))
        else:
            message = f"left out a call from {key!r}, which this file does not declare"
            sheet.problems.append(Problem(path, lines[0], message))
    for key, callers in summaries.items():
        summary = {
            "_unresolved_count": sum(len(names) for _, names, _ in callers),
            "_unresolved_sites": json.encode(sorted(callers)).decode(),
        }
        sheet.nodes[key] = replace(sheet.nodes[key], values=sheet.nodes[key].values | summary)


def _trust(edge: Edge) -> tuple[int, bool, str, bool, str]:
    is_dispatch, source = "dispatch" in edge.values, edge.source
    return _RANK[edge.confidence], is_dispatch, edge.path, source != "xref", source


def _joined(one: Edge, other: Edge) -> Edge:
    """One relationship stands for both. Its lines are all of one file."""
    best, rest = (one, other) if _trust(one) <= _trust(other) else (other, one)
    lines = sorted({*best.lines, *rest.lines}) if best.path == rest.path else best.lines
    values = rest.values | best.values
    if "dispatch" not in best.values or "dispatch" not in rest.values:
        values.pop("dispatch", None)
    return Edge(best.path, lines, best.source, best.confidence, values)


def _rolled_up(edges: list[Edge], is_call: bool) -> Edge:
    best = edges[0]
    if len(edges) > 1:
        best = min(edges, key=_trust)
        lines = sorted({line for edge in edges for line in edge.lines})
    elif best.values:
        lines = best.lines
    else:
        return best
    is_dispatch = is_call and all("dispatch" in edge.values for edge in edges)
    values = {"dispatch": True} if is_dispatch else _NONE
    return Edge(best.path, lines, best.source, best.confidence, values)
