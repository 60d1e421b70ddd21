"""A project's constraints as they are stored, and the index that unique pairs need.

The values of relationships are in no other index. `docs/format.md` gives the layout.
"""

from __future__ import annotations

from struct import Struct
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import CONSTRAINTS, I64, UNIQUE_PAIRS, value_key
from graphdb.values.refs import EdgeRef

if TYPE_CHECKING:
    from graphdb.storage.transaction import Transaction
    from graphdb.storage.writing import WriteTransaction

Kind = Literal["unique", "not null", "key"]

_ENDS = Struct(">qq")


class Constraint(msgspec.Struct, array_like=True, frozen=True):
    number: int  # Its part of the index of pairs.
    name: str
    kind: Kind
    on_relationship: bool
    subject: int  # A class, or a relationship's first label.
    attributes: tuple[int, ...]

    @property
    def unique(self) -> bool:
        return self.kind != "not null"

    @property
    def required(self) -> bool:
        return self.kind != "unique"

    @property
    def indexes_pairs(self) -> bool:
        return self.on_relationship and self.unique


_decode = msgspec.msgpack.Decoder(tuple[Constraint, ...]).decode


def read(txn: Txn) -> tuple[Constraint, ...]:
    data = txn.get(CONSTRAINTS)
    return () if data is None else _decode(data)


def add(tx: WriteTransaction, constraint: Constraint) -> None:
    _store(tx, (*tx.constraints, constraint))
    if constraint.indexes_pairs:
        for edge in list(tx.edges(constraint.subject)):
            file_pair(tx, constraint, edge)


def remove(tx: WriteTransaction, constraint: Constraint) -> None:
    _store(tx, tuple(each for each in tx.constraints if each != constraint))
    tx.removals += 1
    for key in [key for key, _ in scan(tx.txn, UNIQUE_PAIRS + I64.pack(constraint.number))]:
        tx.txn.delete(key)


def pair_values(tx: Transaction, constraint: Constraint, edge: EdgeRef) -> list[Any]:
    return [tx.edge_value(edge.label, edge.id, each) for each in constraint.attributes]


def indexing(tx: WriteTransaction, label: int) -> list[Constraint]:
    """The constraints that keep an index of the label's pairs."""
    return [each for each in tx.constraints if each.indexes_pairs and each.subject == label]


def file_pair(tx: WriteTransaction, constraint: Constraint, edge: EdgeRef) -> None:
    if prefix := unique_prefix(constraint, pair_values(tx, constraint, edge)):
        tx.txn.put(prefix + I64.pack(edge.id), _ENDS.pack(edge.start, edge.end))


def unfile_pair(tx: WriteTransaction, constraint: Constraint, edge: EdgeRef) -> None:
    if prefix := unique_prefix(constraint, pair_values(tx, constraint, edge)):
        tx.txn.delete(prefix + I64.pack(edge.id))


def pairs_holding(tx: Transaction, constraint: Constraint, values: list[Any]) -> list[EdgeRef]:
    """It may find too many, never too few."""
    prefix = unique_prefix(constraint, values)
    return [
        EdgeRef(I64.unpack(key[-8:])[0], constraint.subject, *_ENDS.unpack(ends))
        for key, ends in (scan(tx.txn, prefix) if prefix else ())
    ]


def unique_prefix(constraint: Constraint, values: list[Any]) -> bytes | None:
    if any(value is None for value in values):
        return None
    import hashlib  # It loads OpenSSL, which most processes can do without.

    digest = hashlib.blake2b(b"".join(map(value_key, values)), digest_size=8).digest()
    return UNIQUE_PAIRS + I64.pack(constraint.number) + digest


def _store(tx: WriteTransaction, constraints: tuple[Constraint, ...]) -> None:
    tx.wrote()
    tx.constraints = constraints
    if constraints:
        tx.txn.put(CONSTRAINTS, msgspec.msgpack.encode(constraints))
    else:
        tx.txn.delete(CONSTRAINTS)
