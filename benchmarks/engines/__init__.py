"""The engines. A driver imports its library, so only a worker process imports a driver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from benchmarks.workload import Params, Row, Table


class Driver(Protocol):
    """An open database. Its class takes the database's path."""

    def loader(
        self, tables: Sequence[Table], ontology: Sequence[str], data: Path
    ) -> Callable[[], object]:
        """What is timed as the load, once the input is in the form that the engine takes."""

    def prepare(self, text: str) -> Callable[[Params], list[Any]]:
        """What is timed as a call: it runs the statement and fetches every row."""

    def row(self, fetched: Any) -> Row:
        """The values of a fetched row, in the order of the columns."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Engine:
    name: str
    title: str
    distribution: str
    # The database's name in its directory.
    file: str
    # Why its commits are not durable, if they aren't.
    unsynced: str = ""
    needs: str = ""

    def open(self, directory: Path) -> Driver:
        driver: Driver = import_module(f"{__name__}.{self.name}").Database(directory / self.file)
        return driver


GRAPHDB = Engine("graphdb", "graphdb", "graphdb-engine", "db")
LADYBUG = Engine("ladybug", "Ladybug", "ladybug", "db.lbug")
GRAFEO = Engine(
    "grafeo",
    "Grafeo",
    "grafeo",
    "db.grafeo",
    unsynced="it doesn't wait for the disk at each commit",
    needs="Python 3.12",
)
ENGINES = {engine.name: engine for engine in (GRAPHDB, LADYBUG, GRAFEO)}
