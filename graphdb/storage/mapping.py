"""Opening LMDB's files, with a memory map that has room to grow and leaves the program room too."""

from __future__ import annotations

import contextlib
import mmap
import os
import resource
import sys
import time
from typing import Any

import lmdb

from graphdb.errors import LimitError
from graphdb.storage.failures import unusable
from graphdb.storage.layout import DATA_FILE
from graphdb.storage.truncation import is_truncated

HEADROOM = 256 << 30  # Address space only: the file grows as it fills.
MAX_READERS = 1024
_LEAST_HEADROOM = 1 << 18
_LMDB_VERSION = 0  # LMDB 0.9's format, which every release of py-lmdb reads.
_LOCK_FILE_SIZE = 128 + 64 * (MAX_READERS + 1)
_NUMPY_SIZE, _NUMPY_THREAD_SIZE = 80 << 20, 48 << 20
_PAUSES = (0.005, 0.02, 0.1)


def address_limit() -> int | None:
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def usual_headroom() -> int:
    limit = address_limit()
    return HEADROOM if limit is None else min(HEADROOM, limit // 32)


def affordable(used: int, headroom: int) -> int:
    """As much of the headroom as leaves the same again free, for the pages that a write holds."""
    while headroom > _LEAST_HEADROOM and not _can_map(used + 2 * headroom):
        headroom = headroom * 3 // 4
    return headroom


def has_room_for_numpy() -> bool:
    """Short of address space, the linear algebra library that NumPy loads ends the process."""
    if "numpy" in sys.modules or address_limit() is None:
        return True
    threads = os.environ.get("OPENBLAS_NUM_THREADS", "")
    count = int(threads) if threads.isdecimal() else os.cpu_count() or 1
    return _can_map(_NUMPY_SIZE + count * _NUMPY_THREAD_SIZE)


def require_room_for_numpy() -> None:
    if not has_room_for_numpy():
        raise LimitError(
            "this needs NumPy, which doesn't fit in the address space; raise `ulimit -v`, or set "
            "OPENBLAS_NUM_THREADS=1"
        )


def open_new(path: str) -> lmdb.Environment:
    return _open(path, _LEAST_HEADROOM, sync=False, lib_version=_LMDB_VERSION)


def open_existing(path: str, map_size: int, *, sync: bool) -> lmdb.Environment:
    data = os.path.join(path, DATA_FILE)
    env = _open(path, map_size, sync=sync, readonly=not os.access(data, os.W_OK))
    try:
        env.reader_check()  # A killed reader's slot keeps pages from being reused.
        if is_truncated(env, data):
            raise unusable(path, "its data file is truncated; restore it from a backup")
    except BaseException:
        env.close()
        raise
    return env


def _open(path: str, map_size: int, **options: Any) -> lmdb.Environment:
    _reserve_lock_file(path)
    pauses = iter(_PAUSES)
    while True:
        try:
            return lmdb.open(
                path,
                map_size=map_size,
                mode=0o666,
                create=False,
                max_readers=MAX_READERS,
                max_spare_txns=0,  # A forked child would end a spare one, and free its slot.
                **options,
            )
        except (lmdb.LockError, lmdb.InvalidParameterError):
            # Another process was opening or closing the same files.
            if (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def _reserve_lock_file(path: str) -> None:
    """LMDB maps a sparse lock file, and touching that on a full disk kills the process.

    One that exists is never opened: closing it would drop this process's locks on it.
    """
    if not hasattr(os, "posix_fallocate"):
        return
    name = os.path.join(path, "lock.mdb")
    if os.path.lexists(name):
        return
    draft = f"{name}.{os.urandom(8).hex()}"
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    except OSError:
        return  # LMDB will say why, or on a read-only disk do without.
    try:
        try:
            os.posix_fallocate(descriptor, 0, _LOCK_FILE_SIZE)
        finally:
            os.close(descriptor)
        with contextlib.suppress(OSError):  # Another process was quicker, or there are no links.
            os.link(draft, name)
    finally:
        os.unlink(draft)


def _can_map(size: int) -> bool:
    try:
        mmap.mmap(-1, size, mmap.MAP_PRIVATE, prot=0).close()
    except (OSError, OverflowError):
        return False
    return True
