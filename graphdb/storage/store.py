"""One LMDB database: creating it, opening it when it is needed, and closing it when it is idle."""

from __future__ import annotations

import os
import shutil
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import lmdb

from graphdb.errors import StorageError
from graphdb.storage.cache import ArrayCache
from graphdb.storage.cursors import Txn
from graphdb.storage.failures import FAILURES, storage_error
from graphdb.storage.keys import FORMAT, FORMAT_VERSION, IDENTITY
from graphdb.storage.locks import FileLock
from graphdb.storage.transaction import Transaction, WriteTransaction

DATA_FILE = "data.mdb"
MAX_OPEN = 48  # Each takes three descriptors and its map's address space.
_MAP_SIZE = 256 << 30  # Address space only: the file grows as it fills.
_LEAST_MAP_SIZE = 1 << 20
_MAX_READERS = 1024
_LMDB_VERSION = 0  # LMDB 0.9's format, which every release of py-lmdb reads.
_MAGIC = b"graphdb "

# Re-entrant, because the collector may close a database while this thread opens another.
_mutex = threading.RLock()
_open_stores: OrderedDict[Store, None] = OrderedDict()  # In the order of their last use.


def exists(path: str) -> bool:
    return os.path.lexists(os.path.join(path, DATA_FILE))


def file_identity(path: str) -> tuple[int, int]:
    """What LMDB tells databases apart by. It passes on once the file is deleted and closed."""
    status = os.stat(os.path.join(path, DATA_FILE))
    return status.st_dev, status.st_ino


def create(
    path: str, *, sync: bool, fill: Callable[[WriteTransaction], None] | None = None
) -> None:
    """Make a database at a path that has none. It appears whole, or not at all.

    If another process gets there first, its database stands.
    """
    parent, name = os.path.split(path)
    draft = os.path.join(parent, f".{name}-{uuid.uuid4().hex}")
    try:
        os.makedirs(draft)
        with _open_lmdb(draft, sync=sync, new=True) as env, env.begin(write=True) as txn:
            txn.put(FORMAT, _MAGIC + str(FORMAT_VERSION).encode())
            txn.put(IDENTITY, uuid.uuid4().hex.encode())
        if fill is not None:
            _fill(Store(draft, ArrayCache(), sync=sync), fill)
        try:
            os.rename(draft, path)
        except OSError:
            if not exists(path):
                raise
        if sync:
            _sync_directory(parent)
            _sync_directory(os.path.dirname(parent))
    except (OSError, *FAILURES) as error:
        raise storage_error(parent, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


class Store:
    """The process's one handle on an LMDB database."""

    def __init__(self, path: str, arrays: ArrayCache, *, sync: bool, pinned: bool = False) -> None:
        self.path = path
        self.arrays = arrays
        self.sync = sync
        self.identity = ""
        # For the layers above: what they compiled for this database, by the query.
        self.programs: dict[Any, Any] = {}
        self._pinned = pinned  # Stays open when idle.
        self._env: lmdb.Environment | None = None
        self._syncs = sync  # As it was opened.
        self._users = 0
        self._close_when_idle = False
        self.forked_in_use = False
        self._snapshot: tuple[int, dict[Any, Any]] = (-1, {})
        self._file: tuple[int, int] | None = None  # The open data file's device and inode.
        self._turn: FileLock | None = None
        self._stranded: tuple[WriteTransaction, FileLock] | None = None

    @classmethod
    def at(cls, path: str, arrays: ArrayCache, *, sync: bool, pinned: bool = False) -> Store:
        """A new store, unless a transaction that outlived its database keeps these files open."""
        with _mutex, suppress(OSError):
            file = file_identity(path)
            for store in _open_stores:
                if store._file == file:
                    store.path, store.arrays, store.sync = path, arrays, sync
                    return store
        return cls(path, arrays, sync=sync, pinned=pinned)

    def read(self) -> Transaction:
        txn = self._begin(write=False)
        number, memo = self._snapshot
        if number != txn.id():
            memo = {}
            self._snapshot = txn.id(), memo
        return Transaction(self, txn, memo)

    def lock(self, timeout: float) -> FileLock:
        """Wait for the turn to `write`. The caller closes the lock after the transaction."""
        self.check_not_forked()
        if (stranded := self._stranded) and stranded[0].in_own_thread():
            self._stranded = None
            for each in stranded:
                each.close()
        turn = FileLock.taken(os.path.join(self.path, "writer.lock"), timeout, "another writer")
        self._turn = turn
        return turn

    def strand(self, tx: WriteTransaction) -> None:
        """Keep a write, and its turn, for the thread that began it to roll back.

        Only that thread can free LMDB's write lock, on which other writers would wait for ever.
        """
        assert self._turn is not None
        self._stranded = tx, self._turn.hand_over()

    def write(self) -> WriteTransaction:
        return WriteTransaction(self, self._begin(write=True))

    def begin_child(self, parent: Txn) -> Txn:
        assert self._env is not None
        return self._env.begin(write=True, parent=parent)

    def copy(self, tx: Transaction, directory: str) -> None:
        """Write a read transaction's snapshot, compacted, into an empty directory."""
        assert self._env is not None
        self._env.copy(directory, compact=True, txn=tx.txn)

    def last_commit(self) -> int:
        """A number that changes with every commit by any process."""
        with _mutex:
            return (self._env or self._open()).info()["last_txnid"]

    def committed(self) -> None:
        if self.sync and not self._syncs and self._env is not None:
            self._env.sync(True)

    def release(self) -> None:
        with _mutex:
            self._users -= 1
            if self._close_when_idle:
                self.close()

    def close(self) -> None:
        """Let go of the files once no transaction uses them. The next use opens them again."""
        with _mutex:
            self._close_when_idle = self._users > 0
            if self._env is not None and not self._users:
                env, self._env = self._env, None
                del _open_stores[self]
                self._snapshot = (-1, {})
                env.close()

    def check_not_forked(self) -> None:
        if self.forked_in_use:
            raise StorageError(
                f"this process was forked while a transaction on {self.path} was open; "
                "fork between transactions, or start processes with 'spawn'"
            )

    def disown(self, transaction: object) -> None:
        """Keep a parent's transaction from ever being ended by its forked child."""
        _inherited.append(transaction)

    def _begin(self, *, write: bool) -> Txn:
        for last_try in False, True:
            with _mutex:
                if self.sync != self._syncs:
                    self.close()
                env = self._env or self._open()
                self._users += 1
                _open_stores.move_to_end(self)
            try:
                return env.begin(write=write)
            except BaseException as error:
                self.release()
                if not isinstance(error, lmdb.Error):
                    raise
                if last_try:
                    raise storage_error(self.path, error) from None
                # Dead readers may fill the table, or another process may have outgrown our map.
                env.reader_check()
                self.close()
        raise AssertionError

    def _open(self) -> lmdb.Environment:
        self.check_not_forked()
        idle = [store for store in _open_stores if not store._users and not store._pinned]
        for store in idle[: max(0, len(idle) + 1 - MAX_OPEN)]:
            store.close()
        try:
            # LMDB would take a missing or empty file for a new database.
            if not os.path.getsize(os.path.join(self.path, DATA_FILE)):
                raise StorageError(f"can't use the database at {self.path}: its data file is empty")
            self._file = file_identity(self.path)
            env = _open_lmdb(self.path, sync=self.sync, new=False)
            try:
                env.reader_check()
                with env.begin() as txn:
                    self._check_format(txn.get(FORMAT, b""))
                    self.identity = txn.get(IDENTITY, b"").decode()
            except BaseException:
                env.close()
                raise
        except (OSError, lmdb.Error) as error:
            raise storage_error(self.path, error) from None
        self._env, self._syncs = env, self.sync
        _open_stores[self] = None
        return env

    def _check_format(self, stamp: bytes) -> None:
        version = stamp.removeprefix(_MAGIC)
        if not stamp.startswith(_MAGIC) or not version.isdigit():
            raise StorageError(f"{self.path} holds an LMDB database that is not graphdb's")
        if int(version) != FORMAT_VERSION:
            raise StorageError(
                f"{self.path} has format version {int(version)}, but this graphdb reads version "
                f"{FORMAT_VERSION}; upgrade graphdb"
            )


def _open_lmdb(path: str, *, sync: bool, new: bool) -> lmdb.Environment:
    data = os.path.join(path, DATA_FILE)
    size = _MAP_SIZE if new else max(_MAP_SIZE, 2 * os.path.getsize(data))
    options: dict[str, Any] = {"lib_version": _LMDB_VERSION} if new else {}
    readonly = not new and not os.access(data, os.W_OK)
    while True:
        try:
            return lmdb.open(
                path,
                map_size=size,
                readonly=readonly,
                sync=sync,
                mode=0o666,
                create=False,
                max_readers=_MAX_READERS,
                **options,
            )
        except lmdb.MemoryError:
            size //= 4  # The address space is limited; leave some of it for the program.
            if size < _LEAST_MAP_SIZE:
                raise


def _fill(store: Store, fill: Callable[[WriteTransaction], None]) -> None:
    tx = store.write()
    try:
        fill(tx)
        tx.commit()
    finally:
        tx.close()
        store.close()


def _sync_directory(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


# Handles that a child must neither use nor free: either would disturb the parent's transactions.
_inherited: list[object] = []


def _after_fork_in_child() -> None:
    for store in list(_open_stores):
        if store._users:
            _inherited.append(store._env)
            store._env, store.forked_in_use = None, True
            del _open_stores[store]
        else:
            store.close()
    _mutex.release()


os.register_at_fork(
    before=_mutex.acquire, after_in_parent=_mutex.release, after_in_child=_after_fork_in_child
)
