"""One run of one unit: what it reads, what it gives, and what it finds."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct, field

from graphdb.code.facts import Key, Link, Unresolved
from graphdb.code.python.ir import Cell
from graphdb.code.python.linking.annotations import Annotations
from graphdb.code.python.linking.cells import Cells
from graphdb.code.python.linking.hierarchy import Hierarchy
from graphdb.code.python.linking.names import Names
from graphdb.code.python.linking.program import Program
from graphdb.code.python.linking.values import Values

# How sure a link is.
CERTAIN, BY_DISPATCH, BY_NAME = range(3)


class World:
    """What all units share."""

    def __init__(self, program: Program, cells: Cells) -> None:
        self.program = program
        self.cells = cells
        self.names = Names(program)
        self.hierarchy = Hierarchy(program, self.names)
        self.annotations = Annotations(program, self.names, self.hierarchy)


class Findings(Struct, gc=False):
    links: dict[tuple[str, Key, Key, int], list[int]] = field(default_factory=dict)
    unresolved: list[Unresolved] = field(default_factory=list)

    def sorted_links(self) -> list[Link]:
        links = []
        for (type_, start, end, how), lines in sorted(self.links.items()):
            link = Link(type_, start, end, sorted(set(lines)) if len(lines) > 1 else lines)
            if how == BY_DISPATCH:
                link.values = {"dispatch": True}
            elif how == BY_NAME:
                link.confidence = "regex"
            links.append(link)
        return links


class Frame:
    def __init__(self, world: World, path: str) -> None:
        self.program = world.program
        self.names = world.names
        self.hierarchy = world.hierarchy
        self.annotations = world.annotations
        self._read = world.cells.read
        self.path = path
        self.symbol: Key = ""  # That which the operation is written in.
        self.lines: list[int] = []  # Where it is. With none, it leaves no links.
        self.reads: set[Cell] = set()
        self.gifts: dict[Cell, Values] = {}
        self.findings = Findings()

    def read(self, cell: Cell) -> Values:
        self.reads.add(cell)
        return self._read(cell)

    def give(self, cell: Cell, values: Values) -> None:
        if values:
            known = self.gifts.get(cell)
            self.gifts[cell] = known | values if known else values

    def link(
        self, type_: str, end: Key, lines: Iterable[int], how: int = CERTAIN, start: Key = ""
    ) -> None:
        if lines:
            key = type_, start or self.symbol, end, how
            self.findings.links.setdefault(key, []).extend(lines)
