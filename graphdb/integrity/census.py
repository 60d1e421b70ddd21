"""One pass over the records, which keeps what the other checks need of them as arrays."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from graphdb.integrity.audit import Audit, node_name
from graphdb.integrity.tuples import among, stacked
from graphdb.ontology import scaffold
from graphdb.storage import salvage
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import Count, value_key
from graphdb.storage.records import Record
from graphdb.values.types import TYPE_CODES

STRUCTURE_LABELS = tuple(label for label, *_ in scaffold.STRUCTURE)


class Census:
    nodes: Ints  # Every id that has a record, sorted.
    unreadable: Ints  # Those whose record is of no use, sorted.
    records: dict[int, Record]  # By id, in the environment alone.
    members: dict[tuple[int, ...], Ints]  # The instances that have exactly these classes.
    postings: dict[int, Ints]  # By attribute: (hash of the value's key, instance).
    types: dict[int, Ints]  # By attribute: the type code of each posting's value.
    structure: dict[int, Ints]  # By label of hierarchy or membership: (upper, lower).

    def __init__(self, audit: Audit) -> None:
        nodes, unreadable = _numbers(), _numbers()
        members: dict[tuple[int, ...], array[int]] = defaultdict(_numbers)
        postings: dict[int, array[int]] = defaultdict(_numbers)
        types: dict[int, bytearray] = defaultdict(bytearray)
        links = {label: _numbers() for label in STRUCTURE_LABELS}
        self.records = {}
        for node, record in salvage.records(audit.tx.txn, audit.damage.add):
            nodes.append(node)
            if record is not None and (flaw := _flaw(node, record, audit.is_environment)):
                audit.damage.add("records", f"{node_name(node)} {flaw}")
                record = None
            if record is None:
                unreadable.append(node)
                continue
            if audit.is_environment:
                self.records[node] = record
            for parent in record.parents:
                links[scaffold.CHILD_LABELS[record.kind]].extend((parent, node))
            if node > 0:
                members[record.classes].append(node)
                for attribute, value in record.values.items():
                    postings[attribute].extend((hash(value_key(value)), node))
                    types[attribute].append(TYPE_CODES[type(value)])

        self.nodes, self.unreadable = np.sort(_ints(nodes)), np.sort(_ints(unreadable))
        self.members = {classes: _ints(each) for classes, each in members.items()}
        self.postings = {a: _ints(each).reshape(-1, 2) for a, each in postings.items()}
        self.types = {a: np.frombuffer(each, np.uint8) for a, each in types.items()}
        self.structure = {label: _ints(each).reshape(-1, 2) for label, each in links.items()}
        self.structure[scaffold.INSTANCE] = stacked(
            (
                np.column_stack((np.full(len(each), -cls), each))
                for classes, each in self.members.items()
                for cls in classes
            ),
            2,
        )
        self._tally(audit)

    def has(self, nodes: Ints) -> Ints:
        """Which of the ids have a record."""
        if self._present is None:
            return among(nodes, self.nodes)
        return self._present.take(nodes, mode="clip")

    def holders(self, attribute: int) -> Ints:
        """The instances that have a local value, sorted."""
        return self.postings[attribute][:, 1] if attribute in self.postings else self.nodes[:0]

    def parent_places(self) -> Ints:
        """Where in `nodes` each instance's whole is. One more place, its own whole, means none."""
        links = self.structure[scaffold.CHILD]
        links = links[self.has(links[:, 0])]
        places = np.full(len(self.nodes) + 1, len(self.nodes))
        places[np.searchsorted(self.nodes, links[:, 1])] = np.searchsorted(self.nodes, links[:, 0])
        return places

    @cached_property
    def _present(self) -> Ints | None:
        """A flag for each id, false at both ends. It beats a search, where ids are dense."""
        nodes = self.nodes
        if not len(nodes) or nodes[0] < 0 or nodes[-1] > 64 * len(nodes):
            return None
        present = np.zeros(nodes[-1] + 2, bool)
        present[nodes] = True
        return present

    def _tally(self, audit: Audit) -> None:
        audit.note_number("nref", int(np.abs(self.nodes).max(initial=0)))
        audit.counts[Count.INSTANCES,] = int(np.count_nonzero(self.nodes > 0))
        for attribute, postings in self.postings.items():
            audit.counts[Count.DISTINCT_VALUES, attribute] = len(np.unique(postings[:, 0]))
            for code, count in Counter(self.types[attribute].tobytes()).items():
                audit.counts[Count.VALUES, attribute, code] = count
        if len(self.unreadable):
            audit.uncountable |= {Count.VALUES, Count.DISTINCT_VALUES}


def _flaw(node: int, record: Record, in_environment: bool) -> str | None:
    if node < 0 and not in_environment:
        return "has a record here, but only instances belong in a project"
    if record.kind not in scaffold.KINDS or (record.kind == "instance") != (node > 0):
        return f"has the wrong kind, {record.kind!r}"
    for noun, each in ("class", record.classes), ("parent", record.parents):
        if len(each) > 1 and len(set(each)) < len(each):
            return f"lists a {noun} twice"
    return None


def _numbers() -> array[int]:
    return array("q")


def _ints(numbers: array[int]) -> Ints:
    return np.frombuffer(numbers, np.int64)
