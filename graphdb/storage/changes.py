"""The change log: what each of the last commits touched, so that any process can patch its arrays.

Commits are numbered by `generation`. LMDB's own transaction ids won't do: a compacted copy starts
them over.
"""

from __future__ import annotations

from collections.abc import Iterable

import msgspec

from graphdb.storage.cursors import Txn
from graphdb.storage.keys import CHANGES, GENERATION, I64
from graphdb.values.refs import EdgeRef

LOG_LENGTH = 256
MAX_TOUCHED = 2048


class Change(msgspec.Struct, array_like=True):
    """It may name more than was changed, never less."""

    # Whose records changed; None if those and the pairs are too many to be worth patching.
    nodes: set[int] | None = msgspec.field(default_factory=set)
    attributes: set[int] = msgspec.field(default_factory=set)
    classes: set[int] = msgspec.field(default_factory=set)
    labels: set[int] = msgspec.field(default_factory=set)
    edge_attributes: set[int] = msgspec.field(default_factory=set)
    instances: bool = False  # One was created or deleted.
    # The label, start, end and id of each pair that came, went or had a value changed.
    pairs: set[tuple[int, int, int, int]] = msgspec.field(default_factory=set)

    def touch(self, node: int) -> None:
        if self.nodes is not None:
            self.nodes.add(node)
            self._bound()

    def touch_all(self, nodes: Iterable[int]) -> None:
        if self.nodes is not None:
            self.nodes.update(nodes)
            self._bound()

    def touch_pair(self, edge: EdgeRef) -> None:
        if self.nodes is not None:
            self.pairs.add((edge.label, edge.start, edge.end, edge.id))
            self._bound()

    def touch_many(self) -> None:
        self.nodes, self.pairs = None, set()

    def _bound(self) -> None:
        if len(self.nodes or ()) + len(self.pairs) > MAX_TOUCHED:
            self.touch_many()

    def absorb(self, other: Change) -> None:
        if self.nodes is None or other.nodes is None:
            self.touch_many()
        else:
            self.nodes |= other.nodes
            self.pairs |= other.pairs
            self._bound()
        self.attributes |= other.attributes
        self.classes |= other.classes
        self.labels |= other.labels
        self.edge_attributes |= other.edge_attributes
        self.instances |= other.instances


_decode = msgspec.msgpack.Decoder(Change).decode


def generation(txn: Txn) -> int:
    return int.from_bytes(txn.get(GENERATION, b""))


def append(txn: Txn, change: Change) -> None:
    number = generation(txn) + 1
    txn.put(GENERATION, I64.pack(number))
    txn.put(_key(number), msgspec.msgpack.encode(change))


def since(txn: Txn, earlier: int) -> Change | None:
    """All that changed after that generation, or None if the log doesn't reach back so far."""
    latest = generation(txn)
    if not 0 <= latest - earlier <= LOG_LENGTH:
        return None
    total = Change()
    for number in range(earlier + 1, latest + 1):
        total.absorb(_decode(txn.get(_key(number), b"")))
    return total


def _key(number: int) -> bytes:
    return CHANGES + I64.pack(number % LOG_LENGTH)
