"""Ladybug: typed tables with primary keys, COPY, prepared statements and every core.

ART indexes on other values, and ANALYZE, make no clear difference to these queries.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ladybug

from benchmarks.workload import Params, Row, Table

_TYPES: dict[type, str] = {int: "INT64", float: "DOUBLE", str: "STRING"}


class Database:
    def __init__(self, path: Path) -> None:
        # It takes a thread for each core unless told otherwise.
        self._database = ladybug.Database(path)
        self._connection = ladybug.Connection(self._database)

    def loader(
        self, tables: Sequence[Table], ontology: Sequence[str], data: Path
    ) -> Callable[[], object]:
        def load() -> None:
            for table in tables:
                path = str(table.plain_file(data)).replace("\\", "\\\\").replace("'", "\\'")
                self._connection.execute(_definition(table))
                self._connection.execute(f"COPY {table.name} FROM '{path}' (HEADER = true)")

        return load

    def prepare(self, text: str) -> Callable[[Params], list[Any]]:
        # execute() keeps a prepared statement per text; prepare() is deprecated and no quicker.
        execute = self._connection.execute
        return lambda params: execute(text, params).get_all()

    def row(self, fetched: Any) -> Row:
        return tuple(fetched)

    def close(self) -> None:
        self._connection.close()
        self._database.close()


def _definition(table: Table) -> str:
    columns = [f"{name} {_TYPES[kind]}" for name, kind in table.properties.items()]
    if table.ends:
        kind, key = "REL", f"FROM {table.ends[0]} TO {table.ends[1]}"
    else:
        kind, key = "NODE", f"{table.key[0]} {_TYPES[table.key[1]]} PRIMARY KEY"
    return f"CREATE {kind} TABLE {table.name}({', '.join([key, *columns])})"
