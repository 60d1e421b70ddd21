"""Rewrites what is computed after DISTINCT or aggregation in terms of what they leave."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from graphdb.errors import QueryError
from graphdb.query.checks.scope import Scope
from graphdb.query.runtime.library import AGGREGATES
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression, Item, Syntax

_BINDING_FIELDS = ("variable", "accumulator")
_ATOMS = (tree.Literal, tree.Parameter, tree.Variable)


class _Place(Struct, frozen=True):
    """Where in an expression the rewrite has got to."""

    free: frozenset[str]  # The variables bound around it.
    in_item: bool  # Else in ORDER BY or WHERE.
    beside_aggregate: bool
    in_subquery: bool = False  # Whose aggregates are its own.


class Grouping:
    """A projection's checked items: the grouping `keys`, and those with aggregates."""

    def __init__(self, before: Scope, keys: Sequence[Item], aggregated: Sequence[Item]) -> None:
        self._analysis = before.analysis
        self._keys = keys
        kept = {item.variable for item in (*keys, *aggregated)}
        if before.outer is not None:
            kept.update(variable for _, variable in before.outer.visible())
        self._lost = {each: name for name, each in before.variables.items() if each not in kept}
        self._free = frozenset(kept | self._lost.keys())
        self._by_key = self._index(keys)
        self._by_result = self._index(aggregated)
        self._chain_lengths = sorted(
            {_chain_length(item.expression) for item in (*keys, *aggregated)} - {0}, reverse=True
        )

    def item(self, expression: Expression) -> Expression:
        """An item with aggregates, using the keys' variables outside of those."""
        result: Expression = self._rewrite(expression, _Place(self._free, True, True))
        return result

    def after(self, expression: Expression, has_aggregate: bool) -> Expression:
        """A sort key or a condition, using only the items' variables."""
        result: Expression = self._rewrite(expression, _Place(self._free, False, has_aggregate))
        return result

    def _index(self, items: Sequence[Item]) -> dict[Hashable, str]:
        return {
            _fingerprint(item.expression, self._free): item.variable
            for item in reversed(items)
            if not isinstance(item.expression, _ATOMS)
        }

    def _rewrite(self, node: Syntax, place: _Place) -> Any:
        if _mentioned(node) in self._lost:
            raise self._lost_variable(node, place)
        if isinstance(node, _ATOMS):
            return node
        if isinstance(node, Expression):
            if found := self._projected(node, place):
                return found
            node = self._replace_prefix(node, place)
        if _is_aggregate(node) and not place.in_subquery:
            if place.in_item:
                return node
            raise self._unprojected_aggregate(node)

        if isinstance(node, tree.Subquery):
            place = replace(place, free=place.free.union(_bound(node)), in_subquery=True)
        elif isinstance(node, tree.Comprehension | tree.Quantifier | tree.Reduce):
            place = replace(place, free=place.free.union(_bound_here(node)))
        node = tree.map_children(node, lambda child: self._rewrite(child, place))
        if isinstance(node, Item) and _mentioned(node.expression) not in (None, node.variable):
            # An item that is only a variable has to keep it, and this one has its own.
            same = tree.Call("coalesce", (node.expression,), offset=node.offset)
            return replace(node, expression=same)
        return node

    def _projected(self, node: Expression, place: _Place) -> tree.Variable | None:
        """The variable of the item that computes this expression, if it may stand in here."""
        # Beside an aggregate, openCypher recognises no keys but variables and their properties.
        as_key = _is_property(node) or not place.beside_aggregate
        as_result = place.beside_aggregate and not (place.in_item or place.in_subquery)
        if not (as_key or as_result):
            return None
        fingerprint = _fingerprint(node, place.free)
        name = self._by_key.get(fingerprint) if as_key else None
        if name is None and as_result:
            name = self._by_result.get(fingerprint)
        return None if name is None else tree.Variable(name, offset=node.offset)

    def _replace_prefix(self, node: Expression, place: _Place) -> Expression:
        """`a + b + c` is `(a + b) + c`, though the flat chain has no node for `a + b`."""
        for length in self._chain_lengths:
            if length >= _chain_length(node):
                continue
            if isinstance(node, tree.Arithmetic):
                if found := self._projected(replace(node, rest=node.rest[: length - 1]), place):
                    return replace(node, first=found, rest=node.rest[length - 1 :])
            elif isinstance(node, tree.Logical):
                prefix = replace(node, operands=node.operands[:length])
                if found := self._projected(prefix, place):
                    return replace(node, operands=(found, *node.operands[length:]))
        return node

    def _lost_variable(self, node: Syntax, place: _Place) -> QueryError:
        variable = _mentioned(node)
        name = self._lost[str(variable)]
        in_complex_key = any(
            _mentioned(part) == variable
            for key in self._keys
            if not _is_property(key.expression)
            for part in tree.walk(key.expression)
        )
        if place.in_item or (place.beside_aggregate and in_complex_key):
            message = (
                f"{name!r} is used beside an aggregate but is not a grouping key; "
                "project it as an item of its own, or aggregate in a WITH first"
            )
            return self._analysis.error(node, message, "AmbiguousAggregationExpression")
        message = f"{name!r} is not projected, so it is gone after DISTINCT or aggregation"
        return self._analysis.error(node, message, "UndefinedVariable")

    def _unprojected_aggregate(self, node: Syntax) -> QueryError:
        for part in tree.walk(node):
            if _mentioned(part) in self._lost:
                return self._lost_variable(part, _Place(self._free, False, False))
        message = "this aggregate has to be one of the projected items to be used here"
        return self._analysis.error(node, message, "InvalidAggregation")


def _is_aggregate(node: Syntax) -> bool:
    return isinstance(node, tree.CountRows) or (
        isinstance(node, tree.Call) and node.name in AGGREGATES
    )


def _is_property(node: Expression) -> bool:
    return isinstance(node, tree.Property) and (
        isinstance(node.subject, tree.Variable) or _is_property(node.subject)
    )


def _chain_length(node: Expression) -> int:
    if isinstance(node, tree.Arithmetic):
        return len(node.rest) + 1
    return len(node.operands) if isinstance(node, tree.Logical) else 0


def _mentioned(node: Syntax) -> str | None:
    """The variable that this node reads or matches."""
    if isinstance(node, tree.NodePattern | tree.RelationshipPattern):
        return node.variable
    return node.name if isinstance(node, tree.Variable) else None


def _bound_here(node: Syntax) -> Iterator[str]:
    return filter(None, (getattr(node, field, None) for field in _BINDING_FIELDS))


def _bound(root: Syntax) -> Iterator[str]:
    return (variable for node in tree.walk(root) for variable in _bound_here(node))


def _fingerprint(root: Expression, free: frozenset[str]) -> Hashable:
    """Equal for expressions that differ only in the names of the variables that they bind."""
    numbers: dict[str, int] = {}

    def rename(variable: str | None) -> Hashable:
        if variable is None or variable in free:
            return variable
        return numbers.setdefault(variable, len(numbers))

    def flatten(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(flatten, part))
        if isinstance(part, tree.Variable):
            return tree.Variable, rename(part.name)
        if isinstance(part, tree.Literal) or not isinstance(part, Syntax):
            return part
        values = [
            rename(value) if field in _BINDING_FIELDS else flatten(value)
            for field, value in asdict(part).items()
            if field != "offset"
        ]
        return type(part), *values

    result: Hashable = flatten(root)
    return result
