"""What goes wrong underneath, as a `StorageError` that names the cause."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterator

import lmdb
import msgspec

import dictionary
import nref
from graphdb.errors import StorageError

# What a read or write inside a transaction can raise.
FAILURES = (lmdb.Error, msgspec.DecodeError, nref.NrefError, dictionary.DictionaryError)
_NEARLY_FULL = 1 << 20


def storage_error(path: str, error: BaseException) -> StorageError:
    cause = (error.strerror or str(error)) if isinstance(error, OSError) else str(error)
    if isinstance(error, lmdb.InvalidError | lmdb.VersionMismatchError):
        cause = "its data file is not an LMDB file, or is cut short"
    elif isinstance(error, lmdb.CorruptedError | lmdb.PageNotFoundError | msgspec.DecodeError):
        cause = f"its data file is damaged ({error})"
    elif isinstance(error, lmdb.MapFullError | lmdb.MapResizedError):
        cause = "it outgrew its memory map; nothing was changed, so try again"
    elif isinstance(error, lmdb.Error):
        # LMDB reports a full disk as a bare I/O error.
        with contextlib.suppress(OSError):
            if shutil.disk_usage(path).free < _NEARLY_FULL:
                cause = "the disk is full"
    return StorageError(f"can't use the database at {path}: {cause}")


@contextlib.contextmanager
def translated(path: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise storage_error(path, error) from None
