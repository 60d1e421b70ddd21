"""A counter with a directory of its own."""

from __future__ import annotations

import os
from typing import Self

from nref.counter import Counter
from nref.store import Store


class Allocator:
    """Hands out numbers from the directory `path`, which is created when missing.

    A number is on disk before it is returned, so no thread, process or crash sees it twice.
    That costs one flush per call; `reserve` shares the flush among many numbers.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._store = Store(path)

    def get_nref(self) -> int:
        """Take the next number."""
        return self._store.run(lambda txn: Counter(txn).get_nref(), write=True)

    def reserve(self, count: int) -> range:
        """Take `count` consecutive numbers, or raise `ExhaustedError` and take none."""
        return self._store.run(lambda txn: Counter(txn).reserve(count), write=True)

    def set_floor(self, n: int) -> None:
        """Make the next number at least `n`. The counter never goes down."""
        self._store.run(lambda txn: Counter(txn).set_floor(n), write=True)

    def peek(self) -> int:
        """The next number, without taking it. Another caller may take it at any moment."""
        return self._store.run(lambda txn: Counter(txn).peek())

    def close(self) -> None:
        """Release the files. Other allocators on the same path keep working."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
