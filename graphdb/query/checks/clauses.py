"""Checks a query clause by clause, and that its clauses come in an order that openCypher allows."""

from __future__ import annotations

from dataclasses import replace

from graphdb.query.checks.expressions import ExpressionChecker
from graphdb.query.checks.inference import ENTITY, KEYED, unwound
from graphdb.query.checks.patterns import check_matched, check_written
from graphdb.query.checks.projections import check_projection
from graphdb.query.checks.scope import Role, Scope
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Assignment, Clause, Expression, Projection, Query, Union

_READING = (tree.Match, tree.Unwind)
_WRITING = (tree.Create, tree.Merge, tree.Update, tree.Delete)
_COMPOSITION = "InvalidClauseComposition"


def check_query(query: Query | Union, outer: Scope, role: Role) -> Query | Union:
    """A statement's query, or a subquery that sees the variables of `outer`."""
    if isinstance(query, Query):
        return _check_single(query, outer, role)
    branches = [_check_single(branch, outer, role) for branch in query.queries]
    names = columns(branches[0])
    if not names and (role == "statement" or (role == "count" and query.distinct)):
        message = "each part of a UNION has to end in RETURN"
        raise outer.analysis.error(branches[0].clauses[-1], message, _COMPOSITION)
    return replace(query, queries=tuple(_align(each, names, outer) for each in branches))


def columns(query: Query | Union) -> tuple[str, ...]:
    last = (query.queries[0] if isinstance(query, Union) else query).clauses[-1]
    if isinstance(last, Projection) and last.final:
        return tuple(item.name for item in last.items)
    return ()


def _align(branch: Query, names: tuple[str, ...], scope: Scope) -> Query:
    """A branch of a UNION, with its columns in the order of `names`."""
    *earlier, last = branch.clauses
    own = columns(branch)
    if set(own) != set(names):
        first, this = (", ".join(each) or "nothing" for each in (names, own))
        message = f"the parts of a UNION need the same columns, but return {first} and then {this}"
        raise scope.analysis.error(last, message, "DifferentColumnsInUnion")
    if own == names:
        return branch
    assert isinstance(last, Projection)
    by_name = dict(zip(own, last.items, strict=True))
    aligned = replace(last, items=tuple(by_name[name] for name in names))
    return replace(branch, clauses=(*earlier, aligned))


def _check_single(query: Query, outer: Scope, role: Role) -> Query:
    scope = outer.nested()
    clauses: list[Clause] = []
    for clause in query.clauses:
        _check_position(clause, clauses[-1] if clauses else None, scope, role)
        if isinstance(clause, Projection):
            clause, scope = check_projection(clause, scope)
        else:
            clause = _check_clause(clause, scope)
        scope.analysis.writes |= isinstance(clause, _WRITING)
        clauses.append(clause)
    _check_ending(clauses[-1], scope, role)
    return replace(query, clauses=tuple(clauses))


def _check_position(clause: Clause, previous: Clause | None, scope: Scope, role: Role) -> None:
    if isinstance(previous, Projection) and previous.final:
        message = "nothing can follow RETURN; use WITH to go on from its columns"
    elif isinstance(clause, _WRITING) and role != "statement":
        message = f"{role.upper()} {{ }} can't change the graph"
    elif isinstance(clause, _READING) and isinstance(previous, _WRITING):
        message = "a WITH is needed between a clause that writes and a MATCH or UNWIND"
    else:
        return
    raise scope.analysis.error(clause, message, _COMPOSITION)


def _check_ending(last: Clause, scope: Scope, role: Role) -> None:
    error = scope.analysis.error
    if isinstance(last, Projection) and last.final:
        if not last.items and role == "statement":
            raise error(last, "RETURN * has no variables to return", "NoVariablesInScope")
    elif role == "collect":
        raise error(last, "COLLECT { } has to end in RETURN", _COMPOSITION)
    elif role == "statement" and not isinstance(last, _WRITING):
        raise error(last, "a query has to end in RETURN or in a clause that writes", _COMPOSITION)


def _check_clause(clause: Clause, scope: Scope) -> Clause:
    """Any clause but a projection. The variables that it binds are added to `scope`."""
    checker = ExpressionChecker(scope)
    match clause:
        case tree.Match():
            patterns = check_matched(clause.patterns, scope)
            return replace(clause, patterns=patterns, where=checker.where(clause.where))
        case tree.Unwind():
            source, known = checker.check(clause.source)
            variable = scope.declare_new(clause, clause.variable, unwound(known))
            return replace(clause, source=source, variable=variable)
        case tree.Create():
            patterns = tuple(check_written(each, scope, "CREATE") for each in clause.patterns)
            return replace(clause, patterns=patterns)
        case tree.Merge():
            return replace(
                clause,
                pattern=check_written(clause.pattern, scope, "MERGE"),
                on_create=tuple(_check_assignment(each, checker) for each in clause.on_create),
                on_match=tuple(_check_assignment(each, checker) for each in clause.on_match),
            )
        case tree.Update():
            assignments = tuple(_check_assignment(each, checker) for each in clause.assignments)
            return replace(clause, assignments=assignments)
    assert isinstance(clause, tree.Delete)
    return replace(clause, targets=tuple(_check_deleted(each, checker) for each in clause.targets))


def _check_assignment(assignment: Assignment, checker: ExpressionChecker) -> Assignment:
    if isinstance(assignment, tree.SetLabels):
        subject, _ = checker.expect(assignment.subject, Type.NODE, "changing labels")
        return replace(assignment, subject=subject)
    subject, _ = checker.expect(assignment.subject, ENTITY, "changing properties")
    wanted = KEYED if isinstance(assignment, tree.SetProperties) else Type.ANY
    value, _ = checker.expect(assignment.value, wanted, "setting several properties")
    return replace(assignment, subject=subject, value=value)


def _check_deleted(target: Expression, checker: ExpressionChecker) -> Expression:
    if isinstance(target, tree.HasLabels):
        message = "DELETE takes no labels; use REMOVE to take a label off a node"
        raise checker.scope.analysis.error(target, message, "InvalidDelete")
    return checker.expect(target, ENTITY | Type.PATH, "DELETE")[0]
