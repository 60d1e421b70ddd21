"""Finding candidates for a condition on a node through the value index."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from graphdb.instances.graph import Graph, unique
from graphdb.ontology.model import Depth
from graphdb.query.runtime import operators
from graphdb.storage.keys import TEXT_LIMIT
from graphdb.values.sharing import check_sharing
from graphdb.values.special import Vector
from graphdb.values.types import TYPE_NAMES


class Seeker:
    """Gives each candidate once. It may give too many, and never raises for an operand's type."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def seek(self, attribute: int | None, kind: str, *operands: Any) -> Iterable[int]:
        if attribute is None:
            return ()
        holders = self.local(attribute, kind, operands)
        depth = self._graph.ontology.read_depth(attribute)
        if depth is Depth.NONE:
            return holders
        return self._graph.inheritance.heirs(attribute, depth, holders, _test(kind, operands))

    def rarest(self, *searches: tuple[int | None, Any]) -> Iterable[int]:
        """The candidates for whichever of several equalities has the fewest."""
        graph = self._graph

        def size(search: tuple[int | None, Any]) -> tuple[bool, int]:
            attribute, value = search
            if attribute is None or not _indexable(value):
                return False, 0
            inherited = graph.ontology.read_depth(attribute) is not Depth.NONE
            return inherited, graph.tx.commonness(attribute, value)

        attribute, value = min(searches, key=size)
        return self.seek(attribute, "equal", value)

    def by_id(self, ids: Any) -> list[int]:
        if type(ids) is list and len(ids) == 1 and type(only := ids[0]) is int:
            return [only] if 0 < only < 2**63 and self._graph.tx.record(only) else []
        numbers = (n for n in _items(ids) if type(n) in (int, float) and 0 < n < 2**63)
        return [node for node in unique(map(int, numbers)) if self._graph.tx.record(node)]

    def local(self, attribute: int, kind: str, operands: Sequence[Any]) -> Iterable[int]:
        tx, first = self._graph.tx, operands[0]
        if kind == "equal":
            return tx.holders_of(attribute, first) if _indexable(first) else ()
        if kind == "in":
            found = (tx.holders_of(attribute, item) for item in _items(first) if _indexable(item))
            return unique(chain.from_iterable(found))
        if kind == "prefix":
            return tx.holders_starting_with(attribute, first) if type(first) is str else ()
        bounds = [bound for bound in operands if bound is not None]
        if any(type(bound) is list for bound in bounds):
            # A list may be in range even if it holds what no stored list can.
            return tx.holders_between(attribute, [], None)
        if not bounds or not all(map(_indexable, bounds)):
            return ()
        return tx.holders_between(attribute, *operands)


def holding(graph: Graph, attribute: int, value: Any) -> Iterable[int]:
    """Exactly the instances whose local value equals this one, so no filter need follow."""
    kind = type(value)
    if kind is int or (kind is str and len(value) <= TEXT_LIMIT // 4):
        return graph.tx.holders_of(attribute, value)
    found = graph.tx.holders_of(attribute, value) if _indexable(value) else ()
    return [node for node in found if operators.equal(graph.local(node, attribute), value)]


def holding_any(graph: Graph, attribute: int, values: Any) -> Iterable[int]:
    return unique(chain.from_iterable(map(partial(holding, graph, attribute), _items(values))))


def _indexable(value: Any) -> bool:
    if type(value) is list:
        check_sharing(value, encoding=True)
        return all(map(_indexable, value))
    return type(value) in TYPE_NAMES


def _items(value: Any) -> Sequence[Any]:
    return value if type(value) is list or type(value) is Vector else ()


def _test(kind: str, operands: Sequence[Any]) -> Callable[[Any], object]:
    first = operands[0]
    if kind == "equal":
        return lambda value: operators.equal(value, first)
    if kind == "in":
        return lambda value: operators.is_in(value, _items(first))
    if kind == "prefix":
        return lambda value: operators.starts_with(value, first)
    low, high = operands
    return lambda value: (
        (low is None or operators.greater_equal(value, low))
        and (high is None or operators.less_equal(value, high))
    )
