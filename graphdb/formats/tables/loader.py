"""Importing tables in two passes. The first needs no database, so no lock is held for it."""

from __future__ import annotations

from functools import partial

from graphdb.formats.job import Job, Progress
from graphdb.formats.tables import classes, edges, nodes
from graphdb.formats.tables.options import Dialect, Plan
from graphdb.formats.tables.readings import settle
from graphdb.formats.tables.rows import Rows
from graphdb.formats.tables.survey import Survey
from graphdb.formats.tables.table import Table


class Loader:
    def __init__(
        self, tables: list[Table], plan: Plan, dialect: Dialect, progress: Progress
    ) -> None:
        self._tables, self._plan, self._dialect, self._progress = tables, plan, dialect, progress
        self._report(0, 0, 0)
        self._surveys = [
            Survey(table, plan, partial(self._report, 0, at)) for at, table in enumerate(tables)
        ]
        for survey in self._surveys:
            if plan.as_classes and survey.rows:
                survey.require(classes.name_column(plan))

    def load(self, job: Job) -> None:
        plan, surveys = self._plan, self._surveys
        settled = settle(job.writer, surveys, plan, self._dialect)
        tables = [
            Rows(survey, readings, partial(self._report, 1, at))
            for at, (survey, readings) in enumerate(zip(surveys, settled, strict=True))
        ]
        if any(survey.rows for survey in surveys):
            self._write(job, tables)
        job.notes[:0] = [note for table in self._tables for note in table.notes]
        self._report(1, len(tables), 0)

    def _write(self, job: Job, tables: list[Rows]) -> None:
        if self._plan.as_classes:
            classes.load(job, self._plan, tables)
        elif self._plan.relationship:
            edges.load(job, self._plan, tables)
        else:
            class_cells = {cell for survey in self._surveys for cell in survey.class_cells}
            nodes.load(job, self._plan, tables, class_cells)

    def _report(self, passes_done: int, tables_done: int, done: int) -> None:
        """Each pass counts for half."""
        sizes = [table.size for table in self._tables]
        total = sum(sizes)
        done = min(sum(sizes[:tables_done]) + done, total)
        self._progress((passes_done * total + done) // 2, total)
