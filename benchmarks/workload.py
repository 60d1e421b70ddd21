"""What a workload is made of, in terms that every engine can load and run."""

import csv
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Params = dict[str, Any]
Row = tuple[Any, ...]

_NEO4J_TYPES: dict[type, str] = {int: "long", float: "double", str: "string"}


@dataclass(frozen=True)
class Table:
    """The nodes of one label or, with `ends`, the relationships of one type between two labels.

    A row holds a node's integer `id`, or the ids of a relationship's ends, and then `properties`.
    """

    name: str
    properties: Mapping[str, type] = field(default_factory=dict)
    ends: tuple[str, str] | None = None

    def plain_file(self, directory: Path) -> Path:
        return directory / f"{self.name}.csv"

    def neo4j_file(self, directory: Path) -> Path:
        return directory / f"{self.name}.neo4j.csv"

    def write(self, directory: Path, columns: Sequence[Sequence[Any]]) -> None:
        """Write the rows twice, as each bulk loader has its own idea of a CSV file."""
        keys = ["from", "to"] if self.ends else ["id"]
        _write(self.plain_file(directory), [*keys, *self.properties], columns)

        if self.ends:
            header = [f":START_ID({self.ends[0]})", f":END_ID({self.ends[1]})"]
        else:
            header = [f"id:ID({self.name}){{id-type:int}}"]
        header += [f"{name}:{_NEO4J_TYPES[kind]}" for name, kind in self.properties.items()]
        header.append(":TYPE" if self.ends else ":LABEL")
        _write(self.neo4j_file(directory), header, [*columns, [self.name] * len(columns[0])])


def _write(path: Path, header: list[str], columns: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(zip(*columns, strict=True))


@dataclass(frozen=True)
class Query:
    name: str
    title: str
    text: str
    draw: Callable[[random.Random], Params]
    # By engine, for one that refuses `text` or gives it another meaning.
    dialects: Mapping[str, str] = field(default_factory=dict)
    core: bool = False
    whole_graph: bool = False

    @property
    def ordered(self) -> bool:
        """Whether the rows' order is part of the answer. A final ORDER BY must leave no ties."""
        return "ORDER BY" in self.text.rpartition("RETURN")[2]

    def text_for(self, engine: str) -> str:
        return self.dialects.get(engine, self.text)

    def calls(self, series: str, count: int) -> list[Params]:
        """Parameters that depend on nothing but the query and the series, so all engines agree."""
        generator = random.Random(f"{self.name} {series}")
        return [self.draw(generator) for _ in range(count)]


@dataclass(frozen=True)
class Write:
    """A small commit. `draw` gets a number that no other write has, and a read to disturb."""

    text: str
    draw: Callable[[int, Params], Params]


@dataclass(frozen=True)
class Workload:
    name: str
    summary: str
    # Differs whenever the data would, so that a kept database is never taken for another.
    key: str
    # Node tables come first.
    tables: Sequence[Table]
    generate: Callable[[Path], None]
    queries: Sequence[Query]
    # What another process commits before a read, and what is timed as one durable commit.
    disturbance: Write
    commit: Write
    # A read without parameters, whose answer shows that the timed commits took effect.
    commit_check: str
