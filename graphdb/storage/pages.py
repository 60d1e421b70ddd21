"""Reading LMDB's pages without LMDB, which can crash the process on a garbage page."""

from __future__ import annotations

import os
import struct
from typing import BinaryIO

from graphdb.storage.keys import META
from graphdb.storage.layout import DATA_FILE

# LMDB 0.9's structures, on a 64-bit machine.
_META_PAGE = struct.Struct("=16xI20xI84xQ8xQ")  # Magic, page size, root, transaction.
_HEADER = struct.Struct("=Q2xHHH")  # Number, flags, and the bounds of the free space.
_NODE = struct.Struct("=IHH")  # A child's number or a value's size, flags, the key's size.
_MAGIC = 0xBEEFC0DE
_BRANCH, _LEAF = 1, 2
_NO_ROOT = (1 << 64) - 1
_LEAST_PAGE_SIZE, _MOST_PAGE_SIZE = 4096, 32768
_MOST_PAGES = 256  # Far more than the way to the META table takes.


def page_faults(path: str) -> list[str]:
    """What is wrong with the pages of the database in a directory.

    Unless writers are excluded, a commit can show as a fault.
    """
    from lmdb.verify import VerifyError, verify

    try:
        faults: list[str] = verify(os.path.join(path, DATA_FILE), subdir=False)  # type: ignore[no-untyped-call]
    except (VerifyError, struct.error, IndexError, ValueError) as error:
        return [str(error)]
    return faults


def safe_to_open(path: str) -> bool:
    """Whether the few pages that opening reads, those of the META table, are well formed."""
    try:
        with open(os.path.join(path, DATA_FILE), "rb", buffering=0) as file:
            _first_keys(file)
    except (OSError, ValueError, struct.error):
        return False
    return True


def may_hold_data(path: str) -> bool:
    """False only if nothing was ever committed to the database in a directory."""
    try:
        with open(os.path.join(path, DATA_FILE), "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size <= 2 * _LEAST_PAGE_SIZE:
                return False
            return not all(key.startswith(META) for key in _first_keys(file))
    except FileNotFoundError:
        return False
    except (OSError, ValueError, struct.error):
        return True


def _first_keys(file: BinaryIO) -> list[bytes]:
    """The keys in the pages on the way to the META table. A bad page raises ValueError."""
    size, root = _committed_root(file)
    keys, pending = [], [] if root == _NO_ROOT else [root]
    for number in pending:
        if len(pending) > _MOST_PAGES or (number + 1) * size > os.fstat(file.fileno()).st_size:
            raise ValueError
        file.seek(number * size)
        page = file.read(size)
        stamp, flags, lower, upper = _HEADER.unpack_from(page)
        if stamp != number or flags not in (_BRANCH, _LEAF) or not _HEADER.size < lower <= upper:
            raise ValueError
        offsets = [at for (at,) in struct.iter_unpack("=H", page[_HEADER.size : lower])]
        if flags == _BRANCH and len(offsets) < 2:
            raise ValueError
        for at in offsets:
            low, high, key_size = _NODE.unpack_from(page, at)
            end = at + _NODE.size + key_size
            key = page[at + _NODE.size : end]
            if at < upper or end > size:
                raise ValueError
            if flags == _LEAF:
                if key.startswith(META) and (high or end + low > size):
                    raise ValueError
            elif at == offsets[0] or key[:1] <= META:
                pending.append(high << 32 | low)
            if flags == _LEAF or at != offsets[0]:  # A branch's first key is a placeholder.
                keys.append(key)
    return keys


def _committed_root(file: BinaryIO) -> tuple[int, int]:
    """The size of a page, and the root that the newer of the two meta pages names."""
    first = _META_PAGE.unpack(file.read(_META_PAGE.size))
    size = first[1]
    if first[0] != _MAGIC or not _LEAST_PAGE_SIZE <= size <= _MOST_PAGE_SIZE:
        raise ValueError
    file.seek(size)
    second = _META_PAGE.unpack(file.read(_META_PAGE.size))
    if second[:2] != first[:2]:
        raise ValueError
    return size, (second if second[3] > first[3] else first)[2]
