"""Parents and class membership, merged from parent elements and pairs."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Final

from graphdb.ontology.scaffold import CLASSES, ROOT, SCAFFOLD
from graphdb.ontology.terms.blueprint import Kind, Values
from graphdb.ontology.terms.nodes import Node, NodeTable
from graphdb.ontology.terms.term import LineError, Term

_PARENT_KINDS: Final[dict[Kind, tuple[Kind, ...]]] = {
    "category": ("category",),
    "attribute": ("attribute", "category"),
    "class": ("class", "category"),
    "instance": ("instance", "category"),
}
_LONGEST_CYCLE_SHOWN: Final = 8


class Hierarchy:
    """Starts from the parent elements. Add the pairs, then call `finish`.

    `parents` and `classes` map a node to the nodes above it, each with the line that said so.
    """

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self.parents: dict[Node, dict[Node, int]] = {node: {} for node in nodes}
        self.classes: dict[Node, dict[Node, int]] = {node: {} for node in nodes}
        self.values: dict[tuple[int, int], tuple[Values, Values]] = {}
        for node in nodes:
            if (element := _parent_element(node)) is not None:
                self.add_parent(nodes.find(element, "missing parent"), node, element.line)

    def add_parent(self, parent: Node, child: Node, line: int) -> None:
        known = self.parents[child]
        if parent in known:
            return
        if child.nref in SCAFFOLD and parent.nref != (expected := SCAFFOLD[child.nref].parent):
            wanted = "no parent" if expected is None else f"the parent {expected}"
            raise LineError(line, f"scaffold node {child.nref} must have {wanted}, not {parent}")
        if parent.kind not in _PARENT_KINDS[child.kind]:
            kinds = " or ".join(_PARENT_KINDS[child.kind])
            raise LineError(line, f"the parent of {child} must be of kind {kinds}, not {parent}")
        if known and child.kind != "class":
            [(other, other_line)] = known.items()
            fault = (
                "two parents, which only a class may have"
                if _parent_element(child) is None
                else "this pair contradicts the node's parent element"
            )
            raise LineError(
                line, f"{fault}: {child} is under {parent} here, and {other} on line {other_line}"
            )
        known[parent] = line

    def add_member(self, cls: Node, instance: Node, line: int) -> None:
        if (cls.kind, instance.kind) != ("class", "instance"):
            raise LineError(
                line, f"label 29 leads from an instance to a class, not from {instance} to {cls}"
            )
        self.classes[instance].setdefault(cls, line)

    def add_values(self, upper: Node, lower: Node, rows: tuple[Values, Values], line: int) -> None:
        if any(rows) and self.values.setdefault((upper.nref, lower.nref), rows) != rows:
            raise LineError(line, f"the pair of {upper} and {lower} is repeated with other values")

    def finish(self) -> None:
        """Give top classes their default parent, and refuse orphans and cycles."""
        for node, parents in self.parents.items():
            if parents or node.nref == ROOT or node.kind == "instance":
                continue
            if node.kind == "class" and node.statement.parent is None:
                parents[self._nodes.scaffold(CLASSES)] = node.line
            else:
                raise LineError(node.line, f"missing parent: {node} has none")
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as error:
            raise self._cycle_error(error.args[1][::-1]) from None

    def descendants(self, top: Node) -> dict[Node, list[Node]]:
        """Every node below `top`, with its children."""
        children: dict[Node, list[Node]] = {node: [] for node in self.parents}
        for node, parents in self.parents.items():
            for parent in parents:
                children[parent].append(node)
        found: dict[Node, list[Node]] = {}
        pending = list(children[top])
        while pending:
            node = pending.pop()
            if node not in found:
                found[node] = children[node]
                pending += children[node]
        return found

    def _cycle_error(self, cycle: list[Node]) -> LineError:
        """`cycle` runs from child to parent. The link written last gets the blame."""
        line = max(self.parents[child][parent] for child, parent in pairwise(cycle))
        shown = [str(node) for node in cycle]
        if len(shown) > _LONGEST_CYCLE_SHOWN:
            shown[_LONGEST_CYCLE_SHOWN - 2 : -1] = ["..."]
        return LineError(line, f"cycle of parents: {' -> '.join(shown)}")


def _parent_element(node: Node) -> Term | None:
    element = node.statement.parent
    return None if element is None or element.is_atom("undefined") else element
