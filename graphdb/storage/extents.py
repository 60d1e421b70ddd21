"""Cached sets of instances: as sorted arrays, and as masks."""

from __future__ import annotations

import numpy as np

from graphdb.storage import array_names
from graphdb.storage.arrays import Ints, by_id, covering
from graphdb.storage.cache import Recipe
from graphdb.storage.changes import Change
from graphdb.storage.keys import FIRST_ROW, Count
from graphdb.storage.transaction import MEMBERSHIP, Transaction


def members_of(tx: Transaction, cls: int) -> Ints:
    return np.asarray(tx.neighbours(MEMBERSHIP, FIRST_ROW, -cls), np.int64)


class Members:
    """Sorted nrefs, with room after them for newer ones."""

    def __init__(self, buffer: Ints, size: int) -> None:
        self.buffer = buffer
        self.nodes = buffer[:size]
        self.nbytes = self.nodes.nbytes

    @classmethod
    def of(cls, nodes: Ints) -> Members:
        buffer = by_id(len(nodes), np.int64)
        buffer[: len(nodes)] = nodes
        return cls(buffer, len(nodes))


class Extent(Recipe[Members]):
    """The direct members of any of the classes, or all instances."""

    def __init__(self, classes: frozenset[int] | None) -> None:
        self.name = array_names.extent(classes)
        self._classes = classes

    def build(self, tx: Transaction) -> Members:
        if self._classes is not None:
            populated = [cls for cls in self._classes if tx.count(Count.MEMBERS, cls)]
            if len(populated) == 1:
                return Members.of(members_of(tx, populated[0]))
            return Members.of(tx.store.arrays.get(tx, Membership(self._classes)).flags.nonzero()[0])
        if tx.count(Count.INSTANCES) == tx.last_nref():  # None was ever deleted.
            return Members.of(np.arange(1, tx.last_nref() + 1))
        return Members.of(np.fromiter(tx.instances(), np.int64))

    def update(self, old: Members, change: Change, tx: Transaction, owned: bool) -> Members | None:
        classes = self._classes
        if not (change.instances if classes is None else classes & change.classes):
            return old
        if change.nodes is None:
            return None
        touched = np.array(sorted(node for node in change.nodes if node > 0), np.int64)
        records = map(tx.record, touched.tolist())
        now = np.array([bool(r and (classes is None or classes & set(r.classes))) for r in records])
        places = old.nodes.searchsorted(touched)
        before = (old.buffer.take(places) == touched) & (places < len(old.nodes))
        size, added, removed = len(old.nodes), now > before, places[before > now]
        if len(removed) or (places[added] < size).any():
            kept = np.delete(old.nodes, removed)
            return Members.of(np.insert(kept, kept.searchsorted(touched[added]), touched[added]))
        # Older snapshots look no further than their own size, and none of them is patched again.
        total = size + int(added.sum())
        buffer = covering(old.buffer, total, owned=True)
        buffer[size:total] = touched[added]
        return Members(buffer, total)


class Mask:
    """A flag for each nref. `lookup` is the same for loops."""

    def __init__(self, flags: Ints) -> None:
        self.flags = flags
        self.lookup = flags.data, None
        self.nbytes = flags.nbytes


class Membership(Recipe[Mask]):
    """The direct members of any of the classes."""

    def __init__(self, classes: frozenset[int]) -> None:
        self.name = array_names.membership(classes)
        self._classes = classes

    def build(self, tx: Transaction) -> Mask:
        flags = by_id(tx.last_nref(), bool)
        for _, cls in tx.counted(Count.MEMBERS):
            if cls in self._classes:
                flags[members_of(tx, cls)] = True
        return Mask(flags)

    def update(self, old: Mask, change: Change, tx: Transaction, owned: bool) -> Mask | None:
        last = tx.last_nref()
        if self._classes.isdisjoint(change.classes):
            return Mask(covering(old.flags, last, owned=True))
        if change.nodes is None:
            return None
        flags = covering(old.flags, last, owned=owned)
        for node in change.nodes:
            if 0 < node <= last:
                record = tx.record(node)
                flags[node] = record is not None and not self._classes.isdisjoint(record.classes)
        return Mask(flags)
