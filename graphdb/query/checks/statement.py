"""Checks a statement, and puts its tree into the form that the planner relies on.

- Every variable's name is unique in the statement: the first `n` stays `n`, and a later one is
  `n#2`. Anonymous nodes and relationships become `#1`, `#2` and so on. A pattern refers to a
  bound variable exactly when that name was bound before.
- `*` is expanded, and every item has a `variable`. An item that is only a variable keeps it.
- Outside its aggregates, an item uses the grouping keys' variables and no others from its input.
  After DISTINCT or aggregation, ORDER BY and WHERE use only the items' variables.
- Patterns in expressions become subqueries, which see the variables around them throughout.
- Label expressions, and a WHERE inside a pattern, become conditions in the WHERE of the MATCH.
- The branches of a UNION list their columns in the same order.
- A procedure's arguments and YIELD are spelled out, as is the RETURN of a standalone call.
- `CALL { }` uses the variables that it imports under their own names. FOREACH becomes one.
- A clause that reads never directly follows one that writes: a `WITH *` is put between them.
- An extended CASE becomes a plain one, in a loop of one turn if its subject has to be computed.
- After a LOAD CSV, `linenumber()` and `file()` become variables, which pass through a plain WITH.
- FINISH becomes a WITH of nothing.
- A command's query returns one item: the map of the values that the command sets.
"""

from __future__ import annotations

from msgspec import Struct

from graphdb.errors import LimitError
from graphdb.query.checks.clauses import check_query, columns
from graphdb.query.checks.procedures import spell_out_standalone
from graphdb.query.checks.scope import Analysis, Scope
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.runtime.signatures import Library, Type
from graphdb.query.syntax import commands, tree
from graphdb.query.syntax.tree import Command, Query, Statement, Union

_READ_ONLY = (commands.Show, commands.Describe, commands.CreateIndex)


class Checked(Struct, frozen=True):
    query: Query | Union
    explain: bool
    columns: tuple[str, ...]
    parameters: dict[str, int]  # Where in the text each is first used.
    writes: bool
    types: dict[str, Type]  # By unique variable name.
    command: Command | None = None
    profile: bool = False
    slotted: bool = False
    library: Library = BUILT_IN  # The caller's, only if the query needs more than the built-ins.


def check(statement: Statement, text: str, library: Library = BUILT_IN) -> Checked:
    """Raise `QueryError` for whatever openCypher rejects at compile time; `text` places it."""
    analysis = Analysis(text, library, check_query)
    body, command = statement.query, None
    if isinstance(body, Command):
        command, body = body, _values_query(body, analysis)
        analysis.writes = not isinstance(command, _READ_ONLY)
    body = spell_out_standalone(body, analysis)
    try:
        query = check_query(body, Scope(analysis), "statement")
    except RecursionError:
        # The parser bounds the tree's depth, but not that of the stack we were called from.
        raise LimitError("the query is nested too deeply for Python's stack") from None
    return Checked(
        query,
        statement.explain,
        () if command else columns(query),
        analysis.parameters,
        analysis.writes,
        {name: known.type or Type.ANY for name, known in analysis.types.items()},
        command,
        statement.profile,
        statement.slotted,
        BUILT_IN if analysis.only_built_ins else library,
    )


def _values_query(command: Command, analysis: Analysis) -> Query:
    values = getattr(command, "values", None) or tree.MapOf((), offset=command.offset)
    for part in tree.walk(values):
        if isinstance(part, tree.Subquery | tree.PatternPredicate):
            message = "these values can't depend on the graph; pass them as parameters"
            raise analysis.error(part, message, "NonConstantExpression")
    # An item without a name may not aggregate.
    item = tree.Item(values, "", False, offset=values.offset)
    return Query((tree.Projection(True, False, False, (item,), (), None, None, None),))
