"""Which module reads or writes each format. They are imported when they are needed."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from graphdb.extras import require

if TYPE_CHECKING:
    from graphdb.formats.graphs.view import View
    from graphdb.formats.job import Job
    from graphdb.formats.sources import Source


class Format(NamedTuple):
    module: str  # Under `graphdb.formats`.
    library: str | None = None
    resolved: bool = False  # Whether an export holds inherited values unless it is told otherwise.


# In the order of loading: an ontology comes before the data that may use it.
READERS = {
    "rdf": Format("rdf.reader", "rdflib"),
    "csv": Format("graphs.csv_reader"),
    "jsonl": Format("graphs.json_reader"),
    "apoc": Format("graphs.apoc_csv"),
    "parquet": Format("graphs.parquet_reader", "pyarrow"),
    "graphml": Format("graphs.graphml_reader"),
}
WRITERS = {
    "csv": Format("graphs.csv_writer"),
    "jsonl": Format("graphs.json_writer"),
    "parquet": Format("graphs.parquet_writer", "pyarrow", resolved=True),
    "graphml": Format("graphs.graphml_writer"),
    "turtle": Format("rdf.writer"),
    "dot": Format("graphs.dot_writer"),
    "neo4j": Format("graphs.neo4j_writer", resolved=True),
    "terms": Format("terms_writer"),
}


def load(name: str, job: Job, sources: Sequence[Source], **options: str | None) -> None:
    format_ = READERS[name]
    if format_.library:
        require(format_.library, f"reading {sources[0].name}")
    importlib.import_module(f"graphdb.formats.{format_.module}").load(job, sources, **options)


def write(name: str, view: View, destination: str) -> None:
    format_ = WRITERS[name]
    if format_.library:
        require(format_.library, f"an export to {name}")
    importlib.import_module(f"graphdb.formats.{format_.module}").write(view, destination)
