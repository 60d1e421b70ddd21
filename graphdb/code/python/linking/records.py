"""What one run leaves for the next about each file: what it looked at, and what it found."""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Collection, Iterator, MutableMapping

from msgspec import Struct, msgpack

from graphdb.code.facts import Link, Unresolved
from graphdb.code.python.ir import Cell

_BUCKETS = 16


class UnitRecord(Struct, array_like=True, gc=False):
    reads: set[int]  # The checksums of the cells that it read in any round.
    gifts: list[Cell]  # The cells that it gave to in any round.
    links: list[Link]
    unresolved: list[Unresolved]


class FileRecord(Struct, array_like=True, gc=False):
    interface: bytes
    units: list[UnitRecord]


_record = msgpack.Decoder(FileRecord).decode
_bucket = msgpack.Decoder(dict[str, bytes]).decode


def load_record(state: MutableMapping[str, bytes], path: str) -> FileRecord | None:
    data = state.get(f"file {path}")
    return _record(zlib.decompress(data)) if data else None


def save_record(state: MutableMapping[str, bytes], path: str, record: FileRecord | None) -> None:
    if record:
        state[f"file {path}"] = zlib.compress(msgpack.encode(record), 1)
    else:
        state.pop(f"file {path}", None)


class Readers:
    """For each file, the checksums of what it read. To scan them is cheaper than to index them."""

    def __init__(self, state: MutableMapping[str, bytes], name: str) -> None:
        self._state = state
        self._names = [f"{name} {number}" for number in range(_BUCKETS)]
        self._buckets: dict[str, dict[str, bytes]] = {}
        self._changed: set[str] = set()

    def of(self, checksums: set[int]) -> Iterator[str]:
        """The files that read any of these."""
        for name in self._names if checksums else ():
            for path, read in self._load(name).items():
                if not checksums.isdisjoint(memoryview(read).cast("I")):
                    yield path

    def get(self, path: str) -> set[int]:
        return set(memoryview(self._load(self._name(path)).get(path, b"")).cast("I"))

    def put(self, path: str, checksums: Collection[int]) -> None:
        self._changed.add(name := self._name(path))
        if checksums:
            self._load(name)[path] = array("I", checksums).tobytes()
        else:
            self._load(name).pop(path, None)

    def save(self) -> None:
        for name in self._changed:
            self._state[name] = msgpack.encode(self._buckets[name])

    def _name(self, path: str) -> str:
        return self._names[zlib.crc32(path.encode()) % _BUCKETS]

    def _load(self, name: str) -> dict[str, bytes]:
        if name not in self._buckets:
            data = self._state.get(name)
            self._buckets[name] = _bucket(data) if data else {}
        return self._buckets[name]
