"""A whole project as one bounded picture: its files in some syncs, or else some instances."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from graphdb import Project, code
from graphdb.browsing.elements import Edge, edge_id, node_id, summary
from graphdb.browsing.reading import reading
from graphdb.code.history.reading import by_ids
from graphdb.code.history.records import COMPLETE, query
from graphdb.instances.graph import Graph as Instances
from graphdb.ontology import scaffold
from graphdb.ontology.usage import connection_labels
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.budget import paced

_EDGES_PER_NODE = 5


class NodeData(Struct, omit_defaults=True):
    """A file has all the fields. It is `divergent` if the syncs that have it differ in it."""

    id: str
    label: str
    classes: list[str]
    repository: str | None = None
    path: str | None = None
    content_hash: str | None = None
    byte_count: int | None = None
    symbol_count: int | None = None
    divergent: bool | None = None
    loaded_sync_ids: list[int] | None = None
    latest_sync_id: int | None = None


class NodeElement(Struct):
    data: NodeData


class EdgeElement(Struct):
    data: Edge


class Elements(Struct):
    """As Cytoscape.js takes them. Both ends of each edge are among the nodes."""

    nodes: list[NodeElement]
    edges: list[EdgeElement]


class Graph(Struct):
    """`truncated` says that nodes or edges were left out."""

    elements: Elements
    loaded_sync_ids: list[int]
    latest_sync_id: int | None
    truncated: bool


class Stats(Struct):
    """Counts of the project as it is now. A class's count takes in its subclasses."""

    nodes: int
    relationships: int
    classes: dict[str, int]
    relationship_types: dict[str, int]
    syncs: int
    latest_sync_id: int | None


def graph(db: Project, sync_ids: Sequence[int], limit: int) -> Graph:
    """Each repository's syncs are merged. With none chosen, each gives its latest."""
    known = code.syncs(db)
    latest = {each.repository: each for each in known if each.status == COMPLETE}
    chosen = defaultdict(list)
    for sync in by_ids(known, sync_ids, None) if sync_ids else latest.values():
        chosen[sync.repository].append(sync.sync_id)
    if not chosen:
        return _instances(db, limit)
    whole = Elements([], [])
    for _, ids in sorted(chosen.items()):
        _add_files(whole, db, code.snapshot(db, *ids))
    shown = _most_telling(whole, limit)
    loaded = sorted({each for ids in chosen.values() for each in ids})
    is_cut = len(shown.nodes) < len(whole.nodes) or len(shown.edges) < len(whole.edges)
    return Graph(shown, loaded, loaded[-1], is_cut)


def stats(db: Project) -> Stats:
    classes = {row["name"]: row["instances"] for row in db.query("SHOW CLASSES")}
    types = {row["name"]: row["count"] for row in db.query("SHOW RELATIONSHIPS") if row["first"]}
    syncs = code.syncs(db)
    return Stats(
        nodes=db.query("MATCH (n) RETURN count(n)").scalar(),
        relationships=sum(count or 0 for count in types.values()),
        classes={name: count for name, count in classes.items() if count},
        relationship_types={name: count for name, count in types.items() if count},
        syncs=len(syncs),
        latest_sync_id=max((s.sync_id for s in syncs if s.status == COMPLETE), default=None),
    )


def _add_files(elements: Elements, db: Project, merged: code.MergedSyncs) -> None:
    nodes = _nodes_by_path(db, merged)
    for path, file in paced(merged.files.items()):
        nref, classes = nodes[path]
        data = NodeData(
            id=node_id(nref),
            label=posixpath.basename(path),
            classes=classes,
            repository=merged.repository,
            path=path,
            content_hash=file.content_hash,
            byte_count=file.byte_count,
            symbol_count=len(file.symbols),
            divergent=file.divergent,
            loaded_sync_ids=file.loaded_sync_ids,
            latest_sync_id=file.latest_sync_id,
        )
        elements.nodes.append(NodeElement(data))
    # One that is in the graph keeps its id, so that expanding a node doesn't draw it twice.
    text = "UNWIND $nrefs AS nref MATCH (a)-[r:DEPENDS_ON]->(b) WHERE id(a) = nref "
    rows = query(db, text + "RETURN nref, id(b), id(r)", nrefs=[n for n, _ in nodes.values()])
    pairs = {(start, int(end)): edge_id(pair) for start, end, pair in rows}
    for path, other in paced(merged.dependencies):
        if other in nodes:
            start, end = nodes[path][0], nodes[other][0]
            key = pairs.get((start, end), f"d{start}-{end}")
            edge = Edge(key, node_id(start), node_id(end), "DEPENDS_ON")
            elements.edges.append(EdgeElement(edge))


def _nodes_by_path(db: Project, merged: code.MergedSyncs) -> dict[str, tuple[int, list[str]]]:
    """A file is its `SourceFile`. One that has none, or none any more, is its `FileVersion`."""
    nodes = {}
    for path, nref, first, last in query(
        db,
        "MATCH (v:FileVersion {repository: $name}) "
        "RETURN v.file_path, id(v), v.first_sync_id, v.last_sync_id",
        name=merged.repository,
    ):
        file = merged.files.get(path)
        if file and first <= file.latest_sync_id <= (last or file.latest_sync_id):
            nodes[path] = int(nref), ["FileVersion"]
    for path, nref, classes in query(
        db,
        "MATCH (f:SourceFile) WHERE f.stale IS NULL AND f._key IS NOT NULL "
        "AND EXISTS { (f)-[:Parent*]->(:Repository {name: $name}) } "
        "RETURN toStringOrNull(f.path), id(f), labels(f)",
        name=merged.repository,
    ):
        if path in nodes:
            nodes[path] = int(nref), classes
    return nodes


def _most_telling(whole: Elements, limit: int) -> Elements:
    """Divergent files are kept first, and then those with the most dependencies either way."""
    degrees = Counter(end for e in whole.edges for end in (e.data.source, e.data.target))
    ranked = sorted(whole.nodes, key=lambda n: (not n.data.divergent, -degrees[n.data.id]))
    kept = {each.data.id for each in ranked[:limit]}
    edges = [e for e in whole.edges if e.data.source in kept and e.data.target in kept]
    return Elements([n for n in whole.nodes if n.data.id in kept], edges[: limit * _EDGES_PER_NODE])


def _instances(db: Project, limit: int) -> Graph:
    """The first instances, with the part-of pairs and connections among them."""
    nrefs = [int(nref) for (nref,) in query(db, "MATCH (n) RETURN id(n) LIMIT $n", n=limit + 1)]
    kept, most = nrefs[:limit], limit * _EDGES_PER_NODE
    with reading(db) as view:
        summaries = (summary(view, nref) for nref in paced(kept))
        nodes = [NodeElement(NodeData(each.id, each.label, each.classes)) for each in summaries]
        edges = [EdgeElement(each) for each in islice(_among(view, kept), most + 1)]
    return Graph(Elements(nodes, edges[:most]), [], None, len(nrefs) > limit or len(edges) > most)


def _among(view: Instances, nrefs: list[int]) -> Iterator[Edge]:
    """A node's rows are in the order of their far ends, so a hub's are read only so far."""
    kept, last = set(nrefs), max(nrefs, default=0)
    for label in scaffold.CHILD, *connection_labels(view.tx):
        name = view.ontology.name(label)
        for start in paced(nrefs):
            for end, pair in view.tx.rows(label, FIRST_ROW, start):
                if end > last:
                    break
                if end in kept:
                    yield Edge(edge_id(pair), node_id(start), node_id(end), name)
