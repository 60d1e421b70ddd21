"""The grammar's LALR tables, which come with the package as plain data.

Importing Lark and building them takes over a second, so `make tables` does that once for each
change to the grammar. Lark's own cache is a pickle, which would run whatever was put there.
"""

from __future__ import annotations

import functools
import pkgutil

import msgspec

FILE = "cypher.json"


class Rule(msgspec.Struct, frozen=True, array_like=True):
    symbol: str
    length: int
    kept: tuple[int, ...]  # Which of its parts have a value.
    action: str | None


class Tables(msgspec.Struct, frozen=True):
    """By state, the move for each terminal and the state that follows each reduced symbol.

    A move is a state to shift to, or `~n` to reduce by rule `n`. A quoted terminal is named by
    its text, and a declared one by its name in lower case.
    """

    moves: list[dict[str, int]]
    gotos: list[dict[str, int]]
    rules: list[Rule]
    start: int
    accept: int


def load() -> Tables:
    data = pkgutil.get_data(__name__, FILE)
    assert data is not None
    return msgspec.json.decode(data, type=Tables)


@functools.cache
def keywords() -> frozenset[str]:
    return frozenset(word for moves in load().moves for word in moves if word.isupper())
