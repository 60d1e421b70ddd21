"""Tight limits on time and memory, for the queries of a process that must go on serving others.

A budget holds for the thread or task that applies it. The engine looks at it in every loop, after
every operation of an expression, and before it builds or reads a large value.
"""

from __future__ import annotations

import os
import resource
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from graphdb.errors import LimitError

# Small enough that one operation on one value takes a fraction of a second.
MAX_LIST_LENGTH = 1_000_000
MAX_STRING_LENGTH = 10_000_000
MAX_REPEATED_ITEMS = 2_000_000
MAX_SEARCH_LENGTH = 10_000  # Characters of a text to search for.
MAX_PATTERN_SIZE = 2_000  # Compiled patterns are kept, 256 at a time.
MAX_COMPARED = 2_000_000_000  # Characters, in one step that nothing can interrupt.

_LOOK_EVERY = 0.005  # Seconds.

T = TypeVar("T")

_applied: ContextVar[Budget | None] = ContextVar("budget", default=None)
current = _applied.get


class OutOfTime(LimitError):
    pass


class Budget:
    """`memory` is the bytes by which the whole process may grow meanwhile."""

    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds, self._memory = seconds, memory
        self._next_look = time.monotonic()
        self._deadline = self._next_look + seconds
        self._most_memory = _memory_in_use() + memory
        self._sorted = 0

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _applied.set(self)
        try:
            yield
        finally:
            _applied.reset(token)

    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def check(self) -> None:
        if (now := time.monotonic()) < self._next_look:
            return
        if now >= self._deadline:
            raise OutOfTime(f"the query was stopped at its time limit of {self._seconds:g} s")
        if _memory_in_use() > self._most_memory:
            raise LimitError(
                f"the query was stopped at the memory limit of {self._memory / 2**20:,.0f} MiB"
            )
        self._next_look = min(now + _LOOK_EVERY, self._deadline)

    def add_sorted(self, characters: int) -> None:
        """Count a long key of a sort, which compares each a dozen times without a pause."""
        self._sorted += characters
        check_compared(12 * self._sorted)


def paced(items: Iterable[T]) -> Iterator[T]:
    """For a long loop outside a query, which then looks at the budget too, if there is one."""
    applied = current()
    for item in items:
        if applied:
            applied.check()
        yield item


def check_compared(characters: int) -> None:
    if characters > MAX_COMPARED and current():
        raise LimitError("the query compares too much long text at once; shorten it with left()")


def _memory_in_use() -> int:
    """Without the pages of mapped files. Where there is no /proc, the peak with them."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            _, resident, of_files, *_ = map(int, file.read().split())
    except OSError:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else peak * 1024
    return (resident - of_files) * os.sysconf("SC_PAGE_SIZE")
