"""Importing RDF: RDFS and OWL ontologies, and plain data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from graphdb.errors import ValidationError
from graphdb.formats.job import Job
from graphdb.formats.rdf import declaring, document, parsing, roles
from graphdb.formats.rdf.individuals import Individuals
from graphdb.formats.rdf.links import Links
from graphdb.formats.rdf.naming import Naming, kept_iris
from graphdb.formats.rdf.schema import Schema
from graphdb.formats.rdf.tally import Tally, printable
from graphdb.formats.rdf.terms import Terms
from graphdb.formats.rdf.triples import Triples, temporary_triples
from graphdb.formats.rdf.values import Values
from graphdb.formats.sources import Source


def load(job: Job, sources: Sequence[Source], *, syntax: str | None, namespace: str | None) -> None:
    """The files are read as one graph. `namespace` is the one whose names get no prefix."""
    tally, total, reached = Tally(), sum(source.size for source in sources), 0

    def advance(share: float) -> None:
        nonlocal reached
        reached = max(reached, min(int(share * total), total))
        job.progress(reached, total)

    def reading(before: int, position: int) -> None:
        advance(0.6 * (before + position) / (total or 1))  # Parsing is about that much of the work.

    with temporary_triples() as triples:
        before = 0
        for source in sources:
            with source.open() as file:
                read = document.Document(source, file, triples, tally, partial(reading, before))
                parsing.parse(read, syntax)
            if not read.count:
                tally.add("found no statements in files", source.name)
            before += source.size
        triples.seal()
        try:
            _write(job, triples, namespace, tally, lambda share: advance(0.6 + 0.4 * share))
        except ValidationError as error:
            error.args = (f"{', '.join(source.name for source in sources)}: {error}",)
            raise
    job.notes += tally.notes()
    job.progress(total, total)


def _write(
    job: Job, triples: Triples, main: str | None, tally: Tally, progress: Callable[[float], None]
) -> None:
    writer = job.writer
    known = kept_iris(writer.ontology)
    schema = Schema(triples, known, tally)
    naming = Naming(triples, schema, writer.ontology, known, main)
    if naming.guess:
        job.notes.append(f"took {printable(naming.guess)} for the main namespace")
    roles.set_aside(triples, schema, naming, tally)

    values = Values(triples, tally)
    terms = Terms(writer, schema, naming, known, values, tally)
    declaring.declare_classes(writer, schema, terms, naming, tally)
    declaring.declare_properties(writer, schema, terms, values, tally)

    individuals = Individuals(writer, triples, schema, terms, naming, tally)
    individuals.load(lambda share: progress(share / 2))
    Links(writer, triples, terms, tally).load(individuals.bulk, lambda n: progress(0.5 + n / 2))
    declaring.finish(schema, terms)
    terms.add_labels()
