"""Which whole, or which neighbour, lends an instance its value.

The answers are remembered, which keeps a query over a deep tree or around a hub linear. A writer
reports each of its changes, and only the answers that rest on it are forgotten. After any other
write, all are.
"""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from graphdb.instances.routes import ANY_CONNECTION
from graphdb.ontology import scaffold
from graphdb.storage.records import Record
from graphdb.values.refs import EdgeRef

if TYPE_CHECKING:
    from graphdb.instances.graph import Graph

# A search through fewer neighbours than this is not worth remembering.
_MANY_NEIGHBOURS = 16


class _Climbs:
    """For one attribute, the lender at or above each whole that a search has passed."""

    def __init__(self) -> None:
        self.lender: dict[int, int | None] = {}
        self.below: dict[int, list[int]] = {}  # The parts whose answer is their whole's.

    def forget(self, node: int) -> None:
        pending = [node]
        while pending:
            self.lender.pop(node := pending.pop(), None)
            pending += self.below.pop(node, ())


class Lenders:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._as_of = graph.tx.writes
        self._climbs: defaultdict[int, _Climbs] = defaultdict(_Climbs)
        self._around: dict[int, dict[int, int | None]] = {}  # By attribute, then by hub.

    def own(self, record: Record, attribute: int) -> Any:
        """An instance's local value, else its class-bound one."""
        value = record.values.get(attribute)
        if value is None:
            return self._graph.ontology.bound_values(record.classes).get(attribute)
        return value

    def whole(self, node: int, attribute: int) -> int | None:
        """The nearest compositional ancestor that has a value of its own."""
        self.catch_up()
        climbs, lender, climbed = self._climbs[attribute], None, list[int]()
        for whole in self._graph.wholes(node):
            if climbed:
                climbs.below.setdefault(whole, []).append(climbed[-1])
            if whole in climbs.lender:
                lender = climbs.lender[whole]
                break
            climbed.append(whole)
            if self._lends(whole, attribute):
                lender = whole
                break
        for whole in climbed:
            climbs.lender[whole] = lender
        return lender

    def neighbour(self, node: int, attribute: int) -> int | None:
        """The lowest other instance, one connection away, that has a value of its own."""
        self.catch_up()
        if node in (known := self._around.get(attribute, {})):
            return known[node]
        lender, tried = None, 0
        for label, row, _ in self._graph.lanes(ANY_CONNECTION):
            for other, _ in self._graph.tx.rows(label, row, node):  # They are sorted.
                if lender is not None and other >= lender:
                    break
                tried += 1
                if other > 0 and other != node and self._lends(other, attribute):
                    lender = other
        if tried >= _MANY_NEIGHBOURS:
            self._around.setdefault(attribute, {})[node] = lender
        return lender

    # Each `follow_` method takes in the one write that was made since `catch_up`.

    def catch_up(self) -> None:
        if self._as_of != self._graph.tx.writes:
            self._as_of = self._graph.tx.writes
            self._climbs.clear()
            self._around.clear()

    def follow_record(self, node: int, old: Record | None, new: Record | None) -> None:
        # An instance has no parts and no connections as it is created or deleted.
        if old and new:
            for attribute, climbs in self._climbs.items():
                if old.parents != new.parents or self._differ(old, new, attribute):
                    climbs.forget(node)
            for attribute, known in self._around.items():
                if self._differ(old, new, attribute):
                    lends = self.own(new, attribute) is not None
                    for hub in self._graph.neighbours(ANY_CONNECTION, (node,)):
                        _revise(known, hub, node, lends)
        self._as_of = self._graph.tx.writes

    def follow_pair(self, edge: EdgeRef, *, added: bool) -> None:
        # A change of parent is one to the part's record too.
        if edge.label != scaffold.CHILD:
            for attribute, known in self._around.items():
                for hub, other in (edge.start, edge.end), (edge.end, edge.start):
                    if hub in known and other > 0:
                        _revise(known, hub, other, added and self._lends(other, attribute))
        self._as_of = self._graph.tx.writes

    def follow_other_write(self) -> None:
        self._as_of = self._graph.tx.writes

    def _lends(self, node: int, attribute: int) -> bool:
        return self.own(self._graph.record(node), attribute) is not None

    def _differ(self, old: Record, new: Record, attribute: int) -> bool:
        return (self.own(old, attribute) is None) != (self.own(new, attribute) is None)


def _revise(known: dict[int, int | None], hub: int, other: int, lends: bool) -> None:
    if hub in known and hub != other:
        if lends:
            known[hub] = min(known[hub] or other, other)
        elif known[hub] == other:
            del known[hub]
