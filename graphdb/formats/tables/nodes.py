"""Rows as instances."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from graphdb.errors import ValidationError
from graphdb.formats.job import Job
from graphdb.formats.tables.keys import (
    Finder,
    Key,
    Lines,
    Resolver,
    form,
    keys_in,
    several,
    spelled,
)
from graphdb.formats.tables.options import Plan, Reference
from graphdb.formats.tables.rows import Rows
from graphdb.formats.tables.table import Chunk, Table
from graphdb.formats.tables.updates import Changes, batching, check_constraints, taken
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.ontology import lookup, scaffold
from graphdb.storage.arrays import Ints


def load(job: Job, plan: Plan, tables: list[Rows], class_cells: Iterable[str]) -> None:
    loader = _Loader(job, plan, class_cells)
    placed = [loader.write(rows) for rows in tables]
    if plan.parent:
        for rows, nodes in zip(tables, placed, strict=True):
            if nodes:
                loader.attach(rows, nodes, plan.parent)


def _class_names(cell: str | None) -> list[str]:
    return list(filter(None, map(str.strip, (cell or "").split(";"))))


class _Loader:
    def __init__(self, job: Job, plan: Plan, class_cells: Iterable[str]) -> None:
        self._job, self._writer, self._plan = job, job.writer, plan
        self._bulk = BulkWriter(job.writer)
        self._first_new = job.writer.tx.last_nref() + 1
        self._updated = Lines()
        # Keys are looked for among the instances of these.
        named = [name for cell in sorted(class_cells) for name in _class_names(cell)]
        self._scope = [plan.cls] if plan.cls else list(dict.fromkeys(named))
        self._stranger: str | None = None
        ontology = job.writer.ontology
        if not plan.key and any(job.writer.populated(ontology.family(c)) for c in self._classes()):
            job.notes.append(
                f"{' or '.join(self._scope[:3])} had instances already, and every row was added "
                "beside them; with --key, a second import updates"
            )

    def write(self, rows: Rows) -> list[Ints]:
        """Returns the node of each row by chunk, if there are parents to give them."""
        table, plan, met, placed = rows.table, self._plan, Lines(), []
        names = [n for n in rows.readings if n in plan.key or n not in plan.pointing_columns]
        for chunk in rows.chunks():
            labels = self._labels(table, chunk)
            nodes = self._match(table, chunk, met) if plan.key else [0] * len(chunk.lines)
            if any(nodes):
                self._update(table, chunk, [n for n in names if n not in plan.key], labels, nodes)
            if new := [row for row, node in enumerate(nodes) if not node]:
                for row, node in zip(new, self._add(table, chunk, names, labels, new), strict=True):
                    nodes[row] = node
                    if plan.key:
                        met.put(node, chunk.lines[row])
            if plan.parent:
                placed.append(np.array(nodes))
        check_constraints(self._writer, table, met)
        return placed

    def attach(self, rows: Rows, placed: list[Ints], reference: Reference) -> None:
        """Parts that move all leave their wholes first, so no cycle is made on the way."""
        table, writer = rows.table, self._writer
        resolver, moves = None, []
        for chunk, nodes in zip(rows.chunks(reference.columns), placed, strict=True):
            if any(form(cell) for column in chunk.columns.values() for cell in column):
                resolver = resolver or Resolver(writer, reference, "parent")
                wholes = resolver.nodes(table, chunk, optional=True)
            else:
                wholes = np.zeros_like(nodes)
            fresh, moved = [], []
            for row, (node, whole) in enumerate(zip(nodes.tolist(), wholes.tolist(), strict=True)):
                current = writer.parent(node) or 0
                if current == whole or not (whole or self._plan.clears):
                    continue
                if node >= self._first_new and not current:
                    fresh.append(row)
                    continue
                writer.set_parent(node, None)
                self._count_update(node)
                if whole:
                    moved.append((node, whole, chunk.lines[row]))
            moves.append(np.array(moved, np.int64))
            try:
                if fresh:
                    child = writer.ontology.name(scaffold.CHILD)
                    self._bulk.add_relationships(child, wholes[fresh], nodes[fresh], {})
            except RowError as error:
                raise table.error(chunk.lines[fresh[error.row]], error) from None
        self._bulk.flush()
        for node, whole, line in (move for some in moves for move in some.tolist()):
            try:
                writer.set_parent(node, whole)
                writer.check_constraints()
            except ValidationError as error:
                raise table.error(line, error) from None
        if any(map(len, moves)):
            self._bulk = BulkWriter(writer)  # What the old one knows of the trees is out of date.

    def _classes(self) -> list[int]:
        known = self._writer.ontology.names["class"]
        return [known[name] for name in self._scope if name in known]

    def _labels(self, table: Table, chunk: Chunk) -> list[tuple[str, ...]]:
        """The classes that each row's cell names."""
        if self._plan.class_column is None:
            return [()] * len(chunk.lines)
        cells, by_cell = chunk.column(self._plan.class_column), {}
        for cell in dict.fromkeys(cells):
            try:
                by_cell[cell] = self._under_base(_class_names(cell))
            except ValidationError as error:
                line = chunk.lines[cells.index(cell)]
                raise table.error(line, error, self._plan.class_column) from None
        return [by_cell[cell] for cell in cells]

    def _under_base(self, names: list[str]) -> tuple[str, ...]:
        """With `cls` too, a new class is its subclass, and every row is an instance of it."""
        writer = self._writer
        if self._plan.cls is None or not names:
            return tuple(names)
        base = writer.mention("class", self._plan.cls)
        for name in names:
            if name not in writer.ontology.names["class"] and not writer.strict:
                name = lookup.checked_name(name, "class")
                writer.editor().create("class", name, [base], traits={"implicit": True})
        classes = tuple(writer.mention("class", name) for name in names)
        is_under = base in writer.ontology.lineage(classes)
        return tuple(names) if is_under else (*names, self._plan.cls)

    def _match(self, table: Table, chunk: Chunk, met: Lines) -> list[int]:
        """The instance that has each row's key, or 0."""
        writer, columns = self._writer, self._plan.key
        finder, nodes = Finder(writer, self._classes(), columns), []
        new: dict[Key, int] = {}
        for line, key in zip(chunk.lines, keys_in(table, chunk, columns, "the key"), strict=True):
            found = finder.find(key)
            if len(found) > 1:
                cause = f"the key is ambiguous: {several(writer, found)} {spelled(columns, key)}"
                raise table.error(line, cause)
            earlier = met.put(found[0], line) if found else new.get(key)
            if earlier:
                cause = f"the key, {spelled(columns, key)}, is on {table.unit} {earlier} too"
                raise table.error(line, cause)
            if not found:
                new[key] = line
                if finder.outsider and not self._plan.cls and not self._stranger:
                    self._stranger = writer.describe(finder.outsider)
                    table.note(
                        f"{table.unit} {line} made a new instance: {self._stranger} has its key, "
                        "but none of the column's classes; --class says where to look for keys"
                    )
            finder.outsider = None
            nodes.append(found[0] if found else 0)
        return nodes

    def _add(
        self,
        table: Table,
        chunk: Chunk,
        names: list[str],
        labels: list[tuple[str, ...]],
        rows: list[int],
    ) -> range:
        base = (self._plan.cls,) if self._plan.cls else ()
        classes = [labels[row] or base for row in rows]
        if not all(classes):
            cause = "the class is empty; fill it in, or give --class for such rows"
            raise table.error(chunk.lines[rows[classes.index(())]], cause, self._plan.class_column)
        columns = {name: chunk.columns[name] for name in names if name in chunk.columns}
        try:
            return self._bulk.add_instances(classes, taken(columns, rows))
        except RowError as error:
            raise table.error(chunk.lines[rows[error.row]], error) from None

    def _update(
        self,
        table: Table,
        chunk: Chunk,
        names: list[str],
        labels: list[tuple[str, ...]],
        nodes: list[int],
    ) -> None:
        writer = self._writer
        changes = Changes(writer, names, chunk.columns, self._plan.clears)
        scope = {cls for top in self._classes() for cls in writer.ontology.family(top)}
        with batching(writer):
            for row, node in enumerate(nodes):
                if not node:
                    continue
                try:
                    record = writer.record(node)
                    classes = old = record.classes
                    if labels[row]:  # Classes outside the scope are not the table's business.
                        named = [writer.mention("class", name) for name in labels[row]]
                        classes = (*(c for c in old if c in named or c not in scope), *named)
                    is_recast = set(classes) != set(old)
                    if is_recast:  # In a strict project, the values must suit both for now.
                        writer.set_classes(node, old + classes)
                    if values := changes.of(row, record.values.get):
                        writer.set_values(node, values)
                    if is_recast:
                        writer.set_classes(node, classes)
                except ValidationError as error:
                    raise table.error(chunk.lines[row], error) from None
                if values or is_recast:
                    self._count_update(node)

    def _count_update(self, node: int) -> None:
        if not self._updated.put(node, 1):
            self._writer.stats["nodes_updated"] += 1
