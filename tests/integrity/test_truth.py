"""Damage to records, first rows and values is found, and left as it is."""

import pytest

from graphdb.integrity.hierarchy import cycles
from graphdb.ontology.scaffold import CHILD, NAME
from graphdb.storage import edge_values, index, keys
from graphdb.storage.records import Record, encode_record, encode_values
from graphdb.storage.transaction import ENTRY
from tests.integrity.support import alter, assert_mentions, get, keys_under, put, unchecked


def record_key(node):
    return keys.record_key(keys.RECORDS, node)


@pytest.mark.parametrize(
    "data",
    [
        b"\xc1",
        b"\x91\x81\x14\xc0",  # A null value.
        b"\x91\x81\x14\xd4\x08\x01",  # A date without fields.
        encode_record(Record({}, kind="class")),
        encode_record(Record({}, classes=(7, 7))),
    ],
)
def test_an_unreadable_record_keeps_what_was_derived_from_it(fleet, data):
    put(fleet.store, record_key(4), data)
    before = fleet.tables()
    put(fleet.store, index.posting_key(NAME, "car 1"), None)
    found = fleet.check(repair=True)
    assert [each.kind for each in found.damage] == ["records"]
    assert [each.kind for each in found.repaired] == ["index"]
    assert fleet.tables() == before


@pytest.mark.parametrize(
    "key",
    [b"\x00", b"\xff\xff", keys.META + b"?", keys.AUXILIARY + b"Z", keys.VOCABULARY + b"class\xffA"]
    + [table + b"?" for table in (keys.RECORDS, keys.INDEX, keys.EDGE_VALUES, keys.ADJACENCY)]
    + [keys.adjacency_key(keys.ADJACENCY, CHILD, 2, 1)],
)
def test_an_unknown_key(fleet, key):
    put(fleet.store, key, b"?")
    fleet.assert_beyond_repair("keys", key.hex())


def test_a_lost_record_leaves_ends_and_parts_whose_nref_is_not_reused(fleet):
    for node in 1, 3, 4:
        put(fleet.store, record_key(node), None)
    alter(fleet.store, 2, parents=(1,))
    put(fleet.store, keys.NEXT_NREF, None)
    fleet.assert_beyond_repair("ends", "ends at an instance that is missing")
    assert_mentions(fleet.check().damage, "parents", "instance 2 has the parent 1")
    assert fleet.db.create_instance("new", "Vehicle") == 4


def test_two_parents(fleet):
    alter(fleet.store, 4, parents=(1, 2))
    fleet.assert_beyond_repair("parents", "several parents")


def test_a_part_of_cycle(fleet):
    alter(fleet.store, 1, parents=(4,))
    alter(fleet.store, 2, parents=(4,))
    fleet.assert_beyond_repair("cycles", "part-of hierarchy has a cycle of 2: 1 -> 4 -> 1")


def test_an_is_a_cycle(fleet):
    alter(fleet.environment, -fleet.vehicle, parents=(-3, -fleet.car))
    fleet.assert_beyond_repair("cycles", "is-a hierarchy has a cycle of 2")


def test_the_search_for_cycles_does_not_recurse():
    chain = {node: (node + 1,) for node in range(20_000)}
    assert list(cycles(chain)) == []
    assert [len(each) for each in cycles(chain | {20_000: (0,)})] == [20_001]


def test_a_shared_pair_id(fleet):
    put(fleet.store, fleet.rows_key(0, 3), ENTRY.pack(4, 1))
    fleet.assert_beyond_repair("pair ids", "several pairs have the id 1")


def test_relationship_values(fleet):
    chunk = edge_values.chunk_key((fleet.tows, fleet.km, 0), 128)
    put(fleet.store, chunk, encode_values({2: 5}))
    fleet.assert_beyond_repair("relationship values", "pair 130 has a value of attribute 'km'")
    put(fleet.store, chunk + b"\x02", b"\x01")
    fleet.assert_beyond_repair("relationship values", "no chunk points to pair 130")
    for data in b"\xc1", b"\x80", encode_values({200: 1}), encode_values({1: [[]]})[:-1] + b"\xc0":
        put(fleet.store, chunk, data)
        fleet.assert_beyond_repair("relationship values", "pairs 128 to 255 can't be read")
    for data, cause in {
        b"\xc1x\x01\x05\x02": "it is not a chunk",
        b"\xc1b\x00": "it is not a chunk",
        b"\xc1h\x01\x05\x02": "its length is wrong",
        b"\xc1b\x02\x05\x05\x02\x02": "its slots are out of order",
        b"\xc1b\x01\x05\x80": "a slot is out of range",
    }.items():
        put(fleet.store, chunk, data)
        fleet.assert_beyond_repair("relationship values", cause)
    put(fleet.store, keys_under(fleet.store, keys.EDGE_VALUES)[-1], None)
    fleet.assert_beyond_repair("relationship values", "a large value is missing")


def test_classes_and_attributes_that_instances_name(fleet):
    env = fleet.env
    dropped, abstract = env.create_class("Gone"), env.create_class("Idea", abstract=True)
    env.delete_node(dropped)
    values = {fleet.seats: "two", fleet.tows: 1, 999: 1}
    with unchecked(fleet.store) as tx:
        tx.put_record(5, None, Record(values, (int(dropped), int(abstract), fleet.km, 998)))
    fleet.assert_beyond_repair("types", "instance 5 has the string 'two' for attribute 'seats'")
    damage = fleet.check().damage
    for words in (
        "class 'Gone', which was dropped",
        "class 'Idea', which is abstract",
        "class 'km', which is of kind attribute",
        "class 998, which is missing",
        "attribute 'TOWS', which is not a property",
        "attribute 999, which is missing",
    ):
        assert_mentions(damage, "references", words)


def test_labels_and_ends_that_pairs_name(fleet):
    made_as = int(fleet.env.create_relationship_attribute("MADE_AS", "MODEL_OF", "class")[0])
    with unchecked(fleet.store) as tx:
        tx.link(fleet.nref("relationship", "TOWED_BY"), 1, 2)
        tx.link(fleet.km, 1, 2)
        tx.link(made_as, 1, 2)
        tx.link(made_as, 1, -999)
        tx.link(made_as, -fleet.car, -fleet.km)
        edge = tx.link(made_as, 1, -fleet.car)
        tx.set_edge_value(edge, fleet.seats, 1, 1.5)
        tx.set_edge_value(edge, 999, 0, 1)
    fleet.assert_beyond_repair("types", f"pair {edge.id} has the float 1.5")
    damage = fleet.check().damage
    assert_mentions(damage, "ends", "joins no instance")
    for words in (
        "label 'TOWED_BY', which is a relationship's second name",
        "label 'km', which is not a label",
        "ends at an instance, not at a class",
        "ends at a node that is missing",
        "ends at a node that is of kind attribute",
        "starts at a node that is of kind class",
        "has a value of attribute 999",
    ):
        assert_mentions(damage, "references", words)


def test_violated_constraints(fleet):
    with unchecked(fleet.store) as tx:
        tx.put_record(tx.nrefs().get_nref(), None, Record({fleet.seats: 1}, (fleet.car,)))
        tx.link(fleet.tows, 3, 1)
        tx.set_edge_value(tx.link(fleet.tows, 3, 2), fleet.km, 0, 2.0)
    for words in "both have seats = 1", "has no value for km", "both have km = 2":
        fleet.assert_beyond_repair("constraints", words)


def test_unreadable_constraints(fleet):
    put(fleet.store, keys.NEXT_NREF, None)
    put(fleet.store, keys.CONSTRAINTS, b"\xc1")
    fleet.assert_beyond_repair("constraints", "can't be read")
    assert get(fleet.store, keys.CONSTRAINTS) == b"\xc1"


def test_a_constraint_on_a_lost_class(fleet):
    put(fleet.environment, record_key(-fleet.car), None)
    fleet.assert_beyond_repair("references", f"constraint 'sizes' names class {fleet.car}")


@pytest.mark.parametrize(
    ("node", "fields", "words"),
    [
        ("car", {"values": {}}, "has no name"),
        ("car", {"values": {19: "Vehicle"}}, "both have the class name 'Vehicle'"),
        ("car", {"parents": ()}, "has no parent"),
        ("car", {"parents": (-7,)}, "of another kind"),
        ("vehicle", {"traits": {"dropped": True}}, "is under class 'Vehicle', which was dropped"),
        ("seats", {"traits": {"role": "property", "type": "colour"}}, "unknown type 'colour'"),
        ("tows", {"traits": {"role": "label"}}, "is missing or has another"),
        (7, {"parents": (-1,)}, "node 7 (Literals) has the wrong parent"),
        (10000, {"values": {18: "other"}}, "attribute 'target_kind' is missing"),
        ("car", {"values": {19: "Car", 10002: [999]}}, "declares attribute 999"),
    ],
)
def test_the_ontology(fleet, node, fields, words):
    alter(fleet.environment, -getattr(fleet, node) if isinstance(node, str) else -node, **fields)
    fleet.assert_beyond_repair("ontology", words)
