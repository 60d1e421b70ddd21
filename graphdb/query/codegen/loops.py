"""A plan as a Python generator. Each operator writes inside the loops of those before it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import singledispatchmethod
from itertools import chain

from graphdb.query.codegen.aggregates import accumulator
from graphdb.query.codegen.body import Body, row_of
from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Compiled, Form, Line, Source
from graphdb.query.codegen.steps import StepWriter
from graphdb.query.codegen.writes import UpdateWriter
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import exact_search, searches
from graphdb.query.runtime import ordering, rows
from graphdb.query.runtime.calls import call_procedure
from graphdb.query.runtime.csv_rows import load_csv
from graphdb.query.runtime.exchange import COMPOSITE, exported
from graphdb.query.runtime.list_functions import lazy_range
from graphdb.query.syntax import tree

_OWN_KEYS = frozenset({int, str})


def compile_plan(plan: op.Plan, source: Source) -> Compiled:
    return source.compile(PlanWriter(source, plan).function(plan, [], "exported"))


class PlanWriter:
    def __init__(self, source: Source, plan: op.Plan) -> None:
        self._source = source
        self._outermost = plan.operators
        self._expressions = ExpressionWriter(source, self.function)
        self._steps = StepWriter(source, self._expressions, _read_as_values(plan))
        self._updates = UpdateWriter(source, self._expressions)

    def function(self, plan: op.Plan, arguments: list[str], outputs: str = "values") -> str:
        """Write a plan's generator. It yields "values", "exported" ones, or variables "as held"."""
        source, last_use = self._source, dict.fromkeys(plan.outputs, len(plan.operators))
        for position, operator in reversed(list(enumerate(plan.operators))):
            for name in chain(operator.reads(), operator.compares()):
                last_use.setdefault(name, position)
        body, calls = Body(source, arguments, last_use), source.rows
        if outputs == "exported" and (direct := _only_arrays(plan)) and not source.profile:
            body.offset = direct.operators[-1].offset
            body.emit(f"yield from {self._pipeline(direct, body, exports=True)}")
            return self._finish(body)
        settled = None
        for body.position, operator in enumerate(plan.operators):
            body.offset = operator.offset or body.offset
            source.tick()
            if body.deferred and (
                not isinstance(operator, op.Filter) or body.deferred[0] in operator.reads()
            ):
                body.settle()
            body.make_room()
            # A seek's answer holds only for the filters that come straight after it.
            if not isinstance(operator, op.Filter):
                settled = exact_search(operator, source.ontology)
            if not (isinstance(operator, op.Filter) and settled in [*searches(operator.condition)]):
                self._write(operator, body)
            source.rows = calls * operator.rows
            if source.profile:
                body.emit(f"{source.bound('context.row_counts')}[{id(operator)}] += 1")
        body.position = len(plan.operators)
        body.settle()
        columns: Iterable[str] = map(source.variable, plan.outputs)
        if outputs != "as held":
            columns = (self._expressions.value(tree.Variable(name)) for name in plan.outputs)
        if outputs == "exported":
            columns = map(self._exported, columns)
        body.emit(f"yield {row_of(columns)}")
        source.rows = calls
        return self._finish(body)

    def _finish(self, body: Body) -> str:
        source = self._source
        name = source.temporary("plan")
        header = Line(0, f"def {name}({', '.join(map(source.variable, body.arguments))}):", 0)
        source.add_function([header, *(line._replace(depth=line.depth + 1) for line in body.lines)])
        return name

    def _pipeline(self, plan: op.Plan, body: Body, *, exports: bool = False) -> str:
        # NumPy is slow to import, and point queries never need it.
        from graphdb.query.arrays.pipeline import write_pipeline

        self._source.rows *= max(each.rows for each in plan.operators)
        return write_pipeline(plan, self._source, self._expressions, body, exports=exports)

    def _exported(self, value: str) -> str:
        source = self._source
        copy, type_of = source.call(exported, "context", value), source.constant(type)
        if not value.isidentifier():
            return copy
        return f"({copy} if {type_of}({value}) in {source.constant(COMPOSITE)} else {value})"

    def _call(self, plan: op.Plan, body: Body, outputs: str = "as held") -> str:
        """A call of a plan's generator, which is given the variables that it reads from outside."""
        arguments = sorted(plan.reads() & body.visible())
        name = self.function(plan, arguments, outputs)
        return f"{name}({', '.join(map(self._source.variable, arguments))})"

    @singledispatchmethod
    def _write(self, operator: op.Operator, body: Body) -> None:
        if isinstance(operator, op.Find | op.Step | op.BuildPath):
            self._steps.write(operator, body)
        else:
            self._updates.write(operator, body)
        body.bind(*operator.binds())

    @_write.register
    def _filter(self, operator: op.Filter, body: Body) -> None:
        body.require(self._expressions.condition(operator.condition))

    @_write.register
    def _project(self, operator: op.Project, body: Body) -> None:
        value = self._expressions.value(operator.value)
        body.emit(f"{self._source.declare(operator.variable)} = {value}")
        body.bind(operator.variable)

    @_write.register
    def _unwind(self, operator: op.Unwind, body: Body) -> None:
        source, value = self._source, self._expressions.value
        match operator.value:
            case tree.Call("range", arguments):
                items = f"{source.call(lazy_range, *map(value, arguments))} or ()"
            case other:
                items = source.call(rows.unwound, value(other))
        body.loop(source.declare(operator.variable), items)
        body.bind(operator.variable)

    @_write.register
    def _load_csv(self, operator: op.LoadCsv, body: Body) -> None:
        source, url = self._source, self._expressions.value(operator.source)
        # A LIMIT or an EXISTS may leave a file half read, and a later error is not that row's.
        is_traced = any(each is operator for each in self._outermost) and not any(
            isinstance(each, op.Slice) for each in self._outermost
        )
        options = map(source.constant, (operator.headers, operator.delimiter, is_traced))
        found = source.call(load_csv, "context", url, *options)
        body.loop(row_of(map(source.declare, operator.columns)), found)
        body.bind(*operator.columns)

    @_write.register
    def _optional(self, operator: op.Optional, body: Body) -> None:
        source, outputs = self._source, operator.plan.outputs
        found = self._call(operator.plan, body)
        for name in outputs:
            source.forms[name] = (
                Form.NODE_OR_NULL if source.forms[name] is Form.NODE else Form.VALUE
            )
        nulls = row_of("None" for _ in outputs)
        body.loop(row_of(map(source.variable, outputs)), source.call(rows.or_nulls, found, nulls))
        body.bind(*outputs)

    @_write.register
    def _subquery(self, operator: op.Subquery, body: Body) -> None:
        source, plan = self._source, operator.plan
        if not operator.columns:
            body.emit(f"for _ in {self._call(plan, body, 'values')}: pass")
            return
        if body.depth and plan.reads().isdisjoint(body.visible()) and source.is_constant(plan):
            found = f"context.once({self.function(plan, [])}, {source.constant(list)})"
        else:
            found = self._call(plan, body, "values")
        if operator.optional:
            found = source.call(rows.or_nulls, found, row_of("None" for _ in operator.columns))
        body.loop(row_of(map(source.declare, operator.columns)), found)
        body.bind(*operator.columns)

    @_write.register
    def _procedure(self, operator: op.CallProcedure, body: Body) -> None:
        source, row = self._source, self._source.temporary("row")
        arguments = map(self._expressions.value, operator.arguments)
        procedure = source.constant(operator.procedure)
        body.loop(row, source.call(call_procedure, "context", procedure, *arguments))
        fields = [field.name for field in operator.procedure.outputs]
        for field, variable in operator.yields:
            body.emit(f"{source.declare(variable)} = {row}[{fields.index(field)}]")
        body.bind(*operator.binds())

    @_write.register
    def _merge(self, operator: op.Merge, body: Body) -> None:
        source, outputs = self._source, operator.match.outputs
        found, row = source.temporary("found"), row_of(map(source.variable, outputs))
        body.emit(f"{found} = [*{self._call(operator.match, body)}]")
        created = self._call(operator.create, body)
        body.bind(*outputs)
        if operator.on_match.operators:
            update = self._call(op.Plan(operator.on_match.operators, ()), body)
            body.emit(f"for {row} in {found}: [*{update}]")
        body.loop(row, f"{found} or {created}")

    @_write.register
    def _union(self, operator: op.Union, body: Body) -> None:
        branches = [self._call(plan, body, "values") for plan in operator.plans]
        row = row_of(map(self._source.declare, operator.columns))
        body.loop(row, self._source.call(chain, *branches))
        body.bind(*operator.columns)

    @_write.register
    def _on_arrays(self, operator: op.OnArrays, body: Body) -> None:
        found = self._pipeline(operator.plan, body)
        body.loop(row_of(map(self._source.variable, operator.plan.outputs)), found)
        body.bind(*operator.plan.outputs)

    @_write.register
    def _eager(self, operator: op.Eager, body: Body) -> None:
        if body.depth:
            body.loop(row_of(body.live()), body.materialise())
        else:
            body.end_pipeline()  # The one row is in hand, and a LIMIT can no longer skip it.

    @_write.register
    def _distinct(self, operator: op.Distinct, body: Body) -> None:
        seen, key = self._source.temporary("seen"), self._source.temporary("key")
        body.before_pipeline(f"{seen} = {self._source.call(set)}")
        body.require(f"(({key} := {self._group_key(operator.keys)}) not in {seen})")
        body.emit(f"{seen}.add({key})")

    @_write.register
    def _aggregate(self, operator: op.Aggregate, body: Body) -> None:
        source = self._source
        groups, group, key = map(source.temporary, ("groups", "group", "key"))
        keys = list(map(source.variable, operator.keys))
        accumulators = [
            accumulator(call, source, self._expressions) for _, call in operator.aggregates
        ]
        fresh = f"[{', '.join([*keys, *(each.fresh for each in accumulators)])}]"
        if keys:
            body.before_pipeline(f"{groups} = {{}}")
            body.emit(f"{group} = {groups}.get({key} := {self._group_key(operator.keys)})")
            body.emit(f"if {group} is None: {group} = {groups}[{key}] = {fresh}")
        else:
            body.before_pipeline(f"{group} = {fresh}")
        for slot, (_, call) in enumerate(operator.aggregates, len(keys)):
            body.offset = call.offset
            body.emit(accumulators[slot - len(keys)].add(f"{group}[{slot}]"))
        body.end_pipeline()
        # This pipeline may become a function, whose locals must not hide the last one's.
        done = source.temporary("group")
        body.loop(done, f"{groups}.values()" if keys else f"({group},)")
        for slot, name in enumerate(operator.keys):
            if name not in body.arguments:
                body.emit(f"{source.variable(name)} = {done}[{slot}]")
        for slot, (name, call) in enumerate(operator.aggregates, len(keys)):
            body.offset = call.offset
            result = accumulators[slot - len(keys)].result(f"{done}[{slot}]")
            body.emit(f"{source.declare(name)} = {result}")
        body.keep_only(*operator.keys, *operator.binds())

    @_write.register
    def _sort(self, operator: op.Sort, body: Body) -> None:
        source, live = self._source, body.live()
        keys = row_of(
            source.call(
                ordering.descending_key if key.descending else ordering.sort_key,
                self._expressions.value(key.expression),
            )
            for key in operator.keys
        )
        keep = " + ".join(map(self._row_count, operator.keep)) or "None"
        unsorted = body.as_generator(row_of([keys, *live]))
        sort = rows.first_of_presorted if operator.presorted else rows.ordered
        body.loop(row_of(["_", *live]), source.call(sort, unsorted, keep))

    @_write.register
    def _slice(self, operator: op.Slice, body: Body) -> None:
        skip = self._row_count(operator.skip) if operator.skip else "0"
        limit = self._row_count(operator.limit) if operator.limit else "None"
        row = row_of(body.live())
        body.loop(row, self._source.call(rows.sliced, body.as_generator(row), skip, limit))

    def _row_count(self, count: tree.Expression) -> str:
        return self._source.call(rows.row_count, self._expressions.value(count))

    def _group_key(self, names: tuple[str, ...]) -> str:
        source = self._source
        keys = [
            f"({key} if {source.call(type, key)} in {source.constant(_OWN_KEYS)} "
            f"else {source.call(ordering.group_key, key)})"
            if source.forms[name] is Form.VALUE
            else key
            for name, key in zip(names, map(source.variable, names), strict=True)
        ]
        return keys[0] if len(keys) == 1 else row_of(keys)


def _only_arrays(plan: op.Plan) -> op.Plan | None:
    """The array operators of a plan that has no others, if they compute all of its columns."""
    match plan.operators:
        case [op.OnArrays(op.Plan(operators))] if plan.outputs:
            computing = (each for each in operators if isinstance(each, op.Project | op.Aggregate))
            if {name for each in computing for name in each.binds()}.issuperset(plan.outputs):
                return op.Plan(operators, plan.outputs)
    return None


def _all_operators(plan: op.Plan) -> Iterator[op.Operator]:
    for operator in plan.operators:
        yield operator
        for inner in operator.subplans():
            yield from _all_operators(inner)


def _read_as_values(plan: op.Plan) -> set[str]:
    """The variables that any part of the statement reads."""
    plans = [plan, *(inner for each in _all_operators(plan) for inner in each.subplans())]
    return set().union(*(each.reads() for each in plans))
