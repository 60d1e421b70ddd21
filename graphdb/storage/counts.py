"""Exact counts of what a database holds, for the planner and for checks of ontology changes."""

from __future__ import annotations

import struct
from functools import lru_cache

from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import COUNTS, I64

# A `Count`, then the numbers that it takes.
CountKey = tuple[int, ...]

_ZERO = I64.pack(0)


def read(txn: Txn, key: CountKey) -> int:
    return int(I64.unpack(txn.get(_encode(key), _ZERO))[0])


def keys_under(txn: Txn, prefix: CountKey) -> list[CountKey]:
    return [struct.unpack(f">{len(key) // 8}q", key[1:]) for key, _ in scan(txn, _encode(prefix))]


def apply(txn: Txn, deltas: dict[CountKey, int]) -> None:
    for key, delta in deltas.items():
        if delta:
            place = _encode(key)
            if total := I64.unpack(txn.get(place, _ZERO))[0] + delta:
                txn.put(place, I64.pack(total))
            else:
                txn.delete(place)


@lru_cache(maxsize=1024)
def _encode(key: CountKey) -> bytes:
    return COUNTS + struct.pack(f">{len(key)}q", *key)
