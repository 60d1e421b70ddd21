"""Telling a truncated data file from one that only ends early.

LMDB maps the file, so reading a page past its end kills the process. But a sound file can end
before its last page too, as a page that one transaction both used and freed is never written. So
every missing page must be in LMDB's list of free pages, which this reads with plain `pread`.
`lmdb.verify` would tell too, but it reads the whole file, and no one may write meanwhile.

The layouts are those of LMDB 0.9 on a 64-bit machine.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from struct import Struct
from struct import error as StructError

import lmdb

_HEADER = Struct("=10xHH2x")  # Of a page: its flags, and where its list of nodes ends.
_META = Struct("=40xI36xQ48xQQ")  # Page size, root of the free list, last page, transaction.
_NODE = Struct("=HHHH")  # A size or a page number in two halves, flags, and the key's size.
_BRANCH_PAGE = _VALUE_ELSEWHERE = 0x01
_NO_PAGE = 2**64 - 1


def is_truncated(env: lmdb.Environment, data_file: str) -> bool:
    with open(data_file, "rb", buffering=0) as file:
        descriptor = file.fileno()
        page_size = _META.unpack(os.pread(descriptor, _META.size, 0))[0]
        if os.fstat(descriptor).st_size < 2 * page_size:
            return True
        while True:
            # While the snapshot lasts, no writer reuses its pages.
            with env.begin() as txn:
                meta = os.pread(descriptor, _META.size, txn.id() % 2 * page_size)
                _, root, last_page, number = _META.unpack(meta)
                if number > txn.id() and _has_moved_on(env, txn.id()):
                    continue
                present = os.fstat(descriptor).st_size // page_size
                if present > last_page:
                    return False
                try:
                    free = _free_pages(descriptor, page_size, root, present)
                    missing: int = last_page + 1 - present
                    return len({page for page in free if page >= present}) < missing
                except (EOFError, StructError):
                    return True


def _has_moved_on(env: lmdb.Environment, number: int) -> bool:
    with env.begin() as txn:
        return txn.id() != number


def _free_pages(descriptor: int, page_size: int, root: int, present: int) -> Iterator[int]:
    def read(page: int, start: int, size: int) -> bytes:
        if page * page_size + start + size > present * page_size:
            raise EOFError
        return os.pread(descriptor, size, page * page_size + start)

    pending, seen = [root], {_NO_PAGE}
    for number in pending:
        if number in seen:
            continue
        seen.add(number)
        page = read(number, 0, page_size)
        kind, end = _HEADER.unpack_from(page)
        for at in memoryview(page)[_HEADER.size : end & ~1].cast("H"):
            low, high, flags, key_size = _NODE.unpack_from(page, at)
            size, start = low | high << 16, at + _NODE.size + key_size
            if kind & _BRANCH_PAGE:
                pending.append(size | flags << 32)
                continue
            value = page[start : start + size]
            if flags & _VALUE_ELSEWHERE:
                value = read(Struct("=Q").unpack_from(page, start)[0], _HEADER.size, size)
            count, *pages = memoryview(value[: len(value) & ~7] or bytes(8)).cast("Q")
            yield from pages[:count]
