"""Filling a new database with records, pairs and values whose numbers are given.

Nobody else sees the database yet, so it is committed batch by batch, which bounds the memory.
Whether the parts fit together is for the caller to check afterwards.
"""

from __future__ import annotations

import os
import shutil
from array import array
from collections.abc import Iterable, Mapping
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np

from graphdb.storage import bulk, constraints, copies, store, text_indexes, translations
from graphdb.storage.cache import ArrayCache
from graphdb.storage.constraints import Constraint
from graphdb.storage.drafts import writing_to
from graphdb.storage.edge_values import EdgeColumn
from graphdb.storage.keys import NEXT_NREF, NEXT_PAIR_ID
from graphdb.storage.records import Record
from graphdb.storage.transaction import MEMBERSHIP
from graphdb.storage.writing import WriteTransaction
from graphdb.values.languages import Translations

BATCH = 8 << 20  # In the units of `weigh`.


class Loader:
    """The one writer of a new database. `close` must follow, whether `finish` ran or not."""

    def __init__(self, path: str, next_nref: int, next_pair_id: int) -> None:
        store.create(path, sync=False)
        self._store = store.Store(path, ArrayCache(), sync=False)
        self._open: WriteTransaction | None = None
        self._allocators = {NEXT_NREF: next_nref, NEXT_PAIR_ID: next_pair_id}
        self._records: dict[int, Record] = {}
        self._pairs: dict[int, array[int]] = {}  # By label: start, end, id, start, ...
        self._last_valued: dict[EdgeColumn, int] = {}
        self.constraints: list[Constraint] = []  # The caller adds to these.
        self.text_indexes: list[text_indexes.TextIndex] = []  # And to these.
        self._weight = 0
        self._has_rewritten = False  # A later batch extends lists, and so leaves free pages.

    def has_record(self, node: int) -> bool:
        return node in self._records or self._tx().record(node) is not None

    def add_record(self, node: int, record: Record) -> None:
        self._records[node] = record

    def has_name(self, namespace: str, name: str) -> bool:
        return name in self._tx().vocabulary(namespace)

    def add_name(self, namespace: str, name: str, nref: int) -> None:
        self._tx().vocabulary(namespace).create(name, nref)

    def translations_of(self, nref: int) -> Translations:
        return translations.read(self._tx(), nref)

    def put_translations(self, nref: int, new: Translations) -> None:
        translations.put(self._tx(), nref, new)

    def add_pairs(self, label: int, pairs: Iterable[tuple[int, int, int]]) -> None:
        """Each is a start, an end and an id."""
        self._pairs.setdefault(label, array("q")).extend(chain.from_iterable(pairs))

    def last_valued(self, column: EdgeColumn) -> int:
        """The highest id of a pair that has a value in the column so far, or 0."""
        return self._last_valued.get(column, 0)

    def add_edge_values(self, column: EdgeColumn, by_id: Mapping[int, Any]) -> None:
        """The ids ascend from above `last_valued`."""
        self._last_valued[column] = max(by_id, default=self.last_valued(column))
        bulk.add_scattered_edge_values(self._tx(), column, by_id)

    def weigh(self, size: int) -> None:
        """Note that about so many bytes were added, and commit if that fills a batch."""
        self._weight += size
        if self._weight >= BATCH:
            self._commit()
            self._has_rewritten = True

    def finish(self) -> None:
        self._commit()
        tx = self._tx()
        for key, number in self._allocators.items():
            if number > 1:
                tx.txn.put(key, number.to_bytes(8))
        for constraint in self.constraints:  # Last, as one may index the pairs' values.
            constraints.add(tx, constraint)
        if self.text_indexes:
            text_indexes.store(tx, tuple(self.text_indexes))
        self._commit()
        if self._has_rewritten:
            self._compact()

    def close(self) -> None:
        self._end()
        self._store.close()

    def _tx(self) -> WriteTransaction:
        if self._open is None:
            self._open = self._store.write()
        return self._open

    def _commit(self) -> None:
        tx = self._tx()
        bulk.add_records(tx, self._records)
        for label, numbers in self._pairs.items():
            pairs = np.frombuffer(numbers, np.int64).reshape(-1, 3)
            starts, ends, ids = pairs[np.argsort(pairs[:, 2], kind="stable")].T
            if label == MEMBERSHIP:
                bulk.add_memberships(tx, starts, ends, ids)
            else:
                bulk.add_pairs(tx, label, starts, ends, ids)
        tx.commit()
        self._end()
        self._records, self._pairs, self._weight = {}, {}, 0

    def _compact(self) -> None:
        path = self._store.path
        with closing(self._store), closing(self._store.read()) as tx:
            copies.copy_snapshot(tx, f"{path}.compact")
        with writing_to(path):
            shutil.rmtree(path)
            os.rename(f"{path}.compact", path)

    def _end(self) -> None:
        if self._open is not None:
            tx, self._open = self._open, None
            tx.close()
