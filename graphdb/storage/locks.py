"""File locks that can time out, can be interrupted, and die with their process.

LMDB's own write lock can do neither of the first two, so a writer takes one of these before it.
"""

from __future__ import annotations

import fcntl
import os
import time
import weakref
from collections.abc import Iterator
from io import FileIO

from graphdb.errors import BusyError
from graphdb.storage.failures import storage_error

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0001, 0.004
# A free lock that the head of the queue leaves for this long is anyone's: the head may be stopped.
_HEAD_START = 0.1

_files: set[weakref.ref[FileIO]] = set()


class FileLock:
    """One hold on a lock file. Each has its own descriptor, so threads exclude each other too."""

    def __init__(self, path: str) -> None:
        try:
            # Unlike a bare descriptor, this is closed when it is freed.
            self._file = FileIO(path, "a")
        except OSError as error:
            raise storage_error(os.path.dirname(path), error) from None
        _files.add(weakref.ref(self._file, _files.discard))

    @classmethod
    def taken(cls, path: str, timeout: float, holder: str, *, shared: bool = False) -> FileLock:
        """The lock, once it is free. `holder` says in the error who may be in the way."""
        lock = cls(path)
        try:
            if not lock.acquire(timeout, shared=shared):
                raise _busy(path, timeout, holder)
        except BaseException:
            lock.close()
            raise
        return lock

    @classmethod
    def taken_in_turn(cls, path: str, queue_path: str, timeout: float, holder: str) -> FileLock:
        """The same, but a holder that comes straight back can't overtake one who was waiting."""
        queue, lock, start = cls(queue_path), cls(path), time.monotonic()
        try:
            for last in _tries(timeout):
                overdue = last or time.monotonic() - start > _HEAD_START
                if (queue.try_once() or overdue) and lock.try_once():
                    queue.close()
                    return lock
            raise _busy(path, timeout, holder)
        except BaseException:
            lock.close()
            queue.close()
            raise

    def try_once(self, *, shared: bool = False) -> bool:
        try:
            fcntl.flock(self._file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def acquire(self, timeout: float, *, shared: bool = False) -> bool:
        """Take the lock, or change its mode. A change that fails leaves it unlocked."""
        return self.try_once(shared=shared) or any(
            self.try_once(shared=shared) for _ in _tries(timeout)
        )

    def unlock(self) -> None:
        if not self._file.closed:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def close(self) -> None:
        self.unlock()  # A child that is about to `exec` may share the descriptor.
        self._file.close()


def _tries(timeout: float) -> Iterator[bool]:
    """Pauses between tries, for a tenth of the time waited so far. Says which try is the last."""
    start = time.monotonic()
    while (waited := time.monotonic() - start) < timeout:
        yield False
        time.sleep(min(max(waited / 10, _SHORTEST_PAUSE), _LONGEST_PAUSE))
    yield True


def _busy(path: str, timeout: float, holder: str) -> BusyError:
    return BusyError(f"waited {timeout:.3g} s for {holder} at {os.path.dirname(path)}")


def _close_inherited() -> None:
    """A child's copy of a descriptor would keep the lock after its parent was killed."""
    for reference in list(_files):
        if file := reference():
            file.close()


os.register_at_fork(after_in_child=_close_inherited)
