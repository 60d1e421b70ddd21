"""Inherited values: looked up forwards from an instance, and searched backwards from their holders.

A node's own value is its local one, else its class-bound one. UNKNOWN counts as a value, so it
ends a search wherever it is met, and reads as null.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from graphdb.instances.routes import ANY_CONNECTION
from graphdb.ontology.model import Depth
from graphdb.storage.keys import Count
from graphdb.values.entities import Level
from graphdb.values.special import UNKNOWN

if TYPE_CHECKING:
    from graphdb.instances.graph import Graph


class Found(NamedTuple):
    value: Any
    level: Level
    source: int  # The node id of the instance or class that holds the value.


class Inheritance:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def read(self, node: int, attribute: int, depth: Depth) -> Any:
        value = self._own(node, attribute, depth)
        if value is None and depth > Depth.CLASS and self._is_held(attribute):
            lender = self._graph.lenders.whole(node, attribute)
            if lender is None and depth is Depth.CONNECTED and node > 0:
                lender = self._graph.lenders.neighbour(node, attribute)
            if lender is not None:
                value = self._own(lender, attribute, depth)
        return None if value is UNKNOWN else value

    def resolve(self, node: int, attribute: int) -> Any:
        return self.read(node, attribute, self._search_depth(attribute))

    def resolved(self, node: int) -> dict[int, Any]:
        """Every value that a plain `n.x` finds."""
        graph = self._graph
        record, ontology = graph.record(node), graph.ontology
        attributes = [
            *record.values,
            *ontology.bound_values(self._classes(node, record.classes)),
            *ontology.borrowed_attributes(),
        ]
        if len(attributes) > len(record.values):
            values = {a: self.read(node, a, ontology.read_depth(a)) for a in attributes}
        else:
            values = record.values
        return {a: value for a, value in values.items() if value is not None}

    def explain(self, node: int, attribute: int) -> list[Found]:
        """Every value in reach of `resolve`, the winner first."""
        graph, depth = self._graph, self._search_depth(attribute)
        record = graph.record(node)
        found = []
        if attribute in record.values:
            found.append(Found(record.values[attribute], "local", node))
        if depth >= Depth.CLASS:
            for cls in graph.ontology.binders(self._classes(node, record.classes), attribute):
                if -cls != node:
                    found.append(
                        Found(graph.ontology.records[cls].values[attribute], "class", -cls)
                    )
        wholes = list(self._lending_wholes(node, attribute)) if depth >= Depth.PARENT else []
        connected = self._connected(node) if depth is Depth.CONNECTED else []
        levels: list[tuple[Level, list[int]]] = [("parent", wholes), ("connected", connected)]
        for level, others in levels:
            for other in others:
                if (value := self._own(other, attribute, depth)) is not None:
                    found.append(Found(value, level, other))
        return [each._replace(value=None) if each.value is UNKNOWN else each for each in found]

    def heirs(
        self, attribute: int, depth: Depth, holders: Iterable[int], wanted: Callable[[Any], object]
    ) -> Iterator[int]:
        """The local holders of wanted values, and all who may inherit one; each once.

        Some of them have another value, so the caller must check.
        """
        graph, ontology = self._graph, self._graph.ontology
        binders = ontology.bindings().get(attribute, [])
        classes = {
            heir
            for cls in binders
            if (value := ontology.records[cls].values[attribute]) is not UNKNOWN and wanted(value)
            for heir in ontology.family(cls)
            # A class that overrides the value does so for its members, whatever else they are.
            if not any(
                cls in ontology.lineage((other,))[1:]
                for other in ontology.binders((heir,), attribute)
            )
        }
        owners = list(dict.fromkeys([*holders, *graph.members(classes)]))
        yield from owners
        if depth < Depth.PARENT:
            return
        seen, pending = set(owners), list(owners)
        while pending:
            for part in graph.parts(pending.pop()):
                if part not in seen and self._own(part, attribute, depth) is None:
                    seen.add(part)
                    pending.append(part)
                    yield part
        if depth is Depth.CONNECTED:
            yield from sorted(n for n in graph.neighbours(ANY_CONNECTION, owners) - seen if n > 0)

    def _search_depth(self, attribute: int) -> Depth:
        declared = self._graph.ontology.declared_depth(attribute)
        return Depth.CONNECTED if declared is None else declared

    def _classes(self, node: int, classes: tuple[int, ...]) -> tuple[int, ...]:
        """A class's own node reads what its members would."""
        is_class = node < 0 and self._graph.ontology.records[-node].kind == "class"
        return (-node,) if is_class else classes

    def _own(self, node: int, attribute: int, depth: Depth) -> Any:
        record = self._graph.record(node)
        value = record.values.get(attribute)
        if value is None and depth:
            classes = record.classes if node > 0 else self._classes(node, ())
            return self._graph.ontology.bound_values(classes).get(attribute)
        return value

    def _is_held(self, attribute: int) -> bool:
        graph = self._graph
        return attribute in graph.ontology.bindings() or bool(
            graph.tx.count(Count.DISTINCT_VALUES, attribute)
        )

    def _lending_wholes(self, node: int, attribute: int) -> Iterator[int]:
        while lender := self._graph.lenders.whole(node, attribute):
            yield (node := lender)

    def _connected(self, node: int) -> list[int]:
        others = self._graph.neighbours(ANY_CONNECTION, (node,)) if node > 0 else ()
        return sorted(other for other in others if other > 0 and other != node)
