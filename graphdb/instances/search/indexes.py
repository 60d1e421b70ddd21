"""Declaring, finding and dropping a project's full-text indexes."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from graphdb.errors import NotFoundError, ValidationError, did_you_mean
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.storage import text_indexes
from graphdb.storage.text_indexes import TextIndex


def by_name(graph: Graph) -> dict[str, TextIndex]:
    return {each.name: each for each in text_indexes.read(graph.tx.txn)}


def named(graph: Graph, name: str) -> TextIndex:
    known = by_name(graph)
    if name not in known:
        raise NotFoundError(f"there is no full-text index {name!r}{did_you_mean(name, known)}")
    return known[name]


def declare(
    writer: GraphWriter, name: str | None, attributes: Iterable[int], cls: int | None
) -> None:
    """Repeating a declaration does nothing."""
    known, attributes = by_name(writer), tuple(dict.fromkeys(attributes))
    for each in known.values():
        if name in (None, each.name) and (each.cls, {*each.attributes}) == (cls, {*attributes}):
            return
    name_of = writer.ontology.name
    if name is None:
        stem = "_".join([*map(name_of, filter(None, (cls, *attributes))), "text"])
        names = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
        name = next(each for each in names if each not in known)
    elif other := known.get(name):
        what = ", ".join(map(name_of, other.attributes))
        whose = f" of {name_of(other.cls)}" if other.cls else ""
        raise ValidationError(f"the name {name!r} is taken by a full-text index on {what}{whose}")
    text_indexes.store(writer.tx, (*known.values(), TextIndex(name, attributes, cls)))


def drop(writer: GraphWriter, name: str) -> None:
    doomed = named(writer, name)
    text_indexes.store(writer.tx, tuple(i for i in by_name(writer).values() if i != doomed))
