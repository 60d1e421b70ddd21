"""What goes wrong underneath, as a `StorageError` that names the cause."""

from __future__ import annotations

import contextlib
import errno
import os
import resource
from collections.abc import Iterator

import lmdb
import msgspec

import dictionary
import nref
from graphdb.errors import StorageError

# What a read or write inside a transaction can raise.
FAILURES = (lmdb.Error, msgspec.DecodeError, nref.NrefError, dictionary.DictionaryError)
_NEARLY_FULL = 1 << 20
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


class ShortageError(StorageError):
    """The process lacks descriptors, memory or reader slots. The files may be sound."""


def unusable(path: str, cause: str) -> StorageError:
    return StorageError(f"can't use the database at {path}: {cause}")


def storage_error(path: str, error: BaseException) -> StorageError:
    failure = unusable(path, _cause(path, error))
    return ShortageError(*failure.args) if is_shortage(error) else failure


def is_shortage(error: BaseException) -> bool:
    code = error.errno if isinstance(error, OSError) else getattr(error, "code", None)
    return isinstance(error, ShortageError | lmdb.ReadersFullError) or code in _SHORTAGES


@contextlib.contextmanager
def translated(path: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise storage_error(path, error) from None


def _cause(path: str, error: BaseException) -> str:
    if isinstance(error, lmdb.InvalidError | lmdb.VersionMismatchError):
        return "its data file is not an LMDB file, or is truncated"
    if isinstance(error, lmdb.CorruptedError | lmdb.PageNotFoundError | msgspec.DecodeError):
        return f"its data file is damaged ({error}); run `graphdb check`"
    if isinstance(error, lmdb.ReadersFullError):
        return "too many reads are open at once; close some snapshots or streams"
    if isinstance(error, lmdb.MemoryError | lmdb.MapFullError):
        return "it doesn't fit in this process's memory or address space; raise `ulimit -v`"
    code = error.errno if isinstance(error, OSError) else getattr(error, "code", None)
    text = (error.strerror or str(error)) if isinstance(error, OSError) else str(error)
    if code in _READ_ONLY:
        return (
            f"its directory or files are read-only, or not this user's ({os.strerror(code)}); "
            "even a reader must be able to write the lock files"
        )
    if code in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full" if code == errno.ENOSPC else "the disk quota is used up"
    # LMDB reports any write that was cut short as an I/O error.
    if code in (errno.EIO, errno.EFBIG):
        with contextlib.suppress(OSError):
            disk = os.statvfs(path)
            if disk.f_bavail * disk.f_frsize < _NEARLY_FULL:
                return "the disk is full"
        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            return f"its data file may not grow past {limit:,} bytes (`ulimit -f`)"
    return text
