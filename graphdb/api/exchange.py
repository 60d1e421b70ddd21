"""A project's methods that move whole graphs in and out. Each imports its format late."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any, Literal

from graphdb.api.common import Common
from graphdb.api.copying import Progress, refuse_inside, reporter
from graphdb.api.reports import ExportReport, ImportReport
from graphdb.errors import ValidationError, did_you_mean
from graphdb.extras import require
from graphdb.instances.graph import Graph
from graphdb.ontology import usage
from graphdb.storage.failures import translated
from graphdb.storage.keys import Count
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.types import FilePath, brief, checked_path, flag

if TYPE_CHECKING:
    from graphdb.formats.job import Job
    from graphdb.formats.sources import Source

Values = Literal["local", "resolved"]

_RDF_SYNTAXES = ("turtle", "ntriples", "nquads", "n3", "trig", "rdfxml", "jsonld")
GRAPH_FORMATS = ("csv", "jsonl", "apoc", "parquet", "graphml", "rdf", *_RDF_SYNTAXES)
EXPORT_FORMATS = ("csv", "jsonl", "parquet", "graphml", "turtle", "dot", "neo4j", "terms")
VALUES = ("local", "resolved")


class GraphExchange(Common):
    def import_graph(
        self,
        *sources: Any,
        format: str | None = None,
        namespace: str | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Add the nodes and relationships of files, directories or NetworkX graphs: all, or none.

        Each file's name and content tell its format, unless `format` does. `namespace` is the
        main one of an RDF ontology. `progress` is told the bytes read and the bytes in all.
        """
        require_room_for_numpy()
        from graphdb.api import importing
        from graphdb.formats.graphs import detect, networkx_graphs, registry
        from graphdb.formats.sources import source_at

        report, dry_run = reporter(progress), flag(dry_run, "dry_run")
        if format is not None:
            _choice(format, "format", GRAPH_FORMATS)
        if not isinstance(namespace, str | None):
            raise ValidationError(f"namespace must be an IRI, not {brief(namespace)}")
        if not sources:
            raise ValidationError("name at least one file to import")
        graphs = [each for each in sources if networkx_graphs.is_graph(each)]
        paths = [_path(each) for each in sources if not networkx_graphs.is_graph(each)]
        syntax = format if format in _RDF_SYNTAXES else None
        files: dict[str, list[Source]] = {name: [] for name in registry.READERS}

        def load(job: Job) -> None:
            done, total = 0, sum(source.size for each in files.values() for source in each)
            for name, group in files.items():
                size = sum(source.size for source in group)
                job.progress = _part_of(report, done, size, total)
                if name == "rdf" and group:
                    registry.load(name, job, group, syntax=syntax, namespace=namespace)
                elif group:
                    registry.load(name, job, group)
                done += size
            job.progress = report
            for graph in graphs:
                networkx_graphs.load(job, graph)

        # Pipes are read first, so that no lock waits on one, and a second try finds their bytes.
        with ExitStack() as stack:
            for path in (file for given in paths for file in detect.files_in(given)):
                source = stack.enter_context(source_at(path))
                files["rdf" if syntax else format or detect.format_of(source)].append(source)
            if namespace is not None and not files["rdf"]:
                raise ValidationError("a namespace is for RDF, and none of the files is RDF")
            return importing.run(self._writing, load, report, dry_run=dry_run)

    def import_csv(self, *paths: FilePath, progress: Progress | None = None) -> dict[str, int]:
        """`import_graph` for CSV files with Gremlin or Neo4j headers. Returns only the counts."""
        return self.import_graph(*map(_path, paths), format="csv", progress=progress).stats

    def export(
        self,
        destination: FilePath,
        to: str,
        *,
        values: Values | None = None,
        progress: Progress | None = None,
    ) -> ExportReport:
        """Write one snapshot of the project, or for `terms` the ontology, in another format.

        `destination` is a file, or for csv, parquet and neo4j a new or empty directory. With
        `values="resolved"`, the default for parquet and neo4j, nodes also get their superclasses
        and inherited values. `progress` is told the elements written and the elements in all.
        """
        from graphdb.formats.graphs import registry
        from graphdb.formats.graphs.view import View

        path, report = checked_path(destination), reporter(progress)
        _choice(to, "to", EXPORT_FORMATS)
        resolved = registry.WRITERS[to].resolved
        if values is not None:
            resolved = _choice(values, "values", VALUES) == "resolved"
        self._handle.check_open()
        if path != "-":
            refuse_inside(self._handle, path)
        with ExitStack() as stack:
            if to == "terms":
                catalog = self._handle.database.catalog
                stack.enter_context(translated(catalog.store.path))
                tx = stack.enter_context(closing(catalog.store.read()))
                ontology = catalog.as_of(tx)
                graph = Graph(tx, ontology, ontology.home)
            else:
                graph = stack.enter_context(self._reading())
            view = View(graph, report, resolved=resolved)
            registry.write(to, view, path)
            if to == "turtle" and (count := self._environment_connections()):
                view.note(f"left out the environment's own connections: {count:,}")
            if to not in ("terms", "turtle") and (count := len(graph.ontology.translations)):
                view.note(f"left out the names in languages of the ontology's nodes: {count:,}")
            counts = (0, 0) if to == "terms" else (view.vertex_count, view.edge_count)
            return ExportReport(*counts, view.notes())

    def _environment_connections(self) -> int:
        store = self._handle.database.catalog.store
        with translated(store.path), closing(store.read()) as tx:
            return sum(tx.count(Count.PAIRS, label) for label in usage.connection_labels(tx))

    def to_networkx(self, *, values: Values = "local") -> Any:
        """The project as a `networkx.MultiDiGraph`, whose nodes are nrefs and keys are ids.

        A node's attributes are its values and `labels`; an edge's are its values and `type`.
        """
        resolved = _choice(values, "values", VALUES) == "resolved"
        require("networkx", "to_networkx()")
        from graphdb.formats.graphs import networkx_graphs
        from graphdb.formats.graphs.view import View

        with self._reading() as graph:
            return networkx_graphs.build(View(graph, reporter(None), resolved=resolved))


def _choice(given: object, argument: str, choices: Iterable[str]) -> str:
    if isinstance(given, str) and given in choices:
        return given
    hint = did_you_mean(given, choices) if isinstance(given, str) else ""
    raise ValidationError(
        f"{argument} must be one of {', '.join(choices)}, not {brief(given)}{hint}"
    )


def _path(given: object) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ValidationError(
            f"expected the path of a file or a NetworkX graph, got {brief(given)}; "
            "import_table takes tables"
        )
    return os.fsdecode(given)


def _part_of(report: Progress, start: int, size: int, total: int) -> Callable[[int, int], None]:
    return lambda done, of: report(start + (size * done // of if of else 0), total)
