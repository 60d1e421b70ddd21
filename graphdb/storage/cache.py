"""The array cache: columns and adjacency in memory, each for one snapshot, under one budget.

An array is never the only copy of anything. After a commit it is kept, patched or built again,
as the change log allows.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from graphdb.storage import changes

if TYPE_CHECKING:
    from graphdb.storage.transaction import Transaction

DEFAULT_BUDGET = 1 << 30

_mutex = threading.RLock()
os.register_at_fork(
    before=_mutex.acquire, after_in_parent=_mutex.release, after_in_child=_mutex.release
)


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


A = TypeVar("A", bound=Sized)


class Recipe(Protocol[A]):
    """Knows how to make one array."""

    @property
    def key(self) -> Hashable:
        """The array's name in its database. It outlives the transaction."""

    def build(self, tx: Transaction) -> A: ...

    def update(self, old: A, change: changes.Change, tx: Transaction) -> A | None:
        """The array after a change: `old` itself, a patched copy, or None to build it again."""


class _Entry(NamedTuple):
    generation: int
    array: Any
    nbytes: int


class ArrayCache:
    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.nbytes = 0
        self._entries: dict[Hashable, _Entry] = {}  # In the order of their last use.

    def get(self, tx: Transaction, recipe: Recipe[A]) -> A:
        """The array as the transaction sees it. One with changes of its own shares none."""
        if tx.dirty:
            return recipe.build(tx)
        key, generation = (tx.store.identity, recipe.key), tx.generation
        entry = self._entries.get(key)
        array: A | None = None
        if entry is not None:
            if entry.generation == generation:
                array = entry.array
            elif change := changes.since(tx.txn, entry.generation):
                array = recipe.update(entry.array, change, tx)
        if array is None:
            array = recipe.build(tx)
        # A reader of an old snapshot must not push out what newer ones need.
        if entry is None or entry.generation <= generation:
            self._keep(key, _Entry(generation, array, array.nbytes))
        return array

    def holds(self, tx: Transaction, *key: Hashable) -> bool:
        """Whether the array has been built, for this snapshot or another."""
        return (tx.store.identity, key) in self._entries

    def _keep(self, key: Hashable, entry: _Entry) -> None:
        with _mutex:
            if old := self._entries.pop(key, None):
                self.nbytes -= old.nbytes
            if entry.nbytes <= self.budget:
                self._entries[key] = entry
                self.nbytes += entry.nbytes
            while self.nbytes > self.budget:
                self.nbytes -= self._entries.pop(next(iter(self._entries))).nbytes
