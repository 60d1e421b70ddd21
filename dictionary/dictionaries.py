"""Dictionaries with a directory of their own."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar

from dictionary import codec
from dictionary.store import Store
from dictionary.table import Dictionary, list_names

T = TypeVar("T")


class Dictionaries:
    """The named maps in the directory `path`, which is created when missing.

    Threads and processes may share it. Each call on a map is one transaction, on disk before the
    call returns.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._store = Store(path)

    def dictionary(self, name: str) -> StoredDictionary:
        """The map called `name`. A name that was never used gives an empty one."""
        codec.encode_name(name)  # Refuse a bad name here rather than at its first use.
        return StoredDictionary(self._store, name)

    def __getitem__(self, name: str) -> StoredDictionary:
        return self.dictionary(name)

    def __contains__(self, name: str) -> bool:
        return self.dictionary(name).size() > 0

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def names(self) -> list[str]:
        """The sorted names of the maps that hold at least one term."""
        return self._store.run(list_names)

    def close(self) -> None:
        """Release the files. Other `Dictionaries` on the same path keep working."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class StoredDictionary:
    """One map of a `Dictionaries`: a `Dictionary` whose every call is its own transaction."""

    def __init__(self, store: Store, name: str) -> None:
        self.name = name
        self._store = store

    def create(self, term: str, value: object) -> None:
        """Add a term. Raises `TermExistsError` if it is there."""
        self._run(lambda terms: terms.create(term, value), write=True)

    def read(self, term: str, default: Any = None) -> Any:
        """The term's value, or `default` if the term is not there."""
        return self._run(lambda terms: terms.read(term, default))

    def update(self, term: str, value: object) -> None:
        """Replace a term's value. Raises `TermNotFoundError` if the term is not there."""
        self._run(lambda terms: terms.update(term, value), write=True)

    def delete(self, term: str) -> None:
        """Remove a term. Raises `TermNotFoundError` if it is not there."""
        self._run(lambda terms: terms.delete(term), write=True)

    def all(self) -> list[tuple[str, Any]]:
        """Every (term, value), in term order."""
        return self._run(Dictionary.all)

    def size(self) -> int:
        """The number of terms, in constant time."""
        return self._run(Dictionary.size)

    def search(self, prefix: str, limit: int | None = None) -> list[tuple[str, Any]]:
        """The first `limit` (term, value) pairs whose term starts with `prefix`, in term order."""
        return self._run(lambda terms: terms.search(prefix, limit))

    def __contains__(self, term: str) -> bool:
        return self._run(lambda terms: term in terms)

    def _run(self, action: Callable[[Dictionary], T], *, write: bool = False) -> T:
        return self._store.run(lambda txn: action(Dictionary(txn, self.name)), write=write)
