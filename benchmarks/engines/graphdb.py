"""graphdb, with its defaults: there are no indexes to create."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import graphdb
from benchmarks.workload import Params, Row, Table


class Database:
    def __init__(self, path: Path) -> None:
        self._environment = graphdb.open(path)
        self._project = self._environment.project()

    def loader(
        self, tables: Sequence[Table], ontology: Sequence[str], data: Path
    ) -> Callable[[], object]:
        def load() -> None:
            with self._environment.transaction():
                for statement in ontology:
                    self._environment.query(statement)
            files = [table.neo4j_file(data) for table in tables if not table.peers_only]
            self._project.import_csv(*files)

        return load

    def prepare(self, text: str) -> Callable[[Params], list[Any]]:
        query, parsed = self._project.query, graphdb.parse_query(text)
        return lambda params: list(query(parsed, params))

    def row(self, fetched: Any) -> Row:
        return tuple(fetched)

    def close(self) -> None:
        self._environment.close()
