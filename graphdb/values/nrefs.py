"""Node references that know which database they belong to."""

from __future__ import annotations

from typing import NamedTuple, Self


class Home(NamedTuple):
    """One LMDB database: a project of a graphdb database, or its environment (project 0)."""

    database: str
    project: int


class Nref(int):
    """A node's number. The same integer can name a class and an instance; `home` says which."""

    home: Home

    def __new__(cls, number: int, home: Home) -> Self:
        nref = int.__new__(cls, number)
        nref.home = home
        return nref

    def __reduce__(self) -> tuple[type[Self], tuple[int, Home]]:
        return type(self), (int(self), self.home)
