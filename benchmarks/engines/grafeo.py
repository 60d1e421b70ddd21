"""Grafeo: a database file, batch creation and property indexes. It caches plans by their text.

Its indexes serve equality, so it gets one on each value that a query looks up.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import grafeo

from benchmarks.workload import Params, Row, Table


class Database:
    def __init__(self, path: Path) -> None:
        self._database = grafeo.GrafeoDB(str(path))

    def loader(
        self, tables: Sequence[Table], ontology: Sequence[str], data: Path
    ) -> Callable[[], object]:
        keys = {table.name: table.key[1] for table in tables}
        # Its CSV import reads nodes only.
        contents = [(table, _read(table, keys, data)) for table in tables]

        def load() -> None:
            ids: dict[str, dict[int | str, int]] = {}
            for table, rows in contents:
                if table.ends:
                    start, end = (ids[label] for label in table.ends)
                    self._database.batch_create_edges(
                        [(start[a], end[b], table.name, values) for a, b, values in rows]
                    )
                else:
                    created = self._database.batch_create_nodes_with_props(table.name, rows)
                    found = (row[table.key[0]] for row in rows)
                    ids[table.name] = dict(zip(found, created, strict=True))
            nodes = [table for table in tables if not table.ends]
            for name in {name for table in nodes for name in (table.key[0], *table.indexed)}:
                self._database.create_property_index(name)

        return load

    def prepare(self, text: str) -> Callable[[Params], list[Any]]:
        execute = self._database.execute_cypher
        return lambda params: execute(text, params).to_list()

    def row(self, fetched: Any) -> Row:
        return tuple(fetched.values())

    def close(self) -> None:
        self._database.close()


def _read(table: Table, keys: dict[str, type], data: Path) -> list[Any]:
    """A node as its properties, and a relationship as its two ends and its properties."""

    def values(cells: list[str]) -> Params:
        typed = zip(table.properties.items(), cells, strict=True)
        return {name: kind(cell) for (name, kind), cell in typed if cell}

    with table.plain_file(data).open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        if table.ends:
            start, end = (keys[label] for label in table.ends)
            return [(start(row[0]), end(row[1]), values(row[2:])) for row in rows]
        name, kind = table.key
        return [{name: kind(row[0])} | values(row[1:]) for row in rows]
