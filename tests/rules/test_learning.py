"""What the learner proposes, and that its figures are those that checking gives."""

import pytest

import graphdb
from graphdb import Implied, Related, Required, Step
from graphdb.rules import class_patterns, path_patterns, walks
from tests.rules.support import due, ends, random_graph, town

LIVES_AT_WORK = Implied("LIVES_IN", [Step("WORKS_AT"), Step("LOCATED_IN")])


def found(db, *thresholds, **options):
    proposals = db.learn_rules(*thresholds, **options)
    return {p.name: (p.support, round(p.confidence, 2)) for p in proposals}


def about(db, word, *thresholds, **options):
    return {k: v for k, v in found(db, *thresholds, **options).items() if word in k}


def vehicles(db, cls, count, wheels=0, makers=()):
    with db.transaction():
        for _ in range(count):
            vehicle = db.create_instance(None, cls)
            for _ in range(wheels):
                db.create_instance(None, "Wheel", vehicle)
            for maker in makers:
                db.add_relationship(vehicle, "MADE_BY", maker)


@pytest.fixture
def acme(env, db):
    env.create_class("Bike", "Vehicle")
    return db.create_instance("Acme", "Company")


@pytest.mark.parametrize("seed", range(12))
def test_figures_are_those_of_a_naive_count(env, db, seed):
    with db.transaction():
        random_graph(env, db, seed)
    proposals = db.learn_rules(2, 0.25)
    assert {type(p.pattern[0]) for p in proposals} == {Related, Required, Implied}
    assert len({p.name for p in proposals}) == len(proposals)
    for proposal in proposals:
        [constraint], members = proposal.pattern, [n.nref for n in db.instances(proposal.cls)]
        failing = {each.instance.nref for each in db.check_rule(proposal)}
        hits, cases = len(members) - len(failing), len(members)
        if isinstance(constraint, Implied):
            wanted = {(n, end) for n in members for end in due(db, n, constraint)}
            had = {(n, end) for n in members for end in ends(db, n, Step(constraint.relationship))}
            hits, cases = len(wanted & had), len(wanted)
            assert failing == {n for n, _ in wanted - had}
        assert (proposal.support, proposal.confidence) == (hits, hits / cases), proposal
        assert hits >= 2 and hits / cases >= 0.25 and proposal.nref is None
    ranks = [(p.confidence, p.support) for p in proposals]
    assert ranks == sorted(ranks, reverse=True)


@pytest.mark.parametrize("seed", range(3))
def test_every_way_of_reading_agrees(env, db, seed, monkeypatch):
    with db.transaction():
        random_graph(env, db, seed)
        node_by_node = db.learn_rules(2, 0.25)
        monkeypatch.setattr(walks, "_MANY", 0)
        assert db.learn_rules(2, 0.25) == node_by_node
    monkeypatch.setattr(path_patterns, "_BATCH", 7)
    assert db.learn_rules(2, 0.25) == db.learn_rules(2, 0.25) == node_by_node


def test_an_empty_project(db):
    assert db.learn_rules() == db.learn_rules(0, 0, cls="Car") == []


def test_people_live_where_they_work(db):
    town(db)
    assert found(db) == {
        "Person has a value for name": (60, 1),
        "Person has exactly 1 WORKS_AT to a Site": (60, 1),
        "Person has exactly 1 LIVES_IN to a City": (58, 0.97),
        "Person has LIVES_IN to x if (n)-[:WORKS_AT]->()-[:LOCATED_IN]->(x)": (58, 0.97),
    }
    assert [LIVES_AT_WORK] in [p.pattern for p in db.learn_rules()]


def test_thresholds_are_inclusive(db):
    town(db)
    assert len(about(db, "LIVES_IN to", 58, 58 / 60)) == 2
    assert about(db, "LIVES_IN to x", 59, 0.9) == about(db, "LIVES_IN to x", 58, 0.97) == {}


def test_one_name_of_a_pair_is_used(env, db):
    env.create_relationship_attribute("HOME_OF", "LIVES_IN")
    town(db)
    assert [*about(db, " if ")] == [
        "Person has LIVES_IN to x if (n)-[:WORKS_AT]->()-[:LOCATED_IN]->(x)"
    ]
    assert [*about(db, " if ", cls="City")] == [
        "City has HOME_OF to x if (n)<-[:LOCATED_IN]-()<-[:WORKS_AT]-(x)"
    ]


def test_a_path_is_narrowed_to_the_class_that_it_implies(db):
    town(db)
    db.query("CREATE (z:Zone) WITH z MATCH (s:Site) CREATE (s)-[:LOCATED_IN]->(z)")
    assert about(db, " if ") == {
        "Person has LIVES_IN to x if (n)-[:WORKS_AT]->()-[:LOCATED_IN]->(x:City)": (58, 0.97)
    }


def test_symmetry_inverses_and_implications(db):
    db.query(
        "UNWIND range(1, 30) AS n CREATE (a:P)-[:KNOWS]->(b:P)-[:KNOWS]->(a), "
        "(c:Q)-[:OWNS]->(d:T)-[:OWNED_BY]->(c), (e:U)-[:CHAIRS]->(f:V), (e)-[:SITS_ON]->(f), "
        "(e)-[:SITS_ON]->(:V)"
    )
    assert about(db, " if ") == {
        "P has KNOWS to x if (n)<-[:KNOWS]-(x)": (60, 1),
        "Q has OWNS to x if (n)<-[:OWNED_BY]-(x)": (30, 1),
        "T has OWNED_BY to x if (n)<-[:OWNS]-(x)": (30, 1),
        "U has SITS_ON to x if (n)-[:CHAIRS]->(x)": (30, 1),
    }
    assert [*about(db, "1 KNOWS")] == ["P has exactly 1 KNOWS to a P"]


def test_what_is_declared_is_not_learned(env, db):
    env.create_relationship_attribute("MARRIED", "MARRIED")
    env.set_value("Car", "seats", 4)
    db.query("UNWIND range(1, 30) AS n CREATE (:Car)-[:MARRIED]->(:Car)")
    assert [*found(db)] == ["Car has exactly 1 MARRIED to a Car"]


def test_more_paths_raise_confidence(db):
    db.query(
        "UNWIND range(1, 30) AS n CREATE (a:P)-[:BUYS]->(b:T), (a)-[:VISITS]->(s:Shop), "
        "(a)-[:VISITS]->(:Shop)-[:STOCKS]->(b), (s)-[:STOCKS]->(b), (s)-[:STOCKS]->(:T)"
    )
    name = "P has BUYS to x if (n)-[:VISITS]->()-[:STOCKS]->(x)"
    assert about(db, "BUYS to x") == {f"{name} in 2 or more ways": (30, 1)}
    assert about(db, "BUYS to x", 20, 0.5) == {
        f"{name} in 2 or more ways": (30, 1),
        name: (30, 0.5),
    }


def test_the_most_general_class_is_credited(db, acme):
    for cls in "Car", "Taxi", "Bike":
        vehicles(db, cls, 30, makers=[acme])
    assert found(db) == {"Vehicle has exactly 1 MADE_BY to a Company": (90, 1)}
    assert found(db, cls="Car") == {"Car has exactly 1 MADE_BY to a Company": (60, 1)}


def test_a_class_is_not_credited_with_its_only_subclass(db, acme):
    vehicles(db, "Taxi", 30, makers=[acme])
    assert [*found(db)] == ["Taxi has exactly 1 MADE_BY to a Company"]


def test_a_small_subclass_is_not_outvoted(db, acme):
    vehicles(db, "Car", 100, wheels=4)
    vehicles(db, "Bike", 5, wheels=2)
    assert found(db) == {
        "Car has exactly 4 Child to a Wheel": (100, 1),
        "Vehicle has at least 1 Child to a Wheel": (105, 1),
        "Wheel has exactly 1 Parent to a Vehicle": (410, 1),
    }


def test_the_target_that_fits_best_is_named(db, acme):
    vehicles(db, "Car", 95, makers=[db.create_instance("New", "Startup")])
    vehicles(db, "Car", 5, makers=[acme])
    assert found(db) == {"Car has exactly 1 MADE_BY to a Company": (100, 1)}


def test_a_sum_of_rules_is_not_one_more(db, acme):
    vehicles(db, "Car", 30, makers=[acme, db.create_instance("Ann", "Person")])
    assert found(db).keys() == {
        "Car has exactly 1 MADE_BY to a Company",
        "Car has exactly 1 MADE_BY to a Person",
    }


def test_an_optional_relationship_has_a_maximum(db, acme):
    vehicles(db, "Car", 30, makers=[acme])
    vehicles(db, "Car", 1, makers=[acme, acme])
    vehicles(db, "Car", 69)
    vehicles(db, "Bike", 50)
    assert found(db) == {"Car has at most 1 MADE_BY to a Company": (99, 0.99)}


def test_rarity_is_no_maximum(db, acme):
    vehicles(db, "Car", 25, makers=[acme])
    vehicles(db, "Car", 300)
    assert found(db) == {}


def test_a_low_threshold_does_not_bring_a_false_maximum(db, acme):
    vehicles(db, "Car", 30, makers=[acme])
    vehicles(db, "Car", 30, makers=[acme, acme])
    assert [*found(db, 20, 0.2)] == ["Car has at least 1 MADE_BY to a Company"]


def test_values_count_as_a_query_reads_them(env, db):
    db.query("UNWIND range(1, 30) AS n CREATE (:Car {color: 'red', seats: 2})-[:Child]->(:Wheel)")
    db.set_value(db.instances("Car")[0], "seats", graphdb.UNKNOWN)
    db.query("MATCH (c:Car) SET c.tags = ['a', 'b']")
    assert about(db, "a value") == {
        "Car has a value for color": (30, 1),
        "Wheel has a value for color": (30, 1),
        "Car has a value for tags": (30, 1),
        "Car has a value for seats": (29, 0.97),
    }


def test_relationships_to_classes(env, db):
    env.create_relationship_attribute("SERVICES", "SERVICED_BY", "class")
    for _ in range(20):
        db.add_relationship(db.create_instance(None, "Garage"), "SERVICES", env.get_class("Car"))
    [proposal] = db.learn_rules()
    assert proposal.name == "Garage has exactly 1 SERVICES" and db.check_rule(proposal) == []


def test_proposals_can_be_stored_again_and_again(env, db):
    persons, _, cities = town(db)
    first = [env.store_rule(p) for p in db.learn_rules()]
    assert [env.store_rule(p) for p in db.learn_rules()] == first
    db.add_relationship(persons[0], "LIVES_IN", cities[0])
    env.query("ALTER CLASS Person RENAME TO Human")
    assert sorted(env.store_rule(p) for p in db.learn_rules()) == sorted(first)
    assert env.get_rule("Person has exactly 1 LIVES_IN to a City").support == 59


def test_a_name_that_is_taken_is_numbered(env, db):
    town(db)
    env.create_rule("Person has a value for name", "Site", Required("name"))
    for proposal in db.learn_rules() + db.learn_rules():
        env.store_rule(proposal)
    assert env.get_rule("Person has a value for name (2)").cls == "Person"


def test_a_sample_is_seeded_and_keeps_small_classes_whole(db, monkeypatch):
    db.query(
        "CREATE (c:City), (s:Site)-[:LOCATED_IN]->(c) WITH c, s UNWIND range(1, 2025) AS n "
        "CREATE (p:Person)-[:WORKS_AT]->(s) WITH c, p, n WHERE n % 20 > 0 "
        "CREATE (p)-[:LIVES_IN]->(c) WITH p, n WHERE n <= 26 REMOVE p:Person SET p:Robot"
    )
    exact = {p.name: p for p in db.learn_rules()}
    monkeypatch.setattr(class_patterns, "MOST_ROWS", 500)
    monkeypatch.setattr(path_patterns, "MOST_WALKS", 1000)
    sampled = db.learn_rules()
    assert sampled == db.learn_rules() and sampled != [*exact.values()]
    assert {p.name for p in sampled} == exact.keys()
    for each in sampled:
        error = 0 if each.cls == "Robot" else 0.04
        assert each.support == pytest.approx(exact[each.name].support, rel=error)
        assert each.confidence == pytest.approx(exact[each.name].confidence, abs=error)


def test_what_a_stored_rule_says_is_not_proposed_under_another_name(env, db):
    town(db)
    env.create_relationship_attribute("WORKS_AT", "EMPLOYS")
    env.add_superclass("Person", env.create_class("Agent"))
    before = found(db)
    employed = Related("EMPLOYS", "Site", min=1, max=1, incoming=True)
    env.create_rule("workers", "Agent", [employed, LIVES_AT_WORK])
    env.create_rule("another class", "Site", Required("name"))
    env.create_rule("other bounds", "Person", Related("LIVES_IN", "City", max=2))
    assert before.keys() - found(db).keys() == {
        "Person has exactly 1 WORKS_AT to a Site",
        "Person has LIVES_IN to x if (n)-[:WORKS_AT]->()-[:LOCATED_IN]->(x)",
    }
    first = [env.store_rule(p) for p in db.learn_rules()]
    assert [env.store_rule(p) for p in db.learn_rules()] == first


def test_a_name_that_is_a_translation_is_numbered(env, db):
    town(db)
    rule = env.create_rule("named sites", "Site", Required("name"))
    env.set_name(rule, "Person has a value for name", language="en")
    for proposal in db.learn_rules():
        env.store_rule(proposal)
    assert env.get_rule("Person has a value for name (2)").cls == "Person"
