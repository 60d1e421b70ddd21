"""Which operators can run on arrays, and the forms that they take there."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from graphdb.instances.routes import Route
from graphdb.ontology.model import Ontology
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import exact_search, repeats, searches
from graphdb.query.syntax import tree

_LONGEST = 100  # Operators. Each takes a few frames of Python's stack while rows pass through it.
_MOST_UNROLLED = 6  # Steps of a trail.
_ROW_BY_ROW = (op.Find, op.Expand, op.Filter)


def eligible(
    operators: list[op.Operator], ontology: Ontology, nodes: Collection[str] | None = None
) -> Iterator[op.Operator]:
    """The longest start of a plan that can. A nested plan is given the `nodes` that are bound."""
    bound = set(nodes or ())
    for position, operator in enumerate(operators[:_LONGEST]):
        has_rows = position > 0 or nodes is not None
        match operator:
            case op.Scan() | op.Seek() | op.SeekById():
                able = not operator.with_ontology
            case op.Narrow(value=tree.Variable(name)):
                able = name in bound
            case op.Expand(route=route) | op.Reach(route=route, allow=None, caps=(), into=False):
                able = joins_instances(route, ontology)
            case op.Trails(route=route, length=(_, int(most)), allow=None, caps=(), into=False):
                is_short = operator.unread and most <= _MOST_UNROLLED and not operator.distinct_from
                able = is_short and joins_instances(route, ontology)
            case op.Optional(plan):
                able = has_rows and _is_row_by_row(plan.operators, ontology, bound)
            case op.Unwind():  # It is a kind of Project.
                able = False
            case op.Filter() | op.Project() | op.Aggregate() | op.Distinct():
                able = has_rows
            case op.Sort(keep=keep, presorted=False):
                able = has_rows and bool(keep)
            case _:
                able = False
        if not (able and repeats(operator)):
            return
        yield operator
        if isinstance(operator, op.Sort):
            return
        for each in operator.plan.operators if isinstance(operator, op.Optional) else [operator]:
            if isinstance(each, op.Find | op.Step):
                bound.add(each.node if isinstance(each, op.Find) else each.target)


def countable(
    subquery: op.PlannedSubquery, ontology: Ontology, nodes: Collection[str]
) -> list[op.Operator] | None:
    """The array operators that count the rows of an EXISTS or a COUNT, if it can do without loops.

    They run for every row, even one that would never have asked, so they must not fail. An EXISTS
    of several steps stays in loops, which stop at the first match.
    """
    operators = list(subquery.plan.operators)
    while operators and type(last := operators[-1]) is op.Project and _is_plain(last.value):
        operators.pop()
    steps = sum(isinstance(each, op.Expand) for each in operators)
    if subquery.mode == "collect" or not steps or (subquery.mode == "exists" and steps > 1):
        return None
    known = {*nodes, *(name for each in operators for name in each.binds())}
    if _is_row_by_row(operators, ontology, nodes) and all(
        isinstance(each, op.Expand | op.Narrow)
        or (isinstance(each, op.Filter) and _only_tests(known, each.condition))
        for each in operators
    ):
        return adapted(operators, set(), ontology)
    return None


def joins_instances(route: Route, ontology: Ontology) -> bool:
    if route.lanes is None:
        return not ontology.reaches_ontology()
    return all(ontology.joins_instances(lane.label) for lane in route.lanes)


def adapted(
    operators: list[op.Operator], outputs: set[str], ontology: Ontology
) -> list[op.Operator]:
    """Move tests into the scans and expansions that they follow, where that saves listing rows."""
    needed, result = set(outputs), list[op.Operator]()
    pending = list(operators)
    while pending:
        operator = last = pending.pop()
        tests: list[op.Filter] = []
        while isinstance(operator, op.Filter) and pending:
            tests.insert(0, operator)
            operator = pending.pop()
        if isinstance(operator, op.Expand):
            operator, tests = _with_tests(operator, tests, needed)
        elif search := exact_search(operator, ontology):
            tests = [each for each in tests if search not in searches(each.condition)]
        elif isinstance(operator, op.Scan):
            moved, tests = _split(tests, operator.node)
            rows = operator.rows if tests or not moved else last.rows
            operator = replace(operator, tests=moved, rows=rows)
        elif isinstance(operator, op.Optional):
            inner = adapted(operator.plan.operators, set(operator.plan.outputs), ontology)
            operator = replace(operator, plan=op.Plan(inner, operator.plan.outputs))
        for each in reversed([operator, *tests]):
            needed |= each.reads()
            result.append(each)
    return result[::-1]


def _with_tests(
    step: op.Expand, tests: list[op.Filter], needed: set[str]
) -> tuple[op.Expand, list[op.Filter]]:
    rows = tests[-1].rows if tests else step.rows
    # A relationship's labels would need the whole of it, and not just its values.
    on_pair, tests = _split(tests, step.relationship, labels=False)
    on_target, tests = ((), tests) if step.into else _split(tests, step.target)
    step = replace(step, pair_tests=on_pair, tests=on_target, rows=step.rows if tests else rows)
    # Where nothing reads the far end, the rows are counted and not listed.
    if not (step.into or tests or on_pair) and needed.isdisjoint(step.binds()):
        return step.recast(op.CountExpand), []
    return step, tests


def _split(
    tests: list[op.Filter], name: str, *, labels: bool = True
) -> tuple[tuple[tree.Expression, ...], list[op.Filter]]:
    """The conditions that only test one variable, and the other filters."""
    moved, rest = list[tree.Expression](), list[op.Filter]()
    for test in tests:
        has_labels = any(isinstance(each, tree.HasLabels) for each in test.expressions)
        if _only_tests({name}, test.condition) and (labels or not has_labels):
            moved.append(test.condition)
        else:
            rest.append(test)
    return tuple(moved), rest


def _is_row_by_row(
    operators: list[op.Operator], ontology: Ontology, nodes: Collection[str]
) -> bool:
    return len(list(eligible(operators, ontology, nodes))) == len(operators) and all(
        isinstance(each, _ROW_BY_ROW) for each in operators
    )


def _is_plain(value: tree.Expression) -> bool:
    return isinstance(value, tree.Literal | tree.Parameter | tree.Variable)


def _only_tests(names: Collection[str], condition: tree.Expression) -> bool:
    """Whether the condition reads only those nodes or relationships, and can't fail for any."""
    match condition:
        case tree.Logical(_, operands):
            return all(_only_tests(names, each) for each in operands)
        case tree.HasLabels(subject):
            return isinstance(subject, tree.Variable) and subject.name in names
        case tree.Comparison(sign, left, right) if sign not in ("IN", "=~"):
            operands = left, right
        case tree.Unary("IS NULL" | "IS NOT NULL", operand):
            operands = (operand,)
        case _:
            return False
    return all(
        isinstance(each, tree.Literal | tree.Parameter)
        or (
            isinstance(each, tree.Property)
            and getattr(each.subject, "name", None) in names
            and isinstance(each.subject, tree.Variable)
        )
        for each in operands
    )
