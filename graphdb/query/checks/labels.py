"""Turns label expressions such as `:A|!B` into ordinary conditions."""

from __future__ import annotations

from graphdb.query.checks.inference import Static, of
from graphdb.query.checks.scope import Analysis
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression, LabelTerm


def label_condition(
    subject: Expression, known: Static, term: LabelTerm, analysis: Analysis
) -> Expression:
    """Whether a checked expression satisfies the term; null if it is null."""
    is_relationship = known.type is Type.RELATIONSHIP
    if isinstance(subject, tree.Variable):
        return _condition(subject, term, is_relationship)
    # The condition names its subject many times, which is computed only once.
    at = term.offset
    variable = analysis.fresh(None, of(known.type))
    condition = _condition(tree.Variable(variable, offset=at), term, is_relationship)
    each = tree.Comprehension(variable, tree.ListOf((subject,)), None, condition, offset=at)
    return tree.Call("head", (each,), offset=at)


def _condition(subject: tree.Variable, term: LabelTerm, is_relationship: bool) -> Expression:
    at = term.offset
    operands = tuple(_condition(subject, each, is_relationship) for each in term.operands)
    match term.operator:
        case "name":
            return tree.HasLabels(subject, (term.name,), offset=at)
        case "!":
            return tree.Unary("NOT", operands[0], offset=at)
        case "&" | "|":
            return tree.Logical("AND" if term.operator == "&" else "OR", operands, offset=at)
    if is_relationship:
        return tree.Comparison("=", subject, subject, offset=at)  # Every one has a type.
    count = tree.Call("size", (tree.Call("labels", (subject,), offset=at),), offset=at)
    return tree.Comparison(">", count, tree.Literal(0, offset=at), offset=at)
