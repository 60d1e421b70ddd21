"""Rows as relationships. With a key, one is known by its two ends and the key's other columns."""

from __future__ import annotations

from functools import partial

import numpy as np

from graphdb.errors import ValidationError
from graphdb.formats.job import Job
from graphdb.formats.tables.keys import Key, Lines, Resolver, form, keys_in
from graphdb.formats.tables.options import Plan
from graphdb.formats.tables.rows import Rows
from graphdb.formats.tables.table import Chunk, Table
from graphdb.formats.tables.updates import Changes, batching, check_constraints, taken
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import FIRST_ROW, Count
from graphdb.values.refs import EdgeRef


def load(job: Job, plan: Plan, tables: list[Rows]) -> None:
    loader = _Loader(job, plan)
    for rows in tables:
        loader.write(rows)
    loader.bulk.flush()


class _Loader:
    def __init__(self, job: Job, plan: Plan) -> None:
        assert plan.relationship and plan.start and plan.end
        writer = self._writer = job.writer
        self.bulk = BulkWriter(writer)
        self._plan, self._name = plan, plan.relationship
        self._starts = Resolver(writer, plan.start, "edge's start")
        self._ends = Resolver(writer, plan.end, "edge's end")
        self._key = [name for name in plan.key if name not in plan.pointing_columns]
        label = writer.ontology.names["relationship"].get(self._name)
        had_pairs = label and writer.tx.count(Count.PAIRS, writer.ontology.first_label(label))
        if had_pairs and not plan.key:
            job.notes.append(
                f"{self._name} had relationships already, and every row was added beside them; "
                f"with --key {','.join(plan.pointing_columns)}, a second import updates"
            )

    def write(self, rows: Rows) -> None:
        table, plan, met = rows.table, self._plan, Lines()
        names = [name for name in rows.readings if name not in plan.pointing_columns]
        for chunk in rows.chunks():
            starts, ends = self._starts.nodes(table, chunk), self._ends.nodes(table, chunk)
            new = list(range(len(starts)))
            if plan.key:
                edges = self._match(table, chunk, starts, ends, met)
                self._update(table, chunk, [n for n in names if n not in plan.key], edges)
                new = [row for row in new if row not in edges]
            if not new:
                continue
            columns = taken({n: chunk.columns[n] for n in names if n in chunk.columns}, new)
            first_id, picked = self._writer.tx.last_pair_id() + 1, np.array(new)
            try:
                self.bulk.add_relationships(self._name, starts[picked], ends[picked], columns)
            except RowError as error:
                raise table.error(chunk.lines[new[error.row]], error) from None
            if plan.key:
                self.bulk.flush()  # The next chunk must find these.
                for pair, row in enumerate(new, first_id):
                    met.put(pair, chunk.lines[row])
        check_constraints(self._writer, table, met)

    def _match(
        self, table: Table, chunk: Chunk, starts: Ints, ends: Ints, met: Lines
    ) -> dict[int, EdgeRef]:
        """The pairs that exist already, by row."""
        writer = self._writer
        try:
            label = writer.mention("relationship", self._name)
        except ValidationError as error:
            raise table.error(chunk.lines[0], error) from None
        first = writer.ontology.first_label(label)
        is_symmetric = writer.ontology.reciprocal(label) == label
        if is_symmetric:
            starts, ends = np.minimum(starts, ends), np.maximum(starts, ends)
        elif first != label:
            starts, ends = ends, starts
        keys = keys_in(table, chunk, self._key, "the key") or [()] * len(starts)
        stored: dict[tuple[int, int], dict[Key, list[EdgeRef]]] = {}
        new: dict[tuple[int, int, Key], int] = {}
        edges = {}
        for row, (start, end, key) in enumerate(
            zip(starts.tolist(), ends.tolist(), keys, strict=True)
        ):
            line = chunk.lines[row]
            between = stored.get((start, end)) or self._between(first, start, end, is_symmetric)
            if between:
                stored[start, end] = between
            found = between.get(key, ())
            if len(found) > 1:
                raise table.error(
                    line,
                    f"the key is ambiguous: {len(found)} {self._name} relationships between "
                    f"{writer.describe(start)} and {writer.describe(end)} have it",
                )
            if earlier := met.put(found[0].id, line) if found else new.get((start, end, key)):
                same = " and ".join(["ends", *self._key])
                raise table.error(line, f"{table.unit} {earlier} has the same key: its {same}")
            if found:
                edges[row] = found[0]
            else:
                new[start, end, key] = line
        return edges

    def _between(
        self, label: int, start: int, end: int, is_symmetric: bool
    ) -> dict[Key, list[EdgeRef]]:
        tx, properties = self._writer.tx, self._writer.ontology.names["property"]
        found: dict[Key, list[EdgeRef]] = {}
        for a, b in {(start, end), (end, start)} if is_symmetric else [(start, end)]:
            for _, pair in tx.rows_to(label, FIRST_ROW, a, b):
                values = (tx.edge_value(label, pair, properties.get(n, 0)) for n in self._key)
                found.setdefault(tuple(map(form, values)), []).append(EdgeRef(pair, label, a, b))
        return found

    def _update(
        self, table: Table, chunk: Chunk, names: list[str], edges: dict[int, EdgeRef]
    ) -> None:
        writer = self._writer
        changes = Changes(writer, names, chunk.columns, self._plan.clears)
        with batching(writer):
            for row, edge in edges.items():
                try:
                    stored = partial(writer.tx.edge_value, edge.label, edge.id)
                    if values := changes.of(row, stored):
                        writer.set_edge_values(edge, FIRST_ROW, values)
                        writer.stats["relationships_updated"] += 1
                except ValidationError as error:
                    raise table.error(chunk.lines[row], error) from None
