"""Checks a statement, and puts its tree into the form that the planner relies on.

- Every variable's name is unique in the statement: the first `n` stays `n`, and a later one is
  `n#2`. Anonymous nodes and relationships become `#1`, `#2` and so on. A pattern refers to a
  bound variable exactly when that name was bound before.
- `*` is expanded, and every item has a `variable`. An item that is only a variable keeps it.
- Outside its aggregates, an item uses the grouping keys' variables and no others from its input.
  After DISTINCT or aggregation, ORDER BY and WHERE use only the items' variables.
- Patterns in expressions become subqueries, which see the variables around them throughout.
- The branches of a UNION list their columns in the same order.
"""

from __future__ import annotations

from dataclasses import dataclass

from graphdb.errors import LimitError
from graphdb.query.checks.clauses import check_query, columns
from graphdb.query.checks.scope import Analysis, Scope
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax.tree import Query, Statement, Union


@dataclass(frozen=True)
class Checked:
    query: Query | Union
    explain: bool
    columns: tuple[str, ...]
    parameters: dict[str, int]  # Where in the text each is first used.
    writes: bool
    types: dict[str, Type]  # By unique variable name.


def check(statement: Statement, text: str) -> Checked:
    """Raise `QueryError` for whatever openCypher rejects at compile time; `text` places it."""
    analysis = Analysis(text, check_query)
    try:
        query = check_query(statement.query, Scope(analysis), "statement")
    except RecursionError:
        # The parser bounds the tree's depth, but not that of the stack we were called from.
        raise LimitError("the query is nested too deeply for Python's stack") from None
    return Checked(
        query,
        statement.explain,
        columns(query),
        analysis.parameters,
        analysis.writes,
        {name: known.type or Type.ANY for name, known in analysis.types.items()},
    )
