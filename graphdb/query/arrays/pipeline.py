"""Array operators put end to end, and the rows that they hand to the loops."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from graphdb.instances.array_access import ArrayAccess
from graphdb.query.arrays.aggregation import Aggregation
from graphdb.query.arrays.expansion import Expansion
from graphdb.query.arrays.expressions import ArrayCompiler, Calculate
from graphdb.query.arrays.nesting import ROW, Nested, OuterJoin, through
from graphdb.query.arrays.reduction import Grouping, Top, Unique
from graphdb.query.arrays.run import Outcomes, Run, Select, Stage
from graphdb.query.arrays.trails import Trails
from graphdb.query.arrays.traversal import Join, Reachability, Scan
from graphdb.query.arrays.vectors import Coded, Frame, Nodes, Numbers, Vector
from graphdb.query.codegen.body import Body
from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Form, Source
from graphdb.query.planning import operators as op
from graphdb.query.planning.array_plans import countable
from graphdb.query.planning.predicates import conjunction
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.exchange import COMPOSITE, exported
from graphdb.query.runtime.rows import row_count
from graphdb.query.syntax import tree
from graphdb.storage.keys import FIRST_ROW

_ROWS_HANDED_OVER = 4096  # At a time, so that a LIMIT downstream stops the conversion.


class Pipeline(Struct):
    stages: list[Stage]
    outputs: tuple[str, ...]
    exports: bool  # Its rows go to the caller as they are.

    def rows(
        self, context: Context, arrays: ArrayAccess, functions: tuple[Callable[..., Any], ...]
    ) -> Iterator[Any]:
        return chain.from_iterable(self._parts(Run(context, arrays, functions)))

    def _parts(self, run: Run) -> Iterator[Iterable[Any]]:
        for frame in through(self.stages, run, [Frame(1, {})]):
            yield from self._handed_over(run.context, frame)
        run.finish()

    def _values(self, context: Context, vector: Vector) -> list[Any]:
        values = vector.tolist()
        is_plain = isinstance(vector, Numbers) or (isinstance(vector, Coded) and vector.book.kind)
        if self.exports and not is_plain and not COMPOSITE.isdisjoint(map(type, values)):
            return [exported(context, value) for value in values]
        return values

    def _handed_over(self, context: Context, frame: Frame) -> Iterator[Iterable[Any]]:
        for start in range(0, frame.size, _ROWS_HANDED_OVER):
            some, stop = frame, min(start + _ROWS_HANDED_OVER, frame.size)
            if stop - start < frame.size:
                some = frame.take(np.arange(start, stop), self.outputs)
            context.tick()
            if self.exports and some.weights is not None:
                yield from self._one_by_one(context, some)
                continue
            values = [self._values(context, some.columns[name]) for name in self.outputs]
            rows = zip(*values, strict=True) if values else repeat((), some.size)
            if some.weights is None:
                yield rows
            else:
                yield chain.from_iterable(map(repeat, rows, some.weights.tolist()))

    def _one_by_one(self, context: Context, frame: Frame) -> Iterator[Iterable[Any]]:
        """The caller's rows share no lists, so each of the rows that one stands for is a copy."""
        assert frame.weights is not None
        rows = zip(*(frame.columns[name].tolist() for name in self.outputs), strict=True)
        for row, times in zip(rows, frame.weights.tolist(), strict=True):
            yield (tuple([exported(context, v) for v in row]) for _ in context.paced(range(times)))


def write_pipeline(
    plan: op.Plan, source: Source, writer: ExpressionWriter, body: Body, *, exports: bool = False
) -> str:
    """Build the array operators of a plan, and return the Python that gives their rows."""
    builder = _Builder(source, writer)
    builder.compiler.whole_edges.update(plan.outputs)
    stages = builder.stages(plan.operators, set(plan.outputs))
    functions = source.temporary("functions")
    body.emit(f"{functions} = (")
    for text, offset in builder.compiler.lambdas:
        body.offset = offset or body.offset
        body.emit(f"{text},", indent=1)
    body.emit(")")
    pipeline = source.constant(Pipeline(stages, plan.outputs, exports))
    return f"{pipeline}.rows(context, {source.arrays()}, {functions})"


class _Builder:
    def __init__(self, source: Source, writer: ExpressionWriter) -> None:
        self._source = source
        self.compiler = ArrayCompiler(source, writer, self._counter)

    def stages(self, operators: list[op.Operator], outputs: set[str]) -> list[Stage]:
        stages = []
        for position, operator in enumerate(operators):
            later = operators[position + 1 :]
            stages.append(self._stage(operator, later, outputs))
            if self._source.profile:
                stages.append(_counting(operator))
        return stages

    def _stage(self, operator: op.Operator, later: list[op.Operator], outputs: set[str]) -> Stage:
        compiler, source = self.compiler, self._source
        keep = outputs.union(*(each.reads() | set(each.compares()) for each in later))
        keep &= {ROW, *compiler.nodes, *compiler.routes, *compiler.values, *operator.binds()}
        match operator:
            case op.Narrow(node, tree.Variable(name)):
                self._declare_node(node)
                return _each(lambda run, frame: [_narrowed(frame, name, node, keep)])
            case op.Scan(node, label, tests):
                cls = source.ontology.names["class"].get(label or "")
                family = source.ontology.family(cls) if cls else frozenset[int]()
                self._declare_node(node)
                return _each(
                    Scan(node, None if label is None else family, self._all_of(tests), keep)
                )
            case op.Find(node):
                stage = _each(Join(node, self._candidates(operator), keep))
                self._declare_node(node)
                return stage
            case op.Reach(target=target):
                self._declare_node(target)
                return _each(Reachability(operator, keep))
            case op.Trails(target=target):
                self._declare_node(target)
                return _each(Trails.unrolled(operator, keep))
            case op.Expand():
                return _each(self._expansion(operator, later, keep, outputs))
            case op.Optional(plan):
                return _each(self._outer_join(plan, keep))
            case op.Filter(condition):
                select = compiler.select(condition)
                return lambda run, frames: (f.where(select(run, f), keep) for f in frames)
            case op.Project(variable, value):
                evaluate = compiler.evaluate(value)
                self._declare_values(variable)

                def project(run: Run, frame: Frame) -> Frame:
                    result = frame.only(keep)
                    result.columns[variable] = evaluate(run, frame)
                    return result

                return lambda run, frames: (project(run, frame) for frame in frames)
            case op.Distinct(keys):
                return Unique(keys)
            case op.Aggregate(keys, aggregates):
                grouping = Grouping(keys, {}, [])
                for variable, call in aggregates:
                    self._add_aggregation(grouping, variable, call)
                self._declare_values(*operator.binds())
                return grouping
            case op.Sort(keys, counts):
                sort_keys = [
                    (compiler.evaluate(k.expression, as_value=False), k.descending) for k in keys
                ]
                total = " + ".join(source.call(row_count, compiler.writer.value(n)) for n in counts)
                return _each(Top(sort_keys, compiler.function(total, offset=counts[0].offset)))
        raise AssertionError(operator)

    def _declare_node(self, node: str) -> None:
        self.compiler.nodes.add(node)
        self._source.declare(node, Form.NODE)
        self._source.instances.add(node)

    def _declare_values(self, *variables: str) -> None:
        for variable in variables:
            self.compiler.values.add(variable)
            self._source.declare(variable)

    def _candidates(self, find: op.Find) -> Outcomes:
        outcomes, write = self.compiler.outcomes, self.compiler.writer.candidates
        if isinstance(find, op.Seek):
            return outcomes(find.searches, lambda each: write(replace(find, searches=each)))
        assert isinstance(find, op.SeekById)
        return outcomes(find.ids, lambda each: write(replace(find, ids=each)))

    def _expansion(
        self, step: op.Expand, later: list[op.Operator], keep: set[str], outputs: set[str]
    ) -> Expansion:
        compiler, name = self.compiler, step.relationship
        if not step.into:
            self._declare_node(step.target)
        compiler.routes[name] = step.route
        self._source.declare(name, Form.EDGE)
        rivals = [
            each for each in later if isinstance(each, op.Step) and name in each.distinct_from
        ]
        is_read = name in outputs or any(name in each.reads() for each in later)
        loops_only = bool(rivals) and not is_read and all(_in_line(step, rival) for rival in rivals)
        if any(isinstance(rival, op.CountExpand) for rival in rivals):
            compiler.whole_edges.add(name)
        return Expansion(
            step,
            keep,
            compiler.whole_edges,
            loops_only,
            tests=self._all_of(step.tests),
            pair_tests=self._all_of(step.pair_tests),
            reads_pairs=is_read or bool(step.pair_tests),
            merges=any(isinstance(each, op.Step | op.Aggregate | op.Distinct) for each in later),
        )

    def _all_of(self, conditions: tuple[tree.Expression, ...]) -> Select | None:
        return self.compiler.select(conjunction(list(conditions))) if conditions else None

    def _outer_join(self, plan: op.Plan, keep: set[str]) -> OuterJoin:
        compiler, outputs = self.compiler, set(plan.outputs)
        inner = Nested(self.stages(plan.operators, {ROW, *outputs}), plan.reads())
        nodes = outputs & compiler.nodes
        compiler.nullable |= outputs
        for name in outputs:
            self._source.declare(name, Form.NODE_OR_NULL if name in nodes else Form.VALUE)
        return OuterJoin(inner, nodes, outputs - nodes, compiler.whole_edges, keep - outputs)

    def _counter(self, subquery: op.PlannedSubquery) -> Calculate | None:
        compiler, arguments = self.compiler, {each.name for each in subquery.arguments}
        if not arguments or not arguments <= compiler.nodes | compiler.values:
            return None
        operators = countable(subquery, self._source.ontology, compiler.nodes)
        if operators is None or self._source.profile:
            return None
        return Nested(self.stages(operators, {ROW}), arguments).count

    def _add_aggregation(
        self, grouping: Grouping, variable: str, call: tree.Call | tree.CountRows
    ) -> None:
        compiler = self.compiler
        if isinstance(call, tree.CountRows):
            call = tree.Call("count", (), offset=call.offset)
        names = tuple(f"{variable}#{position}" for position in range(len(call.arguments)))
        for name, argument in zip(names, call.arguments, strict=True):
            grouping.inputs[name] = compiler.evaluate(argument, as_value=call.name != "count")
        place = compiler.function(f"{self._source.variable('#call')}()", ["#call"], call.offset)
        grouping.aggregations.append(Aggregation(variable, call.name, call.distinct, names, place))


def _each(apply: Callable[[Run, Frame], Iterable[Frame]]) -> Stage:
    return lambda run, frames: chain.from_iterable(map(apply, repeat(run), frames))


def _counting(operator: op.Operator) -> Stage:
    def count(run: Run, frame: Frame) -> list[Frame]:
        size = frame.size if frame.weights is None else int(frame.weights.sum())
        run.context.row_counts[id(operator)] += size
        return [frame]

    return _each(count)


def _narrowed(frame: Frame, name: str, node: str, keep: set[str]) -> Frame:
    ids = frame.nodes(name).ids
    result = frame.only(keep)
    result.columns[node] = Nodes(ids)
    return result.where(ids != 0, keep)


def _in_line(one: op.Step, other: op.Step) -> bool:
    """Whether one's pair starts where the other's ends, so that only a self-loop could be both."""

    def ends(step: op.Step) -> tuple[str, str] | None:
        lanes = step.route.lanes
        if lanes is None:
            rows = {"out": {0}, "in": {1}}.get(step.route.direction, {0, 1})
        else:
            rows = {lane.row for lane in lanes}
        if len(rows) != 1:
            return None
        return (step.source, step.target) if rows == {FIRST_ROW} else (step.target, step.source)

    first, second = ends(one), ends(other)
    return bool(first and second and (first[1] == second[0] or first[0] == second[1]))
