import random

from graphdb import Date, Vector
from graphdb.storage import edge_values, keys
from graphdb.storage.cursors import scan
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, Count
from graphdb.values.types import TYPE_CODES
from tests.api.support import rolled_back
from tests.storage.integrity import assert_sound

LABEL, ATTRIBUTE = 100, 200
LARGE = "x" * edge_values.LARGE
VALUES = [0, False, 1.5, "", LARGE, [1, [LARGE]], Date.parse("2024-01-01"), Vector([1] * 99), None]


def test_values_follow_random_changes_across_chunks(tx):
    rng, expected = random.Random(0), {}
    edges = [tx.link(LABEL, 1, 2) for _ in range(300)]
    for _ in range(2000):
        edge, row, value = rng.choice(edges), rng.choice((0, 1)), rng.choice(VALUES)
        had_one = expected.get((edge, row)) is not None
        assert tx.set_edge_value(edge, ATTRIBUTE, row, value) == (had_one or value is not None)
        expected[edge, row] = value
    for row in FIRST_ROW, SECOND_ROW:
        held = {e.id: v for (e, r), v in expected.items() if r == row and v is not None}
        chunks = edge_values.chunks(tx.txn, (LABEL, ATTRIBUTE, row))
        assert {first + slot: v for first, chunk in chunks for slot, v in chunk.items()} == held
        for edge in edges:
            assert repr(tx.edge_values(edge, row).get(ATTRIBUTE)) == repr(held.get(edge.id))
        strings = sum(type(value) is str for value in held.values())
        assert tx.count(Count.EDGE_VALUES, LABEL, ATTRIBUTE, row, TYPE_CODES[str]) == strings
    assert all(map(tx.unlink, edges))
    assert list(scan(tx.txn, keys.EDGE_VALUES)) == list(scan(tx.txn, keys.ADJACENCY)) == []


def test_a_large_value_is_kept_out_of_its_chunk(tx):
    edge = tx.link(LABEL, 1, 2)
    tx.set_edge_value(edge, ATTRIBUTE, FIRST_ROW, LARGE * 100)
    chunk, large = (data for _, data in scan(tx.txn, keys.EDGE_VALUES))
    assert len(chunk) < 16 < len(large)


def test_a_savepoint_restores_values_that_were_cached(db):
    one = db.create_instance(None, None)
    with db.transaction():
        row = db.add_relationship(one, "to", one, values={"small": 1, "large": LARGE})
        with rolled_back(db):
            db.remove_relationship(row)
            db.add_relationship(one, "to", one, values={"small": 2, "other": 2})
        assert db.get_relationships(one)[0].properties == row.properties
    assert_sound(db)
