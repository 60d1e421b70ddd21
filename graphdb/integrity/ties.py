"""Inherited values that tie: they differ, and nothing but the lowest nref picks one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.integrity.audit import Audit
from graphdb.integrity.census import Census
from graphdb.integrity.tuples import among
from graphdb.ontology.model import Depth, Ontology
from graphdb.ontology.usage import connection_labels
from graphdb.ontology.violations import identity
from graphdb.storage import salvage
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.types import brief


def warn_of_ties(audit: Audit, census: Census, ontology: Ontology) -> None:
    """The database must be sound. A tie above one class is the environment's, not its members'."""
    if audit.is_environment:
        for nref, record in ontology.records.items():
            if record.kind == "class" and len(record.parents) > 1:
                for _, tie in _class_ties(ontology, (nref,)):
                    audit.warnings.add("ties", f"{ontology.describe(nref)} {tie}")
    for classes, members in census.members.items():
        for attribute, tie in _class_ties(ontology, classes) if len(classes) > 1 else ():
            heirs = members[~among(members, census.holders(attribute))]
            audit.warnings.add_each("ties", heirs, partial("instance {1} {0}".format, tie))
    for attribute in ontology.borrowed_attributes():
        if ontology.declared_depth(attribute) is Depth.CONNECTED:
            tied = _connected_ties(audit, census, ontology, attribute)
            graph = Graph(audit.tx, ontology, ontology.home)
            audit.warnings.add_each("ties", tied, partial(_explain, graph, attribute))


def _class_ties(ontology: Ontology, classes: tuple[int, ...]) -> Iterator[tuple[int, str]]:
    for attribute in ontology.bound_values(classes):
        binders = ontology.binders(classes, attribute)
        if len(binders) < 2 or ontology.declared_depth(attribute) is Depth.NONE:
            continue
        overridden = {above for cls in binders for above in ontology.lineage((cls,))[1:]}
        level = set(classes)
        while binders[0] not in level:
            level = {above for cls in level for above in ontology.superclasses(cls)}
        rivals = [cls for cls in binders if cls in level and cls not in overridden]
        offers = [(ontology.describe(c), ontology.records[c].values[attribute]) for c in rivals]
        if tie := _tie(ontology, attribute, offers):
            yield attribute, tie


def _connected_ties(audit: Audit, census: Census, ontology: Ontology, attribute: int) -> Ints:
    nodes, own = census.nodes, _own_values(audit, census, ontology, attribute)
    if own.max() < 2:
        return nodes[:0]
    settled, wholes = own > 0, census.parent_places()
    for _ in range(len(nodes).bit_length()):  # Each round doubles the climb.
        settled |= settled[wholes]
        wholes = wholes[wholes]
    least, most = np.full(len(own), own.max()), np.zeros_like(own)
    for label in connection_labels(audit.tx):
        for pairs in salvage.rows(audit.tx.txn, label, FIRST_ROW, salvage.ignore):
            ends = np.searchsorted(nodes, pairs[(pairs[:, :2] > 0).all(axis=1), :2])
            for heirs, givers in ends.T, ends.T[::-1]:
                offered = ~settled[heirs] & (own[givers] > 0)
                np.minimum.at(least, heirs[offered], own[givers[offered]])
                np.maximum.at(most, heirs[offered], own[givers[offered]])
    return nodes[np.flatnonzero(least < most)]


def _own_values(audit: Audit, census: Census, ontology: Ontology, attribute: int) -> Ints:
    """For each place in `census.nodes`, a number that equal values share; 0 for no value."""
    numbers: dict[Hashable, int] = {}

    def number(value: Any) -> int:
        return 0 if value is None else numbers.setdefault(identity(value), len(numbers) + 1)

    own = np.zeros(len(census.nodes) + 1, np.int64)
    for classes, members in census.members.items():
        bound = ontology.bound_values(classes).get(attribute)
        own[np.searchsorted(census.nodes, members)] = number(bound)
    holders = census.holders(attribute)
    records = filter(None, map(audit.tx.record, holders.tolist()))
    own[np.searchsorted(census.nodes, holders)] = [number(r.values[attribute]) for r in records]
    return own


def _explain(graph: Graph, attribute: int, node: int) -> str:
    found = graph.inheritance.explain(node, attribute)
    offers = [(f"instance {each.source}", each.value) for each in found]
    return f"instance {node} {_tie(graph.ontology, attribute, offers)}"


def _tie(ontology: Ontology, attribute: int, offers: list[tuple[str, Any]]) -> str | None:
    """The end of a message, if any source offers another value than the first does."""
    (winner, value), *others = offers
    for rival, other in others:
        if None in (value, other):  # UNKNOWN, as `explain` shows it.
            differs = value is not other
        else:
            differs = identity(other) != identity(value)
        if differs:
            return (
                f"inherits {ontology.name(attribute)} = {brief(value)} from {winner}, and not "
                f"{brief(other)} from {rival}, only by the lower nref"
            )
    return None
