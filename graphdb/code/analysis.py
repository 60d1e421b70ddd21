"""What an analyzer is: a module that parses files one at a time, then links them to each other.

Both steps must be deterministic, and `link` must come to the same facts by whatever series of
changes the files got to be as they are. That is why an incremental run equals a fresh one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, MutableMapping
from typing import Protocol

from msgspec import Struct, field

from graphdb.code.facts import Facts, Key, Problem


class Tree(Protocol):
    """The files of a repository that are not ignored."""

    name: str  # Of its directory.
    paths: Collection[str]
    problems: list[Problem]  # `contexts` adds those of the files that configure an analyzer.

    def read(self, path: str) -> bytes | None:
        """None for a file that is not there, or can't be read."""


class Text(Struct, array_like=True):
    """A string in code that may be SQL. `HOLE` stands for each part that is filled in later."""

    owner: Key  # The symbol that runs it, or else the one that it is written in.
    line: int
    text: str


HOLE = "\0"
WITH_STATEMENTS = "\0statements"  # It ends a Python file's context, if the run is to index them.
_FIRST_WORD = re.compile(
    r"(?:[\s(]|--[^\n]*\n|/\*.*?\*/)*+"
    r"(?:(?:select|insert|update|delete|with|merge|replace|truncate|create|alter|drop)\s"
    r"|(?:begin|start|pragma|set|lock|use)\b[^;]{0,200};\s*\S)",  # These may lead up to one.
    re.IGNORECASE | re.DOTALL,
)


class Outline(Struct, array_like=True):
    """What a file says by itself. `summary` is all that its analyzer's `link` needs of it."""

    facts: Facts
    summary: bytes = b""
    texts: list[Text] = field(default_factory=list)


class Linking(Struct):
    """One analyzer's share of a run. In a fresh one, `state` is empty and all is `changed`."""

    tree: Tree
    summaries: Mapping[str, bytes]  # Of all its files, by path. Each is read when asked for.
    changed: Collection[str]  # New ones too.
    removed: Collection[str]
    state: MutableMapping[str, bytes]  # Its own, as the last run that committed left it.
    tick: Callable[[], None] = lambda: None  # To be called for each file that is linked.
    derived: dict[str, bytes] = field(default_factory=dict)
    """One dict for the whole run, in which `link` leaves sketches for `sql`, by path.

    They tell of models and their use, and b"" withdraws one. `sql` links last, and keeps them.
    It is called if there are any, though none of its own files has changed.
    """


class Analyzer(Protocol):
    def contexts(self, tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
        """What parsing each file needs to know of the others, such as its import name.

        Every run calls it. A file is parsed again if its context changes.
        """

    def parse(self, path: str, context: str, data: bytes) -> Outline:
        """May run in another process. A file that can't be parsed gives a `Problem`."""

    def link(self, job: Linking) -> Mapping[str, Facts]:
        """The facts of each file for which they may differ from those it gave before.

        It is called if one of its files has changed or gone, or one that its language `watches`.
        """


def may_be_sql(text: str) -> bool:
    """A quick test that spares most strings the parser."""
    return _FIRST_WORD.match(text) is not None
