"""A snapshot's compact copy, as an LMDB database in its own right."""

from __future__ import annotations

import os
import uuid

import lmdb

from graphdb.errors import StorageError
from graphdb.storage.failures import storage_error
from graphdb.storage.keys import IDENTITY
from graphdb.storage.layout import DATA_FILE
from graphdb.storage.transaction import Transaction

_ROOM = 4 << 20  # For the one write to the copy.


def size(directory: str) -> int:
    """The bytes in a database's data file, as a measure of work. A missing one has none."""
    try:
        return os.path.getsize(os.path.join(directory, DATA_FILE))
    except OSError:
        return 0


def copy_snapshot(tx: Transaction, directory: str) -> None:
    """Write what a read transaction sees into a new directory, without waiting for the disk.

    The copy gets an identity of its own. Once the two diverge, the same nref or generation means
    something else in each.
    """
    try:
        os.makedirs(directory)
        tx.store.copy(tx, directory)
        with (
            lmdb.open(directory, map_size=size(directory) + _ROOM, lock=False, sync=False) as env,
            env.begin(write=True) as txn,
        ):
            txn.put(IDENTITY, uuid.uuid4().hex.encode())
    except (lmdb.CorruptedError, lmdb.PageNotFoundError) as error:
        raise storage_error(tx.store.path, error) from None
    except (OSError, lmdb.Error) as error:
        cause = storage_error(directory, error)
        raise StorageError(f"can't copy {tx.store.path}: {cause}") from None
