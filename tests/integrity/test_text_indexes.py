"""Damage to full-text indexes."""

from contextlib import closing

import msgspec
import pytest

from graphdb.ontology.scaffold import NAME
from graphdb.storage import keys, postings
from graphdb.storage.cursors import scan
from graphdb.storage.transaction import ENTRY

CAR, DOOR = (postings.term_key(NAME, term) for term in ("car", "door"))


@pytest.fixture(autouse=True)
def indexed(fleet):
    fleet.db.query("UNWIND range(1, 600) AS i CREATE (:Vehicle {name: 'car'})")
    fleet.db.create_text_index("names", "name")


def damage(fleet, harm):
    with closing(fleet.store.write()) as tx:
        harm(tx.txn)
        tx.wrote()
        tx.commit()


def misplace_a_block(txn):
    key, _ = list(scan(txn, CAR))[-1]
    txn.put(CAR + keys.sortable(10**6, 0), txn.pop(key))


@pytest.mark.parametrize(
    "harm",
    [
        lambda txn: txn.delete(DOOR),
        lambda txn: txn.delete(CAR),
        lambda txn: txn.put(CAR, txn.get(CAR)[:-1]),
        lambda txn: txn.put(DOOR, b"torn"),
        lambda txn: txn.put(DOOR, ENTRY.pack(4, 7)),
        lambda txn: txn.put(postings.prefix(NAME), b"?"),
        lambda txn: txn.delete(postings.prefix(NAME)),
        lambda txn: txn.put(postings.term_key(99999, "a"), ENTRY.pack(1, 1)),
        lambda txn: txn.put(keys.POSTINGS, b""),
        misplace_a_block,
    ],
)
def test_postings_are_rebuilt(fleet, harm):
    before = fleet.db.search_text("car door", "name", limit=None)
    damage(fleet, harm)
    fleet.assert_repaired("postings", "full-text index")
    assert fleet.db.search_text("car door", "name", limit=None) == before


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"\xc1", "can't be read"), (msgspec.msgpack.encode([["i", [NAME], 99999]]), "no class")],
)
def test_a_declaration_is_beyond_repair(fleet, data, words):
    damage(fleet, lambda txn: txn.put(keys.TEXT_INDEXES, data))
    fleet.assert_beyond_repair("text indexes", words)
