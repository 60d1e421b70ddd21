"""What analyzers find in a repository, before any of it is in the graph.

Facts belong to the file that they were found in, and are replaced a file at a time. They name
entities by keys, which are unique within a repository and don't depend on line numbers.
"""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct, field

Key = str
Source = Literal["xref", "ast", "schema", "regex", "derived"]
Confidence = Literal["compiler", "schema", "derived", "regex"]

# The most trusted first.
CONFIDENCES: tuple[Confidence, ...] = ("compiler", "schema", "derived", "regex")
REPOSITORY: Key = "repository"
EXTERNAL = "external:"
# What describes an entity in words. The last three are a requirement's.
PROSE = ["docstring", "description", "user_stories", "acceptance_criteria"]
STATEMENTS = frozenset({"Statement", "Predicate"})


def file_key(path: str) -> Key:
    """`path` is relative to the repository, with forward slashes."""
    return f"file:{path}"


def symbol_key(path: str, qualified_name: str) -> Key:
    return f"symbol:{qualified_name}\0{path}"


def shared_key(cls: str, qualified_name: str) -> Key:
    """For what any file may speak of, such as a table. One file's facts declare it."""
    return f"{cls}:{qualified_name}"


def external_key(qualified_name: str) -> Key:
    """Nothing declares an `External`. It is there for as long as a link leads to it."""
    return EXTERNAL + qualified_name


class Entity(Struct, array_like=True, gc=False):
    """`parent` is its whole in the part-of tree. It comes after its parent in a list."""

    key: Key
    cls: str
    name: str
    qualified_name: str
    parent: Key
    values: dict[str, Any] = field(default_factory=dict)


class Link(Struct, array_like=True, gc=False):
    """A relationship, by its first name, as seen on some lines of the file.

    Links of one type between the same ends become one relationship, at the best confidence.
    """

    type: str
    start: Key
    end: Key
    lines: list[int]
    source: Source = "ast"
    confidence: Confidence = "compiler"
    values: dict[str, Any] = field(default_factory=dict)


class Unresolved(Struct, array_like=True, gc=False):
    """A call whose target is not known. `name` is its last part: `save` for `x.save()`."""

    caller: Key
    name: str
    line: int


class Problem(Struct, array_like=True, frozen=True):
    """Why a file, or a part of one, was not indexed. `line` is 0 where there is none."""

    path: str
    line: int
    message: str

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else self.path
        return f"{place}: {self.message}" if self.path else self.message


class Omission(Problem, frozen=True):
    """One that costs no symbol and no call, so answers need not warn of its file."""


class Facts(Struct, array_like=True):
    entities: list[Entity] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def extend(self, more: Facts) -> None:
        self.entities += more.entities
        self.links += more.links
        self.unresolved += more.unresolved
        self.problems += more.problems
