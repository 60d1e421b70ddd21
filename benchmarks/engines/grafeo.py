"""Grafeo: a database file, batch creation and a property index. It caches plans by their text.

Its indexes serve equality, so those on other values than the id make no difference here.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import grafeo

from benchmarks.workload import Params, Row, Table


class Database:
    def __init__(self, directory: Path) -> None:
        self._database = grafeo.GrafeoDB(str(directory / "db.grafeo"))

    def loader(self, tables: Sequence[Table], data: Path) -> Callable[[], object]:
        # Its CSV import reads nodes only.
        contents = [(table, _read(table, data)) for table in tables]

        def load() -> None:
            ids: dict[str, dict[int, int]] = {}
            for table, rows in contents:
                if table.ends:
                    start, end = (ids[label] for label in table.ends)
                    self._database.batch_create_edges(
                        [(start[a], end[b], table.name, values) for a, b, values in rows]
                    )
                else:
                    created = self._database.batch_create_nodes_with_props(table.name, rows)
                    ids[table.name] = dict(zip((row["id"] for row in rows), created, strict=True))
            self._database.create_property_index("id")

        return load

    def prepare(self, text: str) -> Callable[[Params], list[Any]]:
        execute = self._database.execute_cypher
        return lambda params: execute(text, params).to_list()

    def row(self, fetched: Any) -> Row:
        return tuple(fetched.values())

    def close(self) -> None:
        self._database.close()


def _read(table: Table, data: Path) -> list[Any]:
    """A node as its properties, and a relationship as its two ends and its properties."""

    def values(cells: list[str]) -> Params:
        typed = zip(table.properties.items(), cells, strict=True)
        return {name: kind(cell) for (name, kind), cell in typed}

    with table.plain_file(data).open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        if table.ends:
            return [(int(row[0]), int(row[1]), values(row[2:])) for row in rows]
        return [{"id": int(row[0])} | values(row[1:]) for row in rows]
