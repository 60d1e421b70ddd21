"""Array operators put end to end, and the rows that they hand to the loops."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

import numpy as np

from graphdb.instances import columns
from graphdb.query.arrays.expressions import ArrayCompiler, Outcomes, Run
from graphdb.query.arrays.reduction import Aggregation, Grouping, Top, Unique
from graphdb.query.arrays.traversal import Expansion, Join, Reachability
from graphdb.query.arrays.vectors import Frame
from graphdb.query.codegen.body import Body
from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Form, Source
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import conjunction
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.rows import row_count
from graphdb.query.syntax import tree
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import FIRST_ROW

Stage = Callable[[Run, Iterable[Frame]], Iterator[Frame]]

_ROWS_HANDED_OVER = 4096  # At a time, so that a LIMIT downstream stops the conversion.


@dataclass
class Pipeline:
    stages: list[Stage]
    outputs: tuple[str, ...]

    def rows(self, context: Context, functions: tuple[Callable[..., Any], ...]) -> Iterator[Any]:
        run, frames = Run(context, functions), iter([Frame(1, {})])
        for stage in self.stages:
            frames = stage(run, (frame for frame in context.paced(frames) if frame.size))
        for frame in frames:
            for start in range(0, frame.size, _ROWS_HANDED_OVER):
                some = frame.take(
                    np.arange(start, min(start + _ROWS_HANDED_OVER, frame.size)), self.outputs
                )
                values = [some.columns[name].tolist() for name in self.outputs]
                rows = zip(*values, strict=True) if values else repeat((), some.size)
                if some.weights is None:
                    yield from rows
                else:
                    yield from chain.from_iterable(map(repeat, rows, some.weights.tolist()))


def write_pipeline(plan: op.Plan, source: Source, writer: ExpressionWriter, body: Body) -> str:
    """Build the array operators of a plan, and return the Python that gives their rows."""
    compiler = ArrayCompiler(source, writer, whole_edges=set(plan.outputs))
    stages = []
    for position, operator in enumerate(plan.operators):
        later = plan.operators[position + 1 :]
        keep = set(plan.outputs).union(*(each.reads() | set(each.compares()) for each in later))
        stages.append(_stage(operator, later, keep, plan.outputs, compiler))
        if source.profile:
            stages.append(_counting(operator))
    functions = source.temporary("functions")
    body.emit(f"{functions} = (")
    for text, offset in compiler.lambdas:
        body.offset = offset or body.offset
        body.emit(f"{text},", indent=1)
    body.emit(")")
    return f"{source.constant(Pipeline(stages, plan.outputs))}.rows(context, {functions})"


def _stage(
    operator: op.Operator,
    later: list[op.Operator],
    keep: set[str],
    outputs: tuple[str, ...],
    compiler: ArrayCompiler,
) -> Stage:
    source = compiler.source
    keep &= {*compiler.nodes, *compiler.routes, *compiler.values, *operator.binds()}
    match operator:
        case op.Find(node):
            stage = _each(Join(node, _candidates(operator, compiler), keep))
            _declare_node(node, compiler)
            return stage
        case op.Reach(target=target):
            _declare_node(target, compiler)
            return _each(Reachability(operator, keep))
        case op.Expand():
            return _each(_expansion(operator, later, keep, outputs, compiler))
        case op.Filter(condition):
            select = compiler.select(condition)
            return _each(lambda run, frame: [frame.where(select(run, frame), keep)])
        case op.Project(variable, value):
            evaluate = compiler.evaluate(value)
            compiler.values.add(variable)
            source.declare(variable)
            return _each(
                lambda run, frame: [
                    replace(frame, columns=frame.columns | {variable: evaluate(run, frame)}).only(
                        keep
                    )
                ]
            )
        case op.Distinct(keys):
            return Unique(keys)
        case op.Aggregate(keys, aggregates):
            grouping = Grouping(keys, [_aggregation(*each, compiler) for each in aggregates])
            for variable in operator.binds():
                compiler.values.add(variable)
                source.declare(variable)
            return grouping
        case op.Sort(keys, counts):
            sort_keys = [
                (compiler.evaluate(k.expression, as_value=False), k.descending) for k in keys
            ]
            wanted = compiler.outcomes(
                counts,
                lambda each: " + ".join(
                    source.call(row_count, compiler.writer.value(n)) for n in each
                ),
            )
            return _each(Top(sort_keys, wanted))
    raise AssertionError(operator)


def _each(apply: Callable[[Run, Frame], Iterable[Frame]]) -> Stage:
    return lambda run, frames: chain.from_iterable(apply(run, frame) for frame in frames)


def _counting(operator: op.Operator) -> Stage:
    def count(run: Run, frame: Frame) -> list[Frame]:
        size = frame.size if frame.weights is None else int(frame.weights.sum())
        run.context.row_counts[id(operator)] += size
        return [frame]

    return _each(count)


def _declare_node(node: str, compiler: ArrayCompiler) -> None:
    compiler.nodes.add(node)
    compiler.source.declare(node, Form.NODE)


def _candidates(find: op.Find, compiler: ArrayCompiler) -> Outcomes:
    write = compiler.writer.candidates
    if isinstance(find, op.Seek):
        return compiler.outcomes(find.searches, lambda each: write(replace(find, searches=each)))
    if isinstance(find, op.SeekById):
        return compiler.outcomes(find.ids, lambda each: write(replace(find, ids=each)))
    assert isinstance(find, op.Scan)
    cls = compiler.source.ontology.names["class"].get(find.label or "")

    def scanned(run: Run, frame: Frame) -> tuple[Ints, list[Any]]:
        unknown = find.label is not None and cls is None
        return np.zeros(frame.size, np.intp), [
            () if unknown else columns.members(run.context.graph, cls)
        ]

    return scanned


def _expansion(
    step: op.Expand,
    later: list[op.Operator],
    keep: set[str],
    outputs: tuple[str, ...],
    compiler: ArrayCompiler,
) -> Expansion:
    name = step.relationship
    _declare_node(step.target, compiler)
    compiler.routes[name] = step.route
    compiler.source.declare(name, Form.EDGE)
    rivals = [each for each in later if isinstance(each, op.Step) and name in each.distinct_from]
    is_read = name in outputs or any(name in each.reads() for each in later)
    loops_only = bool(rivals) and not is_read and all(_in_line(step, rival) for rival in rivals)
    if any(isinstance(rival, op.CountExpand) for rival in rivals):
        compiler.whole_edges.add(name)
    conditions = list(step.tests) if isinstance(step, op.CountExpand) else []
    tests = compiler.select(conjunction(conditions)) if conditions else None
    merges = any(isinstance(each, op.Step | op.Aggregate | op.Distinct) for each in later)
    return Expansion(step, keep, compiler.whole_edges, loops_only, tests, merges)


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


def _aggregation(
    variable: str, call: tree.Call | tree.CountRows, compiler: ArrayCompiler
) -> Aggregation:
    if isinstance(call, tree.CountRows):
        return Aggregation(variable, "count", False, {})
    arguments = {
        f"{variable}#{position}": compiler.evaluate(argument, as_value=call.name != "count")
        for position, argument in enumerate(call.arguments)
    }
    return Aggregation(variable, call.name, call.distinct, arguments)
