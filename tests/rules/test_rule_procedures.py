from types import SimpleNamespace

import pytest

import graphdb
from graphdb import Predicate, Required
from graphdb.query.runtime import context
from graphdb.rules.walks import Walker


@pytest.fixture
def fleet(env, one_maker):
    """Thirty cars of three makers, and a taxi of none."""
    db = env.project()
    db.query(
        "UNWIND range(1, 3) AS m CREATE (c:Company {name: 'maker ' + m}) WITH c "
        "UNWIND range(1, 10) AS i CREATE (c)-[:MAKES]->(:Car {seats: 4})"
    )
    db.query("CREATE (:Taxi {name: 'Cab'})")
    env.create_rule("one maker", "Car", one_maker)
    env.create_rule("has seats", "Vehicle", Required("seats"))
    return db


def as_rows(violations):
    return [(each.rule, each.instance, each.expected, each.found) for each in violations]


def test_violations_are_those_of_the_api(fleet):
    every = as_rows(fleet.validate())
    assert len(every) == 2
    assert list(fleet.query("CALL rules.validate()", readonly=True)) == every
    assert list(fleet.query("CALL rules.check('has seats')")) == every[1:]
    yields = "YIELD rule, node, expected, found RETURN rule, node, expected, found"
    assert list(fleet.query(f"MATCH (n) CALL rules.validate(n) {yields}")) == every
    assert list(fleet.query(f"MATCH (n) CALL rules.check('one maker', n) {yields}")) == every[:1]


@pytest.mark.parametrize(
    "call", ["validate(null)", "check(null)", "check('one maker', null)", "suggest(null)"]
)
def test_null_is_not_everything(fleet, call):
    assert list(fleet.query(f"CALL rules.{call}")) == []


def test_a_class_s_node_breaks_nothing_and_lacks_nothing(env, fleet):
    for name in "validate", "suggest":
        assert list(fleet.query(f"CALL rules.{name}($n)", {"n": env.get_class("Car")})) == []


def test_a_query_can_mend_what_it_is_told_of(fleet):
    fleet.query("UNWIND range(1, 2500) AS i CREATE (:Car)")
    mend = "CALL rules.check('has seats') YIELD node SET node.seats = 2 CREATE (:Car)"
    assert fleet.query(mend).stats["properties_set"] == 2501


def test_a_check_stops_at_the_timeout(env, fleet):
    env.create_rule("slow", "Car", Predicate("size([i IN range(1, 9999) WHERE i > id(n)]) >= 0"))
    with pytest.raises(graphdb.LimitError):
        fleet.query("CALL rules.check('slow')", timeout=1e-9)


def test_each_statement_stores_its_proposal(env, fleet):
    env.drop_rule("one maker"), env.drop_rule("has seats")
    proposals = fleet.learn_rules(min_support=5, min_confidence=0.8)
    rows = fleet.query("CALL rules.learn({minSupport: 5, minConfidence: 0.8})").dicts()
    assert len(rows) == len(proposals) > 0
    for row, proposal in zip(rows, proposals, strict=True):
        env.query(row.pop("statement"))
        assert row | {"enforced": False} in env.query("SHOW RULES").dicts()
        stored = env.get_rule(proposal.name)
        assert env.get_rule(env.store_rule(proposal)) == stored


def test_learning_takes_the_defaults_of_the_api_and_a_label(env, fleet):
    env.drop_rule("one maker"), env.drop_rule("has seats")

    def names(config):
        return [row["name"] for row in fleet.query("CALL rules.learn($c)", {"c": config})]

    assert names(None) == [rule.name for rule in fleet.learn_rules()] != []
    expected = [rule.name for rule in fleet.learn_rules(2, cls="Company")]
    assert names({"minSupport": 2, "label": "Company"}) == expected != names({"minSupport": 2})


def test_suggestions_are_those_of_the_api(fleet):
    (cab,) = fleet.instances("Taxi")
    for config in {}, {"limit": 2}, {"relationship": "MADE_BY"}, {"relationship": "SELLS"}:
        result = fleet.query("CALL rules.suggest($cab, $config)", {"cab": cab, "config": config})
        found = fleet.suggest_relationships(cab, **config)
        assert list(result) == [tuple(getattr(s, c) for c in result.columns) for s in found]
        assert bool(found) == ("SELLS" not in config.values())


@pytest.mark.parametrize("call", ["learn({label: 'Cat'})", "suggest(n, {relationship: 'MADE_BI'})"])
def test_an_unknown_name_matches_nothing_and_warns(fleet, call):
    result = fleet.query(f"MATCH (n:Taxi) CALL rules.{call} YIELD confidence RETURN confidence")
    assert len(result) == 0
    assert "did you mean" in result.warnings[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("check('one makers')", "no rule 'one makers'; did you mean 'one maker'"),
        ("learn({min_support: 5})", "did you mean 'minSupport'"),
        ("learn({minConfidence: 90})", "from 0 to 1"),
        ("suggest(null, {limit: -1})", "1 or more"),
        ("validate(3)", "(?i)node"),
    ],
)
def test_a_wrong_argument_has_its_place(fleet, call, message):
    with pytest.raises(graphdb.QueryError, match=message) as caught:
        fleet.query(f"\nCALL rules.{call}")
    assert caught.value.line == 2


@pytest.mark.parametrize("call", ["validate()", "check('one maker')", "learn()", "suggest(null)"])
def test_the_environment_has_nothing_to_apply_rules_to(env, fleet, call):
    with pytest.raises(graphdb.QueryError, match="apply to a project"):
        env.query(f"CALL rules.{call}")


def test_a_predicate_can_not_check_itself(env):
    looping = Predicate("NOT EXISTS { CALL Rules.Validate(n) YIELD rule RETURN rule }")
    with pytest.raises(graphdb.ValidationError, match="can't call"):
        env.create_rule("r", "Car", looping)


def test_a_rule_is_checked_by_its_translation(env, fleet):
    env.set_name("one maker", "ein Hersteller", language="de")
    assert [row["rule"] for row in fleet.query("CALL rules.check('ein Hersteller')")] == [
        "one maker"
    ]


@pytest.mark.parametrize("call", ["learn()", "suggest(n)"])
def test_the_timeout_stops_a_search_midway(fleet, monkeypatch, call):
    """By this clock, each of the search's reads takes a minute."""
    reads, rows = [], Walker.rows
    monkeypatch.setattr(context, "time", SimpleNamespace(monotonic=lambda: 60 * len(reads)))
    monkeypatch.setattr(Walker, "rows", lambda *given: reads.append(given) or rows(*given))
    text = f"MATCH (n:Taxi) CALL rules.{call} YIELD confidence RETURN confidence"
    fleet.query(text)
    assert len(reads) > 1
    reads.clear()
    with pytest.raises(graphdb.LimitError, match="timeout of 30 s"):
        fleet.query(text, timeout=30)
    assert len(reads) == 1


def test_the_timeout_stops_a_predicate(env, fleet):
    endless = "COUNT { MATCH (a), (b), (c), (d), (e) WHERE rand() < 0.5 } > 0"
    env.create_rule("slow", "Taxi", Predicate(endless))
    with pytest.raises(graphdb.LimitError, match=r"timeout of 0\.05 s"):
        fleet.query("CALL rules.validate()", timeout=0.05)
