"""Triples between individuals as relationships.

A triple, its repeats and its inverse are one relationship, unless they are reified: then each
reification is one, with its literals as values.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from graphdb.errors import ValidationError
from graphdb.formats.rdf.individuals import BATCH, about_node, columns, is_same
from graphdb.formats.rdf.roles import REIFYING
from graphdb.formats.rdf.schema import nodes
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.terms import Terms
from graphdb.formats.rdf.triples import Description, Triples
from graphdb.formats.rdf.values import Values
from graphdb.formats.rdf.vocabulary import RECIPROCAL_VALUES, TYPE
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.instances.writer import GraphWriter
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.values.refs import EdgeRef

_LINKS = """
WITH ends AS (
    SELECT links.*, links.rowid AS position, a.nref AS a, coalesce(term, b.nref) AS b,
        a.is_old AND (term IS NOT NULL OR b.is_old) AS is_old
    FROM links JOIN instances a ON a.node = links.s LEFT JOIN instances b ON b.node = links.o
), pairs AS (
    SELECT *, CASE WHEN is_symmetric THEN a > b ELSE is_reversed END AS is_swapped FROM ends
)
SELECT label, CASE WHEN is_swapped THEN b ELSE a END, CASE WHEN is_swapped THEN a ELSE b END,
    is_old, a, b, is_reversed, pairs.s, statement
FROM pairs LEFT JOIN reified USING (s, p, o) WHERE b IS NOT NULL
ORDER BY 1, 2, 3, position, reified.rowid
"""


class _Pair(NamedTuple):
    subject: str
    start: int
    end: int
    rows: dict[int, dict[int, Any]]  # The values of FIRST_ROW and SECOND_ROW.


class Links:
    def __init__(self, writer: GraphWriter, triples: Triples, terms: Terms, tally: Tally) -> None:
        self._writer, self._triples, self._terms, self._tally = writer, triples, terms, tally
        self._values = Values(triples, tally)

    def load(self, bulk: BulkWriter, progress: Callable[[float], None]) -> None:
        sql = self._triples.sql
        (total,) = sql.execute("SELECT count(*) FROM links").fetchone()
        (unused,) = sql.execute("SELECT count(DISTINCT statement) FROM reified").fetchone()
        done = 0
        for label, of_label in groupby(sql.execute(_LINKS), lambda row: row[0]):
            batch: list[_Pair] = []
            for _, alike in groupby(of_label, lambda row: row[1:3]):
                rows = list(alike)
                reified = {row[-1]: row for row in rows if row[-1] is not None}
                unused -= len(reified)
                try:
                    pairs = [self._pair(*row[4:]) for row in reified.values() or rows[:1]]
                    batch += self._not_yet_there(label, pairs) if rows[0][3] else pairs
                except ValidationError as error:
                    raise about_node(rows[0][-2], error) from None
                if not (done := done + 1) % BATCH:
                    progress(done / total)
                if len(batch) >= BATCH:
                    self._create(bulk, label, batch)
                    batch = []
            self._create(bulk, label, batch)
        bulk.flush()
        what = "left out statements about statements that are no relationships"
        self._tally.add(what, count=max(unused, 0))

    def _pair(
        self, a: int, b: int, is_reversed: bool, subject: str, statement: str | None
    ) -> _Pair:
        near: dict[int, Any] = {}
        far: dict[int, Any] = {}
        if statement is not None:
            about = self._triples.describe(statement)
            near = self._read(about)
            for node in nodes(about, RECIPROCAL_VALUES):
                far |= self._read(self._triples.describe(node))
        if is_reversed:
            a, b, near, far = b, a, far, near
        return _Pair(subject, a, b, {FIRST_ROW: near, SECOND_ROW: far})

    def _read(self, about: Description) -> dict[int, Any]:
        values = {}
        for predicate, objects in about.items():
            if predicate not in REIFYING and predicate not in (TYPE, RECIPROCAL_VALUES):
                value, targets = self._values.read(objects)
                self._tally.add("left out links from relationships", count=len(targets))
                if value is not None:
                    attribute = self._terms.get("property", predicate)
                    values[attribute] = self._terms.fitted(attribute, value)
        return values

    def _not_yet_there(self, label: int, pairs: list[_Pair]) -> list[_Pair]:
        """Of the pairs between two nodes. If there is one and one is given, that is updated."""
        writer, tx = self._writer, self._writer.tx
        ends = {(pairs[0].start, pairs[0].end)}
        if writer.ontology.reciprocal(label) == label:
            ends.add((pairs[0].end, pairs[0].start))
        edges = [
            EdgeRef(pair, label, start, end)
            for start, end in sorted(ends)
            for _, pair in tx.rows_to(label, FIRST_ROW, start, end)
        ]
        if len(pairs) == len(edges) == 1:
            if changes := self._changes(edges[0], pairs[0]):
                for row, values in changes.items():
                    writer.set_edge_values(edges[0], row, values)
                writer.stats["relationships_updated"] += 1
                writer.check_constraints()
            return []
        missing = []
        # One with fewer values fits more edges, so it chooses later.
        for pair in sorted(pairs, key=lambda each: -sum(map(len, each.rows.values()))):
            if edge := next((each for each in edges if not self._changes(each, pair)), None):
                edges.remove(edge)
            else:
                missing.append(pair)
        return missing

    def _changes(self, edge: EdgeRef, pair: _Pair) -> dict[int, dict[int, Any]]:
        stored = self._writer.tx.edge_value
        return {
            row: values
            for row, values in pair.rows.items()
            if not all(is_same(stored(edge.label, edge.id, a, row), v) for a, v in values.items())
        }

    def _create(self, bulk: BulkWriter, label: int, batch: list[_Pair]) -> None:
        if not batch:
            return
        writer = self._writer
        in_bulk = writer.ontology.joins_instances(label) and all(each.end > 0 for each in batch)
        if in_bulk:
            starts, ends = np.array([(each.start, each.end) for each in batch], np.int64).T.copy()
            values = columns([each.rows[FIRST_ROW] for each in batch], writer.ontology.name)
            try:
                bulk.add_relationships(writer.ontology.name(label), starts, ends, values)
            except RowError as error:
                raise about_node(batch[error.row].subject, error) from None
            if not any(each.rows[SECOND_ROW] for each in batch):
                return
            bulk.flush()
        for pair_id, pair in enumerate(batch, writer.tx.last_pair_id() - len(batch) + 1):
            try:
                if in_bulk:
                    edge = EdgeRef(pair_id, label, pair.start, pair.end)
                else:
                    edge = writer.connect(label, pair.start, pair.end)
                    writer.set_edge_values(edge, FIRST_ROW, pair.rows[FIRST_ROW])
                writer.set_edge_values(edge, SECOND_ROW, pair.rows[SECOND_ROW])
                writer.check_constraints()
            except ValidationError as error:
                raise about_node(pair.subject, error) from None
