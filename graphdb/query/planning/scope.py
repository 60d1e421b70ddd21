"""What the planner knows of the variables at one point of a plan."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count

from msgspec import Struct, field


class Scope(Struct):
    bound: set[str] = field(default_factory=set)
    nodes: set[str] = field(default_factory=set)  # Those that hold a node's id.
    nullable: set[str] = field(default_factory=set)
    _serials: Iterator[int] = field(default_factory=lambda: count(1))

    def copy(self) -> Scope:
        return Scope(set(self.bound), set(self.nodes), set(self.nullable), self._serials)

    def bind(self, names: Iterable[str], *, node: bool = False, nullable: bool = False) -> None:
        names = set(names)
        self.bound |= names
        if node:
            self.nodes |= names
        if nullable:
            self.nullable |= names

    def fresh(self, like: str = "") -> str:
        """A variable of the planner's own. The checks make no name with this ending."""
        return f"{like}#t{next(self._serials)}"
