"""The array cache: columns and adjacency in memory, each for one snapshot, under one budget.

An array is never the only copy of anything. After a commit it is kept, patched or built again,
as the change log allows.
"""

from __future__ import annotations

import abc
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from graphdb.storage import changes
from graphdb.storage.mutex import mutex

if TYPE_CHECKING:
    from graphdb.storage.transaction import Transaction

DEFAULT_BUDGET = 1 << 30


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


A = TypeVar("A", bound=Sized)


class Name(NamedTuple):
    """An array's name. One of a new `variant`, made under another ontology, replaces the old."""

    kind: str
    subject: Hashable
    variant: Hashable = None


class Recipe(abc.ABC, Generic[A]):
    """Knows how to make one array. It outlives the transaction, so it must hold none."""

    name: Name

    @abc.abstractmethod
    def build(self, tx: Transaction) -> A: ...

    @abc.abstractmethod
    def update(self, old: A, change: changes.Change, tx: Transaction, owned: bool) -> A | None:
        """The array after a change, or None to build it again.

        If it is `owned`, no other transaction is open, and it may be changed where it is.
        """


class _Entry(NamedTuple):
    recipe: Recipe[Any]
    array: Any
    nbytes: int
    generation: int
    memo: dict[Any, Any]  # Of its snapshot, which finds it there by name.


class ArrayCache:
    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.nbytes = 0
        # What reading without an array has cost since it was last built, in microseconds.
        self.rents: dict[Hashable, float] = {}
        self.was_built: set[Hashable] = set()
        self._entries: dict[Hashable, _Entry] = {}  # The one that was idle for longest is first.

    def get(self, tx: Transaction, recipe: Recipe[A]) -> A:
        """The array as the transaction sees it. One with changes of its own shares none."""
        if tx.dirty:
            return recipe.build(tx)
        array: A | None = self.find(tx, recipe.name)
        if array is None:
            array, key = recipe.build(tx), self.key(tx, recipe.name)
            with mutex:
                self.rents.pop(key, None)
                self.was_built.add(key)
                self._keep(tx, recipe, array)
        return array

    def find(self, tx: Transaction, name: Name) -> Any:
        """The array if it is at hand, or a patch away; else None."""
        if (array := tx.memo.get(name)) is not None:
            return array
        key = self.key(tx, name)
        if key not in self._entries:
            return None
        with mutex:
            entry = self._entries.get(key)
            if entry is None or entry.recipe.name != name or entry.generation > tx.generation:
                return None
            self._drop(key)  # An interrupt may leave it half patched.
            array = entry.array
            if entry.generation < tx.generation:
                change = _changed_since(tx, entry.generation)
                array = change and entry.recipe.update(array, change, tx, tx.store.users == 1)
            if array is not None:
                self._keep(tx, entry.recipe, array)
            return array

    def key(self, tx: Transaction, name: Name) -> Hashable:
        return tx.store.identity, name.kind, name.subject

    def resize(self, budget: int) -> None:
        with mutex:
            self.budget = budget
            self._evict()

    def recount(self) -> None:
        """An array has grown by what its readers worked out from it."""
        with mutex:
            self._entries = {k: e._replace(nbytes=e.array.nbytes) for k, e in self._entries.items()}
            self.nbytes = sum(entry.nbytes for entry in self._entries.values())
            self._evict()

    def _keep(self, tx: Transaction, recipe: Recipe[A], array: A) -> None:
        key, nbytes = self.key(tx, recipe.name), array.nbytes
        if entry := self._entries.get(key):
            if entry.generation > tx.generation:
                tx.memo[recipe.name] = array  # An old snapshot's array goes when that does.
                return
            self._drop(key)
        if nbytes <= self.budget:
            self._entries[key] = _Entry(recipe, array, nbytes, tx.generation, tx.memo)
            self.nbytes += nbytes
            tx.memo[recipe.name] = array
            self._evict()

    def _evict(self) -> None:
        while self.nbytes > self.budget and self._entries:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        entry = self._entries[key]
        del self._entries[key]
        self.nbytes -= entry.nbytes
        entry.memo.pop(entry.recipe.name, None)


def _changed_since(tx: Transaction, generation: int) -> changes.Change | None:
    change: changes.Change | None = tx.memo.get(("since", generation))
    if change is None:
        change = tx.memo["since", generation] = changes.since(tx.txn, generation)
    return change
