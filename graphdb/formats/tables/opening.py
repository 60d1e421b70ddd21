"""From what the caller gave, to tables."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from graphdb import extras
from graphdb.errors import ValidationError
from graphdb.formats.sources import Source, source_at, suffix_of
from graphdb.formats.tables import frames
from graphdb.formats.tables.csv_table import CsvTable
from graphdb.formats.tables.json_table import JsonTable
from graphdb.formats.tables.options import FORMATS, Dialect
from graphdb.formats.tables.table import Table
from graphdb.values.types import brief

_SUFFIXES = {name: name for name in FORMATS} | {"ndjson": "jsonl", "tab": "tsv", "xlsm": "xlsx"}
_SAVE_AS = "save it as .xlsx or CSV"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def open_tables(
    stack: ExitStack, given: Any, dialect: Dialect, needed: Collection[str]
) -> list[Table]:
    """They last as long as the stack."""
    paths = given if isinstance(given, list | tuple) and given else [given]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        sources = [stack.enter_context(source_at(path)) for path in paths]
        tables = [_file_table(source, dialect, needed) for source in sources]
    else:
        tables = [_object_table(given)]
        if replace(dialect, decimal=None, date_order=None) != Dialect():
            raise ValidationError(
                "sheet, format, header_line, delimiter and encoding are for files, "
                f"not for {tables[0].name}"
            )
    return [stack.enter_context(closing(table)) for table in tables]


def _file_table(source: Source, dialect: Dialect, needed: Collection[str]) -> Table:
    dialect = replace(dialect, format=_format_of(source, dialect.format))
    if dialect.sheet is not None and dialect.format not in ("xlsx", "json"):
        raise ValidationError(f"{source.name}: --sheet is for workbooks, not {dialect.format}")
    match dialect.format:
        case "json" | "jsonl":
            return JsonTable(source, dialect)
        case "parquet":
            extras.require("pyarrow", "reading Parquet")
            return frames.ParquetTable(source)
        case "xlsx":
            extras.require("openpyxl", "reading a workbook")
            from graphdb.formats.tables.xlsx_table import XlsxTable

            return XlsxTable(source, dialect, needed)
    return CsvTable(source, dialect)


def _format_of(source: Source, given: str | None) -> str:
    """The first bytes count for more than the name, which a pipe doesn't have."""
    start, suffix = source.head(1024), suffix_of(source.name)
    problem = None
    if not start:
        problem = "the file is empty"
    elif start.startswith(_OLD_EXCEL):
        problem = f"this is an old .xls workbook, or one with a password; {_SAVE_AS}, without one"
    elif start.startswith(b"PK") and (b"opendocument" in start or suffix in ("ods", "xlsb")):
        problem = f"OpenDocument and binary workbooks can't be read; {_SAVE_AS}"
    if problem:
        raise ValidationError(f"{source.name}: {problem}")
    if given:
        return given
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    first = start.translate(None, b"\0\xef\xbb\xbf\xfe\xff \t\r\n")
    if first.startswith(b"<"):
        raise ValidationError(f"{source.name}: this is HTML or XML, not a table; {_SAVE_AS}")
    return "json" if first.startswith((b"[{", b'{"', b"[]")) else "csv"


def _object_table(given: Any) -> Table:
    # A library that was never imported has made no frame.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(given, pandas.DataFrame):
        return frames.pandas_table(given)
    if polars and isinstance(given, polars.DataFrame):
        return frames.polars_table(given)
    if polars and isinstance(given, polars.LazyFrame):
        raise ValidationError("a LazyFrame has no rows yet; pass what its collect() gives")
    if hasattr(given, "__arrow_c_stream__"):
        extras.require("pyarrow", "reading Arrow data")
        return frames.ArrowTable(given)
    is_file = hasattr(given, "read")
    if isinstance(given, Iterable) and not (is_file or isinstance(given, bytes | Mapping)):
        return frames.RecordsTable(given)
    raise ValidationError(
        "expected a path, a list of paths, a DataFrame, an Arrow table or a list of dicts, "
        f"got {brief(given)}"
    )
