"""The engines. A driver imports its library, so only a worker process imports a driver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from benchmarks.workload import Params, Row, Table


class Driver(Protocol):
    """An open database. Its class takes the directory to keep it in."""

    def loader(self, tables: Sequence[Table], data: Path) -> Callable[[], object]:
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
    loads_from: str
    # Why another process can't commit under a reader's eyes, if it can't.
    unshared: str = ""
    # Why its commits are not durable, if they aren't.
    unsynced: str = ""
    needs: str = ""

    def driver(self) -> Callable[[Path], Driver]:
        found: Callable[[Path], Driver] = import_module(f"{__name__}.{self.name}").Database
        return found


GRAPHDB = Engine("graphdb", "graphdb", "graphdb-engine", "CSV files, indexing every value")
LADYBUG = Engine(
    "ladybug",
    "Ladybug",
    "ladybug",
    "CSV files, with primary keys",
    unshared="a writer needs the database to itself, and an open reader doesn't see its commits",
)
GRAFEO = Engine(
    "grafeo",
    "Grafeo",
    "grafeo",
    "Python lists, whose making is not timed but counts as memory, with an index on ids",
    unshared="a writer locks every other process out",
    unsynced="it doesn't wait for the disk at each commit",
    needs="Python 3.12",
)
ENGINES = {engine.name: engine for engine in (GRAPHDB, LADYBUG, GRAFEO)}
