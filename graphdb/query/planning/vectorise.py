"""Choosing how much of a plan runs on arrays.

An array operator is far quicker for each row, but has a fixed cost, and the first must import
NumPy. Costs are rough microseconds.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

from msgspec.structs import replace

from graphdb.instances.array_access import NUMPY, READ, read_cost
from graphdb.ontology.model import Depth
from graphdb.query.planning import array_plans
from graphdb.query.planning import operators as op
from graphdb.query.planning.statistics import Statistics
from graphdb.query.syntax import tree

_LIST = 1.5  # Fetching one node's rows in a loop.
_STEP = 0.08  # Anything else that a loop does for one row.
_INDEX_KEY = 0.3
_ARRAY_ROW = 0.005
_SCANNED_ROW = 0.001
_ARRAY_OPERATOR: dict[type, float] = {
    op.Filter: 8,
    op.Project: 4,
    op.Expand: 25,
    op.Reach: 90,
    op.Trails: 70,
    op.Optional: 70,
    op.Aggregate: 30,
    op.Distinct: 25,
    op.Sort: 25,
}
_OTHER_ARRAY_OPERATOR = 15


class Vectoriser:
    def __init__(self, statistics: Statistics, runs: int | None, scale: float = 1) -> None:
        """`runs` is how often the plan is expected to run. None uses arrays at any cost.

        The rows that steps were seen to give are `scale` times the estimates.
        """
        self._statistics = statistics
        self._runs = runs
        self._scale = scale
        self._is_cold = "numpy" not in sys.modules
        # Whether the plan would be another if it were run more often, or if it met more rows.
        self.gains_with_runs = self.gains_with_rows = False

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
        # Array operators keep no order.
        rest = [replace(o, presorted=False) if isinstance(o, op.Sort) else o for o in rest]
        needed = set(plan.outputs).union(*(each.reads() | set(each.compares()) for each in rest))
        outputs = tuple(name for each in head for name in each.binds() if name in needed)
        head = list(self._unseek(head))
        on_arrays = op.Plan(
            array_plans.adapted(head, set(outputs), self._statistics.ontology), outputs
        )
        return op.Plan([op.OnArrays(on_arrays, rows=head[-1].rows), *rest], plan.outputs)

    def _best_length(self, plan: op.Plan) -> int:
        operators = list(array_plans.eligible(plan.operators, self._statistics.ontology))
        if self._runs is None:
            return len(operators)
        share = _share_needed(plan)
        gain, best, rows_in, scale = 0.0, (0.0, 0), 1.0, 1.0
        for length, operator in enumerate(operators, 1):
            if isinstance(operator, op.Step | op.Optional):
                scale = self._scale
            rows = scale * operator.rows
            fixed = _ARRAY_OPERATOR.get(type(operator), _OTHER_ARRAY_OPERATOR)
            gain += share * self._loop_cost(operator, rows_in, rows)
            gain -= fixed + _ARRAY_ROW * max(rows_in, rows)
            rows_in = rows
            handing_over = 0 if isinstance(operator, op.Sort) else share * 2 * _STEP * rows
            best = max(best, (gain - handing_over, length))
        if best[1] and self._is_cold:
            self.gains_with_runs = True
            if best[0] * self._runs < NUMPY:
                return 0
        self.gains_with_rows |= share == 1 and any(
            isinstance(each, op.Step) for each in operators[best[1] :]
        )
        return best[1]

    def _loop_cost(self, operator: op.Operator, rows_in: float, rows: float) -> float:
        if isinstance(operator, op.Optional):
            return 3 * _LIST * rows_in + 3 * _STEP * rows
        if isinstance(operator, op.Seek):
            return READ * rows_in + self._seek_cost(operator)
        if isinstance(operator, op.Walk):
            return _LIST * rows_in + 4 * _STEP * rows
        if isinstance(operator, op.Find | op.Step):
            into = isinstance(operator, op.Step) and operator.into
            return (3 * _STEP if into else _LIST) * rows_in + _STEP * rows
        kinds = set(map(type, operator.expressions))
        # Once arrays are at hand, loops read their values too.
        is_read = self._is_cold and not kinds.isdisjoint((tree.Property, tree.HasLabels))
        reads = read_cost(self._statistics.graph) * is_read
        subqueries = 2 * _LIST * (op.PlannedSubquery in kinds)
        steps = {op.Aggregate: 3, op.Sort: 8, op.Distinct: 2}.get(type(operator), 1)
        return rows_in * (steps * _STEP + reads + subqueries)

    def _seek_cost(self, seek: op.Seek) -> float:
        ontology = self._statistics.ontology
        attributes = filter(None, (ontology.names["property"].get(key) for key, _ in seek.searches))
        if all(ontology.read_depth(each) is not Depth.NONE for each in attributes):
            return READ * seek.rows
        return (_INDEX_KEY if seek.kind in ("range", "prefix") else _ARRAY_ROW) * seek.rows

    def _unseek(self, operators: list[op.Operator]) -> Iterator[op.Operator]:
        scanned = set[tree.Expression]()
        for each in operators:
            if isinstance(each, op.Seek) and self._is_too_wide(each):
                rows = self._statistics.instances(each.label)
                yield op.Scan(each.node, each.label, offset=each.offset, rows=rows)
                scanned.add(tree.HasLabels(tree.Variable(each.node), (each.label or "",)))
            elif not (isinstance(each, op.Filter) and each.condition in scanned):
                yield each

    def _is_too_wide(self, seek: op.Seek) -> bool:
        """Walking much of the index is slower than filtering a column, once that is built."""
        instances = self._statistics.instances(seek.label)
        saving = self._seek_cost(seek) - _SCANNED_ROW * instances
        if saving <= 0 or seek.reads():
            return False
        if (saving + READ * seek.rows) * (self._runs or 1) > _INDEX_KEY * instances:
            return True
        self.gains_with_runs = True
        return False


def _share_needed(plan: op.Plan) -> float:
    """How much of the work loops would do before a LIMIT stops them."""
    for before, operator in zip(plan.operators, plan.operators[1:], strict=False):
        if isinstance(operator, op.Sort) and operator.presorted:
            return 0.0
        if isinstance(operator, op.Aggregate | op.Sort | op.Eager):
            break
        if isinstance(operator, op.Slice):
            return min(1.0, operator.rows / max(before.rows, 1e-9))
    return 1.0
