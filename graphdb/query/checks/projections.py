"""Checks WITH and RETURN."""

from __future__ import annotations

from msgspec.structs import replace

from graphdb.query.checks.expressions import ExpressionChecker
from graphdb.query.checks.grouping import Grouping
from graphdb.query.checks.scope import Scope
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import limits, tree
from graphdb.query.syntax.tree import Expression, Item, Projection


def check_projection(clause: Projection, before: Scope) -> tuple[Projection, Scope]:
    """The clause in normal form, and the scope that follows it."""
    analysis = before.analysis
    items: list[Item] = []
    keys: list[Item] = []
    aggregated: list[Item] = []
    names: dict[str, str] = {}
    for source in _expand(clause, before):
        item, has_aggregate = _check_item(source, before, clause.final)
        if item.name in names:
            message = f"two columns are named {item.name!r}; rename one with AS"
            raise analysis.error(item, message, "ColumnNameConflict")
        names[item.name] = item.variable
        items.append(item)
        (aggregated if has_aggregate else keys).append(item)

    grouping = Grouping(before, keys, aggregated) if aggregated or clause.distinct else None
    if grouping:
        rewritten = {each.name: grouping.item(each.expression) for each in aggregated}
        items = [
            replace(each, expression=rewritten[each.name]) if each.name in rewritten else each
            for each in items
        ]

    # ORDER BY and WHERE see the items, and behind them the earlier variables. An aggregate sees
    # the earlier ones first, so that `sum(x) AS x ORDER BY sum(x)` repeats the item.
    both = before.nested(names)
    aggregating = both.nested(before.variables) if aggregated else None

    def after(node: Expression, is_condition: bool = False) -> Expression:
        checker = ExpressionChecker(both, aggregating)
        checked = checker.condition(node, "WHERE") if is_condition else checker.check(node)[0]
        return grouping.after(checked, checker.found_aggregate) if grouping else checked

    result = replace(
        clause,
        star=False,
        items=tuple(items),
        order=tuple(replace(key, expression=after(key.expression)) for key in clause.order),
        skip=clause.skip and _check_count(clause.skip, both, "SKIP"),
        limit=clause.limit and _check_count(clause.limit, both, "LIMIT"),
        where=clause.where and after(clause.where, is_condition=True),
    )
    if not clause.final:
        for each in clause.items:
            if not each.aliased and not isinstance(each.expression, tree.Variable):
                message = "an expression in WITH needs a name; add AS and one"
                raise analysis.error(each, message, "NoExpressionAlias")
    following = Scope(analysis, before.outer, names)
    if not grouping:
        following.csv_place = before.csv_place
    return result, following


def _expand(clause: Projection, scope: Scope) -> list[Item]:
    if not clause.star:
        return list(clause.items)
    at = clause.offset
    # `WITH *, n + 1 AS n` replaces `n`.
    names = sorted(scope.variables.keys() - {item.name for item in clause.items})
    scope.analysis.starred += len(names)
    if scope.analysis.starred > limits.MAX_STARRED:
        raise limits.too_many_starred()
    starred = [Item(tree.Variable(name, offset=at), name, False, offset=at) for name in names]
    return [*starred, *clause.items]


def _check_item(item: Item, scope: Scope, final: bool) -> tuple[Item, bool]:
    """The item with its variable, and whether it holds an aggregate."""
    name = item.name
    if not final and not item.aliased and isinstance(item.expression, tree.Variable):
        name = item.expression.name  # `WITH DISTINCT(n)` passes on `n`.
    # A pattern comprehension's item has no name, and is computed for each match.
    nameless = not name and not item.aliased
    checker = ExpressionChecker(scope, None if nameless else scope)
    expression, known = checker.check(item.expression)
    if isinstance(expression, tree.Variable):
        variable = expression.name
    else:
        variable = scope.analysis.fresh(None if nameless else name, known)
    checked = Item(expression, name, item.aliased, variable, offset=item.offset)
    return checked, checker.found_aggregate


def _check_count(node: Expression, scope: Scope, keyword: str) -> Expression:
    analysis = scope.analysis
    checked, known = ExpressionChecker(scope).check(node)
    if not isinstance(checked, tree.Literal | tree.Parameter):
        visible = {variable for _, variable in scope.visible()}.union(scope.csv_place.values())
        for part in tree.walk(checked):
            if isinstance(part, tree.Subquery) or (
                isinstance(part, tree.Variable) and part.name in visible
            ):
                message = f"{keyword} can't depend on variables or on the graph"
                raise analysis.error(part, message, "NonConstantExpression")
    analysis.require(node, known, Type.INTEGER, keyword)
    if isinstance(checked, tree.Literal):
        if not isinstance(checked.value, int):
            message = f"{keyword} needs an integer, but this is null"
            raise analysis.error(node, message, "InvalidArgumentType")
        if checked.value < 0:
            raise analysis.error(node, f"{keyword} can't be negative", "NegativeIntegerArgument")
    return checked
