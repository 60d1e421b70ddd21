"""An LMDB directory that runs one short transaction at a time.

LMDB forbids opening a file twice in a process, and using it across a fork. One lock around every
transaction settles both: whoever holds it may close any environment, and a store that finds its
environment closed opens it again.
"""

from __future__ import annotations

import fcntl
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final, TypeVar

import lmdb

from nref.errors import StorageError, ValidationError

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")

_DATA_FILE: Final = "data.mdb"
_MAP_SIZE: Final = 1 << 28
_MAX_READERS: Final = 1024

_lock = threading.Lock()
# Keyed by the data file's device and inode, which is how LMDB tells files apart.
_environments: weakref.WeakValueDictionary[tuple[int, int], lmdb.Environment]
_environments = weakref.WeakValueDictionary()


class Store:
    """One user's handle on a directory, which is created when missing."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(path):
            raise ValidationError(f"expected the path of a directory, not {path!r}")
        from pathlib import Path  # Slow to load, and a host that brings its own LMDB has no store.

        self._path = Path(path).absolute()
        self._closed = False
        with _lock, self._own_errors():
            _create(self._path)
            self._attach()

    def run(self, action: Callable[[lmdb.Transaction], T], *, write: bool = False) -> T:
        """Call `action` in a transaction and commit."""
        with _lock, self._own_errors():
            if self._closed:
                raise StorageError(f"{self._path} is closed")
            self._attach()
            if write:
                self._env.reader_check()  # A killed reader would stop pages from being reused.
            with self._env.begin(write=write) as txn:
                return action(txn)

    def close(self) -> None:
        with _lock:
            if not self._closed and _environments.get(self._identity) is self._env:
                _environments.pop(self._identity).close()
            self._closed = True

    def _attach(self) -> None:
        status = (self._path / _DATA_FILE).stat()
        if status.st_size == 0:  # LMDB would take it for a new database.
            raise StorageError(f"{self._path} is damaged: {_DATA_FILE} is empty")
        self._identity = (status.st_dev, status.st_ino)
        env = _environments.get(self._identity)
        if env is None:
            env = _environments[self._identity] = _open(self._path)
        self._env = env

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except (lmdb.Error, OSError) as error:
            raise StorageError(f"can't use {self._path}: {error}") from error


def _create(path: Path) -> None:
    """Put an empty database in place with a rename, so that a crash can't leave half of one."""
    if (path / _DATA_FILE).exists():
        return
    path.mkdir(parents=True, exist_ok=True)
    directory = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(directory, fcntl.LOCK_EX)
        if not (path / _DATA_FILE).exists():
            draft = path / f"{_DATA_FILE}.new"
            draft.unlink(missing_ok=True)
            with lmdb.open(str(draft), subdir=False, lock=False, mode=0o666, lib_version=0) as env:
                env.sync(True)
            draft.rename(path / _DATA_FILE)
            os.fsync(directory)
    finally:
        os.close(directory)


def _open(path: Path) -> lmdb.Environment:
    env = lmdb.open(str(path), map_size=_MAP_SIZE, max_readers=_MAX_READERS, mode=0o666)
    try:
        env.reader_check()
        _refuse_truncated(env, path)
    except BaseException:
        env.close()
        raise
    return env


def _refuse_truncated(env: lmdb.Environment, path: Path) -> None:
    """Reading a page beyond the end of the file would kill the process with SIGBUS."""
    expected = (env.info()["last_pgno"] + 1) * env.stat()["psize"]
    if (path / _DATA_FILE).stat().st_size >= expected:
        return
    # A healthy file is short too when its last pages are free, so look closer.
    from lmdb.verify import VerifyError, verify

    with env.begin(write=True):  # Keeps other writers out meanwhile.
        try:
            damaged = bool(verify(str(path)))  # type: ignore[no-untyped-call]
        except VerifyError:
            damaged = True
    if damaged:
        raise StorageError(f"{path} is damaged: {_DATA_FILE} has been cut short")


def _close_before_fork() -> None:
    _lock.acquire()
    for env in list(_environments.values()):
        env.close()
    _environments.clear()


os.register_at_fork(
    before=_close_before_fork, after_in_parent=_lock.release, after_in_child=_lock.release
)
