"""The expressions that say what a `Related`, a `Required` or the path of an `Implied` does.

Each function gives None for an expression of another shape.
"""

from __future__ import annotations

from typing import NamedTuple

from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression, Pattern
from graphdb.values.rules import Related, Required, Step

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Count(NamedTuple):
    pattern: Pattern
    least: int
    most: int | None


class Walk(NamedTuple):
    steps: tuple[Step[str], ...]
    end: str | None  # The variable of its last node.


def required(expression: Expression, variable: str) -> Required[str] | None:
    match expression:
        case tree.Unary("IS NOT NULL", tree.Property(tree.Variable(name), key)) if name == variable:
            return Required(key)
    return None


def related(expression: Expression, variable: str, create: bool = False) -> Related[str] | None:
    count = counted(expression)
    walk = count and walk_from(count.pattern, variable)
    if not count or not walk or len(walk.steps) != 1:
        return None
    (step,) = walk.steps
    return Related(
        step.relationship,
        step.target,
        min=count.least,
        max=count.most,
        incoming=step.incoming,
        create=create,
    )


def counted(expression: Expression) -> Count | None:
    """How often one pattern must match: `p`, `NOT p`, `COUNT { p } = 1`, `1 <= COUNT { p } < 4`."""
    match expression:
        case tree.Unary("NOT", operand) if pattern := _pattern(operand, "exists"):
            return Count(pattern, 0, 0)
        case tree.Comparison(operator, left, right) if operator in _MIRRORED:
            return _compared(left, operator, right) or _compared(right, _MIRRORED[operator], left)
        case tree.Logical("AND", (left, right)):
            first, second = counted(left), counted(right)
            if first and second and first.pattern == second.pattern:
                most = min((n for n in (first.most, second.most) if n is not None), default=None)
                return Count(first.pattern, max(first.least, second.least), most)
    pattern = _pattern(expression, "exists")
    return Count(pattern, 1, None) if pattern else None


def walk_from(pattern: Pattern, variable: str) -> Walk | None:
    """A chain of single, directed relationships, with the variable at either end."""
    nodes, links, against = pattern.nodes, pattern.relationships, "in"
    if nodes[-1].variable == variable:
        nodes, links, against = nodes[::-1], links[::-1], "out"
    names = [node.variable for node in nodes if node.variable is not None]
    if pattern.variable or pattern.shortest or not links or len(set(names)) < len(names):
        return None
    if nodes[0] != tree.NodePattern(variable, (), None):
        return None
    steps = []
    for link, node in zip(links, nodes[1:], strict=True):
        if (
            link != tree.RelationshipPattern(None, link.types[:1], link.direction, None, None)
            or node != tree.NodePattern(node.variable, node.labels[:1], None)
            or link.direction == "both"
            or not link.types
        ):
            return None
        steps.append(Step(link.types[0], *node.labels, incoming=link.direction == against))
    return Walk(tuple(steps), nodes[-1].variable)


def _compared(count: Expression, operator: str, bound: Expression) -> Count | None:
    pattern = _pattern(count, "count")
    if not pattern or not isinstance(bound, tree.Literal) or type(bound.value) is not int:
        return None
    number = bound.value + (operator == ">") - (operator == "<")
    return Count(pattern, 0 if "<" in operator else number, None if ">" in operator else number)


def _pattern(expression: Expression, mode: str) -> Pattern | None:
    match expression:
        case tree.PatternPredicate(pattern) if mode == "exists":
            return pattern
        case tree.Subquery(found, tree.Query((tree.Match((pattern,), None, False),))):
            return pattern if found == mode else None
    return None
