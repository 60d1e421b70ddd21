"""The conditions of a MATCH, and what an index or a path search can make of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from graphdb.ontology.model import Depth, Ontology
from graphdb.query.planning import operators as op
from graphdb.query.runtime.library import AGGREGATES, FUNCTIONS
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression

MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Search(Struct, frozen=True):
    """A condition on one node that can find it: `node.key` against operands, or its id."""

    node: str
    key: str | None
    kind: Literal["equal", "in", "range", "prefix"]
    operands: tuple[Expression | None, ...]


class Predicate(Struct, eq=False):
    condition: Expression
    needs: frozenset[str]  # Of the variables that its MATCH binds.
    searches: tuple[Search, ...]

    def label_of(self, node: str) -> str | None:
        condition = self.condition
        if isinstance(condition, tree.HasLabels) and condition.subject == tree.Variable(node):
            return condition.labels[0]
        return None


def conjuncts(condition: Expression | None) -> Iterator[Expression]:
    if isinstance(condition, tree.Logical) and condition.operator == "AND":
        for operand in condition.operands:
            yield from conjuncts(operand)
    elif isinstance(condition, tree.HasLabels):
        for label in condition.labels:
            yield tree.HasLabels(condition.subject, (label,), offset=condition.offset)
    elif condition is not None:
        yield condition


def conjunction(conditions: list[Expression]) -> Expression:
    if len(conditions) == 1:
        return conditions[0]
    return tree.Logical("AND", tuple(conditions), offset=conditions[0].offset)


def is_deterministic(part: tree.Syntax) -> bool:
    for node in tree.walk(part):
        if isinstance(node, tree.Call) and node.name not in AGGREGATES:
            called = FUNCTIONS.get(node.name)
            if not (called and called.deterministic and called.tracked):
                return False
        elif isinstance(node, op.PlannedSubquery) and not all(map(repeats, node.plan.operators)):
            return False
    return True


def repeats(operator: op.Operator) -> bool:
    """Whether equal rows get equal results from it."""
    if isinstance(operator, op.CallProcedure):
        return False
    calls = (each for each in operator.expressions if isinstance(each, tree.Call))
    return all(map(is_deterministic, calls)) and all(
        repeats(inner) for plan in operator.subplans() for inner in plan.operators
    )


def searches(condition: Expression) -> Iterator[Search]:
    if not isinstance(condition, tree.Comparison) or not is_deterministic(condition):
        return
    for subject, operator, operand in _both_ways(condition):
        match subject:
            case tree.Property(tree.Variable(node), name):
                key: str | None = name
            case tree.Call("id", (tree.Variable(node),)) if operator in ("=", "IN"):
                key = None
            case _:
                continue
        if operator == "=":
            yield Search(node, key, "equal", (operand,))
        elif operator == "IN":
            yield Search(node, key, "in", (operand,))
        elif operator == "STARTS WITH":
            yield Search(node, key, "prefix", (operand,))
        elif operator in (">", ">="):
            yield Search(node, key, "range", (operand, None))
        elif operator in ("<", "<="):
            yield Search(node, key, "range", (None, operand))


def exact_search(find: op.Operator, ontology: Ontology) -> Search | None:
    """The condition that a seek settles, so that no filter need test it again."""
    match find:
        case op.Seek(node, "equal" | "in" as kind, ((key, operands),), with_ontology=False):
            attribute = ontology.names["property"].get(key)
            if attribute and ontology.read_depth(attribute) is Depth.NONE:
                return Search(node, key, kind, operands)
    return None


def length_bound(
    condition: Expression, relationships: str, path: str | None
) -> tuple[str, Expression] | None:
    """The sign and the operand of a condition such as `length(p) < 4`, which caps a walk."""
    if isinstance(condition, tree.Comparison):
        lengths = (
            tree.Call("length", (tree.Variable(path or ""),)),
            tree.Call("size", (tree.Variable(relationships),)),
        )
        for subject, sign, operand in _both_ways(condition):
            is_constant = isinstance(operand, tree.Literal | tree.Parameter)
            if subject in lengths and sign in ("<", "<=", "=") and is_constant:
                return sign, operand
    return None


def _both_ways(comparison: tree.Comparison) -> Iterator[tuple[Expression, str, Expression]]:
    yield comparison.left, comparison.operator, comparison.right
    if comparison.operator in MIRRORED:
        yield comparison.right, MIRRORED[comparison.operator], comparison.left


def step_test(
    condition: Expression, relationships: str, path: str | None, pair: str
) -> tuple[Expression, bool] | None:
    """A test of one pair that `all(...)` or `none(...)` over a path implies.

    With it comes whether testing every pair of `relationships` settles the condition.
    """
    if not isinstance(condition, tree.Quantifier) or condition.quantifier not in ("all", "none"):
        return None
    edge = tree.Variable(pair)
    items: tuple[Expression, ...]
    match condition.source:
        case tree.Variable(name) if name == relationships:
            items, settles = (edge,), True
        case tree.Call("relationships", (tree.Variable(name),)) if name == path:
            items, settles = (edge,), False
        case tree.Call("nodes", (tree.Variable(name),)) if name == path:
            items, settles = (tree.Call("startnode", (edge,)), tree.Call("endnode", (edge,))), False
        case _:
            return None
    if not is_deterministic(condition):
        return None
    test = tree.Quantifier(
        condition.quantifier,
        condition.variable,
        tree.ListOf(items),
        condition.where,
        offset=condition.offset,
    )
    return test, settles
