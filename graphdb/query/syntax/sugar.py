"""Nodes that only the parser makes. The checks rewrite them in terms of those in `tree`."""

from __future__ import annotations

from dataclasses import dataclass

from graphdb.query.syntax.tree import Case, Clause, Expression, LabelTerm, Query, Union, Variable


@dataclass(frozen=True)
class LabelTest(Expression):
    """`n:A|B`: any test of labels but a plain conjunction."""

    subject: Expression
    term: LabelTerm


@dataclass(frozen=True)
class ExtendedCase(Expression):
    """`CASE x WHEN 1, 2 THEN ... WHEN > 2 THEN ...`, as conditions on a `CaseSubject`."""

    subject: Expression
    choice: Case


@dataclass(frozen=True)
class CaseSubject(Expression):
    """The value of the subject of the nearest `ExtendedCase`."""


@dataclass(frozen=True)
class ScopedCall(Clause):
    """`CALL (a, b) { }`. `imports` is None for `CALL (*) { }`."""

    query: Query | Union
    optional: bool
    imports: tuple[Variable, ...] | None


@dataclass(frozen=True)
class Foreach(Clause):
    variable: str
    source: Expression
    updates: tuple[Clause, ...]


@dataclass(frozen=True)
class Finish(Clause):
    """Ends a query without returning rows."""
