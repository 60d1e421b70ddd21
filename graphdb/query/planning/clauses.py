"""The plan of a whole query, clause by clause."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec.structs import replace

from graphdb.query.planning import operators as op
from graphdb.query.planning import rewrites
from graphdb.query.planning.joins import JoinPlanner
from graphdb.query.planning.patterns import pattern_graph
from graphdb.query.planning.predicates import conjuncts, is_deterministic
from graphdb.query.planning.scope import Scope
from graphdb.query.planning.statistics import SELECTIVITY, Statistics
from graphdb.query.runtime.library import AGGREGATES
from graphdb.query.runtime.signatures import Library
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression, Variable

S = TypeVar("S", bound=tree.Syntax)

_ITEMS_EXPECTED = 10  # In a list that is unwound.
_LINES_EXPECTED = 1000  # In a CSV file.
_GROUPS_EXPECTED = 0.1  # For each row that is grouped.


class Planner:
    """Builds one plan. A subquery, an OPTIONAL MATCH and a MERGE each get their own planner."""

    def __init__(
        self, statistics: Statistics, library: Library, scope: Scope, *, optimise: bool
    ) -> None:
        self._library = library
        self._statistics = statistics
        self._scope = scope
        self._optimise = optimise
        self._operators: list[op.Operator] = []
        self._rows = 1.0

    def plan(self, query: tree.Query | tree.Union, *, as_set: bool = False) -> op.Plan:
        """`as_set` says that the caller doesn't care how often a row comes."""
        if isinstance(query, tree.Union):
            return self._union(query, as_set)
        wanted = {
            name
            for clause in query.clauses
            if not isinstance(clause, tree.Match)
            for name in _read_by(clause)
        }
        outputs: tuple[str, ...] = ()
        for clause in query.clauses:
            self._statistics.tick()
            match clause:
                case tree.Match():
                    self._match(clause, wanted)
                case tree.Unwind():
                    self._project(clause.variable, clause.source, op.Unwind, _ITEMS_EXPECTED)
                case tree.LoadCsv():
                    self._load_csv(clause)
                case tree.ProcedureCall():
                    self._call_procedure(clause)
                case tree.SubqueryCall() if not tree.first_write(clause):
                    self._call_subquery(clause)
                case tree.Projection():
                    self._projection(clause)
                    outputs = tuple(item.variable for item in clause.items) if clause.final else ()
                case _:
                    self._write(clause)
        return self._finish(outputs, as_set=as_set)

    def _finish(self, outputs: tuple[str, ...], *, as_set: bool = False) -> op.Plan:
        plan = op.Plan(self._operators, outputs)
        return (
            rewrites.apply(plan, self._statistics.ontology, as_set=as_set)
            if self._optimise
            else plan
        )

    def _nested(self, scope: Scope | None = None) -> Planner:
        self._statistics.tick()
        return Planner(
            self._statistics, self._library, (scope or self._scope).copy(), optimise=self._optimise
        )

    def _add(self, operator: op.Operator, factor: float = 1.0) -> None:
        self._rows *= factor
        operator.rows = self._rows
        self._operators.append(operator)

    def _prepare(self, part: S, scope: Scope | None = None) -> S:
        """The same syntax, with its subqueries planned."""
        scope = scope or self._scope

        def visit(node: Any, scope: Scope) -> Any:
            if isinstance(node, tree.Subquery):
                plan = self._nested(scope).plan(node.query, as_set=node.mode == "exists")
                arguments = tuple(map(Variable, sorted(plan.reads() & scope.bound)))
                return op.PlannedSubquery(node.mode, plan, arguments, offset=node.offset)
            if isinstance(node, tree.Comprehension | tree.Quantifier | tree.Reduce):
                scope = scope.copy()
                scope.bind(
                    [node.variable, getattr(node, "accumulator", node.variable)], nullable=True
                )
            return tree.map_children(node, lambda child: visit(child, scope))

        has_subquery = any(isinstance(node, tree.Subquery) for node in tree.walk(part))
        return visit(part, scope) if has_subquery else part

    # Reading

    def _union(self, union: tree.Union, as_set: bool) -> op.Plan:
        plans = tuple(
            self._nested().plan(q, as_set=as_set or union.distinct) for q in union.queries
        )
        columns = tuple(self._scope.fresh() for _ in plans[0].outputs)
        self._add(op.Union(plans, columns), sum(map(_rows_of, plans)))
        if union.distinct:
            self._add(op.Distinct(columns))
        return op.Plan(self._operators, columns)

    def _match(self, clause: tree.Match, wanted: set[str]) -> None:
        if not clause.optional:
            self._match_patterns(clause.patterns, clause.where, wanted)
            return
        inner = self._nested()
        new = inner._match_patterns(clause.patterns, clause.where, wanted)
        self._add(op.Optional(op.Plan(inner._operators, new)), max(1.0, inner._rows))
        self._adopt(new, inner._scope, nullable=True)

    def _adopt(self, names: tuple[str, ...], scope: Scope, *, nullable: bool) -> None:
        self._scope.bind(names, nullable=nullable)
        self._scope.bind(scope.nodes.intersection(names), node=True)

    def _match_patterns(
        self, patterns: tuple[tree.Pattern, ...], where: Expression | None, wanted: set[str]
    ) -> tuple[str, ...]:
        statistics, scope = self._statistics, self._scope
        graph = pattern_graph(patterns, where, scope, statistics.graph, self._prepare)
        joins = JoinPlanner(graph, statistics, scope, wanted, optimise=self._optimise)
        operators = joins.plan(self._rows)
        self._operators += operators
        self._rows = operators[-1].rows if operators else self._rows
        scope.bind(graph.new)
        scope.bind(graph.nodes, node=True)
        return tuple(graph.new)

    def _project(
        self,
        variable: str,
        value: Expression,
        kind: type[op.Project] = op.Project,
        factor: float = 1,
    ) -> None:
        if value != Variable(variable):
            self._add(kind(variable, self._prepare(value), offset=value.offset), factor)
            self._scope.bind([variable], nullable=True)

    def _projection(self, clause: tree.Projection) -> None:
        items = list({item.variable: item for item in clause.items}.values())
        late: list[tree.Item] = []
        if any(any(_aggregates_in(item.expression)) for item in items):
            self._aggregate(items, clause.offset)
        else:
            if self._optimise and not clause.distinct and (clause.limit or clause.order):
                # What ordering doesn't need is computed only for the rows that are kept.
                needed = {name for key in clause.order for name in _read_by(key)}
                late = [item for item in items if item.variable not in needed]
            for item in items:
                if item not in late:
                    self._project(item.variable, item.expression)
        if clause.distinct:
            self._add(op.Distinct(tuple(item.variable for item in items), offset=clause.offset))
        self._order_and_slice(clause)
        for item in late:
            self._project(item.variable, item.expression)
        self._filter(clause.where)

    def _filter(self, where: Expression | None) -> None:
        for condition in conjuncts(where):
            test = op.Filter(self._prepare(condition), offset=condition.offset)
            self._add(test, SELECTIVITY["other"])

    def _load_csv(self, clause: tree.LoadCsv) -> None:
        source, columns = self._prepare(clause.source), (clause.variable, *clause.place)
        load = op.LoadCsv(source, clause.headers, clause.delimiter, columns, offset=source.offset)
        self._add(load, _LINES_EXPECTED)
        self._scope.bind(columns)

    def _call_procedure(self, clause: tree.ProcedureCall) -> None:
        inner = self._nested() if clause.optional else self
        arguments = tuple(map(inner._prepare, clause.arguments or ()))
        procedure = self._library.procedures[clause.name]
        call = op.CallProcedure(procedure, arguments, clause.yields or (), offset=clause.offset)
        inner._add(call, _ITEMS_EXPECTED if procedure.outputs else 1)
        inner._scope.bind(call.binds(), nullable=True)
        inner._filter(clause.where)
        if clause.optional:
            self._add(op.Optional(op.Plan(inner._operators, call.binds())), max(1.0, inner._rows))
            self._scope.bind(call.binds(), nullable=True)

    def _call_subquery(self, clause: tree.SubqueryCall) -> None:
        plan = self._nested().plan(clause.query)
        call = op.Subquery(plan, clause.variables, clause.optional, offset=clause.offset)
        self._add(call, _rows_of(plan) if clause.variables else 1)
        self._scope.bind(clause.variables, nullable=True)

    def _aggregate(self, items: list[tree.Item], offset: int) -> None:
        results: dict[Any, str] = {}

        def extract(node: Any) -> Any:
            if not _is_aggregate(node):
                return node if isinstance(node, tree.Subquery) else tree.map_children(node, extract)
            return Variable(results.setdefault(node, self._scope.fresh()), offset=node.offset)

        keys, computed = [], []
        for item in items:
            if _is_aggregate(item.expression) and item.expression not in results:
                results[item.expression] = item.variable
            elif any(_aggregates_in(item.expression)):
                computed.append((item.variable, extract(item.expression)))
            else:
                self._project(item.variable, item.expression)
                keys.append(item.variable)
        aggregates = tuple(
            (name, self._prepare(self._simplest(call))) for call, name in results.items()
        )
        groups = max(1.0, self._rows * _GROUPS_EXPECTED) if keys else 1.0
        self._rows = 1.0
        self._add(op.Aggregate(tuple(keys), aggregates, offset=offset), groups)
        self._scope.bind(results.values(), nullable=True)
        for variable, value in computed:
            self._project(variable, value)

    def _simplest(self, call: tree.Call | tree.CountRows) -> tree.Call | tree.CountRows:
        match call:
            case tree.Call("count", (Variable(name),), False) if self._optimise:
                if name not in self._scope.nullable:
                    return tree.CountRows(offset=call.offset)
        return call

    def _order_and_slice(self, clause: tree.Projection) -> None:
        counts = tuple(filter(None, (clause.skip, clause.limit)))
        if clause.order:
            top = self._optimise and clause.limit and all(map(is_deterministic, counts))
            keys = tuple(map(self._prepare, clause.order))
            self._add(op.Sort(keys, counts if top else (), offset=keys[0].offset))
        if counts:
            if (limit := self._statistics.row_count(clause.limit)) is not None:
                self._rows = min(self._rows, limit)
            self._add(op.Slice(clause.skip, clause.limit, offset=counts[0].offset))

    # Writing

    def _write(self, clause: tree.Clause) -> None:
        if self._operators and not isinstance(self._operators[-1], op.Eager):
            self._add(op.Eager())
        match clause:
            case tree.Create():
                for pattern in clause.patterns:
                    self._create(pattern)
            case tree.SubqueryCall():
                self._call_subquery(clause)
            case tree.Merge():
                self._merge(clause)
            case tree.Update():
                self._assign(clause.assignments)
            case tree.Delete():
                targets = tuple(map(self._prepare, clause.targets))
                self._add(op.Delete(targets, clause.detach, offset=clause.offset))
        self._add(op.Eager())

    def _create(self, pattern: tree.Pattern, *, merging: bool = False) -> None:
        scope = self._scope
        for node in pattern.nodes:
            name = str(node.variable)
            if name not in scope.bound:
                properties = self._new_values(node.properties, merging)
                self._add(op.CreateNode(name, node.labels, properties, offset=node.offset))
                scope.bind([name], node=True)
        ends = [Variable(str(node.variable)) for node in pattern.nodes]
        for left, step, right in zip(ends, pattern.relationships, ends[1:], strict=False):
            source, target = (right, left) if step.direction == "in" else (left, right)
            properties = self._new_values(step.properties, merging)
            name = str(step.variable)
            self._add(
                op.CreateRelationship(
                    name,
                    step.types[0],
                    source,
                    target,
                    properties,
                    step.template,
                    offset=step.offset,
                )
            )
            scope.bind([name])
        if pattern.variable:
            steps = tuple(str(step.variable) for step in pattern.relationships)
            self._add(op.BuildPath(pattern.variable, ends[0].name, steps, offset=pattern.offset))
            scope.bind([pattern.variable])

    def _new_values(self, properties: Expression | None, merging: bool) -> Expression | None:
        properties = properties and self._prepare(properties)
        if merging and isinstance(properties, tree.MapOf):
            for key, value in properties.entries:
                self._add(op.RefuseUnmatchable(key, value, offset=value.offset))
        return properties

    def _assign(self, assignments: tuple[tree.Assignment, ...]) -> None:
        for assignment in assignments:
            self._add(op.Assign(self._prepare(assignment), offset=assignment.offset))

    def _merge(self, clause: tree.Merge) -> None:
        pattern = clause.pattern
        own = set(_read_by(pattern)) - self._scope.bound

        def hoisted(element: Any) -> Any:
            """Values are computed once, so that the match and the creation use the same."""
            if element.properties is None:
                return element
            entries = []
            for key, value in element.properties.entries:
                is_constant = isinstance(value, tree.Literal | tree.Parameter)
                if not is_constant and own.isdisjoint(_read_by(value)):
                    name = self._scope.fresh(key)
                    self._project(name, value)
                    value = Variable(name, offset=value.offset)
                entries.append((key, value))
            return replace(element, properties=tree.MapOf(tuple(entries)))

        pattern = tree.map_children(pattern, hoisted)
        matching, creating = self._nested(), self._nested()
        new = matching._match_patterns((pattern,), None, set())
        creating._create(pattern, merging=True)
        creating._assign(clause.on_create)
        self._adopt(new, matching._scope, nullable=False)
        matched = self._nested()
        matched._assign(clause.on_match)
        plans = (op.Plan(each._operators, new) for each in (matching, matched, creating))
        self._add(op.Merge(*plans, offset=clause.offset))


def _rows_of(plan: op.Plan) -> float:
    return plan.operators[-1].rows if plan.operators else 1.0


def _is_aggregate(node: tree.Syntax) -> bool:
    return isinstance(node, tree.CountRows) or (
        isinstance(node, tree.Call) and node.name in AGGREGATES
    )


def _aggregates_in(node: tree.Syntax) -> Iterator[tree.Syntax]:
    if _is_aggregate(node):
        yield node
    elif not isinstance(node, tree.Subquery):
        for child in tree.children(node):
            yield from _aggregates_in(child)


def _read_by(part: tree.Syntax) -> Iterator[str]:
    """The variables in syntax that is not planned yet, but for those that are only counted."""
    match part:
        case tree.Call("count", (Variable(),), False):
            return
        case Variable(name) | tree.NodePattern(str(name)) | tree.RelationshipPattern(str(name)):
            yield name
    for child in tree.children(part):
        yield from _read_by(child)
