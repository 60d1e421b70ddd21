"""Expressions and patterns as Cypher, for EXPLAIN."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from graphdb.query.planning.operators import PlannedSubquery
from graphdb.query.syntax import tree

if TYPE_CHECKING:
    from graphdb.query.planning.patterns import Link

_SERIAL = re.compile(r"(?<=.)(#t?\d+)+$")


def show_name(variable: str) -> str:
    """A variable as the user wrote it, or as `#1` if it has no name."""
    return _SERIAL.sub("", variable)


def show_step(link: Link, source: str) -> str:
    pattern, forwards = link.syntax, source == link.left
    inside = "" if link.relationship.startswith("#") else show_name(link.relationship)
    if pattern.types:
        inside += ":" + "|".join(pattern.types)
    if pattern.length:
        least, most = pattern.length
        inside += f"*{least}..{'' if most is None else most}"
    head = ">" if pattern.direction == ("out" if forwards else "in") else ""
    tail = "<" if pattern.direction == ("in" if forwards else "out") else ""
    return f"({show_name(source)}){tail}-[{inside}]-{head}({show_name(link.other_end(source))})"


def show_all(parts: Iterable[tree.Syntax]) -> str:
    return ", ".join(map(show, parts))


def show(node: tree.Syntax | None) -> str:
    match node:
        case None:
            return ""
        case tree.Literal(value):
            return (
                "null"
                if value is None
                else str(value).lower()
                if type(value) is bool
                else repr(value)
            )
        case tree.Parameter(name):
            return f"${name}"
        case tree.Variable(name):
            return show_name(name)
        case tree.ListOf(items):
            return f"[{show_all(items)}]"
        case tree.MapOf(entries):
            return "{" + ", ".join(f"{key}: {show(value)}" for key, value in entries) + "}"
        case tree.MapProjection(subject, everything, entries):
            return f"{show(subject)} {{{'.*, ' * everything}{show(tree.MapOf(entries))[1:]}"
        case tree.Property(subject, key):
            return f"{_operand(subject)}.{key}"
        case tree.Subscript(subject, index):
            return f"{_operand(subject)}[{show(index)}]"
        case tree.Slice(subject, start, stop):
            return f"{_operand(subject)}[{show(start)}..{show(stop)}]"
        case tree.HasLabels(subject, labels) | tree.SetLabels(subject, labels):
            return ":".join((show(subject), *labels))
        case tree.Unary("IS NULL" | "IS NOT NULL" as operator, operand):
            return f"{_operand(operand)} {operator}"
        case tree.Unary(operator, operand):
            return f"{operator}{' ' * (operator == 'NOT')}{_operand(operand)}"
        case tree.Logical(operator, operands):
            return f" {operator} ".join(map(_operand, operands))
        case tree.Arithmetic(first, rest):
            return _operand(first) + "".join(f" {sign} {_operand(each)}" for sign, each in rest)
        case tree.Comparison(sign, left, right):
            return f"{_operand(left)} {sign} {_operand(right)}"
        case tree.Case(subject, branches, default):
            whens = "".join(f" WHEN {show(test)} THEN {show(value)}" for test, value in branches)
            return f"CASE{_after(' ', subject)}{whens}{_after(' ELSE ', default)} END"
        case tree.Call(name, arguments, distinct):
            return f"{name}({'DISTINCT ' * distinct}{show_all(arguments)})"
        case tree.CountRows():
            return "count(*)"
        case tree.Comprehension(variable, source, where, result):
            tail = _after(" WHERE ", where) + _after(" | ", result)
            return f"[{show_name(variable)} IN {show(source)}{tail}]"
        case tree.Quantifier(quantifier, variable, source, where):
            return f"{quantifier}({show_name(variable)} IN {show(source)} WHERE {show(where)})"
        case tree.Reduce(total, initial, variable, source, step):
            loop = f"{show_name(variable)} IN {show(source)}"
            return f"reduce({show_name(total)} = {show(initial)}, {loop} | {show(step)})"
        case PlannedSubquery(mode):
            return f"{mode.upper()} {{...}}"
        case tree.SortKey(expression, descending):
            return show(expression) + " DESC" * descending
        case tree.SetProperty(subject, key, value):
            return f"{_operand(subject)}.{key} = {show(value)}"
        case tree.SetName(subject, language, value):
            return f"name({show(subject)}, {show(language)}) = {show(value)}"
        case tree.SetProperties(subject, value, replace):
            return f"{show(subject)} {'=' if replace else '+='} {show(value)}"
    raise AssertionError(node)


def _operand(node: tree.Syntax) -> str:
    compound = isinstance(node, tree.Logical | tree.Arithmetic | tree.Comparison | tree.Unary)
    return f"({show(node)})" if compound else show(node)


def _after(prefix: str, node: tree.Syntax | None) -> str:
    return "" if node is None else prefix + show(node)
