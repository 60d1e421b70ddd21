"""Decides which units run in which round, and gathers what they find.

A unit *wakes* in the first round in which it may do something other than it did in the last run:
at once if its file or a fact that it looked at has changed, and else after a cell that it read has
departed from its past. Once awake, it runs whenever one of its cells changes. In a fresh run all
units wake at once, so there is one procedure, and an update comes to what a fresh run would.
"""

from __future__ import annotations

from collections import defaultdict

from msgspec import msgpack

from graphdb.code.analysis import Linking
from graphdb.code.collecting import without_collection
from graphdb.code.facts import Facts, file_key
from graphdb.code.python import ir
from graphdb.code.python.layout import Layout
from graphdb.code.python.linking.cells import Cells, checksum
from graphdb.code.python.linking.frame import World
from graphdb.code.python.linking.inheritance import Inheritance
from graphdb.code.python.linking.interpreter import Interpreter
from graphdb.code.python.linking.program import Program, answer, changed_facts, layout_fact
from graphdb.code.python.linking.records import (
    FileRecord,
    Readers,
    UnitRecord,
    load_record,
    save_record,
)
from graphdb.code.python.linking.values import NOTHING, Value, Values
from graphdb.code.python.linking.widening import classes_consulted
from graphdb.code.python.orm.resolving import sketch

ROUNDS = 7  # A value is followed through this many calls, returns and variables.

_operations = msgpack.Decoder(list[ir.Operation]).decode
_answers = msgpack.Decoder(dict[tuple[str, str, bool], str | None]).decode


class _File:
    """A file with a unit that is awake. Its first unit is that of its classes."""

    def __init__(self, path: str, summary: ir.Summary, past: FileRecord | None) -> None:
        self.path = path
        self.summary = summary
        self.past = past  # None if all of it is linked anew.
        self.awake: dict[int, _Unit] = {}
        self.noted: set[int] = set()
        self.given: set[Value] = set()  # All that it has given to cells.


class _Unit:
    def __init__(self, world: World, file: _File, number: int) -> None:
        self.file = file
        self.number = number
        self.name = _unit_name(file.path, number)
        self.frame: Interpreter | Inheritance = (
            Interpreter(world, file.path, _operations(file.summary.units[number - 1]))
            if number
            else Inheritance(world, file.path, file.summary.class_lines)
        )
        self.changed: list[ir.Cell] = []  # Of the cells that it reads, since it last ran.
        self.given: dict[ir.Cell, Values | None] = {}  # None for what it gave in the last run.


class Linker:
    def __init__(self, job: Linking) -> None:
        self._job = job
        self._is_fresh = "layout" not in job.state
        self._program = Program(job.summaries, Layout(job.tree, job.summaries.keys()))
        self._cells = Cells(job.state, is_fresh=self._is_fresh)
        self._world = World(self._program, self._cells)
        self._fact_readers = Readers(job.state, "facts")
        self._cell_readers = Readers(job.state, "reads")
        self._files: dict[str, _File] = {}
        self._readers: defaultdict[ir.Cell, list[_Unit]] = defaultdict(list)
        self._departed: set[ir.Cell] = set()
        self._answered = -1  # How many of the layout's answers the state holds.

    def link(self) -> dict[str, Facts]:
        with without_collection():
            units = self._start()
            self._play([unit for unit in units if unit.number == 0])
            due = [unit for unit in units if unit.number] + self._finish_round()
            for _ in range(ROUNDS - 1):
                self._play(due)
                due = self._finish_round()
            self._play(due)
            self._finish_round(is_last=True)
            return self._save()

    def _start(self) -> list[_Unit]:
        """Wakes the units of the files that have changed, or whose facts have."""
        job = self._job
        edited = {*job.changed, *job.removed}
        facts = self._layout_changes()
        past = {} if self._is_fresh else {path: load_record(job.state, path) for path in edited}
        for path, record in past.items():
            summary = self._program.summary(path)
            new = bytes(summary.interface) if summary else None
            facts |= changed_facts(path, record.interface if record else None, new)
        units: list[_Unit] = []
        for path in sorted(edited.union(self._fact_readers.of(facts))):
            record = past[path] if path in past else load_record(job.state, path)
            for number, unit in enumerate(record.units if record else ()):
                for cell in unit.gifts:
                    self._cells.give(cell, _unit_name(path, number), NOTHING)
            if summary := self._program.summary(path):
                file = self._files[path] = _File(path, summary, None)
                file.awake = {n: _Unit(self._world, file, n) for n in range(len(summary.units) + 1)}
                units += file.awake.values()
            else:
                save_record(job.state, path, None)
                self._fact_readers.put(path, ())
                self._cell_readers.put(path, ())
        return units

    def _layout_changes(self) -> set[int]:
        """Asks again all that was ever asked of the layout, if files have come or gone."""
        state, program = self._job.state, self._program
        known = _answers(state["answers"]) if not self._is_fresh else {}
        signature = program.layout.signature()
        if state.get("layout") == signature:
            program.located = known
            self._answered = len(known)
            return set()
        state["layout"] = signature
        program.located = {question: answer(program.layout, question) for question in known}
        return {layout_fact(q) for q, old in known.items() if program.located[q] != old}

    def _play(self, units: list[_Unit]) -> None:
        for unit in units:
            frame = unit.frame
            self._program.noted = unit.file.noted
            frame.run(unit.changed)
            if unit.number == 0:
                path, draft = unit.file.path, unit.file.summary.orm
                self._job.derived[path] = sketch(self._world, path, draft)
            for cell in frame.new_reads:
                self._readers[cell].append(unit)
            for cell in frame.stirred:
                values = NOTHING.union(*frame.gifts.get(cell, {}).values())
                if unit.given.get(cell) != values:
                    unit.given[cell] = values
                    self._cells.give(cell, unit.name, values)
                    if not values <= unit.file.given:
                        self._note_bases(unit.file, values)
            unit.changed, frame.new_reads, frame.stirred = [], [], set()

    def _note_bases(self, file: _File, given: Values) -> None:
        """A cell is only merged again if a giver wakes, so givers answer for the bases it uses."""
        for cls in classes_consulted(given - file.given):
            self._world.hierarchy.order(cls)
        file.given |= given

    def _finish_round(self, *, is_last: bool = False) -> list[_Unit]:
        """Returns the units that must run in the next."""
        due: list[_Unit] = []
        departed = set()
        self._program.noted = set()
        for cell, has_changed, departs in self._cells.finish_round(self._world.hierarchy):
            for unit in self._readers.get(cell, ()) if has_changed else ():
                if not unit.changed:
                    due.append(unit)
                unit.changed.append(cell)
            if departs and not self._is_fresh and cell not in self._departed:
                self._departed.add(cell)
                departed.add(checksum(cell))
        for path in () if is_last else self._cell_readers.of(departed):
            due += self._wake(path, departed)
        return due

    def _wake(self, path: str, cells: set[int]) -> list[_Unit]:
        """Wakes those units of a file that read any of these cells in the last run."""
        if path not in self._files and (summary := self._program.summary(path)):
            self._files[path] = _File(path, summary, load_record(self._job.state, path))
        file = self._files.get(path)
        woken = []
        for number, past in enumerate(file.past.units if file and file.past else ()):
            if file and number not in file.awake and not cells.isdisjoint(past.reads):
                unit = file.awake[number] = _Unit(self._world, file, number)
                unit.given, unit.frame.stirred = dict.fromkeys(past.gifts), set(past.gifts)
                woken.append(unit)
        return woken

    def _save(self) -> dict[str, Facts]:
        state, found = self._job.state, {}
        for path, file in self._files.items():
            units = dict(enumerate(file.past.units if file.past else ()))
            for number, unit in file.awake.items():
                reads = set(map(checksum, unit.frame.reads))
                if file.past:  # It slept through the first rounds, in which it read as before.
                    reads |= units[number].reads
                units[number] = UnitRecord(reads, list(unit.given), *unit.frame.findings())
            record = FileRecord(bytes(file.summary.interface), list(units.values()))
            save_record(state, path, record)
            noted = file.noted | self._fact_readers.get(path) if file.past else file.noted
            self._fact_readers.put(path, noted)
            self._cell_readers.put(path, set().union(*[unit.reads for unit in record.units]))
            facts = _facts(path, record)
            if file.past is None or facts != _facts(path, file.past):
                found[path] = facts
            self._job.tick()
        self._cells.save()
        self._fact_readers.save()
        self._cell_readers.save()
        if len(self._program.located) != self._answered:
            state["answers"] = msgpack.encode(self._program.located)
        return found


def _unit_name(path: str, number: int) -> str:
    return f"{number} {path}"


def _facts(path: str, record: FileRecord) -> Facts:
    links = [link for unit in record.units for link in unit.links]
    # A guess by name is only worth making within a file, or into one that it imports.
    near = {file_key(path), *(link.end for link in links if link.type == "IMPORTS")}
    return Facts(
        links=[
            link
            for link in links
            if link.confidence != "regex" or file_key(ir.path_of(link.end)) in near
        ],
        unresolved=[call for unit in record.units for call in unit.unresolved],
    )
