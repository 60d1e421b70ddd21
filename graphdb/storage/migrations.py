"""Format versions, and the steps from each to the next.

A database is brought up to date as it is opened, the environment and each project by itself, in
one transaction. So a step may read only its own database, and a crash leaves the old format whole.
"""

from __future__ import annotations

from collections.abc import Callable

from graphdb.errors import StorageError
from graphdb.storage import keys
from graphdb.storage.cursors import Txn

# By the version that each starts from. A step spells out the layouts that it reads and writes,
# since the rest of the package will move on.
STEPS: dict[int, Callable[[Txn], None]] = {}

_MAGIC = b"graphdb "


def stamp() -> bytes:
    return _MAGIC + str(keys.FORMAT_VERSION).encode()


def is_current(txn: Txn, path: str) -> bool:
    return _version(txn, path) == keys.FORMAT_VERSION


def migrate(txn: Txn, path: str) -> None:
    for version in range(_version(txn, path), keys.FORMAT_VERSION):
        STEPS[version](txn)
    txn.put(keys.FORMAT, stamp())


def _version(txn: Txn, path: str) -> int:
    """The database's version, if this release can read or migrate it."""
    found = txn.get(keys.FORMAT, b"")
    digits = found.removeprefix(_MAGIC)
    if not found.startswith(_MAGIC) or not digits.isdigit() or len(digits) > 9:
        raise StorageError(f"{path} holds an LMDB database that is not graphdb's")
    version = int(digits)
    if version > keys.FORMAT_VERSION:
        raise StorageError(
            f"{path} has format version {version}, but this graphdb reads up to version "
            f"{keys.FORMAT_VERSION}; upgrade graphdb"
        )
    if version < keys.FORMAT_VERSION and version not in STEPS:
        raise StorageError(f"{path} has format version {version}, which no release has written")
    return version
