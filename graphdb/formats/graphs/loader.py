"""Writing vertices and edges that come one at a time, in any order, as batches."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from graphdb.errors import NotFoundError, ValidationError
from graphdb.formats.graphs.elements import Edge, OntologyEnd, Vertex
from graphdb.formats.graphs.spill import IdMap, Queue
from graphdb.formats.job import Job
from graphdb.instances import connections, naming
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.values.languages import Translations
from graphdb.values.types import brief

# A batch has a cell for each row and each name in it, however few rows use the name.
MOST_CELLS = 1 << 19


class Named(Protocol):
    @property
    def name(self) -> str: ...


class _Batch:
    def __init__(self) -> None:
        self.places: list[tuple[str, int | str]] = []
        self.rows: list[dict[str, Any]] = []
        self.names: dict[str, Any] = {}

    def add(self, where: str, element: Vertex | Edge) -> None:
        self.places.append((where, element.place))
        self.rows.append(element.values)
        self.names.update(element.values)

    def cells(self) -> int:
        return len(self.rows) * (len(self.names) + 8)

    def columns(self) -> dict[str, Any]:
        return {name: [row.get(name) for row in self.rows] for name in self.names}


class Loader:
    """Ids are compared as text, and are shared by all that one loader is given."""

    def __init__(self, job: Job) -> None:
        self._writer = job.writer
        self._bulk = BulkWriter(job.writer)
        self._nrefs = IdMap()
        self._vertices = _Batch()
        self._labels: dict[str, tuple[str, ...]] = {}  # Of those vertices, by id.
        self._names: dict[int, Translations] = {}  # Of those that have any, by row.
        self._edges: dict[str, tuple[_Batch, list[tuple[int, int]]]] = {}
        self._edge_cells = 0
        self._early = Queue[tuple[str, Edge]]()  # These came before one of their ends.
        self._special = Queue[tuple[str, Edge]]()  # A batch can't hold these.
        for each in self._nrefs, self._early, self._special:
            weakref.finalize(self, each.close)

    def add(self, source: Named, elements: Iterable[Vertex | Edge], unit: str = "line") -> None:
        """`unit` is what the elements' places count."""
        where = f"{source.name}, {unit}".rstrip()
        for element in elements:
            if isinstance(element, Vertex):
                self._add_vertex(where, element)
            elif (
                element.reciprocal_values
                or element.template
                or OntologyEnd
                in (
                    type(element.start),
                    type(element.end),
                )
            ):
                self._special.append((where, element))
            elif not self._add_edge(where, element):
                self._early.append((where, element))

    def finish(self) -> None:
        self._write_vertices()
        for where, edge in self._early:
            if not self._add_edge(where, edge):
                for end in edge.start, edge.end:
                    self._instance(where, edge, end)
        self._write_edges()
        self._bulk.flush()
        for where, edge in self._special:
            try:
                self._write_special(where, edge)
            except RowError as error:
                raise _error(where, edge.place, error) from None

    def _add_vertex(self, where: str, vertex: Vertex) -> None:
        id_ = str(vertex.id)
        if id_ in self._labels or self._nrefs.get(id_):
            raise _error(where, vertex.place, f"an earlier node has the id {brief(vertex.id)} too")
        if vertex.names:
            self._names[len(self._labels)] = vertex.names
        self._labels[id_] = tuple(vertex.labels)
        self._vertices.add(where, vertex)
        if self._vertices.cells() >= MOST_CELLS:
            self._write_vertices()

    def _write_vertices(self) -> None:
        if batch := self._vertices if self._labels else None:
            try:
                nrefs = self._bulk.add_instances(list(self._labels.values()), batch.columns())
            except RowError as error:
                raise _error(*batch.places[error.row], error) from None
            self._nrefs.update(dict(zip(self._labels, nrefs, strict=True)))
            for row, translations in self._names.items():
                for tag, names in translations.items():
                    naming.set_names(self._writer, nrefs[row], tag, names)
            self._vertices, self._labels, self._names = _Batch(), {}, {}

    def _add_edge(self, where: str, edge: Edge) -> bool:
        """False if an end has not been written yet."""
        if len(self._labels) > 1000:  # With fewer, nodes and edges may be taking turns.
            self._write_vertices()
        start, end = self._nrefs.get(str(edge.start)), self._nrefs.get(str(edge.end))
        if start is None or end is None:
            return False
        if edge.type not in self._edges:
            self._edges[edge.type] = _Batch(), []
        batch, ends = self._edges[edge.type]
        before = batch.cells()
        batch.add(where, edge)
        ends.append((start, end))
        self._edge_cells += batch.cells() - before
        if self._edge_cells >= MOST_CELLS:
            self._write_edges()
        return True

    def _write_edges(self) -> None:
        for type_, (batch, ends) in self._edges.items():
            starts, stops = np.array(ends, np.int64).T.copy()
            try:
                self._bulk.add_relationships(type_, starts, stops, batch.columns())
            except RowError as error:
                raise _error(*batch.places[error.row], error) from None
        self._edges, self._edge_cells = {}, 0

    def _write_special(self, where: str, edge: Edge) -> None:
        writer = self._writer
        start, end = (
            each if isinstance(each, OntologyEnd) else self._instance(where, edge, each)
            for each in (edge.start, edge.end)
        )
        try:
            label = writer.mention("relationship", edge.type)
            source = self._end(start, writer.ontology.reciprocal(label), edge)
            target = self._end(end, label, edge)
            if edge.template and edge.template not in writer.ontology.names["template"]:
                raise NotFoundError(
                    f"there is no template {edge.template!r}; declare it, or found the database "
                    "on the ontology's `terms` export"
                )
            values = edge.values, edge.reciprocal_values
            connections.add(writer, source, label, target, None, *values, edge.template)
            writer.check_constraints()
        except (ValidationError, NotFoundError) as error:
            raise RowError(0, error) from None

    def _end(self, end: int | OntologyEnd, label: int | None, edge: Edge) -> int | str:
        """The end that a label leads to, as the API would name it."""
        ontology = self._writer.ontology
        kind = end.kind if isinstance(end, OntologyEnd) else "instance"
        if kind != ontology.target_kind(label):
            raise ValidationError(
                f"this end of {edge.type!r} is of kind {kind}, but the relationship is not "
                "declared so; found the database on the ontology's `terms` export"
            )
        if not isinstance(end, OntologyEnd):
            return end
        if kind == "category":
            for nref, record in ontology.records.items():
                if record.kind == kind and ontology.name(nref) == end.name:
                    return nref
            raise NotFoundError(f"there is no category {end.name!r}")
        return end.name

    def _instance(self, where: str, edge: Edge, id_: object) -> int:
        nref = self._nrefs.get(str(id_))
        if nref is None:
            cause = (
                f"no node has the id {brief(id_)}; ids last for one import, "
                "so name the files of nodes and of edges in the same command"
            )
            raise _error(where, edge.place, cause)
        return nref


def _error(where: str, place: int | str, cause: object) -> ValidationError:
    return ValidationError(f"{where} {place}: {cause}")
