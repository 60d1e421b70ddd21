"""Choosing how much of a plan runs on arrays.

An array operator is far quicker for each row, but has a fixed cost, and its arrays must first be
built. So a query that meets many rows uses arrays at once, and one that meets fewer does after it
has run often enough to have paid for them. Costs are rough microseconds.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial

from graphdb.instances.routes import Route
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import repeats
from graphdb.query.planning.statistics import Statistics
from graphdb.query.syntax import tree
from graphdb.storage.keys import Count

_READ = 3.0  # Fetching one record, or one node's rows.
_STEP = 0.2  # Anything else that is done for one row.
_ARRAY_OPERATOR = 30.0
_ARRAY_ROW = 0.02
_BUILD_KEY = 1.0
_BUILD_ENTRY = 0.03

_LONGEST = 100  # Operators. Each takes a few frames of Python's stack while rows pass through it.


class Vectoriser:
    def __init__(self, statistics: Statistics, runs: int | None) -> None:
        """`runs` is how often the plan is expected to run. None uses arrays at any cost."""
        self._statistics = statistics
        self._runs = runs
        # Whether more of the plan would be on arrays if it were run more often.
        self.could_gain = False

    def apply(self, plan: op.Plan) -> op.Plan:
        first = plan.operators[0] if plan.operators else None
        # Arrays show what is committed, and one branch may write before the next reads.
        if isinstance(first, op.Union) and not self._statistics.growing:
            union = replace(first, plans=tuple(map(self.apply, first.plans)))
            return op.Plan([union, *plan.operators[1:]], plan.outputs)
        length = self._best_length(plan)
        if not length:
            return plan
        head, rest = plan.operators[:length], plan.operators[length:]
        if isinstance(head[-1], op.Sort):
            rest = [replace(head[-1]), *rest]  # The arrays pick the rows, and loops sort them.
        needed = set(plan.outputs).union(*(each.reads() | set(each.compares()) for each in rest))
        outputs = tuple(name for each in head for name in each.binds() if name in needed)
        head = _count_unread([each for step in head for each in self._unseek(step)], set(outputs))
        return op.Plan(
            [op.OnArrays(op.Plan(head, outputs), rows=head[-1].rows), *rest], plan.outputs
        )

    def _best_length(self, plan: op.Plan) -> int:
        if self._runs is None:
            return len(list(self._eligible(plan)))
        share = _share_needed(plan)
        gain, rows_in, builds = 0.0, 1.0, dict[Hashable, float]()
        best, best_at_length = (0.0, 0), (0.0, 0)
        for length, operator in enumerate(self._eligible(plan), 1):
            touched = max(rows_in, operator.rows)
            gain += share * _row_cost(operator, rows_in) - _ARRAY_OPERATOR - _ARRAY_ROW * touched
            builds.update(self._builds(operator))
            rows_in = operator.rows
            net = gain - (0 if isinstance(operator, op.Sort) else share * _STEP * rows_in)
            best = max(best, (net - sum(builds.values()) / self._runs, length))
            best_at_length = max(best_at_length, (net, length))
        self.could_gain |= best_at_length[1] > best[1]
        return best[1]

    def _eligible(self, plan: op.Plan) -> Iterator[op.Operator]:
        for position, operator in enumerate(plan.operators[:_LONGEST]):
            match operator:
                case op.Scan() | op.Seek() | op.SeekById():
                    able = not operator.with_ontology
                case op.Expand(route=route):
                    able = self._joins_instances(route)
                case op.Reach(route=route, allow=None, caps=(), into=False):
                    able = self._joins_instances(route)
                case op.Unwind():  # It is a kind of Project.
                    able = False
                case op.Filter() | op.Project() | op.Aggregate() | op.Distinct():
                    able = position > 0
                case op.Sort(keep=keep):
                    able = position > 0 and bool(keep)
                case _:
                    able = False
            if not (able and repeats(operator)):
                return
            yield operator
            if isinstance(operator, op.Sort):
                return

    def _joins_instances(self, route: Route) -> bool:
        ontology = self._statistics.ontology
        if route.lanes is None:
            return not ontology.reaches_ontology()
        return all(ontology.joins_instances(lane.label) for lane in route.lanes)

    def _builds(self, operator: op.Operator) -> Iterator[tuple[Hashable, float]]:
        """The arrays that the operator needs and the cache lacks, with what each costs to build."""
        statistics, graph = self._statistics, self._statistics.graph
        instances, is_built = statistics.instances(), partial(graph.tx.store.arrays.holds, graph.tx)
        if isinstance(operator, op.Scan) and operator.label is None:
            yield "instances", 0 if is_built("extent", None) else _BUILD_KEY * instances
        elif isinstance(operator, op.Step):
            for label, row, _ in graph.lanes(operator.route):
                if not is_built("adjacency", label, row):
                    pairs = statistics.count(Count.PAIRS, label)
                    yield (label, row), _BUILD_ENTRY * pairs + _BUILD_KEY * min(pairs, instances)
        for node in operator.expressions:
            if isinstance(node, tree.HasLabels):
                yield node.labels, _BUILD_ENTRY * instances
            elif isinstance(node, tree.Property):
                attribute = statistics.ontology.names["property"].get(node.key)
                if attribute and not is_built("values", attribute):
                    keys = statistics.count(Count.DISTINCT_VALUES, attribute)
                    keys += statistics.edge_values(attribute) // 4
                    yield attribute, _BUILD_ENTRY * instances + 2 * _BUILD_KEY * keys

    def _unseek(self, operator: op.Operator) -> Iterator[op.Operator]:
        """Walking a wide range of the index is slower than filtering a column."""
        instances = self._statistics.instances()
        wide = isinstance(operator, op.Seek) and operator.rows * _STEP > instances * _ARRAY_ROW
        if isinstance(operator, op.Seek) and wide and not operator.reads():
            yield op.Scan(operator.node, operator.label, offset=operator.offset, rows=instances)
        else:
            yield operator


def _row_cost(operator: op.Operator, rows_in: float) -> float:
    if isinstance(operator, op.Find | op.Step):
        return _READ * rows_in + _STEP * operator.rows
    reads = sum(isinstance(each, tree.Property | tree.HasLabels) for each in operator.expressions)
    grouping = 2 * _STEP * isinstance(operator, op.Aggregate | op.Sort)
    return rows_in * (_STEP + grouping + _READ * min(reads, 1))


def _share_needed(plan: op.Plan) -> float:
    """How much of the work loops would do before a LIMIT stops them."""
    for before, operator in zip(plan.operators, plan.operators[1:], strict=False):
        if isinstance(operator, op.Aggregate | op.Sort | op.Eager):
            break
        if isinstance(operator, op.Slice):
            return min(1.0, operator.rows / max(before.rows, 1e-9))
    return 1.0


def _count_unread(operators: list[op.Operator], outputs: set[str]) -> list[op.Operator]:
    """Count the rows of an expansion, instead of listing them, where nothing reads its far end."""
    needed, result = set(outputs), list[op.Operator]()
    pending = list(operators)
    while pending:
        operator = pending.pop()
        tests: list[op.Filter] = []
        while isinstance(operator, op.Filter) and pending:
            tests.insert(0, operator)
            operator = pending.pop()
        conditions = tuple(test.condition for test in tests)
        if (
            isinstance(operator, op.Expand)
            and not operator.into
            and needed.isdisjoint(operator.binds())
            and all(_only_tests(operator.target, each) for each in conditions)
        ):
            rows = (tests[-1] if tests else operator).rows
            operator, tests = (
                operator.recast(op.CountExpand, rows=rows, tests=conditions),
                [],
            )
        for each in reversed([operator, *tests]):
            needed |= each.reads()
            result.append(each)
    return result[::-1]


def _only_tests(node: str, condition: tree.Expression) -> bool:
    """Whether the condition reads that node alone, and can't fail for any node."""
    match condition:
        case tree.Logical(_, operands):
            return all(_only_tests(node, each) for each in operands)
        case tree.HasLabels(subject):
            return subject == tree.Variable(node)
        case tree.Comparison(sign, left, right) if sign not in ("IN", "=~"):
            operands = left, right
        case tree.Unary("IS NULL" | "IS NOT NULL", operand):
            operands = (operand,)
        case _:
            return False
    return all(
        isinstance(each, tree.Literal | tree.Parameter)
        or (isinstance(each, tree.Property) and each.subject == tree.Variable(node))
        for each in operands
    )
