"""File locks that can time out, can be interrupted, and die with their process.

LMDB's own write lock can do neither of the first two, so a writer takes one of these before it.
"""

from __future__ import annotations

import copy
import fcntl
import os
import time
from io import FileIO

from graphdb.errors import BusyError
from graphdb.storage.failures import storage_error

_LONGEST_PAUSE = 0.004


class FileLock:
    """One hold on a lock file. Each has its own descriptor, so threads exclude each other too."""

    def __init__(self, path: str) -> None:
        self._pid = os.getpid()
        try:
            # Unlike a bare descriptor, this is closed even if Ctrl-C keeps `close` from running.
            self._file: FileIO | None = FileIO(path, "a")
        except OSError as error:
            raise storage_error(os.path.dirname(path), error) from None

    @classmethod
    def taken(cls, path: str, timeout: float, holder: str, *, shared: bool = False) -> FileLock:
        """The lock, once it is free. `holder` says in the error who may be in the way."""
        lock = cls(path)
        try:
            if not lock.acquire(timeout, shared=shared):
                raise BusyError(f"waited {timeout:g} s for {holder} at {os.path.dirname(path)}")
        except BaseException:
            lock.close()
            raise
        return lock

    def acquire(self, timeout: float, *, shared: bool = False) -> bool:
        """Take the lock, or change its mode. A change that fails leaves it unlocked."""
        assert self._file
        mode = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB
        deadline, pause = time.monotonic() + timeout, 0.0001
        while True:
            try:
                fcntl.flock(self._file, mode)
                return True
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)

    def unlock(self) -> None:
        # A forked child shares the lock, and must not release it for its parent.
        if self._file and self._pid == os.getpid():
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def hand_over(self) -> FileLock:
        """The same hold as a new object. Closing this one then does nothing."""
        heir = copy.copy(self)
        self._file = None
        return heir

    def close(self) -> None:
        if self._file:
            self.unlock()
            self._file.close()
            self._file = None
