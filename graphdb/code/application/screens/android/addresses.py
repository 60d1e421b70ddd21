"""Routes and deep links: patterns that screens declare, and the addresses that code opens."""

from __future__ import annotations

import re
from typing import Generic, NamedTuple, TypeVar

from graphdb.code.analysis import HOLE
from graphdb.code.application.screens.android.modules import nearest

_T = TypeVar("_T")
_OPEN = re.compile(r"(\.?\*|\{[^{}]*\})")


class _Declared(NamedTuple):
    pieces: list[str]  # Fixed text and placeholders by turns.
    path: str
    place: int


class Addresses(Generic[_T]):
    """In a pattern, `{name}` stands for part of one segment, and `*` or `.*` for anything."""

    def __init__(self) -> None:
        self._declared: dict[str, list[_Declared]] = {}  # By the first segment, if it is fixed.
        self._targets: list[_T] = []

    def declare(self, pattern: str, path: str, target: _T) -> None:
        pattern = _trimmed(pattern).replace(HOLE, "{}")
        first = pattern.partition("/")[0]
        if first and first != "{}":
            declared = _Declared(_OPEN.split(pattern), path, len(self._targets))
            self._declared.setdefault("" if _OPEN.search(first) else first, []).append(declared)
            self._targets.append(target)

    def find(self, address: str, path: str) -> list[_T]:
        """By the pattern that fits best. A part that is not known fits only a placeholder."""
        address = _trimmed(address)
        first = address.partition("/")[0]
        if not first.strip(HOLE):
            return []
        declared = (*self._declared.get(first, ()), *self._declared.get("", ()))
        found = [each for each in declared if _fits(each.pieces, address)]
        if not found and address.endswith(HOLE):  # It may be a query.
            found = [each for each in declared if _fits(each.pieces, address.rstrip(HOLE))]
        best = max(map(_fixed, found), default=0)
        found = nearest(path, [each for each in found if _fixed(each) == best], lambda it: it.path)
        return [self._targets[each.place] for each in found]


def _trimmed(address: str) -> str:
    return re.split("[?#]", address)[0].rstrip("/")


def _fixed(declared: _Declared) -> int:
    return sum(map(len, declared.pieces[::2]))


def _fits(pieces: list[str], address: str) -> bool:
    """By the set of places reached so far, since a regular expression could take for ever."""
    reached = {0}
    for place, piece in enumerate(pieces):
        if place % 2 == 0:
            reached = {at + len(piece) for at in reached if address.startswith(piece, at)}
        elif piece.endswith("*"):
            reached = set(range(min(reached), len(address) + 1))
        else:
            starts, reached = reached, set()
            for at in range(min(starts), len(address)):
                if address[at] != "/" and (at in starts or at in reached):
                    reached.add(at + 1)
        if not reached:
            return False
    return len(address) in reached
