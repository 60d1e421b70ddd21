"""Checks `CALL { }`: which variables it takes in, and which it gives back."""

from __future__ import annotations

from msgspec.structs import replace

from graphdb.query.checks.inference import either
from graphdb.query.checks.projections import check_projection
from graphdb.query.checks.scope import Analysis, Scope
from graphdb.query.syntax import tree
from graphdb.query.syntax.sugar import ScopedCall
from graphdb.query.syntax.tree import Item, Projection, Query, SubqueryCall, Union


def branches(query: Query | Union) -> tuple[Query, ...]:
    return query.queries if isinstance(query, Union) else (query,)


def returned(query: Query) -> tuple[Item, ...]:
    last = query.clauses[-1]
    return last.items if isinstance(last, Projection) and last.final else ()


def check_subquery_call(call: SubqueryCall | ScopedCall, scope: Scope) -> SubqueryCall:
    analysis = scope.analysis
    if isinstance(call, SubqueryCall):
        inner = Scope(analysis, importable=scope)
    elif call.imports is None:
        inner = scope
    else:
        imported = {each.name: scope.resolve(each, each.name) for each in call.imports}
        inner = Scope(analysis, None, imported)
    inner.csv_place = scope.csv_place
    query = analysis.check_query(call.query, inner, "call")

    variables = []
    for column in zip(*map(returned, branches(query)), strict=True):
        first = column[0]
        if scope.find(first.name):
            raise scope.already_bound(first, first.name, " outside the subquery; rename it with AS")
        known = either(analysis.types[item.variable] for item in column)
        variables.append(scope.declare(first.name, known))
    return SubqueryCall(query, call.optional, tuple(variables), offset=call.offset)


def check_leading_with(clause: Projection, inner: Scope, around: Scope) -> tuple[Projection, Scope]:
    """The first clause of a `CALL { }`, which alone may name the variables `around` it."""
    offered = dict(reversed(list(around.visible())))
    checked, after = check_projection(clause, Scope(inner.analysis, inner.outer, offered))
    if not _only_lists_variables(clause):
        outside = set(offered.values())
        for part in tree.walk(checked):
            name = part.name if isinstance(part, tree.Variable) else getattr(part, "variable", None)
            if name in outside:
                message = "a WITH that imports variables may only list them; add a second WITH"
                raise inner.analysis.error(clause, message, "InvalidClauseComposition")
    return checked, after


def _only_lists_variables(clause: Projection) -> bool:
    if clause.distinct or clause.order or clause.skip or clause.limit or clause.where:
        return False
    return all(item.expression == tree.Variable(item.name) for item in clause.items)


def name_columns(clause: Projection, analysis: Analysis) -> Projection:
    """The RETURN of a `CALL { }`, whose columns become variables and so need names."""
    items = []
    for item in clause.items:
        if not item.aliased:
            if not isinstance(item.expression, tree.Variable):
                message = "an expression that a subquery returns needs a name; add AS and one"
                raise analysis.error(item, message, "NoExpressionAlias")
            item = replace(item, name=item.expression.name)
        items.append(item)
    return replace(clause, items=tuple(items))
