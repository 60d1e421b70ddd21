"""What a workload is made of, in terms that every engine can load and run."""

import csv
import io
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

Params = dict[str, Any]
Row = tuple[Any, ...]

_NEO4J_TYPES: dict[type, str] = {int: "long", float: "double", str: "string"}
_CHUNK = 100_000


@dataclass(frozen=True)
class Table:
    """The nodes of one label or, with `ends`, the relationships of one type between two labels.

    A row holds a node's key, or the keys of a relationship's ends, and then `properties`.
    """

    name: str
    properties: Mapping[str, type] = field(default_factory=dict)
    ends: tuple[str, str] | None = None
    key: tuple[str, type] = ("id", int)
    # Properties that queries look up by equality, besides the key.
    indexed: Sequence[str] = ()
    # What stands in for an ontology in the peers, and graphdb doesn't load: all, or some columns.
    peers_only: bool = False
    peer_columns: Sequence[str] = ()

    def plain_file(self, directory: Path) -> Path:
        return directory / f"{self.name}.csv"

    def neo4j_file(self, directory: Path) -> Path:
        return directory / f"{self.name}.neo4j.csv"

    def write(self, directory: Path, columns: Sequence[Any], labels: Sequence[str] = ()) -> None:
        """Write the rows twice, as each bulk loader has its own idea of a CSV file.

        A column is a list or an array. `labels` gives each node a class of its own in graphdb.
        """
        keys = ["from", "to"] if self.ends else [self.key[0]]
        with (
            self.plain_file(directory).open("w", encoding="utf-8", newline="") as plain,
            self.neo4j_file(directory).open("w", encoding="utf-8", newline="") as neo4j,
        ):
            plain.write(",".join([*keys, *self.properties]) + "\n")
            neo4j.write(",".join(self._neo4j_header()) + "\n")
            for start in range(0, len(columns[0]), _CHUNK):
                chunk = [column[start : start + _CHUNK] for column in columns]
                plain.write(text := _csv(chunk))
                if labels:
                    neo4j.write(_csv([*chunk, labels[start : start + _CHUNK]]))
                else:
                    # No cell holds a line break.
                    neo4j.write(text.replace("\n", f",{self.name}\n"))

    def _neo4j_header(self) -> list[str]:
        values = [
            f"{name}:{'IGNORE' if name in self.peer_columns else _NEO4J_TYPES[kind]}"
            for name, kind in self.properties.items()
        ]
        if self.ends:
            return [f":START_ID({self.ends[0]})", f":END_ID({self.ends[1]})", *values, ":TYPE"]
        name, kind = self.key
        option = "{id-type:int}" if kind is int else ""
        return [f"{name}:ID({self.name}){option}", *values, ":LABEL"]


def _csv(columns: Sequence[Any]) -> str:
    text = io.StringIO()
    lists = [column.tolist() if hasattr(column, "tolist") else column for column in columns]
    csv.writer(text, lineterminator="\n").writerows(zip(*lists, strict=True))
    return text.getvalue()


class Statement(NamedTuple):
    text: str
    params: Params


# What is timed as one: nearly always a single statement. Its answer is the last one's rows.
Call = tuple[Statement, ...]


def call_of(text: str, params: Params) -> Call:
    """Split `text` at semicolons, and give each statement the parameters that it names.

    A class can't be a parameter in Cypher, so `<<name>>` puts a value into the text.
    """
    text = re.sub(r"<<(\w+)>>", lambda found: params[found[1]], text)
    return tuple(
        Statement(part.strip(), {name: params[name] for name in re.findall(r"\$(\w+)", part)})
        for part in text.split(";")
    )


class Reach(Enum):
    """How much of the graph a query has to read."""

    POINT = "point"  # One node and its surroundings, however large the graph.
    REGION = "region"  # A part that grows with the graph.
    WHOLE = "whole"


@dataclass(frozen=True)
class Query:
    name: str
    title: str
    text: str
    draw: Callable[[random.Random], Params]
    # By engine, for one that refuses `text`, gives it another meaning or has a quicker way.
    dialects: Mapping[str, str] = field(default_factory=dict)
    reach: Reach = Reach.POINT

    @property
    def ordered(self) -> bool:
        """Whether the rows' order is part of the answer. A final ORDER BY must leave no ties."""
        return "ORDER BY" in self.text.rpartition("RETURN")[2]

    def call(self, engine: str, params: Params) -> Call:
        return call_of(self.dialects.get(engine, self.text), params)

    def parameters(self, series: str, count: int) -> list[Params]:
        """They depend on nothing but the query and the series, so all engines get the same."""
        generator = random.Random(f"{self.name} {series}")
        return [self.draw(generator) for _ in range(count)]


@dataclass(frozen=True)
class Write:
    """A small commit. `draw` gets a number that no other write has, and a read to disturb."""

    text: str
    draw: Callable[[int, Params], Params]
    dialects: Mapping[str, str] = field(default_factory=dict)

    def call(self, engine: str, number: int, read: Params) -> Call:
        return call_of(self.dialects.get(engine, self.text), self.draw(number, read))


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    summary: str
    # Differs whenever the data would, so that a kept database is never taken for another.
    key: str
    # Node tables come first.
    tables: Sequence[Table]
    generate: Callable[[Path], None]
    queries: Sequence[Query]
    # What another process commits before a read.
    disturbance: Write
    # The statements that declare graphdb's classes and attributes before the load.
    ontology: Sequence[str] = ()
