"""What stored rules suggest, in what order, and what they must not."""

import pytest

import graphdb
from graphdb import Implied, Related, Rule, Step
from graphdb.rules import evidence
from tests.rules.support import due, ends, random_graph, town

LIVES_AT_WORK = Implied("LIVES_IN", ["WORKS_AT", "LOCATED_IN"])


def names(db, node, **options):
    return [(s.relationship, s.target.name) for s in db.suggest_relationships(node, **options)]


def test_nothing_is_suggested_without_a_stored_rule(db):
    persons, _, _ = town(db)
    assert db.learn_rules() and db.suggest_relationships(persons[0]) == []


def test_a_path_rule_names_the_missing_end(env, db):
    persons, sites, cities = town(db)
    env.create_rule("live at work", "Person", LIVES_AT_WORK)
    [only] = db.suggest_relationships(persons[1])
    assert (only.relationship, only.target.nref, only.confidence) == ("LIVES_IN", cities[1], 1)
    assert (only.rule, only.incoming) == ("live at work", False)
    assert only.reason == (
        "By rule 'live at work': (n)-[:WORKS_AT]->()-[:LOCATED_IN]->(x) leads to "
        f"instance {cities[1]} ('city 1') through instance {sites[1]} ('site 1')."
    )
    assert db.suggest_relationships(persons[2]) == db.suggest_relationships(sites[1]) == []


def test_a_learned_path_rule_is_cited_before_a_guess(env, db):
    persons, _, _ = town(db)
    for proposal in db.learn_rules():
        env.store_rule(proposal)
    best, *others = db.suggest_relationships(persons[1])
    assert (best.target.name, best.confidence) == ("city 1", 58 / 60) and " if " in best.rule
    assert {s.target.name for s in others} == {"city 0", "city 2"}
    assert all(s.confidence < 0.4 for s in others)


def test_the_far_end_is_told_too(env, db):
    _, _, cities = town(db)
    env.create_rule("live at work", "Person", LIVES_AT_WORK)
    [only] = db.suggest_relationships(cities[0])
    assert (only.relationship, only.target.name, only.incoming) == ("LIVES_IN", "person 0", True)
    env.create_relationship_attribute("LIVES_IN", "HOME_OF")
    [only] = db.suggest_relationships(cities[0])
    assert (only.relationship, only.target.name, only.incoming) == ("HOME_OF", "person 0", False)


def test_an_unmet_minimum_ranks_by_evidence(env, db):
    persons, _, _ = town(db)
    env.create_rule("housed", "Person", Related("LIVES_IN", "City", min=1, max=1))
    best, second, _ = db.suggest_relationships(persons[1])
    assert best.target.name == "city 1" and best.confidence > 0.9 > 0.4 > second.confidence
    assert "'site 1'" in best.reason and db.suggest_relationships(persons[2]) == []


def test_without_evidence_the_usual_target_comes_first(env, db, one_maker):
    env.create_rule("made", "Car", one_maker)
    _, rare, usual = (db.create_instance(name, "Startup") for name in ("idle", "rare", "usual"))
    for maker in rare, usual, usual:
        db.add_relationship(db.create_instance(None, "Car"), "MADE_BY", maker)
    taxi = db.create_instance(None, "Taxi")
    assert names(db, taxi) == [("MADE_BY", name) for name in ("usual", "rare", "idle")]
    assert sum(s.confidence for s in db.suggest_relationships(taxi)) == pytest.approx(1)
    assert names(db, taxi, limit=1) == names(db, taxi, relationship="Supply")[:1]
    assert names(db, taxi, limit=0) == names(db, taxi, relationship="MAKES") == []


def test_a_group_is_suggested_by_its_members(env, db):
    env.create_rule("supplied", "Car", Related("Supply", "Company", incoming=True))
    db.create_instance("Acme", "Company")
    assert names(db, db.create_instance(None, "Car")) == [("MADE_BY", "Acme"), ("SOLD_BY", "Acme")]


def test_a_class_can_be_a_target(env, db):
    env.create_relationship_attribute("SERVICES", "SERVICED_BY", "class")
    old, new = (db.create_instance(None, "Garage") for _ in range(2))
    db.add_relationship(old, "SERVICES", env.get_class("Taxi"))
    env.create_rule("busy", "Garage", Related("SERVICES", "Car"))
    assert names(db, new) == [("SERVICES", "Taxi")]


def test_a_maximum_is_kept_at_both_ends(env, db):
    persons, _, cities = town(db)
    env.create_rule("live at work", "Person", LIVES_AT_WORK)
    db.add_relationship(persons[0], "LIVES_IN", cities[2])
    assert names(db, persons[0]) == [("LIVES_IN", "city 0")]
    env.create_rule("one home", "Person", Related("LIVES_IN", max=1))
    assert names(db, persons[0]) == names(db, cities[0]) == []
    assert names(db, persons[1], limit=1) == [("LIVES_IN", "city 1")]
    env.create_rule("full", "City", Related("LIVES_IN", "Person", max=19, incoming=True))
    assert names(db, persons[1]) == []


def test_parts_keep_one_parent_and_no_cycle(env, db):
    env.create_rule("nested", "Wheel", Related("Child", "Wheel", min=2))
    top = db.create_instance("top", "Wheel")
    middle = db.create_instance("middle", "Wheel", top)
    db.create_instance("taken", "Wheel", top)
    db.create_instance("loose", "Wheel")
    assert names(db, middle) == [("Child", "loose")]


def test_those_with_the_same_tastes_are_evidence(env, db):
    db.query(
        "UNWIND range(1, 10) AS n CREATE (a:Film {name: 'a' + n}), (b:Film {name: 'b' + n}) "
        "WITH a, b UNWIND range(1, 4) AS k CREATE (a)<-[:LIKES]-(:Fan)-[:LIKES]->(b)"
    )
    env.create_rule("keen", "Fan", Related("LIKES", "Film"))
    fan = db.query("MATCH (f:Film {name: 'a3'}) CREATE (n:Fan)-[:LIKES]->(f) RETURN n").scalar()
    assert names(db, fan) == [("LIKES", "b3")]


def test_a_guess_has_the_confidence_of_its_evidence(env, db):
    """A quarter of these two-step paths have a short cut, whatever the rule's own figure."""
    db.query(
        "UNWIND range(1, 200) AS n CREATE (a:P {name: n})-[:TO]->(:P)-[:TO]->(c:P {name: -n}) "
        "WITH a, c, n WHERE n % 4 = 0 CREATE (a)-[:TO]->(c)"
    )
    env.store_rule(Rule("linked", "P", [Related("TO", "P")], support=400, confidence=0.99))
    [only] = db.suggest_relationships(db.query("MATCH (a {name: 1}) RETURN a").scalar())
    assert only.target.name == -1 and only.confidence == pytest.approx(0.25, abs=0.01)


def test_one_relationship_does_not_crowd_out_another(env, db):
    env.create_rule("supplied", "Car", [Related("MADE_BY", "Company"), Related("Child", "Wheel")])
    db.query("UNWIND range(1, 150) AS n CREATE (:Company), (:Wheel)")
    car = db.create_instance(None, "Car")
    assert sorted(name for name, _ in names(db, car)) == ["Child"] * 100 + ["MADE_BY"] * 100
    assert len(names(db, car, limit=250)) == 250


def test_a_hub_is_passed_over_when_guessing(env, db, monkeypatch):
    persons, _, _ = town(db)
    db.query("CREATE (h:Club) WITH h MATCH (p:Person) CREATE (p)-[:WORKS_AT]->(h)")
    db.query("MATCH (h:Club), (p:Person) CREATE (h)-[:LOCATED_IN]->(p)")
    env.create_rule("housed", "Person", Related("LIVES_IN", "City"))
    monkeypatch.setattr(evidence, "MOST_WALKS", 40)
    assert names(db, persons[1], limit=1) == [("LIVES_IN", "city 1")]


@pytest.mark.parametrize("seed", range(6))
def test_a_path_rule_suggests_what_a_naive_walk_finds(env, db, seed):
    with db.transaction():
        random_graph(env, db, seed)
    path = [Step("SYM"), Step("S", incoming=True), Step("R_BACK", "A")][seed % 3 :]
    implied = Implied("R", path, min_paths=1 + seed // 3 * (len(path) > 1))
    env.create_rule("closed", "A", implied)
    members = [node.nref for node in db.instances("A")]
    lacking = {(n, x) for n in members for x in due(db, n, implied) - {*ends(db, n, Step("R"))}}
    assert lacking == {(n, s.target.nref) for n in members for s in db.suggest_relationships(n)}


@pytest.mark.parametrize("seed", range(6))
def test_every_suggestion_can_be_taken(env, db, seed):
    with db.transaction():
        nodes = random_graph(env, db, seed)
    for proposal in db.learn_rules(3, 0.5):
        env.store_rule(proposal)
    maxima = [Rule("m", "A", [Related("R", "B", max=1)]), Rule("n", "B", [Related("SYM", max=3)])]
    for rule in maxima:
        env.store_rule(rule)

    def excess():
        found = (v for rule in maxima for v in db.check_rule(rule))
        return [(v.rule, v.instance.nref, v.found) for v in found]

    before, taken = excess(), 0
    for node in nodes[:3]:
        suggestions = db.suggest_relationships(node)
        confidences = [round(s.confidence, 9) for s in suggestions]
        assert confidences == sorted(confidences, reverse=True)
        assert len({(s.relationship, s.target.nref) for s in suggestions}) == len(suggestions)
        for each in suggestions:
            step, target = Step(each.relationship, incoming=each.incoming), each.target.nref
            assert 0 < each.confidence <= 1 and target not in [node, *ends(db, node, step)]
            start, end = (target, node) if each.incoming else (node, target)
            with pytest.raises(InterruptedError), db.transaction():
                db.add_relationship(start, each.relationship, end)
                assert excess() == before
                raise InterruptedError
            taken += 1
    assert taken


def test_a_transaction_sees_its_own_writes(env, db):
    persons, _, cities = town(db)
    env.create_rule("housed", "Person", Related("LIVES_IN", "City", min=1, max=1))
    outside = db.suggest_relationships(persons[1])
    with db.transaction():
        db.create_instance(None, "Car")
        assert db.suggest_relationships(persons[1]) == outside
        db.add_relationship(persons[1], "LIVES_IN", cities[1])
        assert db.suggest_relationships(persons[1]) == []


def test_no_array_need_fit_the_cache(tmp_path):
    answers = []
    for name, options in ("roomy", {}), ("tight", {"cache_size": 0}):
        with graphdb.open(tmp_path / name, sync=False, **options) as env:
            persons, _, _ = town(env.project())
            proposals = env.project().learn_rules()
            for proposal in proposals:
                env.store_rule(proposal)
        with graphdb.open(tmp_path / name, readonly=True, **options) as env:
            found = env.project().suggest_relationships(int(persons[0]))
            answers.append((proposals, [(s.confidence, s.reason) for s in found]))
    assert answers[0] == answers[1] and all(answers[0])
