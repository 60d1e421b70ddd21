"""graphdb, with its defaults: there are no indexes to create."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import graphdb
from benchmarks.workload import Params, Row, Table


class Database:
    def __init__(self, directory: Path) -> None:
        self._environment = graphdb.open(directory / "db")
        self._project = self._environment.project()

    def loader(self, tables: Sequence[Table], data: Path) -> Callable[[], object]:
        return lambda: self._project.import_csv(*(table.neo4j_file(data) for table in tables))

    def prepare(self, text: str) -> Callable[[Params], list[Any]]:
        query, parsed = self._project.query, graphdb.parse_query(text)
        return lambda params: list(query(parsed, params))

    def row(self, fetched: Any) -> Row:
        return tuple(fetched)

    def close(self) -> None:
        self._environment.close()
