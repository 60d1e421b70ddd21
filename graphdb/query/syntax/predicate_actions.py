"""Builds the tests that follow a value, as in `x IS NULL`, and CASE, whose WHEN takes them too."""

from __future__ import annotations

from collections.abc import Callable

from graphdb.errors import did_you_mean
from graphdb.query.runtime.type_functions import SIMPLE_TYPES
from graphdb.query.syntax import sugar, tree
from graphdb.query.syntax.actions import Span
from graphdb.query.syntax.tree import Expression

Test = Callable[[Expression], Expression]  # Makes the condition, given the value that it is about.

_SYNONYMS = {
    "BOOL": "BOOLEAN",
    "VARCHAR": "STRING",
    "INT": "INTEGER",
    "VERTEX": "NODE",
    "EDGE": "RELATIONSHIP",
}


def tested(at: Span, subject: Expression, test: Test) -> Expression:
    return test(subject)


def comparison_test(at: Span, operator: str, right: Expression) -> Test:
    return lambda left: tree.Comparison(operator, left, right, offset=at.start)


def null_test(at: Span, affirmed: bool) -> Test:
    return lambda subject: tree.Unary(
        "IS NULL" if affirmed else "IS NOT NULL", subject, offset=subject.offset
    )


def normal_test(at: Span, affirmed: bool, form: str | None) -> Test:
    return _calling(at, affirmed, "cypher.isnormalized", form or "NFC")


def type_test(at: Span, affirmed: bool, name: str) -> Test:
    return _calling(at, affirmed, "cypher.istyped", name)


def _calling(at: Span, affirmed: bool, function: str, argument: str) -> Test:
    def test(subject: Expression) -> Expression:
        arguments = subject, tree.Literal(argument, offset=at.start)
        call = tree.Call(function, arguments, offset=subject.offset)
        return call if affirmed else tree.Unary("NOT", call, offset=subject.offset)

    return test


# Types, in the notation of `valueType`


def simple_type(at: Span, *words: str) -> str:
    name = " ".join(words).upper()
    name = _SYNONYMS.get(name, name)
    if name not in SIMPLE_TYPES:
        raise at.error(f"unknown type {name[:40]!r}{did_you_mean(name[:40], SIMPLE_TYPES)}")
    return name


def list_type(at: Span, element: str) -> str:
    return f"LIST<{element}>"


def not_null_type(at: Span, name: str) -> str:
    return f"{name} NOT NULL"


# CASE


def case(
    at: Span,
    subject: Expression | None,
    branches: list[tuple[list[Expression | Test], Expression]],
    default: Expression | None,
) -> Expression:
    plain = tuple(
        (first, then)
        for (first, *others), then in branches
        if isinstance(first, Expression) and not others
    )
    if len(plain) == len(branches):
        return tree.Case(subject, plain, default, offset=at.start)
    if subject is None:
        raise at.error("a CASE without a subject takes one whole condition after each WHEN")
    conditions = tuple((_any_of(at, alternatives), then) for alternatives, then in branches)
    choice = tree.Case(None, conditions, default, offset=at.start)
    return sugar.ExtendedCase(subject, choice, offset=at.start)


def _any_of(at: Span, alternatives: list[Expression | Test]) -> Expression:
    subject = sugar.CaseSubject(offset=at.start)
    tests = tuple(
        tree.Comparison("=", subject, each, offset=each.offset)
        if isinstance(each, Expression)
        else each(subject)
        for each in alternatives
    )
    return tests[0] if len(tests) == 1 else tree.Logical("OR", tests, offset=at.start)
