"""One node: its values with their origins, and its neighbours, a page at a time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from msgspec import Struct

from graphdb import Project
from graphdb.browsing import origins
from graphdb.browsing.elements import (
    Edge,
    NodeSummary,
    edge_id,
    find,
    is_shared,
    label,
    node_id,
    summary,
)
from graphdb.browsing.reading import check_count, is_bookkeeping, reading
from graphdb.errors import ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.usage import connection_labels
from graphdb.storage import paging
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.values.types import INT64_MAX, brief

PAGE = 50
MAX_PAGE = 1000
LONGEST_VALUE = 2000  # Characters.

_CURSOR = re.compile(r"([0-2])_([0-9]{1,19})_([01])_(-?[0-9]{1,19})_([0-9]{1,19})")
_HIERARCHY = 0  # In place of a label: the ontology's own tree, whose pairs no project holds.


class Group(Struct, frozen=True):
    type: str
    count: int


class Neighbour(Struct, frozen=True):
    """`type` is the relationship's name as seen from the node that was asked about."""

    type: str
    node: NodeSummary
    edge: Edge


class Neighbours(Struct, frozen=True):
    neighbours: list[Neighbour]
    next_cursor: str | None


class Details(Struct, frozen=True):
    """`class_ids` are the ids of `classes`. `next_cursor` goes on in `neighbours`, with no type."""

    id: str
    label: str
    kind: str
    classes: list[str]
    class_ids: list[str]
    values: list[origins.Value]
    groups: list[Group]
    neighbours: list[Neighbour]
    next_cursor: str | None
    has_file: bool


class _Lane(NamedTuple):
    """One of a node's lists. Pages follow their order, which no write changes."""

    rank: int
    label: int
    row: int
    type: str


def details(
    db: Project, id: str | int, limit: int = PAGE, *, longest: int = LONGEST_VALUE
) -> Details:
    """A node with its first `limit` neighbours. Values are cut at `longest` characters."""
    check_count("limit", limit, MAX_PAGE, 0)
    check_count("longest", longest, INT64_MAX)
    with reading(db) as graph:
        node = find(graph, id)
        record, lanes, counts = graph.record(node), _lanes(graph, node), Counter[str]()
        for lane in lanes:
            counts[lane.type] += _count(graph, node, lane)
        page = _page(graph, node, lanes, None, limit)
        return Details(
            id=node_id(node),
            label=label(graph, node),
            kind=record.kind,
            classes=graph.labels(node),
            class_ids=[node_id(-cls) for cls in record.classes],
            values=origins.values(graph, node, longest),
            groups=[Group(name, count) for name, count in counts.items() if count],
            neighbours=page.neighbours,
            next_cursor=page.next_cursor,
            has_file=_has_file(graph, node),
        )


def neighbours(
    db: Project,
    id: str | int,
    type: str | None = None,
    cursor: str | None = None,
    limit: int = PAGE,
) -> Neighbours:
    """The page after `cursor`, of one group or of all. A cursor stays good across writes."""
    check_count("limit", limit, MAX_PAGE)
    if not isinstance(type, str | None):
        raise ValidationError(f"type must be a relationship's name, not {brief(type)}")
    with reading(db) as graph:
        node = find(graph, id)
        lanes = [lane for lane in _lanes(graph, node) if type in (None, lane.type)]
        return _page(graph, node, lanes, None if cursor is None else _place(cursor), limit)


def _lanes(graph: Graph, node: int) -> list[_Lane]:
    """The whole comes first, and the parts and members, which may be many, last."""
    ontology, tree = graph.ontology, scaffold.CHILD if node > 0 else _HIERARCHY
    lanes = [_Lane(0, tree, SECOND_ROW, "Parent"), _Lane(2, tree, FIRST_ROW, "Child")]
    if node < 0:
        lanes.append(_Lane(2, scaffold.INSTANCE, FIRST_ROW, "Instance"))
    for each in connection_labels(graph.tx):
        for row in FIRST_ROW, SECOND_ROW:
            if not is_bookkeeping(ontology.name(each)):
                lanes.append(_Lane(1, each, row, origins.seen_as(graph, each, row)))
    return sorted(lanes)


def _count(graph: Graph, node: int, lane: _Lane) -> int:
    if lane.label == _HIERARCHY:
        return len(_relatives(graph, node, lane.row))
    count = paging.degree(graph.tx, lane.label, lane.row, node)
    if count and _repeats_loops(graph, lane):
        count -= sum(1 for _ in graph.tx.rows_to(lane.label, lane.row, node, node))
    return count


def _repeats_loops(graph: Graph, lane: _Lane) -> bool:
    """Both rows of a symmetric self-loop have the same name and the same ends."""
    return lane.row == SECOND_ROW and graph.ontology.reciprocal(lane.label) == lane.label


def _relatives(graph: Graph, node: int, row: int) -> list[tuple[int, int]]:
    ontology = graph.ontology
    parents = map(abs, ontology.records[-node].parents)
    nrefs = ontology.children(-node) if row == FIRST_ROW else parents
    if ontology.records[-node].kind == "class":
        nrefs = [nref for nref in nrefs if ontology.records[nref].kind == "class"]
    return sorted((-nref, 0) for nref in nrefs if is_shared(graph, nref))


def _page(
    graph: Graph, node: int, lanes: list[_Lane], place: tuple[int, ...] | None, limit: int
) -> Neighbours:
    rows = chain.from_iterable(
        _rows(graph, node, lane, (place[3], place[4]) if place and lane[:3] == place[:3] else None)
        for lane in lanes
        if place is None or lane[:3] >= place[:3]
    )
    found, cursor = list(islice(rows, limit + 1)), None
    if len(found) > limit:
        found.pop()
        last = (*found[-1][0][:3], *found[-1][1:]) if found else (0, 0, 0, 0, 0)
        cursor = "_".join(map(str, last))
    return Neighbours([_neighbour(graph, node, *each) for each in found], cursor)


def _rows(
    graph: Graph, node: int, lane: _Lane, after: tuple[int, int] | None
) -> Iterator[tuple[_Lane, int, int]]:
    if lane.label == _HIERARCHY:
        rows = (each for each in _relatives(graph, node, lane.row) if not after or each > after)
        return ((lane, *each) for each in rows)
    skipped = node if _repeats_loops(graph, lane) else None
    stored = paging.rows_after(graph.tx, lane.label, lane.row, node, after)
    return ((lane, other, pair) for other, pair in stored if other != skipped)


def _neighbour(graph: Graph, node: int, lane: _Lane, other: int, pair: int) -> Neighbour:
    source, target = map(node_id, (node, other) if lane.row == FIRST_ROW else (other, node))
    if lane.label == _HIERARCHY:
        edge = Edge(f"{source}-{target}", source, target, "Child")
    else:
        edge = Edge(edge_id(pair), source, target, graph.ontology.name(lane.label))
    return Neighbour(lane.type, summary(graph, other), edge)


def _place(cursor: object) -> tuple[int, ...]:
    match = _CURSOR.fullmatch(cursor) if isinstance(cursor, str) else None
    place = tuple(map(int, match.groups())) if match else ()
    if not place or max(map(abs, place)) > INT64_MAX:
        raise ValidationError(f"{brief(cursor)} is not a cursor; give a page's next_cursor")
    return place


def _has_file(graph: Graph, node: int) -> bool:
    """Whether it is an indexed source file, or a part of one."""
    names = graph.ontology.names
    cls, content_hash = names["class"].get("SourceFile"), names["property"].get("content_hash")
    if node < 0 or cls is None or content_hash is None:
        return False
    files = graph.ontology.family(cls)
    return any(
        graph.is_a(each, files) and graph.local(each, content_hash) is not None
        for each in chain([node], graph.wholes(node))
    )
