"""Expressions over a batch.

Values come from columns, and numbers compare in NumPy. Anything else runs the expression's
ordinary Python once for each distinct input, so the two kinds of operator can't disagree.
"""

from __future__ import annotations

import operator as python
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from graphdb.instances import columns
from graphdb.instances.routes import Route
from graphdb.query.arrays import vectors
from graphdb.query.arrays.grouping import group
from graphdb.query.arrays.vectors import Coded, Edges, Frame, Nodes, Numbers, Vector
from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Source
from graphdb.query.planning import operators as op
from graphdb.query.runtime.context import Context
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression
from graphdb.storage.arrays import Codebook, EdgeValues, Ints

S = TypeVar("S")

_NUMERIC = {"=": python.eq, "<": python.lt, "<=": python.le, ">": python.gt, ">=": python.ge}
_BOOLEANS = Codebook([False, True])


@dataclass
class Run:
    """One run of a pipeline. `functions` are the generated lambdas, which see its parameters."""

    context: Context
    functions: tuple[Callable[..., Any], ...]


Evaluate = Callable[[Run, Frame], Vector]
Select = Callable[[Run, Frame], Ints]
# For each row the position of its result, and the results.
Outcomes = Callable[[Run, Frame], tuple[Ints, list[Any]]]


@dataclass
class ArrayCompiler:
    source: Source
    writer: ExpressionWriter
    nodes: set[str] = field(default_factory=set)
    routes: dict[str, Route] = field(default_factory=dict)  # Of each relationship variable.
    values: set[str] = field(default_factory=set)
    whole_edges: set[str] = field(default_factory=set)  # Those that are needed as values.
    lambdas: list[tuple[str, int]] = field(default_factory=list)  # With their places in the query.

    def evaluate(self, node: Expression, *, as_value: bool = True) -> Evaluate:
        """Unless `as_value`, a node or relationship variable gives its own kind of vector."""
        if leaf := self._leaf(node, as_value):
            return leaf
        outcomes = self.outcomes(node, self.writer.value)

        def computed(run: Run, frame: Frame) -> Vector:
            codes, results = outcomes(run, frame)
            return Coded(codes, Codebook(results))

        return computed

    def select(self, node: Expression) -> Select:
        """The mask of the rows where a condition is true."""
        if isinstance(node, tree.Logical) and node.operator != "XOR":
            return self._either_or_both(node)
        if isinstance(node, tree.HasLabels) and self._is(node.subject, self.nodes):
            return self._labelled(node)
        outcomes = self.outcomes(node, self.writer.condition)

        def tested(run: Run, frame: Frame) -> Ints:
            codes, results = outcomes(run, frame)
            return np.array(list(map(bool, results)), bool)[codes]

        if isinstance(node, tree.Comparison) and node.operator in _NUMERIC:
            return self._numeric(node, tested)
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

        body = write(substitute(node))
        index = len(self.lambdas)
        parameters = ", ".join(map(self.source.variable, inputs))
        self.lambdas.append((f"lambda {parameters}: {body}", getattr(node, "offset", 0)))

        def outcomes(run: Run, frame: Frame) -> tuple[Ints, list[Any]]:
            function = run.functions[index]
            if not inputs:
                return np.zeros(frame.size, np.intp), [function()]
            given = [evaluate(run, frame) for evaluate in inputs.values()]
            groups = group(given, frame.size, exact=True)
            arguments = [vector.take(groups.examples).tolist() for vector in given]
            return groups.of_row, list(run.context.paced(map(function, *arguments)))

        return outcomes

    def _is(self, node: Expression, names: Iterable[str]) -> bool:
        return isinstance(node, tree.Variable) and node.name in names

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
                return None if attribute is None else self._column(name, attribute)
            case tree.HasLabels(subject) if self._is(subject, self.nodes):
                labelled = self._labelled(node)
                return lambda run, frame: Coded(labelled(run, frame).astype(np.intp), _BOOLEANS)
            case tree.Call("id", (tree.Variable(name),)) if name in self.nodes:
                return lambda run, frame: Numbers(frame.nodes(name))
        return None

    def _column(self, name: str, attribute: int) -> Evaluate:
        route = self.routes.get(name)

        def read(run: Run, frame: Frame) -> Vector:
            graph, holders = run.context.graph, frame.columns[name]
            assert isinstance(holders, Nodes | Edges)
            if route is None:
                column = columns.column(graph, attribute)
            else:
                labels = tuple(sorted({lane.label for lane in graph.lanes(route)}))
                column = graph.tx.store.arrays.get(graph.tx, EdgeValues(labels, attribute))
            return Coded(column.codes.take(holders.ids, mode="clip"), column.book)

        return read

    def _labelled(self, node: tree.HasLabels) -> Select:
        assert isinstance(node.subject, tree.Variable)
        name, known = node.subject.name, self.source.ontology.names["class"]
        classes = [known.get(label) for label in node.labels]

        def labelled(run: Run, frame: Frame) -> Ints:
            if None in classes:
                return np.zeros(frame.size, bool)
            masks = (columns.membership(run.context.graph, cls) for cls in filter(None, classes))
            first, *others = (mask.take(frame.nodes(name), mode="clip") for mask in masks)
            return np.logical_and.reduce([first, *others]) if others else first

        return labelled

    def _either_or_both(self, node: tree.Logical) -> Select:
        """Each operand sees only the rows that are still open, as it would in a loop."""
        operands, settling = list(map(self.select, node.operands)), node.operator == "OR"
        read = op.variables(node)

        def select(run: Run, frame: Frame) -> Ints:
            mask = operands[0](run, frame).copy()
            for operand in operands[1:]:
                if len(rows := np.flatnonzero(mask != settling)):
                    mask[rows] = operand(run, frame.take(rows, read))
            return mask

        return select

    def _numeric(self, node: tree.Comparison, otherwise: Select) -> Select:
        compare = _NUMERIC[node.operator]
        sides = [self._side(each) for each in (node.left, node.right)]

        def select(run: Run, frame: Frame) -> Ints:
            left, right = (side(run, frame) for side in sides)
            # What is no number compares as NaN, which is right only against a number or null.
            if left is None or right is None or not (left[1] or right[1]):
                return otherwise(run, frame)
            return np.broadcast_to(compare(left[0], right[0]), frame.size)

        return select

    def _side(self, node: Expression) -> Callable[[Run, Frame], tuple[Any, bool] | None]:
        """An operand as floats, and whether all its values are numbers or null."""
        leaf = self._leaf(node, as_value=True)
        constant = not op.variables(node) and self.outcomes(node, self.writer.value)

        def floats(run: Run, frame: Frame) -> tuple[Any, bool] | None:
            if constant:
                (value,) = constant(run, Frame(1, {}))[1]
                return (value, True) if vectors.fits_float(value) else None
            vector = leaf and leaf(run, frame)
            if isinstance(vector, Numbers) and np.abs(vector.values).max() < 2**53:
                return vector.values, True
            if (
                isinstance(vector, Coded)
                and (numbers := vectors.as_floats(vector.book)) is not None
            ):
                return numbers.take(vector.codes), vectors.types(vector.book) <= {int, float}
            return None

        return floats
