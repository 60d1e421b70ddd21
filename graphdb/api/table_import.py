"""A project's method that imports plain tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal

from graphdb.api.common import Common
from graphdb.api.copying import Progress, reporter
from graphdb.api.reports import ImportReport
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.types import flag

Columns = str | Sequence[str] | None


class TableImport(Common):
    def import_table(
        self,
        source: Any,
        *,
        cls: str | None = None,
        key: Columns = None,
        parent: Columns = None,
        class_column: str | None = None,
        as_classes: bool = False,
        relationship: str | None = None,
        start: Columns = None,
        end: Columns = None,
        empty: Literal["keep", "clear"] = "keep",
        types: Mapping[str, str | type] | None = None,
        sheet: str | None = None,
        format: str | None = None,
        header_line: int | None = None,
        delimiter: str | None = None,
        encoding: str | None = None,
        decimal: Literal[".", ","] | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Make an instance, a relationship or a class of each row of a table: of all, or none.

        `source` is a CSV, TSV, JSON, JSON Lines, Parquet or xlsx file or a list of them, a pandas
        or polars DataFrame, an Arrow table, or dicts. With a `key`, a row updates what has it, and
        `empty` says what an empty cell then does. `parent`, `start` and `end` name instances as in
        `"Team.code=team"`. `types` gives columns a type, or `"skip"`. The options from `sheet` to
        `date_order` say how a file is written, where that can't be found out. `progress` is told
        how much is done and how much there is, in bytes or rows.
        """
        require_room_for_numpy()
        from graphdb.api import importing
        from graphdb.formats.tables import options
        from graphdb.formats.tables.loader import Loader
        from graphdb.formats.tables.opening import open_tables

        report, dry_run = reporter(progress), flag(dry_run, "dry_run")
        plan = options.checked_plan(
            cls, key, parent, class_column, as_classes, relationship, start, end, empty, types
        )
        dialect = options.checked_dialect(
            format, sheet, header_line, delimiter, encoding, decimal, date_order
        )
        self._handle.check_writable()
        with ExitStack() as stack:
            tables = open_tables(stack, source, dialect, plan.needed_columns)
            loader = Loader(tables, plan, dialect, report)
            return importing.run(self._writing, loader.load, report, dry_run=dry_run)
