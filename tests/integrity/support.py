"""Planting damage beneath the engine, and saying what a check must make of it."""

from contextlib import closing, contextmanager

from msgspec.structs import replace

from graphdb.api import checking
from graphdb.storage import keys
from graphdb.storage.cursors import scan
from graphdb.storage.records import encode_record


class Fleet:
    """A small database that uses every table."""

    def __init__(self, env):
        self.env, self.db = env, env.project("depot")
        self.path = env._handle.database.path
        self.store = env._handle.database.store_of(self.nref("project", "depot"))
        self.environment = env._handle.database.catalog.store
        self.vehicle, self.car = (self.nref("class", name) for name in ("Vehicle", "Car"))
        self.seats, self.km = (self.nref("property", name) for name in ("seats", "km"))
        self.tows = self.nref("relationship", "TOWS")

    def nref(self, namespace, name):
        return self.env._handle.database.catalog.current().names[namespace][name]

    def check(self, repair=False):
        return checking.check(self.env._handle, repair=repair)

    def rows_key(self, row, node, label=None):
        return keys.adjacency_key(keys.ADJACENCY, label or self.tows, row, node)

    def tables(self):
        """All but the log, the allocators and the counts of commits."""
        found = []
        for store in self.environment, self.store:
            with closing(store.read()) as tx:
                rows = scan(tx.txn, b"")
                found.append({k: v for k, v in rows if k[:1] not in (keys.META, keys.CHANGES)})
        return found

    def assert_repaired(self, kind, words):
        found = self.check()
        assert_mentions(found.damage, kind, words)
        mended = self.check(repair=True)
        assert (mended.damage, mended.repaired) == ([], found.damage)

    def assert_beyond_repair(self, kind, words):
        assert_mentions(self.check().damage, kind, words)
        assert_mentions(self.check(repair=True).damage, kind, words)


def populate(env):
    """Instances 1 to 3 are cars, and 4 is a part of 1. Car 1 tows 2 and 3, and 2 tows 3."""
    env.create_literal_attribute("seats", "integer")
    env.create_class("Car", env.create_class("Vehicle"))
    env.create_relationship_attribute("TOWS", "TOWED_BY")
    db = env.project("depot")
    with db.transaction():
        cars = [db.create_instance(f"car {n}", "Car", values={"seats": n}) for n in (1, 2, 3)]
        db.create_instance("door", "Vehicle", cars[0])
        for km, (start, end) in enumerate([(1, 2), (1, 3), (2, 3)]):
            db.add_relationship(start, "TOWS", end, values={"km": km, "note": "x" * 300 * km})
    db.query("CREATE CONSTRAINT trips FOR ()-[t:TOWS]-() REQUIRE t.km IS RELATIONSHIP KEY")
    db.query("CREATE CONSTRAINT sizes FOR (c:Car) REQUIRE c.seats IS UNIQUE")


def assert_mentions(findings, kind, words):
    assert any(each.kind == kind and words in each.message for each in findings), findings


@contextmanager
def raw(store):
    """A write that keeps nothing in step."""
    with closing(store.lock(1)), closing(store.write()) as tx:
        yield tx.txn
        tx.txn.commit()


@contextmanager
def unchecked(store):
    """A write that keeps what is derived in step, but asks nothing of the ontology."""
    with closing(store.lock(1)), closing(store.write()) as tx:
        yield tx
        tx.commit()


def put(store, key, value):
    """None deletes the key."""
    with raw(store) as txn:
        assert txn.delete(key) if value is None else txn.put(key, value)


def get(store, key):
    with closing(store.read()) as tx:
        return tx.txn.get(key)


def keys_under(store, prefix):
    with closing(store.read()) as tx:
        return [key for key, _ in scan(tx.txn, prefix)]


def alter(store, node, **fields):
    """Change a record, and nothing that follows from it."""
    with closing(store.read()) as tx:
        record = replace(tx.record(node), **fields)
    put(store, keys.record_key(keys.RECORDS, node), encode_record(record))
