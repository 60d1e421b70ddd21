import random

import numpy as np
import pytest

from graphdb import Date, Vector
from graphdb.storage import bulk, edge_values, keys
from graphdb.storage.cursors import scan
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, Count
from graphdb.storage.records import encode_values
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


def from_arrays(tx, attribute):
    found = {}
    for ids, values in edge_values.arrays(tx.txn, (LABEL, attribute, FIRST_ROW)):
        assert len(values)
        plain = values if isinstance(values, list) else values.tolist()
        found.update(zip(np.r_[ids].tolist(), plain, strict=True))
    return dict(sorted(found.items()))


@pytest.mark.parametrize("seed", range(20))
def test_numbers_are_packed_alike_in_bulk_and_one_at_a_time(tx, seed):
    rng = random.Random(seed)
    limits = [sign * 2**bits + by for sign in (1, -1) for bits in (7, 15, 31) for by in (-1, 0)]
    pools = [[0, number] for number in (*limits, 2**63 - 1, -(2**63))]
    floats = [[1.0, -0.0, float("nan"), float("inf")]]
    pools = rng.choice([pools, pools, floats, [*pools[:2], *floats, [True], ["a", 1]]])
    values = []
    for _ in range(6):
        pool = rng.choice(pools) + [None] * rng.choice([0, 0, 1, 500])
        values += rng.choices(pool, k=rng.randint(1, 400))
    edges, cut = [tx.link(LABEL, 1, 2) for _ in values], rng.randrange(len(values))
    for edge, value in zip(edges, values, strict=True):
        tx.set_edge_value(edge, 1, FIRST_ROW, value)
        assert tx.edge_value(LABEL, edge.id, 2) is None
    bulk.add_edge_values(tx, (LABEL, 2, FIRST_ROW), edges[cut].id, values[cut:])
    bulk.add_edge_values(tx, (LABEL, 2, FIRST_ROW), edges[0].id, values[:cut])

    assert repr([tx.edge_value(LABEL, edge.id, 2) for edge in edges]) == repr(values)
    held = {edge.id: value for edge, value in zip(edges, values, strict=True) if value is not None}
    assert repr(from_arrays(tx, 1)) == repr(from_arrays(tx, 2)) == repr(held)
    packed = [data for _, data in scan(tx.txn, keys.EDGE_VALUES) if data[0] == 0xC1]
    assert packed[: len(packed) // 2] == packed[len(packed) // 2 :]


@pytest.mark.parametrize(
    ("value", "width"), [(-128, 1), (128, 2), (2**15, 4), (2**31, 8), (0.5, 8)]
)
def test_a_full_chunk_takes_the_narrowest_width(tx, value, width):
    bulk.add_edge_values(tx, (LABEL, ATTRIBUTE, FIRST_ROW), 128, np.full(3 * 128, value))
    assert [len(data) for _, data in scan(tx.txn, keys.EDGE_VALUES)] == [3 + 128 * width] * 3


@pytest.mark.parametrize(
    "pool",
    [["", "😀" * 63], ["😀" * 64, "a"], [True, Date.parse("2024-01-01"), [1]], [[LARGE], False]],
)
def test_other_values_are_stored_alike_in_bulk_and_one_at_a_time(tx, pool):
    values = random.Random(0).choices([*pool, None], k=500)
    edges = [tx.link(LABEL, 1, 2) for _ in values]
    for edge, value in zip(edges, values, strict=True):
        tx.set_edge_value(edge, 1, FIRST_ROW, value)
    bulk.add_edge_values(tx, (LABEL, 2, FIRST_ROW), edges[0].id, values)
    assert [tx.edge_value(LABEL, edge.id, 2) for edge in edges] == values
    rows = [data for _, data in scan(tx.txn, keys.EDGE_VALUES)]
    assert rows[: len(rows) // 2] == rows[len(rows) // 2 :]


def test_numbers_in_a_msgpack_chunk_are_read_and_changed(tx):
    edge = tx.link(LABEL, 1, 2)
    key = edge_values.chunk_key((LABEL, ATTRIBUTE, FIRST_ROW), edge.id)
    tx.txn.put(key, encode_values({9: 90, 8: 80}))
    assert (tx.edge_value(LABEL, 9, ATTRIBUTE), from_arrays(tx, ATTRIBUTE)) == (90, {8: 80, 9: 90})
    tx.set_edge_value(edge, ATTRIBUTE, FIRST_ROW, 10)
    assert from_arrays(tx, ATTRIBUTE) == {edge.id: 10, 8: 80, 9: 90}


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
