"""The scaffold, a taxonomy or an instance's parts, drawn as a tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from graphdb.cli.shell import names
from graphdb.cli.shell.display import SEE_ALL
from graphdb.cli.terminal import Paint, counted, printable
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.model import Ontology
from graphdb.values.spelling import as_name

MAX_DEPTH = 16  # Any deeper, and the branches leave no room for names.


class Line(NamedTuple):
    branches: str
    title: str
    remark: str


class Tree(NamedTuple):
    lines: list[Line]
    is_cut: bool

    def footer(self) -> str:
        count = counted(len(self.lines), "node")
        return f"(first {count}; {SEE_ALL})" if self.is_cut else f"({count})"

    def drawn(self, paint: Paint, encoding: str) -> Iterator[str]:
        strokes = {} if encoding.lower().startswith("utf") else str.maketrans("├└│─", "|`|-")
        for branches, title, remark in self.lines:
            text = paint(branches.translate(strokes), "dim" if branches else "") + printable(title)
            text += remark and paint(f"  {printable(remark)}", "dim")
            yield text.encode(encoding, "backslashreplace").decode(encoding)


class Branch(NamedTuple):
    title: str
    children: Sequence[int]
    argument: str  # What `:tree` takes to start here.
    remark: str = ""


def scaffold_nodes(ontology: Ontology) -> dict[str, int]:
    """By name, those that have children. A bootstrap file may add categories."""
    return {
        names.name_of(ontology, nref): nref
        for nref in sorted(ontology.records)
        if _in_scaffold(ontology, nref) and (nref <= scaffold.LITERALS or ontology.children(nref))
    }


def of_scaffold(ontology: Ontology, limit: int | None) -> Tree:
    def branch(nref: int) -> Branch:
        name, children = names.name_of(ontology, nref), ontology.children(nref)
        inner = [child for child in children if _in_scaffold(ontology, child)]
        more = len(children) - len(inner)
        remark = f"{more:,} more: :tree {name}" if more else ""
        return Branch(f"{name} #{nref}", inner, name, remark)

    return _walk(scaffold.ROOT, branch, limit)


def of_ontology(ontology: Ontology, root: int, limit: int | None) -> Tree:
    def branch(nref: int) -> Branch:
        name = names.name_of(ontology, nref)
        children = sorted(ontology.children(nref), key=lambda n: names.name_of(ontology, n))
        remark = "abstract" if ontology.trait(nref, "abstract") else ""
        return Branch(name, children, as_name(name), remark)

    return _walk(root, branch, limit)


def of_parts(graph: Graph, root: int, limit: int | None) -> Tree:
    def branch(node: int) -> Branch:
        return Branch(names.caption(graph, node), list(graph.parts(node)), str(node))

    return _walk(root, branch, limit)


def _in_scaffold(ontology: Ontology, nref: int) -> bool:
    return nref <= scaffold.LAST or ontology.records[nref].kind == "category"


def _walk(root: int, branch: Callable[[int], Branch], limit: int | None) -> Tree:
    lines: list[Line] = []
    opened: set[int] = set()  # A class with several parents is met again.
    pending = [(root, 0, "", "")]  # A node, its depth, its own branches and its children's.
    while pending and len(lines) != limit:
        node, depth, branches, indent = pending.pop()
        title, children, argument, remark = branch(node)
        if children and node in opened:
            remark = "see above"
        elif children and depth == MAX_DEPTH:
            remark = f"goes deeper: :tree {argument}"
        elif children:
            opened.add(node)
            pending.append((children[-1], depth + 1, indent + "└─ ", indent + "   "))
            fork, stem = indent + "├─ ", indent + "│  "
            pending += ((child, depth + 1, fork, stem) for child in reversed(children[:-1]))
        lines.append(Line(branches, title, remark))
    return Tree(lines, bool(pending))
