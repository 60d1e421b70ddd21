"""Checks a query clause by clause, and that its clauses come in an order that openCypher allows."""

from __future__ import annotations

from msgspec.structs import replace

from graphdb.query.checks.expressions import ExpressionChecker
from graphdb.query.checks.inference import ENTITY, KEYED, list_of, of, unwound
from graphdb.query.checks.patterns import check_match, check_written
from graphdb.query.checks.procedures import check_procedure_call, find_procedure
from graphdb.query.checks.projections import check_projection
from graphdb.query.checks.scope import Role, Scope
from graphdb.query.checks.subqueries import (
    branches,
    check_leading_with,
    check_subquery_call,
    name_columns,
    returned,
)
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import sugar, tree
from graphdb.query.syntax.tree import Assignment, Clause, Expression, Projection, Query, Union

_SUBQUERIES = (tree.SubqueryCall, sugar.ScopedCall)
_READING = (tree.Match, tree.Unwind, tree.LoadCsv, tree.ProcedureCall, *_SUBQUERIES)
_WRITING = (tree.Create, tree.Merge, tree.Update, tree.Delete, sugar.Foreach)
_COMPOSITION = "InvalidClauseComposition"


def check_query(query: Query | Union, outer: Scope, role: Role) -> Query | Union:
    """A statement's query, or a subquery that sees the variables of `outer`."""
    if isinstance(query, Query):
        return _check_single(query, outer, role)
    parts = [_check_single(branch, outer, role) for branch in query.queries]
    names = columns(parts[0])
    if not names and (role == "statement" or (role == "count" and query.distinct)):
        message = "each part of a UNION has to end in RETURN"
        raise outer.analysis.error(parts[0].clauses[-1], message, _COMPOSITION)
    return replace(query, queries=tuple(_align(each, names, outer) for each in parts))


def columns(query: Query | Union) -> tuple[str, ...]:
    return tuple(item.name for item in returned(branches(query)[0]))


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
    scope, analysis = outer.nested(), outer.analysis
    clauses: list[Clause] = []
    previous = None
    for source in query.clauses:
        _check_position(source, previous, scope, role)
        if isinstance(source, _READING) and previous and _writes(previous):
            between, scope = check_projection(_bare_with(source, star=True), scope)
            clauses.append(between)
        clause: Clause
        if not isinstance(source, Projection):
            clause = _check_clause(source, scope)
        elif source.final and role == "call":
            clause, scope = check_projection(name_columns(source, analysis), scope)
        elif outer.importable and role == "call" and previous is None:
            clause, scope = check_leading_with(source, scope, outer.importable)
        else:
            clause, scope = check_projection(source, scope)
        analysis.writes |= _writes(source)
        clauses.append(clause)
        previous = source
    if not isinstance(previous, sugar.Finish) or role == "collect":
        _check_ending(clauses[-1], scope, role)
    return replace(query, clauses=tuple(clauses))


def _bare_with(at: Clause, star: bool) -> Projection:
    return Projection(False, False, star, (), (), None, None, None, offset=at.offset)


def _writes(clause: Clause) -> bool:
    if isinstance(clause, _SUBQUERIES):
        return any(_writes(each) for branch in branches(clause.query) for each in branch.clauses)
    return isinstance(clause, _WRITING)


def _check_position(clause: Clause, previous: Clause | None, scope: Scope, role: Role) -> None:
    if isinstance(previous, Projection) and previous.final:
        message = "nothing can follow RETURN; use WITH to go on from its columns"
    elif isinstance(previous, sugar.Finish):
        message = "nothing can follow FINISH"
    elif role not in ("statement", "call") and _writes(clause):
        message = f"{role.upper()} {{ }} can't change the graph"
    else:
        return
    raise scope.analysis.error(clause, message, _COMPOSITION)


def _check_ending(last: Clause, scope: Scope, role: Role) -> None:
    error = scope.analysis.error
    is_whole = role in ("statement", "call")
    if isinstance(last, Projection) and last.final:
        if not last.items and is_whole:
            raise error(last, "RETURN * has no variables to return", "NoVariablesInScope")
    elif role == "collect":
        raise error(last, "COLLECT { } has to end in RETURN", _COMPOSITION)
    elif is_whole and not _gives_nothing(last, scope):
        raise error(last, "a query has to end in RETURN or in a clause that writes", _COMPOSITION)


def _gives_nothing(clause: Clause, scope: Scope) -> bool:
    if isinstance(clause, tree.ProcedureCall):
        return not find_procedure(clause, scope.analysis).outputs
    if isinstance(clause, tree.SubqueryCall):
        return not clause.variables
    return isinstance(clause, _WRITING)


def _check_clause(clause: Clause, scope: Scope) -> Clause:
    """Any clause but a projection. The variables that it binds are added to `scope`."""
    checker = ExpressionChecker(scope)
    match clause:
        case tree.Match():
            return check_match(clause, scope)
        case tree.Unwind():
            source, known = checker.check(clause.source)
            variable = scope.declare_new(clause, clause.variable, unwound(known))
            return replace(clause, source=source, variable=variable)
        case tree.LoadCsv():
            return _check_load_csv(clause, checker)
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
        case tree.ProcedureCall():
            return check_procedure_call(clause, scope)
        case tree.SubqueryCall() | sugar.ScopedCall():
            return check_subquery_call(clause, scope)
        case sugar.Foreach():
            return _check_foreach(clause, scope)
        case sugar.Finish():
            return _bare_with(clause, star=False)
    assert isinstance(clause, tree.Delete)
    return replace(clause, targets=tuple(_check_deleted(each, checker) for each in clause.targets))


def _check_load_csv(clause: tree.LoadCsv, checker: ExpressionChecker) -> tree.LoadCsv:
    scope = checker.scope
    source, _ = checker.expect(clause.source, Type.STRING, "LOAD CSV")
    row = of(Type.MAP) if clause.headers else list_of(Type.STRING)
    variable = scope.declare_new(clause, clause.variable, row)
    scope.csv_place = {
        name: scope.analysis.fresh(f"{name}()", of(type_))
        for name, type_ in (("linenumber", Type.INTEGER), ("file", Type.STRING))
    }
    return replace(clause, source=source, variable=variable, place=tuple(scope.csv_place.values()))


def _check_foreach(loop: sugar.Foreach, scope: Scope) -> tree.SubqueryCall:
    source, known = ExpressionChecker(scope).check(loop.source)
    body, at = scope.nested(), loop.offset
    clauses: list[Clause] = [
        tree.Unwind(source, body.declare(loop.variable, unwound(known)), offset=at)
    ]
    for update in loop.updates:
        if not isinstance(update, _WRITING):
            message = "FOREACH takes only clauses that write; use CALL { } to read as well"
            raise scope.analysis.error(update, message, _COMPOSITION)
        clauses.append(_check_clause(update, body))
    return tree.SubqueryCall(Query(tuple(clauses), offset=at), offset=at)


def _check_assignment(assignment: Assignment, checker: ExpressionChecker) -> Assignment:
    if isinstance(assignment, tree.SetLabels):
        subject, _ = checker.expect(assignment.subject, Type.NODE, "changing labels")
        return replace(assignment, subject=subject)
    if isinstance(assignment, tree.SetName):
        return replace(
            assignment,
            subject=checker.expect(assignment.subject, Type.NODE, "changing a name")[0],
            language=checker.expect(assignment.language, Type.STRING, "a name's language")[0],
            value=checker.expect(assignment.value, Type.STRING | Type.LIST, "a name")[0],
        )
    subject, _ = checker.expect(assignment.subject, ENTITY, "changing properties")
    wanted = KEYED if isinstance(assignment, tree.SetProperties) else Type.ANY
    value, _ = checker.expect(assignment.value, wanted, "setting several properties")
    return replace(assignment, subject=subject, value=value)


def _check_deleted(target: Expression, checker: ExpressionChecker) -> Expression:
    if isinstance(target, tree.HasLabels):
        message = "DELETE takes no labels; use REMOVE to take a label off a node"
        raise checker.scope.analysis.error(target, message, "InvalidDelete")
    return checker.expect(target, ENTITY | Type.PATH, "DELETE")[0]
