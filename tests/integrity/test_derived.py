"""Damage to what is derived is found, and repaired."""

import random
from contextlib import closing

import numpy as np
import pytest

import graphdb
from graphdb.api.checking import check_path
from graphdb.integrity import Report
from graphdb.ontology.scaffold import CHILD, INSTANCE, NAME
from graphdb.storage import blocks, bulk, changes, index, keys
from graphdb.storage.extents import Extent
from graphdb.storage.transaction import ENTRY, POSTING
from tests.integrity.support import (
    Fleet,
    alter,
    assert_mentions,
    get,
    keys_under,
    put,
    raw,
    unchecked,
)


def test_a_sound_database_has_no_findings_and_a_repair_writes_nothing(fleet):
    before = fleet.store.last_commit(), fleet.environment.last_commit()
    assert fleet.check() == fleet.check(repair=True) == Report()
    assert (fleet.store.last_commit(), fleet.environment.last_commit()) == before


def _first(table):
    return lambda fleet: keys_under(fleet.store, table)[0]


def _seats(value):
    return lambda fleet: index.posting_key(fleet.seats, value)


@pytest.mark.parametrize(
    ("key", "value", "kind", "words"),
    [
        (lambda f: f.rows_key(1, 3), None, "pairs", "instance 1 to instance 3) lacks its second"),
        (lambda f: f.rows_key(0, 1), None, "pairs", "lacks its first row"),
        (lambda f: f.rows_key(1, 1), ENTRY.pack(2, 99), "pairs", "pair 99"),
        (lambda f: f.rows_key(1, 3), b"", "blocks", "empty block"),
        (lambda f: f.rows_key(0, 2), b"torn", "blocks", "ends inside an entry"),
        (lambda f: f.rows_key(0, 1, CHILD), None, "parent rows", "4 is a child of instance 1"),
        (lambda f: f.rows_key(1, 4, CHILD), None, "pairs", "lacks its second row"),
        (lambda f: f.rows_key(0, 2, CHILD), ENTRY.pack(3, 99), "parent rows", "but no record"),
        (lambda f: f.rows_key(0, -f.car, INSTANCE), b"", "membership", "of class 'Car'"),
        (lambda f: f.rows_key(1, 1, INSTANCE), ENTRY.pack(-3, 1), "pairs", "first row"),
        (_seats(2), None, "index", "instance 2 is not listed under its value of attribute 'seats'"),
        (_seats(9), POSTING.pack(1), "index", "that it doesn't have"),
        (_seats(1), POSTING.pack(1) * 2, "blocks", "out of order"),
        (_seats(1), POSTING.pack(1) + blocks.MORE, "blocks", "lost its later blocks"),
        (_first(keys.COUNTS), None, "counts", "the count of instances is 0, not 4"),
        (_first(keys.COUNTS), b"?", "counts", "is not a count"),
        (_first(keys.UNIQUE_PAIRS), None, "unique pairs", "doesn't list pair"),
        (_first(keys.UNIQUE_PAIRS), bytes(16), "unique pairs", "wrongly lists pair"),
        (_first(keys.UNIQUE_PAIRS), b"?", "unique pairs", "malformed"),
        (_first(keys.CHANGES), b"\xc1", "change log", "can't be read"),
        (_first(keys.CHANGES), None, "change log", "entries after"),
        (lambda f: keys.GENERATION, b"?", "change log", "last commit"),
        (lambda f: keys.NEXT_NREF, keys.I64.pack(4), "allocators", "next nref is 4, but 4"),
        (lambda f: keys.NEXT_PAIR_ID, None, "allocators", "next pair id is 1"),
        (lambda f: keys.NEXT_PAIR_ID, b"?", "allocators", "can't be read"),
    ],
)
def test_one_wrong_key(fleet, key, value, kind, words):
    before = fleet.tables()
    put(fleet.store, key(fleet), value)
    fleet.assert_repaired(kind, words)
    if kind != "membership":  # Those rows were all that held their ids.
        assert fleet.tables() == before
    assert fleet.db.create_instance("new", "Car") == 5
    assert fleet.check().ok


def test_swapped_index_entries_are_found(fleet):
    put(fleet.store, index.posting_key(fleet.seats, 1), POSTING.pack(2))
    put(fleet.store, index.posting_key(fleet.seats, 2), POSTING.pack(1))
    fleet.assert_repaired("index", "instance 1 is not listed")


def test_the_record_decides_the_parent_and_the_classes(fleet):
    alter(fleet.store, 4, parents=(2,), classes=(fleet.car,))
    fleet.assert_repaired("parent rows", "instance 4 is a child of instance 2")
    assert [node.nref for node in fleet.db.children(2)] == [4]
    assert len(fleet.db.instances("Car")) == 4


def test_a_repeated_parent_row(fleet):
    with unchecked(fleet.store) as tx:
        tx.link(CHILD, 1, 4)
    fleet.assert_repaired("parent rows", "two rows say")


@pytest.fixture
def hub(fleet):
    """Instance 4 has a list of four blocks."""
    label = int(fleet.env.create_relationship_attribute("NEAR", "NEAR")[0])
    with unchecked(fleet.store) as tx:
        ends = np.array(bulk.add_instances(tx, [()] * 900, {NAME: ["same"] * 900}))
        bulk.add_pairs(tx, label, np.full(900, 4), ends, bulk.reserve_pair_ids(tx, 900))
    return keys_under(fleet.store, fleet.rows_key(0, 4, label))


@pytest.mark.parametrize(
    ("block", "change", "kind", "words"),
    [
        (0, lambda data: None, "blocks", "lost its first block"),
        (0, lambda data: data[:-1], "blocks", "doesn't announce"),
        (1, lambda data: None, "pairs", "and 244 more"),
        (1, lambda data: data[16:] + data[:16], "blocks", "out of order"),
        (2, lambda data: ENTRY.pack(5, 9) + data, "blocks", "under the wrong key"),
    ],
)
def test_a_long_list(fleet, hub, block, change, kind, words):
    before = fleet.tables()
    put(fleet.store, hub[block], change(get(fleet.store, hub[block])))
    fleet.assert_repaired(kind, words)
    assert fleet.tables() == before


def test_many_findings_of_a_kind_are_counted(fleet, hub):
    with raw(fleet.store) as txn:
        blocks.take(txn, index.posting_key(NAME, "same"))
    damage = fleet.check().damage
    assert [each.count for each in damage] == [1] * 10 + [890]
    assert fleet.check(repair=True).repaired == damage


def test_a_repair_puts_cached_arrays_out_of_reach(fleet):
    def cars():
        with closing(fleet.store.read()) as tx:
            return fleet.store.arrays.get(
                tx, Extent(frozenset([fleet.car]))
            ).nodes.tolist(), tx.generation

    put(fleet.store, fleet.rows_key(0, -fleet.car, INSTANCE), None)
    stale, generation = cars()
    assert fleet.check(repair=True).ok
    assert (stale, cars()[0]) == ([], [1, 2, 3])
    with closing(fleet.store.read()) as tx:
        assert changes.since(tx.txn, generation) is None


def test_the_vocabulary_is_rebuilt_and_keeps_its_aliases(fleet):
    fleet.env.set_value(fleet.car, "name", "Auto")
    with raw(fleet.environment) as txn:
        names = keys.VOCABULARY + b"class\xff"
        txn.delete(names + b"Auto")
        txn.put(names + b"Ghost", b"\x07")
        txn.put(names + b"Vehicle", b"\xc1")
    fleet.env.close()
    found = check_path(fleet.path, repair=False)
    for words in "'Auto' doesn't lead", "'Ghost' leads to node 7", "can't be read":
        assert_mentions(found.damage, "vocabulary", words)
    assert check_path(fleet.path, repair=True).ok
    with graphdb.open(fleet.path) as env:
        assert Fleet(env).car == env.get_class("Auto").nref == fleet.car


def test_the_environment_loses_all_that_is_derived(fleet):
    with raw(fleet.environment) as txn:
        for table in keys.COUNTS, keys.VOCABULARY, keys.INDEX, keys.ADJACENCY, keys.NEXT_NREF:
            for key in keys_under(fleet.environment, table):
                txn.delete(key)
    found = fleet.check(repair=True)
    assert found.ok
    kinds = {"counts", "vocabulary", "index", "parent rows", "allocators"}
    assert {each.kind for each in found.repaired} == kinds
    assert fleet.env.create_class("Van", "Car") > fleet.km
    assert fleet.db.query("MATCH (v:Vehicle) RETURN count(v)").scalar() == 4


@pytest.mark.parametrize("seed", range(20))
def test_random_damage_is_reported_and_a_repair_keeps_the_truth(fleet, seed):
    chance = random.Random(seed)
    which = seed % 2
    rows = fleet.tables()[which]
    with raw((fleet.environment, fleet.store)[which]) as txn:
        for key in chance.sample(sorted(rows), 3):
            parts = [bytearray(key), bytearray(rows[key])]
            part = chance.choice(parts)
            part[chance.randrange(len(part))] ^= 1 << chance.randrange(8)
            txn.delete(key)
            txn.put(*map(bytes, parts))

    def truth():
        kept = keys.RECORDS, keys.EDGE_VALUES
        return {key: value for key, value in fleet.tables()[which].items() if key[:1] in kept}

    before = truth()
    mended = fleet.check(repair=True)
    assert truth() == before
    again = fleet.check(repair=True)
    assert (again.damage, again.repaired) == (mended.damage, [])
