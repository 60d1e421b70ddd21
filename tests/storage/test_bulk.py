"""The bulk path must leave what the same writes leave when they are made one at a time."""

import random

import numpy as np
import pytest

from graphdb import UNKNOWN, Date
from graphdb.instances import bulk
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.storage import blocks, keys
from graphdb.storage import bulk as packing
from graphdb.storage.cursors import scan
from tests.api.support import refused
from tests.storage.integrity import assert_sound

NODE_VALUES = [None, 1, 1.0, True, -(2**63), "1", "é" * 300, [1], Date.parse("2024-01-01"), UNKNOWN]
LABELS = [(), ("Car",), ("Car", "Asset"), ("Bus", "Bus")]


def random_batches(rng, nodes):
    """Node 1 is a hub."""
    count = rng.randint(1, 60)
    columns = {"x": rng.choices(NODE_VALUES, k=count), "mass": rng.choices([1, 2], k=count)}
    yield None, rng.choices(LABELS, k=count), columns | {"empty": [None] * count}
    nodes += count
    for name in "makes", "made_by", "near", "makes":
        count = rng.randint(0, 150)
        ends = [[rng.choice((1, rng.randint(1, nodes))) for _ in range(count)] for _ in range(2)]
        yield name, ends, {"x": rng.choices(NODE_VALUES[:-1], k=count), "n": list(range(count))}


def load_at_once(db, batches):
    with db._writing() as writer:
        loader = BulkWriter(writer)
        for name, rows, columns in batches:
            if name is None:
                loader.add_instances(rows, columns)
            else:
                loader.add_relationships(name, *(np.array(e, np.int64) for e in rows), columns)
        loader.flush()


def load_one_by_one(db, batches):
    with db.transaction():
        for name, rows, columns in batches:
            for place, row in enumerate(rows if name is None else zip(*rows, strict=True)):
                values = {key: column[place] for key, column in columns.items()}
                if name is None:
                    db.create_instance(None, row, values=values)
                else:
                    side = "reciprocal_values" if name == "made_by" else "values"
                    db.add_relationship(row[0], name, row[1], **{side: values})


def stored(db):
    """Blocks may be cut at other places, so lists are compared whole."""
    with db._reading() as graph:
        tx = graph.tx
        return (
            [list(scan(tx.txn, table)) for table in (keys.RECORDS, keys.COUNTS, keys.EDGE_VALUES)],
            [list(blocks.lists(tx.txn, table)) for table in (keys.INDEX, keys.ADJACENCY)],
        )


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_bulk_writes_equal_single_ones(env, monkeypatch, small, seed):
    if small:
        monkeypatch.setattr(blocks, "BLOCK_SIZE", 32)
        monkeypatch.setattr(packing, "_LISTS_AT_ONCE", 7)
        monkeypatch.setattr(packing, "_PAIRS_AT_ONCE", 30)
        monkeypatch.setattr(bulk, "MAX_WAITING_PAIRS", 100)
    env.create_literal_attribute("mass", "float")
    env.create_relationship_attribute("makes", "made_by")
    env.create_relationship_attribute("near", "near")
    rng, fast, slow = random.Random(seed), env.project("fast"), env.project("slow")
    nodes = 0
    for load in load_at_once, load_at_once, load_one_by_one, load_at_once:
        batches = list(random_batches(rng, nodes))
        nodes += len(batches[0][1])
        load(fast, batches)
        load_one_by_one(slow, batches)
        assert stored(fast) == stored(slow)
        for db in fast, slow:
            db.query("MATCH (a)-[r]->() WHERE id(a) = 1 AND r.n < 70 DELETE r")
        assert_sound(fast)
    fast.query("MATCH (n) DETACH DELETE n")
    assert stored(fast) == ([[], [], []], [[], []])


@pytest.mark.parametrize(
    "values",
    [
        [0, -1, 2**53, -(2**53), 7, None, 7],
        [2**53 + 1, 2**53, 2**63 - 1, -(2**63)],
        [0.0, -0.0, 1.5, -1.5, 5e-324, None],
        [float("nan"), float("inf"), 1e300, -float("nan"), -float("inf")],
        ["", "b", "ab", "a", "\uffff", "😀", "x" * 200, None, "a"],
        ["a", "a\0", "a\0b"],
        ["a", "a\x01"],
        ["x" * 200 + end for end in "abcdef"],
    ],
)
def test_a_column_of_one_type_is_indexed_as_its_values_are_singly(env, values):
    fast, slow = env.project("fast"), env.project("slow")
    batches = [(None, [()] * len(values), {"x": values})] * 2
    load_at_once(fast, batches)
    load_one_by_one(slow, batches)
    assert stored(fast) == stored(slow)


def test_parts_of_older_instances_are_checked_against_their_trees(env, db):
    load_at_once(db, [(None, [()] * 2, {}), ("Child", [[1], [2]], {})])
    with refused(env, RowError, "cycle"):
        load_at_once(db, [(None, [()], {}), ("Child", [[2, 3], [3, 1]], {})])


def test_empty_batches_write_nothing(db):
    load_at_once(db, [(None, [], {"x": []}), ("to", [[], []], {"x": []})])
    assert stored(db) == ([[], [], []], [[], []])
    assert db.create_instance(None, None) == 1


def test_parts_are_loaded_under_either_name(db):
    nodes = None, [()] * 3, {}
    load_at_once(db, [nodes, ("Child", [[1], [2]], {"x": [5]}), ("Parent", [[3], [2]], {})])
    assert [node.nref for node in db.compositional_ancestors(3)] == [2, 1]
    assert db.get_relationships(1)[0]["x"] == 5
    assert_sound(db)


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        ((None, [("New",), ("Thing",)], {}), "abstract"),
        ((None, [(), ()], {"mass": [1, 2**53 + 1]}), "expected float"),
        ((None, [(), ()], {"new": [1, 2**63]}), "64 bits"),
        ((None, [(), ()], {"new": ["a", "\ud800"]}), "surrogate"),
        (("new", [[1, 1], [2, 2]], {"x": [1, UNKNOWN]}), "UNKNOWN"),
        (("Child", [[1, 2], [2, 1]], {}), "cycle"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_kept(env, db, batch, cause):
    env.create_class("Thing", abstract=True)
    env.create_literal_attribute("mass", "float")
    with refused(env, RowError, cause) as caught:
        load_at_once(db, [(None, [("Car",)] * 2, {}), batch])
    assert caught.value.row == 1


@pytest.mark.parametrize("far", [2**5, 2**22, 2**62])
def test_ids_too_far_apart_for_one_sort_key_are_still_ordered(far):
    major, minor = np.array([far, -5, far, -5]), np.array([2**40, 3, -1, 3])
    assert packing._order(major, minor).tolist() == [1, 3, 2, 0]


def test_pairs_from_both_instances_and_classes(tx):
    starts, ends = np.array([3, -5, 1, -7]), np.array([1, 2, -5, 2])
    packing.add_pairs(tx, 100, starts, ends, packing.reserve_pair_ids(tx, 4))
    assert sorted((edge.start, edge.end) for edge in tx.edges(100)) == [
        (-7, 2),
        (-5, 2),
        (1, -5),
        (3, 1),
    ]
    assert list(tx.neighbours(100, keys.SECOND_ROW, -5)) == [1]


def test_a_growing_list_is_not_written_anew_for_each_batch(env, monkeypatch):
    """That left the old blocks behind as free pages, in quadratic number."""
    db, written = env.project(), []
    split = blocks.split
    monkeypatch.setattr(
        blocks, "split", lambda key, *rest: written.append(key) or split(key, *rest)
    )
    load_at_once(db, [(None, [("Car",)] * 600, {"x": [1] * 600})] * 10)
    assert len(written) == 2  # The class's members and the value's holders, once each.
    assert db.query("MATCH (n:Car {x: 1}) RETURN count(n)").scalar() == 6000
    assert_sound(db)
