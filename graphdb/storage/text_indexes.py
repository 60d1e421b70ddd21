"""A project's full-text indexes as they are declared. `postings` has what they hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from graphdb.storage.cursors import Txn
from graphdb.storage.keys import TEXT_INDEXES

if TYPE_CHECKING:
    from graphdb.storage.writing import WriteTransaction


class TextIndex(msgspec.Struct, array_like=True, frozen=True):
    """Postings are kept by attribute, for all instances. So no change of a class touches them."""

    name: str
    attributes: tuple[int, ...]
    cls: int | None  # What a search by the index's name keeps to.


_decode = msgspec.msgpack.Decoder(tuple[TextIndex, ...]).decode
_NONE = frozenset[int]()


def read(txn: Txn) -> tuple[TextIndex, ...]:
    data = txn.get(TEXT_INDEXES)
    return () if data is None else _decode(data)


def attributes(txn: Txn) -> frozenset[int]:
    """Those that have postings."""
    indexes = read(txn)
    return frozenset(a for each in indexes for a in each.attributes) if indexes else _NONE


def store(tx: WriteTransaction, indexes: tuple[TextIndex, ...]) -> None:
    """Replace the declarations, and fill or clear the postings of attributes that come or go."""
    from graphdb.storage import postings

    txn, before = tx.txn, tx.text_attributes
    tx.wrote()
    if indexes:
        txn.put(TEXT_INDEXES, msgspec.msgpack.encode(indexes))
    else:
        txn.delete(TEXT_INDEXES)
    tx.removals += 1  # A rollback may bring back a declaration.
    tx.text_attributes = attributes(txn)
    for attribute in before - tx.text_attributes:
        postings.clear(txn, attribute)
    for attribute in tx.text_attributes - before:
        postings.fill(txn, attribute, tx.held_values(attribute))
