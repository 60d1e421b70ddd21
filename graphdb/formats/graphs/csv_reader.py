"""Loading node and edge CSV files, with Gremlin's headers or neo4j-admin's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from graphdb.errors import ValidationError
from graphdb.formats.cells import parse_column
from graphdb.formats.delimited import Batch, Cells, Reader
from graphdb.formats.formulas import unguard
from graphdb.formats.graphs.csv_cells import unescape_name
from graphdb.formats.graphs.csv_header import Column, Header, read_header
from graphdb.formats.graphs.id_space import IdSpace
from graphdb.formats.job import Job
from graphdb.formats.sources import Source
from graphdb.formats.spans import Spans
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.storage.arrays import Ints
from graphdb.storage.bulk import Values
from graphdb.values.types import brief

# Each batch of nodes is merged into the value index, so few large ones are best. Edges wait in
# the writer anyway, and small batches of them stay in the processor's cache.
NODE_BATCH_BYTES = 1 << 24
EDGE_BATCH_BYTES = 1 << 19

IdSpaces = defaultdict[str, IdSpace]


def load(job: Job, sources: Sequence[Source]) -> None:
    """Write the files' nodes, and then their edges. Every header is checked before a row is."""
    if not sources:
        raise ValidationError("name at least one file to import")
    bulk, report = BulkWriter(job.writer), job.progress
    spaces: IdSpaces = defaultdict(IdSpace)
    files = [_GraphFile(source, bulk, spaces) for source in sources]
    done, total = 0, sum(source.size for source in sources)
    report(done, total)
    for file in sorted(files, key=lambda file: file.header.holds_edges):
        with file.source.open() as stream:
            reader = Reader(file.source, stream)
            size = EDGE_BATCH_BYTES if file.header.holds_edges else NODE_BATCH_BYTES
            # Neptune ignores spaces around a cell, and neo4j-admin keeps them.
            for batch in reader.batches(size, trim=file.header.gremlin or reader.is_spaced):
                file.write(batch)
                report(min(done + reader.position, total), total)
        if reader.decoder.is_guessed:
            job.notes.append(f"{file.source.name} is not UTF-8, so it was read as Windows-1252")
        done += file.source.size
    report(total, total)
    bulk.flush()


class _GraphFile:
    """Writes one file's rows. `spaces` maps ids to nrefs, and is shared by all the files."""

    def __init__(self, source: Source, bulk: BulkWriter, spaces: IdSpaces) -> None:
        self.source = source
        self._bulk = bulk
        self._spaces = spaces
        with source.open() as stream:
            reader = Reader(source, stream)
        self.header: Header = read_header(source, reader.header_line, reader.header)

    def write(self, batch: Batch) -> None:
        for position in self.header.untitled:
            for line, cell in zip(batch.lines, batch.columns[position], strict=True):
                if cell and cell.strip():
                    cause = (
                        f"field {position + 1} holds {brief(cell)}, but has no name in the header"
                    )
                    raise self.source.error(line, cause)
        values = {}
        for name, column in self.header.properties.items():
            try:
                values[name] = self._values(column, batch.columns[column.position])
            except RowError as error:
                raise self.source.error(batch.lines[error.row], error, column.title) from None
        if self.header.holds_edges:
            self._write_edges(batch, values)
        else:
            self._write_nodes(batch, values)

    def _values(self, column: Column, cells: Cells) -> Values:
        if self.header.escaped and _may_be_guarded(cells):
            cells = [cell and unguard(cell) for cell in cells]
        if column.holds_strings:
            return [column.parser(cell) if cell else None for cell in cells]
        return parse_column(column.parser, cells)

    def _names(self, cell: str | None, delimiter: str | None = None) -> tuple[str, ...]:
        """The labels in a cell, or without a delimiter its one name."""
        text = unguard(cell) if cell and self.header.escaped else cell or ""
        names = filter(None, map(str.strip, text.split(delimiter) if delimiter else [text]))
        return tuple(map(unescape_name, names) if self.header.escaped else names)

    def _write_nodes(self, batch: Batch, values: dict[str, Values]) -> None:
        ids, labels = self.header.roles.get("id"), self.header.roles.get("label")
        if ids is not None:
            self._check_new_ids(batch, ids)
        cells = [None] * len(batch.lines) if labels is None else batch.columns[labels.position]
        classes = {cell: self._names(cell, self.header.array_delimiter) for cell in set(cells)}
        try:
            nrefs = self._bulk.add_instances([classes[cell] for cell in cells], values)
        except RowError as error:
            raise self.source.error(batch.lines[error.row], error) from None
        if ids is not None:
            self._spaces[ids.space].add(batch.columns[ids.position], nrefs)

    def _check_new_ids(self, batch: Batch, column: Column) -> None:
        known = self._spaces[column.space]
        ids = batch.columns[column.position]
        if all(ids) and not any(map(str.isspace, filter(None, ids))) and known.are_new(ids):
            return
        seen: set[str] = set()
        for line, cell in zip(batch.lines, ids, strict=True):
            if not cell or cell.isspace():
                raise self.source.error(line, "the id is empty", column.title)
            if cell in seen or cell in known:
                cause = f"an earlier node has the id {brief(cell)} too"
                raise self.source.error(line, cause, column.title)
            seen.add(cell)

    def _write_edges(self, batch: Batch, values: dict[str, Values]) -> None:
        starts = self._nrefs(batch, self.header.roles["start"])
        ends = self._nrefs(batch, self.header.roles["end"])
        column = self.header.roles["type"]
        for cell, rows in _group(batch.columns[column.position]).items():
            name = "".join(self._names(cell))
            if not name:
                raise self.source.error(batch.lines[rows[0]], "the edge has no type", column.title)
            if self.header.gremlin and ";" in name:
                cause = f"an edge has one label, not {brief(name)}"
                raise self.source.error(batch.lines[rows[0]], cause, column.title)
            try:
                if len(rows) == len(batch.lines):
                    self._bulk.add_relationships(name, starts, ends, values)
                else:
                    own = {key: _taken(cells, rows) for key, cells in values.items()}
                    self._bulk.add_relationships(name, starts.take(rows), ends.take(rows), own)
            except RowError as error:
                raise self.source.error(batch.lines[rows[error.row]], error) from None

    def _nrefs(self, batch: Batch, column: Column) -> Ints:
        cells = batch.columns[column.position]
        try:
            return self._spaces[column.space].find(cells)
        except KeyError as error:
            (cell,) = error.args
            cause = self._why_dangling(cell, column.space) if cell else "the id is empty"
            raise self.source.error(batch.lines[cells.index(cell)], cause, column.title) from None

    def _why_dangling(self, cell: str, space: str) -> str:
        cause = f"no node has the id {brief(cell)}" + (
            f" in the id space {space!r}" if space else ""
        )
        if cell.strip() in self._spaces[space]:
            return f"{cause}; remove the spaces around it"
        for other, ids in self._spaces.items():
            if cell in ids:
                where = f"the id space {other!r}" if other else "a file without an id space"
                return f"{cause}, but one in {where} has"
        return f"{cause}; ids last for one import, so name the node files in the same command"


def _may_be_guarded(cells: Cells) -> bool:
    return not isinstance(cells, Spans) or ord("'") in cells.data.take(cells.starts)


def _group(cells: Cells) -> dict[str | None, Ints]:
    """The rows of each distinct cell."""
    if isinstance(cells, Spans) and cells.only is not None:
        return {cells.only: np.arange(len(cells))}
    code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    codes = np.fromiter(map(code_of.__getitem__, cells), np.min_scalar_type(len(code_of)))
    rows = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    return dict(zip(code_of, rows, strict=True))


def _taken(values: Values, rows: Ints) -> Values:
    if isinstance(values, np.ndarray):
        return values.take(rows)
    return [values[row] for row in rows.tolist()]
