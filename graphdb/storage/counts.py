"""Exact counts of what a database holds, for the planner and for checks of ontology changes."""

from __future__ import annotations

import struct

from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import COUNTS, I64

# A `Count`, then the numbers that it takes.
CountKey = tuple[int, ...]


def read(txn: Txn, key: CountKey) -> int:
    data = txn.get(_encode(key))
    return 0 if data is None else int(I64.unpack(data)[0])


def keys_under(txn: Txn, prefix: CountKey) -> list[CountKey]:
    return [struct.unpack(f">{len(key) // 8}q", key[1:]) for key, _ in scan(txn, _encode(prefix))]


def apply(txn: Txn, deltas: dict[CountKey, int]) -> None:
    for key, delta in deltas.items():
        if delta:
            if total := read(txn, key) + delta:
                txn.put(_encode(key), I64.pack(total))
            else:
                txn.delete(_encode(key))


def _encode(key: CountKey) -> bytes:
    return COUNTS + struct.pack(f">{len(key)}q", *key)
