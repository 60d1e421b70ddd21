"""Relationship pairs, sorted by their labels into hierarchy, membership and connections."""

from __future__ import annotations

from typing import Final, NamedTuple

from graphdb.ontology.scaffold import CHILD_LABELS, CLASS, INSTANCE, PARENT_LABELS, SCAFFOLD
from graphdb.ontology.terms.blueprint import LabelSpec, PairSpec, Values
from graphdb.ontology.terms.declarations import Declarations, Said
from graphdb.ontology.terms.hierarchy import Hierarchy
from graphdb.ontology.terms.nodes import Node, NodeTable
from graphdb.ontology.terms.statements import PairStatement
from graphdb.ontology.terms.term import LineError, Term
from graphdb.ontology.terms.values import ValueReader

_DOWNWARD: Final = frozenset(CHILD_LABELS.values())
_UPWARD: Final = frozenset(PARENT_LABELS.values())


class _Row(NamedTuple):
    """One direction of a pair."""

    source: Node
    label: Node
    values: Values
    reciprocal: Node
    target: Node
    line: int


class PairReader:
    """Hands hierarchy and membership to `hierarchy`, and keeps the connections.

    Add the pairs, then call `finish`.
    """

    def __init__(
        self, nodes: NodeTable, values: ValueReader, hierarchy: Hierarchy, declared: Declarations
    ) -> None:
        self._nodes = nodes
        self._values = values
        self._hierarchy = hierarchy
        self.connections: list[PairSpec] = []
        self.labels: dict[int, LabelSpec] = {}  # By first name.
        self._first_rows: dict[Node, _Row] = {}  # By label.
        self._target_kinds = declared.saying("target_kind")
        self._reciprocals: dict[Node, Said] = {}  # As declared, by either name.
        for label, reciprocal in declared.saying("reciprocal").items():
            self._declare(label, reciprocal.value, reciprocal.line)

    def add(self, pair: PairStatement) -> None:
        label, reciprocal = self._label(pair.label), self._label(pair.reciprocal)
        source = self._nodes.find(
            pair.source, "missing parent" if label.nref in _DOWNWARD else "unknown end"
        )
        target = self._nodes.find(
            pair.target, "missing parent" if label.nref in _UPWARD else "unknown end"
        )
        values, back_values = map(self._values.of_row, (pair.values, pair.reciprocal_values))
        row = _Row(source, label, values, reciprocal, target, pair.line)
        back = _Row(target, reciprocal, back_values, label, source, pair.line)
        if label.nref not in SCAFFOLD and reciprocal.nref not in SCAFFOLD:
            self._add_connection(row, back)
        elif label.nref in _UPWARD or label.nref == CLASS:
            self._add_structure(back, row)
        else:
            self._add_structure(row, back)

    def finish(self) -> dict[Node, int]:
        """The labels that have a reciprocal, each with a line that says so."""
        paired = {label: said.line for label, said in self._reciprocals.items()}
        paired |= {label: row.line for label, row in self._first_rows.items()}
        for label, said in self._target_kinds.items():
            if label not in paired:
                raise LineError(
                    said.line, f"target_kind is for a label with a reciprocal, not {label}"
                )
        return paired

    def _declare(self, label: Node, reciprocal: Node, line: int) -> None:
        if label not in self._reciprocals:
            self.labels[label.nref] = LabelSpec(label.nref, reciprocal.nref, "instance", "instance")
        for one, other in (label, reciprocal), (reciprocal, label):
            _check_reciprocal(one, Said(other, line), self._reciprocals.get(one))
            self._reciprocals.setdefault(one, Said(other, line))

    def _label(self, term: Term) -> Node:
        label = self._nodes.find(term, "unknown label")
        if label.kind != "attribute" or label.nref < min(_UPWARD):
            raise LineError(term.line, f"{label} can't label a relationship")
        return label

    def _add_structure(self, down: _Row, up: _Row) -> None:
        # Any kind's Child goes with any kind's Parent: the ends say which hierarchy is meant.
        if down.label.nref in _DOWNWARD and up.label.nref in _UPWARD:
            self._hierarchy.add_parent(down.source, down.target, down.line)
        elif (down.label.nref, up.label.nref) == (INSTANCE, CLASS):
            self._hierarchy.add_member(down.source, down.target, down.line)
        else:
            raise LineError(
                down.line,
                f"{down.label} and {up.label} are not reciprocals; in the scaffold, Parent goes"
                " with Child, and Class with Instance",
            )
        self._hierarchy.add_values(down.source, down.target, (down.values, up.values), down.line)

    def _add_connection(self, row: _Row, back: _Row) -> None:
        for each in row, back:
            self._check_against_declaration(each)
            self._check_against_first_use(each)
        if back.label.nref in self.labels and back.label is not row.label:
            row, back = back, row
        first, second = row.label.nref, back.label.nref
        self.labels[first] = LabelSpec(first, second, row.target.kind, row.source.kind)
        self.connections.append(
            PairSpec(row.source.nref, first, row.values, second, row.target.nref, back.values)
        )

    def _check_against_declaration(self, row: _Row) -> None:
        label = row.label
        _check_reciprocal(label, Said(row.reciprocal, row.line), self._reciprocals.get(label))
        if (kind := self._target_kinds.get(label)) and kind.value != row.target.kind:
            raise LineError(
                row.line,
                f"{label} can't lead to {row.target}:"
                f" line {kind.line} gives it the target_kind {kind.value}",
            )

    def _check_against_first_use(self, row: _Row) -> None:
        first = self._first_rows.setdefault(row.label, row)
        here, before = Said(row.reciprocal, row.line), Said(first.reciprocal, first.line)
        _check_reciprocal(row.label, here, before)
        if row.target.kind != first.target.kind:
            raise LineError(
                row.line,
                f"{row.label} has targets of different kinds: {row.target} here,"
                f" and {first.target} on line {first.line}",
            )


def _check_reciprocal(label: Node, here: Said, before: Said | None) -> None:
    if before is not None and here.value is not before.value:
        raise LineError(
            here.line,
            f"{label} has two different reciprocals: {here.value} here,"
            f" and {before.value} on line {before.line}",
        )
