"""One run of a query: what its generated code reads the graph through."""

from __future__ import annotations

import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Protocol, TypeVar

from graphdb.errors import LimitError, NotFoundError
from graphdb.instances.array_access import ArrayAccess
from graphdb.instances.graph import Graph
from graphdb.instances.paths import Search
from graphdb.instances.routes import Route
from graphdb.ontology.model import Depth
from graphdb.query.runtime import operators
from graphdb.query.runtime.operators import type_error, type_name
from graphdb.query.runtime.seeks import Seeker
from graphdb.query.runtime.signatures import Library
from graphdb.storage.keys import FIRST_ROW
from graphdb.values import budget
from graphdb.values.refs import EdgeRef, NodeRef

T = TypeVar("T")


class Pace(Protocol):
    def __call__(self, items: Iterable[T], /) -> Iterable[T]: ...


class Context:
    turns: int | None = None
    csv_place: tuple[str, int] | None = None  # The file and line of the row that is under way.
    _arrays: ArrayAccess | None = None

    def __init__(
        self,
        graph: Graph,
        parameters: dict[str, Any],
        timeout: float | None,
        library: Library,
    ) -> None:
        self.library = library
        self.graph = graph
        self.parameters = parameters
        self.warnings: list[str] = []
        self._timeout = timeout
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self.budget = budget.current()
        # Wraps what a loop runs over, so that the loop stops at the timeout.
        self.paced: Pace = iter if timeout is None and not self.budget else self._ticking

    @cached_property
    def now(self) -> int:
        """Nanoseconds since the epoch; the same throughout the statement."""
        return time.time_ns()

    @cached_property
    def row_counts(self) -> Counter[int]:
        """For PROFILE: how many rows each operator has given, by its `id`."""
        return Counter()

    @cached_property
    def _answers(self) -> dict[object, Any]:
        return {}

    def once(self, plan: Callable[[], Iterator[Any]], finish: Callable[[Iterator[Any]], T]) -> T:
        """The answer of a subquery that is the same for every row."""
        if plan not in self._answers:
            self._answers[plan] = finish(plan())
        answer: T = self._answers[plan]
        return answer

    def arrays(self, eager: bool) -> ArrayAccess:
        if self._arrays is None:
            self._arrays = ArrayAccess(self.graph, eager)
        return self._arrays

    @property
    def seeker(self) -> Seeker:
        return Seeker(self.graph)

    # Time

    def remaining(self) -> float | None:
        """The seconds until the timeout, if there is one."""
        return None if self._deadline is None else max(0.0, self._deadline - time.monotonic())

    def tick(self) -> None:
        if self.budget:
            self.budget.check()
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise LimitError(f"the query was stopped at its timeout of {self._timeout:g} s")

    def watched(self, value: T) -> T:
        """Look at the limits after an operation. Under a budget, each one's result comes here."""
        self.tick()
        return value

    def _ticking(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.tick()
            yield item

    def count_turns(self) -> None:
        """From here on, add every turn of every loop to `turns`."""
        paced, self.turns = self.paced, 0

        def counting(items: Iterable[T]) -> Iterator[T]:
            for item in paced(items):
                self.turns = (self.turns or 0) + 1
                yield item

        self.paced = counting

    # Values

    def attribute(self, key: str) -> int | None:
        return self.graph.ontology.names["property"].get(key)

    def read(self, subject: Any, key: str) -> Any:
        """`subject.key`, where the subject's type or the key is known only now."""
        kind = type(subject)
        if kind is dict:
            return subject.get(key)
        if kind is not NodeRef and kind is not EdgeRef:
            return operators.member(subject, key)
        graph, attribute = self.graph, self.attribute(key)
        if kind is EdgeRef:
            value = attribute and graph.tx.edge_value(subject.label, subject.id, attribute)
            if value is None and graph.tx.dirty:
                self.check_exists(subject)
            return value
        if attribute is None:
            graph.record(subject.id)
            return None
        depth = graph.ontology.read_depth(attribute)
        if depth is Depth.NONE:
            return graph.local(subject.id, attribute)
        return graph.inheritance.read(subject.id, attribute, depth)

    def subscript(self, subject: Any, index: Any) -> Any:
        if type(subject) is not NodeRef and type(subject) is not EdgeRef:
            return operators.subscript(subject, index)
        if index is not None and type(index) is not str:
            message = f"a property key must be a String, not {type_name(index)}"
            raise type_error(message, "MapElementAccessByNonString")
        return None if index is None else self.read(subject, index)

    def local_values(self, holder: Any) -> dict[str, Any]:
        if type(holder) is NodeRef:
            return self.graph.by_name(self.graph.record(holder.id).values)
        if type(holder) is EdgeRef:
            return self.graph.edge_properties(holder)
        if type(holder) is not dict:
            raise type_error(f"expected a map, a node or a relationship, not {type_name(holder)}")
        return holder

    def project_map(self, subject: Any, everything: bool, entries: dict[str, Any]) -> Any:
        if subject is None:
            return None
        if not everything:
            return entries
        if type(subject) is NodeRef:
            return self.graph.by_name(self.graph.inheritance.resolved(subject.id)) | entries
        return self.local_values(subject) | entries

    def has_labels(self, subject: Any, labels: tuple[str, ...]) -> bool | None:
        ontology = self.graph.ontology
        if type(subject) is NodeRef:
            classes = ontology.lineage(self.graph.record(subject.id).classes)
            return all(ontology.names["class"].get(label) in classes for label in labels)
        if type(subject) is EdgeRef:
            named = (ontology.names["relationship"].get(label) for label in labels)
            return all(
                nref and subject.label in map(ontology.first_label, ontology.labels_named_by(nref))
                for nref in named
            )
        if subject is not None:
            raise type_error(f"only a node or a relationship has labels, not {type_name(subject)}")
        return None

    # Relationships

    def check_exists(self, edge: EdgeRef) -> None:
        if not self.graph.tx.has_pair(edge):
            raise NotFoundError(f"relationship {edge.id} has been deleted")

    def ends(self, route: Route, edge: Any) -> Iterator[tuple[int, int]]:
        """Each way round in which a relationship lies on the route."""
        if edge is None:
            return
        if type(edge) is not EdgeRef:
            raise type_error(f"expected a relationship, not {type_name(edge)}")
        for label, row, loops in self.graph.lanes(route):
            if (
                label == edge.label
                and (loops or edge.start != edge.end)
                and self.graph.tx.has_pair(edge)
            ):
                yield (edge.start, edge.end) if row == FIRST_ROW else (edge.end, edge.start)

    def search(
        self,
        route: Route,
        length: tuple[int, int | None],
        allow: Callable[[EdgeRef], object] | None,
        *caps: tuple[str, Any],
    ) -> Search:
        least, most = length
        for sign, bound in caps:
            if type(bound) is int or (type(bound) is float and math.isfinite(bound)):
                cap = max(0, math.ceil(bound) - 1 if sign == "<" else math.floor(bound))
                most = min(cap, sys.maxsize if most is None else most)
        return Search(self.graph, route, (least, most), self.tick, allow)
