"""Nodes that only the parser makes. The checks rewrite them in terms of those in `tree`."""

from __future__ import annotations

from graphdb.query.syntax.tree import Case, Clause, Expression, LabelTerm, Query, Union, Variable


class LabelTest(Expression, frozen=True):
    """`n:A|B`: any test of labels but a plain conjunction."""

    subject: Expression
    term: LabelTerm


class ExtendedCase(Expression, frozen=True):
    """`CASE x WHEN 1, 2 THEN ... WHEN > 2 THEN ...`, as conditions on a `CaseSubject`."""

    subject: Expression
    choice: Case


class CaseSubject(Expression, frozen=True):
    """The value of the subject of the nearest `ExtendedCase`."""


class ScopedCall(Clause, frozen=True):
    """`CALL (a, b) { }`. `imports` is None for `CALL (*) { }`."""

    query: Query | Union
    optional: bool
    imports: tuple[Variable, ...] | None


class Foreach(Clause, frozen=True):
    variable: str
    source: Expression
    updates: tuple[Clause, ...]


class Finish(Clause, frozen=True):
    """Ends a query without returning rows."""
