"""Kelvin Lawrence's air-routes graph (Apache-2.0), from its two Gremlin CSV files."""

import csv
from pathlib import Path

from benchmarks.workload import Table

FILES = ("nodes.csv", "edges.csv")
_CODE = ("code", str)

AIRPORT = Table(
    "Airport",
    {"name": str, "city": str, "runways": int, "longest": int, "elev": int, "lat": float},
    key=_CODE,
)
COUNTRY = Table("Country", {"name": str}, key=_CODE)
CONTINENT = Table("Continent", {"name": str}, key=_CODE)
ROUTE = Table("ROUTE", {"dist": int}, ("Airport", "Airport"))
# Both are `contains` in the source, which is a keyword in Cypher.
IN_COUNTRY = Table("IN_COUNTRY", ends=("Airport", "Country"))
ON_CONTINENT = Table("ON_CONTINENT", ends=("Airport", "Continent"))
TABLES = (AIRPORT, COUNTRY, CONTINENT, ROUTE, IN_COUNTRY, ON_CONTINENT)

Rows = dict[str, list[list[str]]]


def read(source: Path) -> Rows:
    """The rows of each table, by its name."""
    nodes, edges = (_records(source / name) for name in FILES)
    rows: Rows = {table.name: [] for table in TABLES}
    for table in AIRPORT, COUNTRY, CONTINENT:
        columns = ["code", *("desc" if name == "name" else name for name in table.properties)]
        members = (node for node in nodes if node["~label"] == table.name.lower())
        rows[table.name] = [[node[column] for column in columns] for node in members]

    by_id = {node["~id"]: node for node in nodes}
    for edge in edges:
        start, end = by_id[edge["~from"]], by_id[edge["~to"]]
        if edge["~label"] == "route":
            rows[ROUTE.name].append([start["code"], end["code"], edge["dist"]])
        else:
            table = IN_COUNTRY if start["~label"] == "country" else ON_CONTINENT
            rows[table.name].append([end["code"], start["code"]])
    return rows


def generate(rows: Rows, directory: Path) -> None:
    for table in TABLES:
        table.write(directory, list(zip(*rows[table.name], strict=True)))


def _records(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        lines = csv.reader(file)
        names = [column.partition(":")[0] for column in next(lines)]
        return [dict(zip(names, map(str.strip, line), strict=True)) for line in lines]
