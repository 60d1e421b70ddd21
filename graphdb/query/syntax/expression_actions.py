"""Builds expressions: one function for each `-> name` in their part of the grammar."""

from __future__ import annotations

import itertools
from typing import Any

from graphdb.query.syntax import sugar, tree
from graphdb.query.syntax.actions import Span, Step, match, path, query
from graphdb.query.syntax.label_actions import split_labels
from graphdb.query.syntax.lexer import integer_overflow
from graphdb.query.syntax.tree import Expression, Pattern

Entry = tuple[str, Expression]
Trimmed = tuple[str, Expression | None]

_TRIMS = {"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}


# Operators


def disjunction(at: Span, operands: list[Expression]) -> Expression:
    return _logical(at, "OR", operands)


def exclusive_disjunction(at: Span, operands: list[Expression]) -> Expression:
    return _logical(at, "XOR", operands)


def conjunction(at: Span, operands: list[Expression]) -> Expression:
    return _logical(at, "AND", operands)


def _logical(at: Span, operator: Any, operands: list[Expression]) -> Expression:
    # Query builders write `((a OR b) OR c) OR d`, which would otherwise be as deep as it is long.
    flat: list[Expression] = []
    for operand in operands:
        if isinstance(operand, tree.Logical) and operand.operator == operator:
            flat += operand.operands
        else:
            flat.append(operand)
    return tree.Logical(operator, tuple(flat), offset=at.start)


def negation(at: Span, operand: Expression) -> Expression:
    return tree.Unary("NOT", operand, offset=at.start)


def comparisons(at: Span, parts: list[Any]) -> Expression:
    links: list[Expression] = [
        tree.Comparison(operator, left, right, offset=left.offset)
        for left, operator, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False)
    ]
    return links[0] if len(links) == 1 else conjunction(at, links)


def predicate(at: Span, left: Expression, operator: str, right: Expression) -> Expression:
    return tree.Comparison(operator, left, right, offset=at.start)


def arithmetic(at: Span, parts: list[Any]) -> Expression:
    rest = tuple(zip(parts[1::2], parts[2::2], strict=True))
    return tree.Arithmetic(parts[0], rest, offset=at.start)


def additions(at: Span, parts: list[Any]) -> Expression:
    """`||` binds as `+` and `-` do, and each run of it becomes one call."""
    result: Expression = parts[0]
    steps = zip(parts[1::2], parts[2::2], strict=True)
    for joins, run in itertools.groupby(steps, lambda step: step[0] == "||"):
        if joins:
            operands = (result, *(operand for _, operand in run))
            result = tree.Call("cypher.concat", operands, offset=at.start)
        else:
            result = tree.Arithmetic(result, tuple(run), offset=at.start)
    return result


def signed(at: Span, operator: Any, operand: Expression) -> Expression:
    return tree.Unary(operator, operand, offset=at.start)


def has_labels(at: Span, subject: Expression, labels: tree.LabelTerm) -> Expression:
    names, rest = split_labels(labels)
    if rest:
        return sugar.LabelTest(subject, labels, offset=at.start)
    return tree.HasLabels(subject, names, offset=at.start)


def lookup(at: Span, subject: Expression, key: str) -> Expression:
    return tree.Property(subject, key, offset=at.start)


def subscript(at: Span, subject: Expression, index: Expression) -> Expression:
    return tree.Subscript(subject, index, offset=at.start)


def list_slice(
    at: Span, subject: Expression, start: Expression | None, stop: Expression | None
) -> Expression:
    return tree.Slice(subject, start, stop, offset=at.start)


# Atoms


def literal(at: Span, value: int | float | str) -> Expression:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise integer_overflow(at.text, at.start)
    return tree.Literal(value, offset=at.start)


def negative_literal(at: Span, value: int | float) -> Expression:
    return literal(at, -value)


def true(at: Span) -> Expression:
    return tree.Literal(True, offset=at.start)


def false(at: Span) -> Expression:
    return tree.Literal(False, offset=at.start)


def null(at: Span) -> Expression:
    return tree.Literal(None, offset=at.start)


def parameter(at: Span, name: str) -> Expression:
    return tree.Parameter(name, offset=at.start)


def variable(at: Span, name: str) -> Expression:
    return tree.Variable(name, offset=at.start)


def list_of(at: Span, items: list[Expression] | None) -> Expression:
    return tree.ListOf(tuple(items or ()), offset=at.start)


def map_of(at: Span, entries: list[Entry] | None) -> Expression:
    return tree.MapOf(tuple(entries or ()), offset=at.start)


def property_selector(at: Span, key: str) -> tuple[str, None]:
    return key, None


def variable_selector(at: Span, name: str) -> Entry:
    return name, variable(at, name)


def map_projection(
    at: Span, subject: Expression, selectors: list[tuple[str, Expression | None] | None] | None
) -> Expression:
    """A selector is None for `.*`, and has no value for `.key`."""
    selectors = selectors or []
    entries = tuple(
        (key, value or lookup(at, subject, key)) for key, value in filter(None, selectors)
    )
    return tree.MapProjection(subject, None in selectors, entries, offset=at.start)


def qualified_name(at: Span, namespace: str, name: str) -> str:
    return f"{namespace}.{name}"


def call(at: Span, name: str, distinct: bool, arguments: list[Expression] | None) -> Expression:
    return tree.Call(name.lower(), tuple(arguments or ()), distinct, offset=at.start)


def both_sides(at: Span, characters: Expression | None) -> Trimmed:
    return "BOTH", characters


def trim(at: Span, name: str, distinct: bool, trimmed: Trimmed, text: Expression) -> Expression:
    if name.lower() != "trim":
        raise at.error(f"only trim() takes FROM, so {name}() needs commas between its arguments")
    side, characters = trimmed
    return call(at, _TRIMS[side], distinct, [text, characters] if characters else [text])


def count_rows(at: Span, name: str) -> Expression:
    if name.lower() != "count":
        raise at.error(f"only count() takes *, so {name}() needs an expression")
    return tree.CountRows(offset=at.start)


def comprehension(
    at: Span, name: str, source: Expression, where: Expression | None, result: Expression | None
) -> Expression:
    return tree.Comprehension(name, source, where, result, offset=at.start)


def quantifier(at: Span, word: Any, name: str, source: Expression, where: Expression) -> Expression:
    return tree.Quantifier(word.lower(), name, source, where, offset=at.start)


def reduce(
    at: Span, accumulator: str, initial: Expression, name: str, source: Expression, step: Expression
) -> Expression:
    return tree.Reduce(accumulator, initial, name, source, step, offset=at.start)


# Patterns and queries as expressions


def pattern_predicate(at: Span, first: tree.NodePattern, steps: list[Step]) -> Expression:
    return tree.PatternPredicate(path(at, first, steps), offset=at.start)


def shortest_expression(at: Span, pattern: Pattern) -> Expression:
    """The checks know it from a condition by the pattern's `shortest`."""
    return tree.PatternPredicate(pattern, offset=at.start)


def pattern_comprehension(
    at: Span, pattern: Pattern, where: Expression | None, result: Expression
) -> Expression:
    """The checks know it from a written COLLECT, which may aggregate, by its nameless item."""
    items = (tree.Item(result, "", False, offset=result.offset),)
    final = tree.Projection(True, False, False, items, (), None, None, None, offset=result.offset)
    return subquery(at, "collect", query(at, [match(at, False, [pattern], where), final]))


def bare_match(at: Span, patterns: list[Pattern], where: Expression | None) -> tree.Query:
    return query(at, [match(at, False, patterns, where)])


def subquery(at: Span, word: Any, body: tree.Query | tree.Union) -> Expression:
    return tree.Subquery(word.lower(), body, offset=at.start)
