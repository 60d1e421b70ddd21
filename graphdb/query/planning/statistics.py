"""The planner's estimates, from the counts and the value index of one snapshot."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from graphdb.instances.graph import Graph
from graphdb.instances.routes import Route
from graphdb.ontology.model import Depth
from graphdb.query.runtime.seeks import Seeker
from graphdb.query.syntax import tree
from graphdb.storage.counts import CountKey
from graphdb.storage.keys import Count

# Guesses at the share of rows that pass a test, where nothing better is known.
SELECTIVITY = {"equal": 0.1, "in": 0.2, "range": 0.3, "prefix": 0.05, "other": 0.5}
_PROBE_LIMIT = 1000
_TYPICAL_LIST = 10


class Statistics:
    def __init__(
        self,
        graph: Graph,
        parameters: Mapping[str, Any],
        tick: Callable[[], None],
        *,
        growing: bool,
    ) -> None:
        self.tick = tick  # Raises once the query's time is up.
        self.graph = graph
        self.ontology = graph.ontology
        # A statement that writes may fill what is empty now, so it can't trust small counts.
        self.growing = growing
        # The counts that the plan rests on. It is made again when they have moved far.
        self.relied_on: dict[CountKey, int] = {}
        self._parameters = parameters

    def count(self, *key: int) -> int:
        self.relied_on[key] = self.graph.tx.count(*key)
        return self.relied_on[key]

    def instances(self, label: str | None = None) -> float:
        total = self.count(Count.INSTANCES)
        if label is None:
            return total
        cls = self.ontology.names["class"].get(label)
        if cls is None:
            return 0
        populated = self.graph.populated(self.ontology.family(cls)) or [cls]
        return min(total, sum(self.count(Count.MEMBERS, each) for each in populated))

    def pairs(self, route: Route) -> float:
        return sum(self.count(Count.PAIRS, lane.label) for lane in self.graph.lanes(route))

    def edge_values(self, attribute: int) -> int:
        keys = self.graph.tx.counted(Count.EDGE_VALUES)
        return sum(self.graph.tx.count(*key) for key in keys if key[2] == attribute)

    def holders(self, key: str, kind: str, operands: tuple[tree.Expression | None, ...]) -> float:
        """How many instances a search of the index finds."""
        attribute = self.ontology.names["property"].get(key)
        if attribute is None:
            return 0
        held = sum(self.count(*each) for each in self.graph.tx.counted(Count.VALUES, attribute))
        distinct, inherited = max(1, self.count(Count.DISTINCT_VALUES, attribute)), 0.0
        if self.ontology.read_depth(attribute) is not Depth.NONE:
            # Every instance may be an heir, of any one value as likely as of another.
            share = 1 / max(distinct, len(self.ontology.bindings().get(attribute, ())))
            shares = {"equal": share, "in": min(1, share * _TYPICAL_LIST)}
            inherited = self.instances() * shares.get(kind, SELECTIVITY[kind])
        typical = held / distinct
        guess = {"equal": typical, "in": typical * _TYPICAL_LIST}.get(
            kind, held * SELECTIVITY[kind]
        )
        # A parameter's next value may be another, so for equality the typical one serves better.
        known = (tree.Literal,) if kind == "equal" else (tree.Literal, tree.Parameter)
        if not self.growing and all(each is None or isinstance(each, known) for each in operands):
            values = [self._value(each) for each in operands]
            found = Seeker(self.graph).local(attribute, kind, values)
            if isinstance(found, memoryview):
                guess = len(found)
            else:
                probed = sum(1 for _ in islice(found, _PROBE_LIMIT))
                guess = probed if probed < _PROBE_LIMIT else max(probed, guess)
        return max(guess + inherited, 1.0 if kind == "equal" else 2.0)

    def row_count(self, limit: tree.Expression | None) -> float | None:
        """What a SKIP or LIMIT comes to, if that is known."""
        value = self._value(limit)
        return value if type(value) is int else None

    def _value(self, operand: tree.Expression | None) -> Any:
        if isinstance(operand, tree.Parameter):
            return self._parameters.get(operand.name)
        return operand.value if isinstance(operand, tree.Literal) else None
