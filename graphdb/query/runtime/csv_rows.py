"""LOAD CSV as a query runs. The engine opens no file itself: its caller lends it a function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphdb.errors import NotFoundError, ValidationError
from graphdb.query.failures import QueryNotFoundError
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.operators import type_error, type_name
from graphdb.query.runtime.signatures import CsvRow


def load_csv(
    context: Context, url: Any, headers: bool, delimiter: str, is_traced: bool
) -> Iterator[CsvRow]:
    """`is_traced` keeps the row's place in the context, for the message of an error."""
    read_csv = context.library.read_csv
    if read_csv is None:
        raise ValidationError(
            "LOAD CSV is off until you allow a directory: give --import-dir DIR, set import_dir "
            "in graphdb.toml, or call graphdb.open(path, import_dir=DIR)"
        )
    if type(url) is not str:
        raise type_error(f"LOAD CSV needs a String to read from, not {type_name(url)}")

    def warn(message: str) -> None:
        if message not in context.warnings:
            context.warnings.append(message)

    try:
        for row in read_csv(url, headers, delimiter, warn):
            if is_traced:
                context.csv_place = url, row[1]
            yield row
            context.csv_place = None
    except NotFoundError as error:  # Left as it is, it would be taken for a deleted node's.
        raise QueryNotFoundError(str(error), "ArgumentError", None, "runtime") from None
