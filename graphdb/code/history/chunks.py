"""Contents of files, as compressed `FileChunk`s that a project holds once, by their SHA-256."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from graphdb import Project
from graphdb.code.discovery import BLOCK
from graphdb.code.history.records import Version, create, query
from graphdb.errors import StorageError

MOST_BYTES = 5 << 20  # Of one file. It is a whole number of blocks.
_BATCH = 32 << 20  # Bytes that wait in memory.
_THREADS = 4
_WORTH_THREADS = 1 << 20
_BY_HASH = "UNWIND $hashes AS hash MATCH (c:FileChunk {chunk_hash: hash})"


class Stored(NamedTuple):
    content_hash: str
    byte_count: int
    chunk_hashes: list[str]


class Store:
    """Call `flush` after the last `put`."""

    def __init__(self, db: Project) -> None:
        self._db = db
        self._waiting: dict[str, bytes] = {}
        self._size = 0

    def put(self, blocks: Iterable[bytes]) -> Stored:
        """The hash and the size are of all of it, even past what is kept."""
        whole, size, hashes = sha256(), 0, []
        for block in blocks:
            whole.update(block)
            if size < MOST_BYTES:
                hashes.append((sha256(block) if size else whole).hexdigest())
                self._waiting[hashes[-1]] = block
                self._size += len(block)
            size += len(block)
        if self._size >= _BATCH:
            self.flush()
        return Stored(whole.hexdigest(), size, hashes)

    def flush(self) -> None:
        waiting, self._waiting, self._size = self._waiting, {}, 0
        if waiting:
            for (hash_,) in query(self._db, f"{_BY_HASH} RETURN hash", hashes=list(waiting)):
                waiting.pop(hash_, None)
            pairs = zip(waiting, _compressed(list(waiting.values())), strict=True)
            create(self._db, "FileChunk", [{"chunk_hash": h, "chunk_data": d} for h, d in pairs])


def _compressed(blocks: list[bytes]) -> list[bytes]:
    """zlib lets other threads run."""

    def share(start: int) -> list[bytes]:
        return [zlib.compress(block, 1) for block in blocks[start : start + step]]

    step = len(blocks)
    if sum(map(len, blocks)) < _WORTH_THREADS:
        return share(0)
    from concurrent.futures import ThreadPoolExecutor

    step = step // (4 * _THREADS) + 1
    with ThreadPoolExecutor(_THREADS) as pool:
        return [data for done in pool.map(share, range(0, len(blocks), step)) for data in done]


def read(db: Project, version: Version) -> bytes:
    """Up to `MOST_BYTES` of it. Raises `StorageError` rather than give anything else."""
    hashes = version.chunk_hashes
    rows = query(db, f"{_BY_HASH} RETURN hash, c.chunk_data", hashes=sorted(set(hashes)))
    blocks = {}
    for _, data in rows:
        try:
            block = zlib.decompressobj().decompress(data, BLOCK)
        except (zlib.error, TypeError):
            continue
        blocks[sha256(block).hexdigest()] = block
    data = b"".join(blocks.get(hash_, b"") for hash_ in hashes)
    is_whole = version.byte_count <= MOST_BYTES
    if len(data) != min(version.byte_count, MOST_BYTES) or (
        is_whole and sha256(data).hexdigest() != version.content_hash
    ):
        raise StorageError(f"a chunk of {version.file_path} has been deleted or altered")
    return data


def held(db: Project) -> set[str]:
    return {hash_ for (hash_,) in query(db, "MATCH (c:FileChunk) RETURN toString(c.chunk_hash)")}


def free(db: Project) -> int:
    """Delete the chunks that no version uses, and count them. Summaries go with their contents."""
    query(
        db,
        "MATCH (s:FileSummary) WHERE NOT EXISTS { (:FileVersion {content_hash: s.content_hash}) } "
        "DETACH DELETE s",
    )
    used = query(db, "MATCH (v:FileVersion) UNWIND v.chunk_hashes AS h RETURN toString(h)")
    unused = held(db) - {hash_ for (hash_,) in used}
    return query(db, f"{_BY_HASH} DETACH DELETE c", hashes=list(unused)).stats["nodes_deleted"]
