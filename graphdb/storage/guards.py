"""`with` blocks that let go of their locks however they end.

Python can raise KeyboardInterrupt as any function begins, `__exit__` included, and the traceback
then keeps the block's locks and its transaction alive. And only the thread that took LMDB's write
lock can free it. So a guarded block is ended, by its own thread, even if its exit never runs.
"""

from __future__ import annotations

import functools
import os
import threading
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from typing import Any, ParamSpec, TypeVar, cast

from graphdb.errors import ValidationError

P = ParamSpec("P")
T = TypeVar("T")

Steps = Generator[Any, None, None]
Held = list[Callable[[], object]]


def guarded(function: Callable[P, Iterator[T]]) -> Callable[P, AbstractContextManager[T]]:
    """Like `contextmanager`, for a generator that never swallows an exception."""

    @functools.wraps(function)
    def block(*arguments: P.args, **options: P.kwargs) -> AbstractContextManager[T]:
        return cast(Any, _Block(cast(Steps, function(*arguments, **options))))  # type: ignore[no-any-return]

    return block


@guarded
def holding() -> Iterator[Held]:
    """A list of calls that release something, to be made last first. Each must bear repeating.

    Nothing can interrupt between a call that takes something and the list's `append`.
    """
    held: Held = []
    try:
        yield held
    finally:
        try:
            _release(held)
        finally:
            _release(held)  # What an interrupt left.


def end_abandoned() -> None:
    """Roll back the calling thread's blocks that another thread has left."""
    _local.blocks.end_abandoned()


def _release(held: Held) -> None:
    while held:
        held[-1]()
        held.pop()


class _Blocks:
    """One thread's open blocks, in the order of their beginning."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()
        self.open: dict[Steps, object] = {}
        self.abandoned: list[Steps] = []

    def abandon(self, steps: Steps, _: object = None) -> None:
        if threading.get_ident() == self.thread and self.open.pop(steps, None):
            steps.close()
        else:
            self.abandoned.append(steps)

    def end_abandoned(self) -> None:
        while self.abandoned:
            steps = self.abandoned.pop(0)
            self.open.pop(steps, None)
            steps.close()

    def end_all(self, process: int) -> None:
        # A forked child, and an interpreter that stops, free other threads' locals too.
        if (threading.get_ident(), os.getpid()) == (self.thread, process):
            while self.open:
                self.open.popitem()[0].close()


class _Local(threading.local):
    def __init__(self) -> None:
        self.blocks = _Blocks()
        self._dies_with_thread = sentinel = set[None]()
        weakref.finalize(sentinel, self.blocks.end_all, os.getpid()).atexit = False


_local = _Local()


class _Exit:
    """Gives each `with` statement an `__exit__` of its own, which no traceback can refer to.

    That object is freed just as the statement ends, whether or not the call ran.
    """

    def __get__(self, block: _Block | None, kind: type[_Block]) -> Callable[..., None]:
        if block is None:
            return kind.leave
        leave = functools.partial(block.leave)
        block.statement = weakref.ref(leave)
        return leave


class _Block:
    __exit__ = _Exit()

    def __init__(self, steps: Steps) -> None:
        self.statement: Callable[[], object] | None = None
        self._steps = steps

    def __enter__(self) -> Any:
        self._blocks = blocks = _local.blocks
        if blocks.abandoned:
            blocks.end_abandoned()
        blocks.open[self._steps] = weakref.ref(
            (self.statement and self.statement()) or self,
            functools.partial(blocks.abandon, self._steps),
        )
        try:
            return next(self._steps)
        except BaseException:
            blocks.abandon(self._steps)
            raise

    def leave(self, kind: object, error: BaseException | None, trace: Any) -> None:
        blocks, steps = self._blocks, self._steps
        if blocks is not _local.blocks:
            blocks.abandoned.append(steps)
            if error is None:
                raise ValidationError(
                    "a transaction must be ended by the thread that began it; this one is rolled "
                    "back when that thread next uses the database, or ends"
                )
            return
        if blocks.abandoned:
            blocks.end_abandoned()
        try:
            if error is None:
                next(steps, None)
            else:
                steps.throw(error)
        except BaseException as raised:
            # A generator turns StopIteration into a RuntimeError.
            if raised is not error and not (
                isinstance(error, StopIteration) and raised.__cause__ is error
            ):
                raise
            error.__traceback__ = trace
        finally:
            if not steps.gi_suspended:  # type: ignore[attr-defined]
                blocks.open.pop(steps, None)
