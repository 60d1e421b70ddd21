"""One LMDB database: creating it, opening it when it is needed, and closing it when it is idle.

LMDB can only change the size of a map that no transaction uses, so growing one is closing it.
"""

from __future__ import annotations

import mmap
import os
import resource
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import lmdb

from graphdb.errors import StorageError
from graphdb.storage import mapping, migrations
from graphdb.storage.cache import ArrayCache
from graphdb.storage.cursors import Txn
from graphdb.storage.failures import FAILURES, storage_error, unusable
from graphdb.storage.keys import FORMAT, IDENTITY
from graphdb.storage.layout import DATA_FILE, remove_tree, sync_directory
from graphdb.storage.locks import FileLock
from graphdb.storage.mutex import mutex
from graphdb.storage.transaction import Lease, Shared, Transaction
from graphdb.storage.writing import WriteTransaction

MAX_OPEN = 48  # Each takes three descriptors and its map's address space.
_DESCRIPTOR_SHARE = 18  # So idle projects take at most a sixth of `ulimit -n`.
_GROWTH = 16
_DRAIN_TIME = 1.0  # For other threads' reads to end, before the map can grow.
_MIGRATION_WAIT = 600.0
_READER_CHECK_EVERY = 64  # Commits.

_open_stores: OrderedDict[Store, None] = OrderedDict()  # In the order of their last use.


class MapOutgrown(StorageError):
    """A write filled the memory map. It can be made again once `grow` has succeeded."""

    grow: Callable[[], bool]

    def __reduce__(self) -> tuple[Any, ...]:
        return StorageError, self.args


def exists(path: str) -> bool:
    return os.path.lexists(os.path.join(path, DATA_FILE))


def was_written(path: str) -> bool:
    """Whether it has had a commit since it was created, with two meta pages and one leaf."""
    return exists(path) and os.path.getsize(os.path.join(path, DATA_FILE)) > 3 * mmap.PAGESIZE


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
    draft = os.path.join(parent, f".{name}-{os.urandom(16).hex()}")
    try:
        os.makedirs(draft)
        # A child that is forked now would inherit a handle that no store knows of.
        with mutex, mapping.open_new(draft) as env, env.begin(write=True) as txn:
            txn.put(FORMAT, migrations.stamp())
            txn.put(IDENTITY, os.urandom(16).hex().encode())
        if fill is not None:
            with closing(Store(draft, ArrayCache(), sync=sync)) as store:
                store._headroom = _GROWTH * mapping.usual_headroom()  # `fill` can't be repeated.
                with closing(store.write()) as tx:
                    fill(tx)
                    tx.commit()
        try:
            if sync:
                sync_directory(os.path.join(draft, DATA_FILE))
                sync_directory(draft)
            os.rename(draft, path)
        except OSError:
            if not exists(path):
                raise
        if sync:
            sync_directory(parent)
            sync_directory(os.path.dirname(parent))
            with suppress(PermissionError):  # The directory that holds the database's own.
                sync_directory(os.path.dirname(os.path.dirname(parent)))
    except (OSError, *FAILURES) as error:
        raise storage_error(parent, error) from None
    finally:
        remove_tree(draft, ignore_errors=True)


class Store:
    """The process's one handle on an LMDB database. A project's knows its `environment`."""

    def __init__(
        self, path: str, arrays: ArrayCache, *, sync: bool, environment: Store | None = None
    ) -> None:
        self.path = path
        self.arrays = arrays
        self.sync = sync
        self.identity = ""
        self.forked_in_use = False
        # For the layers above: what they compiled for this database, by the query.
        self.programs: dict[Any, Any] = {}
        self._environment = environment
        self._env: lmdb.Environment | None = None
        self._file: tuple[int, int] | None = None  # The open data file's device and inode.
        self._syncs = sync  # As it was opened.
        self._leases: set[weakref.ref[Lease]] = set()
        self.close_when_idle = False
        self._shared = Shared()
        self._map_size = 0
        self._room = 0  # What the map had to spare when it was made.
        self._headroom = 0  # What the next one is to have, if more than usual.
        self._is_enlarged = False
        self._draining = False
        self._cramped = False  # The address space allowed less.

    @classmethod
    def at(
        cls, path: str, arrays: ArrayCache, *, sync: bool, environment: Store | None = None
    ) -> Store:
        """A new store, unless a transaction that outlived its database keeps these files open."""
        with mutex, suppress(OSError):
            file = file_identity(path)
            for store in _open_stores:
                if store._file == file:
                    store.path, store.arrays, store.sync = path, arrays, sync
                    store._environment = environment
                    return store
        return cls(path, arrays, sync=sync, environment=environment)

    # Transactions

    def read(self) -> Transaction:
        txn, lease = self._begin(write=False)
        shared = self._shared
        if shared.number != txn.id():
            self._check_format(txn)
            shared = self._shared = Shared(txn.id())
        return Transaction(self, txn, shared, lease)

    def lock(self, timeout: float) -> FileLock:
        """Wait for the turn to `write`. The caller closes the lock after the transaction."""
        with mutex:
            if self._env is None:
                self._open()  # First, as a migration takes the lock itself.
        return self.take_turn(timeout)

    def write(self) -> WriteTransaction:
        with mutex:
            if self._env is not None:
                free = self._map_size - self._file_size()
                if free < self._room // 2 or self.sync != self._syncs:
                    self.close()
        txn, lease = self._begin(write=True)
        try:
            self._check_format(txn)
            if not txn.id() % _READER_CHECK_EVERY:
                assert self._env is not None
                self._env.reader_check()
            return WriteTransaction(self, txn, lease)
        except BaseException as error:
            txn.abort()
            del lease
            if isinstance(error, FAILURES):
                raise self.failure(error) from None
            raise

    def begin_child(self, parent: Txn) -> Txn:
        assert self._env is not None
        return self._env.begin(write=True, parent=parent)

    def committed(self) -> None:
        if self.sync and not self._syncs and self._env is not None:
            self._env.sync(True)
        if self._is_enlarged:
            # Give the address space back, but keep room for another write as large.
            written = self._file_size() - (self._map_size - self._room)
            if 4 * written < self._room:
                self._headroom, self.close_when_idle = 2 * written, True

    def last_commit(self) -> int:
        """A number that changes with every commit by any process."""
        with mutex:
            if self._env is not None:
                try:
                    return self._env.begin().id()
                except lmdb.Error:
                    pass
        with closing(self.read()) as tx:
            return tx.commit_number

    def copy(self, tx: Transaction, directory: str) -> None:
        """Write a read transaction's snapshot, compacted, into an empty directory."""
        assert self._env is not None
        self._env.copy(directory, compact=True, txn=tx.txn)

    def failure(self, error: BaseException) -> StorageError:
        """What to raise for one of `FAILURES`. A map that was filled will be larger next time."""
        if not isinstance(error, lmdb.MapFullError) or self._cramped:
            return storage_error(self.path, error)
        self._headroom, self.close_when_idle = _GROWTH * self._room, True
        outgrown = MapOutgrown(
            f"a write outgrew the memory map of {self.path}, and was rolled back; the map grows "
            "once this process has no transaction, snapshot or stream open on it, so retry then"
        )
        outgrown.grow = self._drain
        return outgrown

    def take_turn(self, timeout: float) -> FileLock:
        """The same as `lock`, for files that may not be safe to open."""
        writer, queue = self.path + "/writer.lock", self.path + "/queue.lock"
        return FileLock.taken_in_turn(writer, queue, timeout, "another writer")

    def _begin(self, *, write: bool) -> tuple[Txn, Lease]:
        while self._draining and not self._is_used_by_caller():
            time.sleep(0.001)
        for last_try in False, True:
            lease = Lease()
            lease.thread = threading.get_ident()
            try:
                with mutex:
                    env = self._env or self._open()
                    self._leases.add(weakref.ref(lease, self._leases.discard))
                    _open_stores.move_to_end(self)
                return env.begin(None, None, write), lease
            except lmdb.MapResizedError:
                del lease
                if not self._drain():
                    break
            except lmdb.Error as error:
                with suppress(lmdb.Error):
                    env.reader_check()  # Dead readers may fill the table.
                del lease
                if last_try:
                    raise storage_error(self.path, error) from None
            except BaseException:
                del lease
                raise
        raise unusable(
            self.path,
            "another process made it outgrow this one's memory map, which can't grow while a "
            "snapshot or stream is open; close those, and retry",
        )

    def _check_format(self, txn: Txn) -> None:
        """A newer release may migrate the files while this one has them open."""
        try:
            if not migrations.is_current(txn, self.path):
                raise unusable(self.path, "it went back to an older format while it was open")
        except lmdb.Error as error:
            raise storage_error(self.path, error) from None

    # Opening and closing

    @property
    def users(self) -> int:
        """How many transactions are open."""
        return len(self._leases)

    def close(self) -> None:
        """Let go of the files once no transaction uses them. The next use opens them again."""
        with mutex:
            self.close_when_idle = bool(self._leases)
            if self._env is not None and not self._leases:
                env, self._env, self._shared = self._env, None, Shared()
                del _open_stores[self]
                env.close()

    def forget_if_replaced(self) -> None:
        """The files of a project that was never committed may be removed, and made again."""
        with mutex, suppress(OSError):
            if self._env is not None and file_identity(self.path) != self._file:
                self.close()

    def check_not_forked(self) -> None:
        if self.forked_in_use:
            raise StorageError(
                f"this process was forked while a transaction on {self.path} was open; "
                "fork between transactions, or start processes with 'spawn'"
            )

    def _drain(self) -> bool:
        """Close the map, after a short wait for other threads' transactions. False if in use."""
        outgrown, deadline = self._env, time.monotonic() + _DRAIN_TIME
        try:
            while True:
                with mutex:
                    if self._env is outgrown:
                        self.close()
                    if self._env is None or self._env is not outgrown:
                        return True
                if self._is_used_by_caller() or time.monotonic() > deadline:
                    return False
                self._draining = True  # Or reads that overlap would never let it close.
                time.sleep(0.001)
        finally:
            self._draining = False

    def _is_used_by_caller(self) -> bool:
        leases = (each() for each in list(self._leases))
        return any(lease and lease.thread == threading.get_ident() for lease in leases)

    def is_in_place(self) -> bool:
        """Whether its path still leads to the file that it opened."""
        try:
            return self._file in (None, file_identity(self.path))
        except OSError:
            return False

    def check_in_place(self) -> None:
        self._file_size()

    def _file_size(self) -> int:
        """Of the open file. What is written to one that has lost its name would be lost too."""
        try:
            status = os.stat(f"{self.path}/{DATA_FILE}")
        except OSError:
            status = None
        if status is None or (status.st_dev, status.st_ino) != self._file:
            raise self._replaced()
        return status.st_size

    def _replaced(self) -> StorageError:
        return unusable(self.path, "it was moved, deleted or replaced while open; open it again")

    def _open(self) -> lmdb.Environment:
        self.check_not_forked()
        _close_idle_stores()
        if self._environment is not None and self._environment._env is not None:
            self._environment.check_in_place()
        try:
            env = self._map()
            try:
                with env.begin() as txn:
                    is_current = migrations.is_current(txn, self.path)
                    identity = txn.get(IDENTITY, b"").decode(errors="replace")
                if self._environment is None and self.identity not in ("", identity):
                    raise self._replaced()
                if not is_current:
                    self._migrate(env)
                self.identity, self._syncs, self.close_when_idle = identity, self.sync, False
            except BaseException:
                env.close()
                raise
        except (OSError, *FAILURES) as error:
            raise storage_error(self.path, error) from None
        self._env = env
        _open_stores[self] = None
        return env

    def _map(self) -> lmdb.Environment:
        try:
            status = os.stat(os.path.join(self.path, DATA_FILE))
        except FileNotFoundError:
            raise unusable(self.path, "its data file is missing") from None
        if not status.st_size:  # LMDB would take it for a new database.
            raise unusable(self.path, "its data file is empty")
        wanted = max(self._headroom, mapping.usual_headroom())
        self._room = mapping.affordable(status.st_size, wanted)
        self._map_size, self._cramped = status.st_size + self._room, self._room < wanted
        self._is_enlarged = wanted > mapping.usual_headroom()
        self._file, self._headroom = (status.st_dev, status.st_ino), 0
        return mapping.open_existing(self.path, self._map_size, sync=self.sync)

    def _migrate(self, env: lmdb.Environment) -> None:
        if env.flags()["readonly"]:
            raise unusable(self.path, "it has an older format, and is read-only; open a copy")
        # A step may write every page anew.
        self._map_size += mapping.affordable(0, 2 * self._map_size)
        env.set_mapsize(self._map_size)
        with closing(self.take_turn(_MIGRATION_WAIT)), env.begin(write=True) as txn:
            migrations.migrate(txn, self.path)
        env.sync(True)


def _close_idle_stores() -> None:
    """Make room for one more project, among the descriptors and in the address space."""
    idle = [store for store in _open_stores if not store._leases and store._environment]
    limit, mapped = mapping.address_limit(), sum(store._map_size for store in idle)
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    most = MAX_OPEN if descriptors < 0 else min(MAX_OPEN, descriptors // _DESCRIPTOR_SHARE)
    for left, store in zip(range(len(idle), 0, -1), idle, strict=True):
        if left < most and (limit is None or mapped < limit // 8):
            return
        mapped -= store._map_size
        store.close()


def _after_fork_in_child() -> None:
    for store in list(_open_stores):
        store._draining = False
        if store._leases:
            import ctypes

            # Freeing the handle, even at exit, would end the parent's reads or wait for its write.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(store._env))
            store._env, store.forked_in_use = None, True
            del _open_stores[store]
        else:
            store.close()


os.register_at_fork(after_in_child=_after_fork_in_child)
