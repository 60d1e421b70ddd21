"""Enforced rules: every route of a write, changes to the ontology, and what is not looked at."""

import threading

import pytest

import graphdb
from graphdb import ConstraintError, Implied, Predicate, QueryError, Related, Required
from graphdb.rules.checking import Inspector
from graphdb.storage import journal


@pytest.fixture
def fleet(env, db, one_maker):
    db.query("CREATE (:Car {name: 'van', id: 1})-[:MADE_BY]->(:Company {name: 'Acme', id: 1})")
    env.create_rule("cars have a maker", "Car", one_maker, enforce=True)
    return db


def contents(db):
    return list(db.query("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN n{.*}, labels(n), id(r)"))


def graph_file(db, path, text):
    path.write_text(text)
    return db.import_graph(path)


def in_a_transaction(db, _):
    with db.transaction() as tx:
        tx.create_instance("fine", "Company")
        tx.create_instance("cab", "Taxi")


MAKER = {"relationship": "MAKES", "start": "Company.id=a", "end": "Car.id=b"}
BREAKING = {
    "create": lambda db, _: db.create_instance("cab", "Taxi", values={"new": 1}),
    "second maker": lambda db, _: db.add_relationship(2, "MAKES", 1),
    "no maker": lambda db, _: db.remove_relationship(1, "MADE_BY", 2),
    "far end deleted": lambda db, _: db.delete_node(2, detach=True),
    "far end reclassed": lambda db, _: db.set_classes(2, "Wheel"),
    "reclassed": lambda db, _: db.set_classes(2, ["Company", "Taxi"]),
    "query": lambda db, _: db.query("MATCH (c:Company) REMOVE c:Company"),
    "batched query": lambda db, _: db.query("UNWIND range(1, 3000) AS i CREATE (:Car {id: i})"),
    "stream": lambda db, _: db.stream("MERGE (:Car {id: 2})"),
    "transaction": in_a_transaction,
    "table": lambda db, _: db.import_table([{"id": 2}], cls="Car"),
    "dry run": lambda db, _: db.import_table([{"id": 2}], cls="Car", dry_run=True),
    "table of pairs": lambda db, _: db.import_table([{"a": 1, "b": 1}], **MAKER),
    "csv": lambda db, path: graph_file(db, path / "a.csv", "~id,~label\n1,Taxi\n"),
    "rdf": lambda db, path: graph_file(db, path / "a.ttl", "<http://e/x> a <http://e/Car> ."),
}


@pytest.mark.parametrize("write", BREAKING.values(), ids=BREAKING)
def test_a_write_that_breaks_a_rule_changes_nothing(env, fleet, tmp_path, write):
    before = contents(fleet), env.list_attributes()
    with pytest.raises(ConstraintError, match="rule 'cars have a maker': expected exactly 1"):
        write(fleet, tmp_path)
    assert (contents(fleet), env.list_attributes()) == before


def test_a_query_says_where_and_gives_a_few_examples(fleet):
    with pytest.raises(QueryError, match="line 1, column 25") as caught:
        fleet.query("UNWIND range(1, 9) AS i CREATE (:Car)")
    assert str(caught.value).count("found none") == 3
    assert "and more" in str(caught.value)


def test_a_transaction_has_until_its_commit(fleet):
    with fleet.transaction():
        cab = fleet.create_instance("cab", "Taxi")
        assert len(fleet.validate()) == 1
        fleet.import_table([{"id": 3}], cls="Car", dry_run=True)
        fleet.add_relationship(cab, "MADE_BY", 2)
    assert len(fleet.instances("Car")) == 2


def test_a_repair_that_is_rolled_back_does_not_count(fleet):
    with pytest.raises(ConstraintError), fleet.transaction():
        cab = fleet.create_instance("cab", "Taxi")
        with pytest.raises(KeyError), fleet.transaction():
            fleet.add_relationship(cab, "MADE_BY", 2)
            raise KeyError


def test_more_changes_than_the_journal_lists(fleet, monkeypatch):
    monkeypatch.setattr(journal, "MOST_NODES", 4)
    made = "MATCH (c:Company) UNWIND range(1, 9) AS i CREATE (:Car)-[:MADE_BY]->(c)"
    fleet.query(made)
    with pytest.raises(ConstraintError):
        fleet.query(f"{made} WITH count(*) AS n CREATE (:Car)")
    with pytest.raises(ConstraintError):
        fleet.import_table([{"id": i} for i in range(9)], cls="Car")


def test_it_holds_in_every_project_until_it_is_turned_off(env, fleet):
    with pytest.raises(ConstraintError):
        env.project("new").create_instance("cab", "Taxi")
    env.enforce_rule("cars have a maker", False)
    env.project("new").create_instance("cab", "Taxi")
    with pytest.raises(
        ConstraintError, match=r"enforce it: in project 'new', instance 1 \('cab'\)"
    ):
        env.enforce_rule("cars have a maker")
    assert not env.get_rule("cars have a maker").enforced


def test_a_rule_that_existing_data_breaks_is_not_created(env, db):
    db.create_instance("cab", "Taxi")
    with pytest.raises(ConstraintError, match="expected a value for seats, found none"):
        env.create_rule("r", "Car", Required("seats"), enforce=True)
    assert env.list_rules() == []


def test_a_rule_enforced_inside_a_transaction_covers_its_earlier_writes(env, db):
    with pytest.raises(ConstraintError, match="cab"), db.transaction():
        db.create_instance("cab", "Taxi")
        env.create_rule("r", "Car", Required("seats"), enforce=True)
    assert (db.instances("Car"), env.get_rule("r").enforced) == ([], True)


def test_enforcing_waits_for_a_writer_and_sees_what_it_wrote(env, db):
    written, refusals = threading.Event(), []

    def enforce():
        written.wait()
        with pytest.raises(ConstraintError) as caught:
            env.create_rule("r", "Car", Required("seats"), enforce=True)
        refusals.append(caught.value)

    (other := threading.Thread(target=enforce)).start()
    with db.transaction():
        db.create_instance("cab", "Taxi")
        written.set()
        other.join(0.1)
    other.join()
    assert len(refusals) == 1


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER CLASS Vehicle REMOVE seats",
        "ALTER CLASS Car SET seats = 0",
        "ALTER CLASS Car DROP SUPERCLASS Vehicle",
        "ALTER CLASS Wheel ADD SUPERCLASS Car",
        "ALTER CLASS Startup DROP SUPERCLASS Company",
        "ALTER ATTRIBUTE seats INHERIT NONE",
        "ALTER ATTRIBUTE color INHERIT CLASS",
        "ALTER RELATIONSHIP MAKES IN Other",
    ],
)
def test_a_change_to_the_ontology_that_breaks_a_rule(env, db, statement):
    env.set_value("Vehicle", "seats", 2)
    env.create_relationship_type("Other")
    db.query("CREATE (:Startup)-[:MAKES]->(:Car {color: 'red'})-[:Child]->(:Wheel)")
    made = Related("Supply", "Company", incoming=True)
    env.create_rule("cars", "Car", [Predicate("n.seats > 0"), made], enforce=True)
    env.create_rule("wheels", "Wheel", Required("color"), enforce=True)
    with pytest.raises(ConstraintError, match="can't change the ontology: in project 'default'"):
        env.query(statement)
    assert db.validate() == []


def test_the_ontology_too_has_until_its_commit(env, db):
    env.set_value("Vehicle", "seats", 2)
    db.create_instance("cab", "Taxi")
    env.create_rule("r", "Car", Required("seats"), enforce=True)
    with env.transaction():
        env.set_value("Vehicle", "seats", None)
        env.set_value("Taxi", "seats", 4)
    assert db.resolve_value(1, "seats") == 4


def test_an_import_of_classes_is_held_to_the_rules(env, db):
    env.set_value("Taxi", "seats", 2)
    db.create_instance("cab", "Taxi")
    env.create_rule("r", "Car", Predicate("n.seats > 0"), enforce=True)
    with pytest.raises(ConstraintError, match="seats = 0"):
        db.import_table([{"name": "Taxi", "seats": 0}], cls="Car", as_classes=True, key="name")


@pytest.fixture
def looked_at(monkeypatch):
    seen, check = [], Inspector._violations

    def watched(self, graph, nodes):
        seen.extend(graph.local(node, 20) for node in nodes)
        return check(self, graph, nodes)

    monkeypatch.setattr(Inspector, "_violations", watched)
    return seen


MADE, COLOR = Related("MADE_BY", "Company"), Required("color")
SOLID = Predicate("all(m IN [(n)-[:MADE_BY]->(c) | c] WHERE m.seats IS NULL OR m.seats > 0)")


@pytest.mark.parametrize(
    ("cls", "constraint", "write", "affected"),
    [
        ("Car", MADE, "MATCH (n) SET n.seats = 1", []),
        ("Car", MADE, "MATCH (c {name: 'A'}) CREATE (:Car {name: 'x'})-[:MADE_BY]->(c)", ["x"]),
        ("Car", MADE, "MATCH (c {name: 'A'}) SET c:Startup", ["a1", "a2"]),
        ("Car", MADE, "CREATE CLASS Limo EXTENDS Car {seats: 8}", []),
        ("Car", MADE, "ALTER CLASS Car SET seats = 4", []),
        ("Car", SOLID, "MATCH (c {name: 'B'}) SET c.seats = 1", ["b1"]),
        ("Wheel", COLOR, "MATCH (c {name: 'a1'}) SET c.color = 'blue'", ["heir"]),
        (
            "Car",
            Implied("MADE_BY", ["SOLD_BY"]),
            "MATCH (n {name: 'b1'})--(c) CREATE (c)-[:SELLS]->(n)",
            ["b1"],
        ),
    ],
)
def test_only_what_could_be_affected_is_checked(
    env, db, looked_at, cls, constraint, write, affected
):
    db.query("""
        CREATE (a1:Car {name: 'a1', color: 'red'})<-[:MAKES]-(a:Company {name: 'A'}),
               (a)-[:MAKES]->(:Car {name: 'a2'}),
               (:Company {name: 'B'})-[:MAKES]->(b1:Car {name: 'b1', color: 'red'}),
               (a1)-[:Child]->(:Wheel {name: 'heir'}), (b1)-[:Child]->(:Wheel {name: 'other'}),
               (a1)-[:Child]->(:Wheel {name: 'own', color: 'black'})
    """)
    env.create_rule("r", cls, constraint, enforce=True)
    looked_at.clear()
    db.query(write)
    assert looked_at == affected


def test_a_small_import_checks_only_its_rows(env, db, looked_at):
    db.create_instance("old", "Car", values={"seats": 1})
    env.create_rule("r", "Car", Required("seats"), enforce=True)
    looked_at.clear()
    db.import_table([{"name": "new", "seats": 2}], cls="Car")
    assert looked_at == ["new"]


def test_the_checker_finds_a_broken_rule(tmp_path, monkeypatch):
    with graphdb.temporary() as env:
        env.create_class("Car")
        env.create_rule("r", "Car", Required("name"), enforce=True)
        with monkeypatch.context() as patch:
            patch.setattr(Inspector, "among", lambda *_: iter(()))
            env.project().create_instance(None, "Car")
        assert [each.kind for each in env.check().damage] == ["rules"]
