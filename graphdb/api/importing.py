"""Running a loader as one statement, and reporting what it did."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from graphdb.api.reports import ImportReport
from graphdb.api.retries import retried
from graphdb.errors import ValidationError, ViolationError
from graphdb.formats.job import Job, Progress
from graphdb.instances.bulk import RowError
from graphdb.instances.writer import GraphWriter
from graphdb.ontology.lexicon import Namespace

_NAMESPACES: tuple[Namespace, ...] = ("class", "property", "relationship")


class _RollBack(Exception):
    pass


@retried
def run(
    writing: Callable[[], AbstractContextManager[GraphWriter]],
    load: Callable[[Job], None],
    progress: Progress,
    *,
    dry_run: bool,
) -> ImportReport:
    """`load` is called again if the database outgrows its map, so it must reopen its input."""
    with suppress(_RollBack), writing() as writer:
        job, before = Job(writer, progress), writer.ontology
        writer.stats |= {"nodes_updated": 0, "relationships_updated": 0}
        try:
            load(job)
        except ValidationError as error:
            # A loader adds the file and the line, and knows only one class of error.
            if isinstance(cause := error.__context__, RowError) and cause.is_violation:
                raise ViolationError(str(error)) from None
            raise
        writer.finish()
        classes, attributes, relationships = (
            [
                name
                for name in writer.ontology.names[each]
                if name not in before.names[each] and (each, name) not in writer.ontology.translated
            ]
            for each in _NAMESPACES
        )
        report = ImportReport(writer.stats, classes, attributes, relationships, job.notes, dry_run)
        if dry_run:
            raise _RollBack
    return report
