"""A unit that is being linked: what it reads, what it gives, and what it finds."""

from __future__ import annotations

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


class Frame:
    """Effects are kept by operation, so that one can run again and replace just its own."""

    def __init__(self, world: World, path: str) -> None:
        self.program = world.program
        self.names = world.names
        self.hierarchy = world.hierarchy
        self.annotations = world.annotations
        self._read = world.cells.read
        self.path = path
        self.at = 0  # The register of the running operation.
        self.symbol: Key = ""  # That which it is written in.
        self.lines: list[int] = []  # Where it is. With none, it leaves no links.
        self.mentions: list[int] = []  # Those of the lines on which it is not called.
        self.is_resolved = False  # Whether it has met a target, if it is a call.
        self.reads: dict[Cell, set[int]] = {}
        self.new_reads: list[Cell] = []
        self.gifts: dict[Cell, dict[int, Values]] = {}
        self.stirred: set[Cell] = set()  # The cells for which its gifts may have changed.
        self.unresolved: dict[int, list[Unresolved]] = {}
        self._given: dict[int, list[Cell]] = {}
        self._links: dict[int, list[tuple[str, Key, Key, int, list[int]]]] = {}

    def read(self, cell: Cell) -> Values:
        if readers := self.reads.get(cell):
            readers.add(self.at)
        else:
            self.reads[cell] = {self.at}
            self.new_reads.append(cell)
        return self._read(cell)

    def give(self, cell: Cell, values: Values) -> None:
        if values:
            gifts = self.gifts.setdefault(cell, {})
            if known := gifts.get(self.at):
                gifts[self.at] = known | values
            else:
                gifts[self.at] = values
                self._given.setdefault(self.at, []).append(cell)
                self.stirred.add(cell)

    def link(
        self, type_: str, end: Key, lines: list[int], how: int = CERTAIN, start: Key = ""
    ) -> None:
        if lines:
            link = type_, start or self.symbol, end, how, lines
            self._links.setdefault(self.at, []).append(link)

    def retract(self, at: int) -> None:
        """Undoes the effects of an operation."""
        self._links.pop(at, None)
        self.unresolved.pop(at, None)
        for cell in self._given.pop(at, ()):
            del self.gifts[cell][at]
            self.stirred.add(cell)

    def findings(self) -> tuple[list[Link], list[Unresolved]]:
        """In an order that does not depend on the order in which they were found."""
        merged: dict[tuple[str, Key, Key, int], list[int]] = {}
        for found in self._links.values():
            for link in found:
                known = merged.get(key := link[:4])
                merged[key] = known + link[4] if known else link[4]
        links = [
            Link(
                type_,
                start,
                end,
                sorted(set(lines)) if len(lines) > 1 else lines,
                "ast",
                "regex" if how == BY_NAME else "compiler",
                {"dispatch": True} if how == BY_DISPATCH else {},
            )
            for (type_, start, end, how), lines in sorted(merged.items())
        ]
        return links, [call for at in sorted(self.unresolved) for call in self.unresolved[at]]
