"""Expressions over a batch.

Values come from columns, and `kernels` compare and calculate where NumPy is exact. Anything else
runs the expression's ordinary Python once for each distinct input, so the two kinds of operator
can't disagree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from graphdb.instances.routes import Route
from graphdb.query.arrays import kernels, vectors
from graphdb.query.arrays.grouping import group, one_of_each
from graphdb.query.arrays.run import Evaluate, Outcomes, Run, Select
from graphdb.query.arrays.vectors import Coded, Edges, Frame, Numbers, Vector
from graphdb.query.codegen.expressions import BINARY, ExpressionWriter
from graphdb.query.codegen.source import Source
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import MIRRORED
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression
from graphdb.storage.arrays import Ints
from graphdb.storage.codebook import Codebook

S = TypeVar("S")

_BOOLEANS = Codebook([False, True])
_NULL = Codebook.empty()

Calculate = Callable[[Run, Frame], kernels.Operand]


class ArrayCompiler:
    def __init__(
        self,
        source: Source,
        writer: ExpressionWriter,
        subquery: Callable[[op.PlannedSubquery], Calculate | None],
    ) -> None:
        """`subquery` gives what counts a subquery's rows for a whole batch, if anything can."""
        self.source = source
        self.writer = writer
        self.nodes: set[str] = set()
        self.routes: dict[str, Route] = {}  # Of each relationship variable.
        self.values: set[str] = set()
        self.nullable: set[str] = set()  # Of the nodes and relationships.
        self.whole_edges: set[str] = set()  # Those that are needed as values.
        self.lambdas: list[tuple[str, int]] = []  # With their places in the query.
        self._subquery = subquery
        self._counters: dict[op.PlannedSubquery, Calculate | None] = {}

    def function(self, body: str, parameters: Iterable[str] = (), offset: int = 0) -> int:
        """The position, among a run's functions, of a new one."""
        names = ", ".join(map(self.source.variable, parameters))
        self.lambdas.append((f"lambda {names}: {body}", offset))
        return len(self.lambdas) - 1

    def evaluate(self, node: Expression, *, as_value: bool = True) -> Evaluate:
        """Unless `as_value`, a node or relationship variable gives its own kind of vector."""
        if leaf := self._leaf(node, as_value):
            return leaf
        outcomes = self.outcomes(node, self.writer.value)
        calculate = self._operand(node) if isinstance(node, tree.Arithmetic) else None
        function, text = "", None
        if isinstance(node, tree.Call) and self._is_on_string(node):
            function, text = node.name, self.evaluate(node.arguments[0])

        def computed(run: Run, frame: Frame) -> Vector:
            run.context.tick()
            if text and (vector := kernels.of_strings(function, text(run, frame), frame.size)):
                return run.context.watched(vector)
            if calculate and isinstance(found := calculate(run, frame), np.ndarray):
                return Numbers(found)
            codes, results = outcomes(run, frame)
            return Coded(codes, Codebook(results))

        return computed

    def select(self, node: Expression) -> Select:
        """The mask of the rows where a condition is true."""
        match node:
            case tree.Logical("AND" | "OR"):
                return self._either_or_both(node)
            case tree.HasLabels(subject) if self._is_node(subject):
                return self._labelled(node)
            case tree.Unary("IS NULL" | "IS NOT NULL" as test, operand):
                return self._null_test(self.evaluate(operand, as_value=False), test == "IS NULL")
        outcomes = self.outcomes(node, self.writer.condition)
        kernel = self._comparison(node) if isinstance(node, tree.Comparison) else None

        def tested(run: Run, frame: Frame) -> Ints:
            if kernel and isinstance(mask := kernel(run, frame), np.ndarray):
                return mask
            codes, results = outcomes(run, frame)
            return np.array(list(map(bool, results)), bool).take(codes)

        return tested

    def outcomes(self, node: S, write: Callable[[S], str]) -> Outcomes:
        """Run what `write` makes of some syntax, once for each distinct set of inputs."""
        inputs: dict[str, Evaluate] = {}
        names: dict[Any, str] = {}

        def substitute(part: Any) -> Any:
            if isinstance(part, tuple):
                return tuple(map(substitute, part))
            if not isinstance(part, tree.Syntax):
                return part
            if isinstance(part, tree.Variable):
                if leaf := self._leaf(part, as_value=False):
                    inputs[part.name] = leaf
                    self.whole_edges.add(part.name)
                return part
            if (
                part not in names
                and isinstance(part, Expression)
                and (leaf := self._leaf(part, True))
            ):
                names[part] = self.source.temporary("#input")
                self.source.declare(names[part])
                inputs[names[part]] = leaf
            return (
                tree.Variable(names[part]) if part in names else tree.map_children(part, substitute)
            )

        index = self.function(write(substitute(node)), inputs, getattr(node, "offset", 0))

        def outcomes(run: Run, frame: Frame) -> tuple[Ints, list[Any]]:
            function = run.functions[index]
            if not inputs:
                return np.zeros(frame.size, np.intp), [function()]
            given = [evaluate(run, frame) for evaluate in inputs.values()]
            if frame.size == 1:
                return np.zeros(1, np.intp), list(map(function, *(v.tolist() for v in given)))
            groups = group(given, frame.size, exact=True)
            arguments = [vector.tolist() for vector in one_of_each(given, groups, exact=True)]
            return groups.of_row, list(run.context.paced(map(function, *arguments)))

        return outcomes

    def _is_node(self, node: Expression) -> bool:
        """Whether it is a variable that holds a node, and never null."""
        return isinstance(node, tree.Variable) and node.name in self.nodes - self.nullable

    def _is_on_string(self, node: Expression) -> bool:
        """Whether it is a function that `kernels` has, of a column or of another such."""
        match node:
            case tree.Call(name, (argument,)) if name in kernels.ON_STRINGS:
                return self._is_on_string(argument) or bool(self._leaf(argument, as_value=True))
        return False

    def _leaf(self, node: Expression, as_value: bool) -> Evaluate | None:
        """What is read from a frame or a column, and not computed."""
        match node:
            case tree.Variable(name) if name in self.values or (
                not as_value and (name in self.nodes or name in self.routes)
            ):
                return lambda run, frame: frame.columns[name]
            case tree.Property(tree.Variable(name), key) if (
                name in self.nodes or name in self.routes
            ):
                attribute = self.source.ontology.names["property"].get(key)
                if attribute is None:
                    return lambda run, frame: Coded(np.zeros(frame.size, np.uint8), _NULL)
                return self._column(name, attribute)
            case tree.HasLabels(subject) if self._is_node(subject):
                labelled = self._labelled(node)
                return lambda run, frame: Coded(labelled(run, frame).view(np.uint8), _BOOLEANS)
            case tree.Call("id", (tree.Variable(name) as subject,)) if self._is_node(subject):
                return lambda run, frame: Numbers(frame.nodes(name).ids)
            case op.PlannedSubquery(mode):
                if node not in self._counters:
                    self._counters[node] = self._subquery(node)
                if (count := self._counters[node]) is None:
                    return None
                if mode == "count":
                    return lambda run, frame: Numbers(count(run, frame))
                return lambda run, frame: Coded((count(run, frame) > 0).view(np.uint8), _BOOLEANS)
        return None

    def _column(self, name: str, attribute: int) -> Evaluate:
        route = self.routes.get(name)
        if route is None:
            return lambda run, frame: run.values(frame.nodes(name), frame.size, attribute)

        def read(run: Run, frame: Frame) -> Vector:
            edges = frame.columns[name]
            assert isinstance(edges, Edges)
            labels = tuple(sorted({lane.label for lane in run.graph.lanes(route)}))
            return run.edge_values(edges, frame.size, labels, attribute)

        return read

    def _labelled(self, node: tree.HasLabels) -> Select:
        assert isinstance(node.subject, tree.Variable)
        name, ontology = node.subject.name, self.source.ontology
        classes = [ontology.names["class"].get(label) for label in node.labels]
        families = [ontology.family(cls) if cls else frozenset() for cls in classes]

        def labelled(run: Run, frame: Frame) -> Ints:
            first, *others = (run.are_members(frame.nodes(name), frame.size, f) for f in families)
            return np.logical_and.reduce([first, *others]) if others else first

        return labelled

    def _null_test(self, evaluate: Evaluate, wants_null: bool) -> Select:
        def select(run: Run, frame: Frame) -> Ints:
            mask = vectors.present(evaluate(run, frame))
            return np.full(frame.size, not wants_null) if mask is None else mask != wants_null

        return select

    def _either_or_both(self, node: tree.Logical) -> Select:
        """Each operand sees only the rows that are still open, as it would in a loop."""
        operands, settling = list(map(self.select, node.operands)), node.operator == "OR"
        read = op.variables(node)

        def select(run: Run, frame: Frame) -> Ints:
            mask = operands[0](run, frame).copy()
            for operand in run.context.paced(operands[1:]):
                rows = (mask != settling).nonzero()[0]
                if len(rows) == frame.size:
                    mask = operand(run, frame).copy()
                elif len(rows):
                    mask[rows] = operand(run, frame.take(rows, read))
            return mask

        return select

    def _comparison(self, node: tree.Comparison) -> Calculate | None:
        sign, left, right = node.operator, node.left, node.right
        if sign not in BINARY:
            return None
        if sign in MIRRORED and not op.variables(left):
            sign, left, right = MIRRORED[sign], right, left
        leaf = self.evaluate(left) if self._is_on_string(left) else self._leaf(left, as_value=True)
        if leaf and not op.variables(right):
            constant = self.function(self.writer.value(right), offset=right.offset)

            def against_constant(run: Run, frame: Frame) -> Ints | None:
                value = run.functions[constant]()
                if sign == "IN" and type(value) is not list:
                    return None  # The error belongs to the expression's own line.
                vector, paced = leaf(run, frame), run.context.paced
                return kernels.against_constant(vector, frame.size, sign, value, paced)

            return against_constant
        if sign in ("=", "<>") and self._is_node(left) and self._is_node(right):
            left, right = tree.Call("id", (left,)), tree.Call("id", (right,))
        one, other = self._operand(left), self._operand(right)
        if one is None or other is None:
            return None
        return lambda run, frame: kernels.compare(one(run, frame), sign, other(run, frame))

    def _operand(self, node: Expression) -> Calculate | None:
        """What gives an expression's numbers, or None for a batch where they are not plain."""
        if not op.variables(node):
            constant = self.function(self.writer.value(node), offset=node.offset)
            return lambda run, frame: run.functions[constant]()
        if leaf := self._leaf(node, as_value=True):
            return lambda run, frame: vectors.numbers(leaf(run, frame))
        if not isinstance(node, tree.Arithmetic):
            return None
        first = self._operand(node.first)
        steps = [(sign, step) for sign, each in node.rest if (step := self._operand(each))]
        if first is None or len(steps) < len(node.rest):
            return None

        def calculate(run: Run, frame: Frame) -> kernels.Operand:
            result = first(run, frame)
            for sign, step in run.context.paced(steps):
                if result is not None:
                    result = kernels.calculate(result, sign, step(run, frame))
            return result

        return calculate
