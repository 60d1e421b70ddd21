"""Declaring, reading, changing and copying rules."""

from importlib import resources

import pytest

import graphdb
from graphdb import (
    BootstrapError,
    ConstraintError,
    ImmutableError,
    Implied,
    NotFoundError,
    Predicate,
    QueryError,
    Related,
    Required,
    Rule,
    Step,
    ValidationError,
)

PATTERN = [
    Related("MADE_BY", "Company", min=1, max=1),
    Related("Supply", min=0, max=0, incoming=True),
    Related("Child", "Wheel", min=4, create=True),
    Required("color"),
    Required("name"),
    Predicate('c.seats > 0 AND NOT c:Taxi // "why"\n', "c"),
    Implied("SOLD_BY", [Step("MADE_BY", "Company"), Step("Child", incoming=True)], 2),
]


def test_a_rule_reads_back_as_it_was_given(env):
    nref = env.create_rule("sound", "Car", PATTERN)
    assert env.get_rule("sound") == Rule("sound", "Car", PATTERN, nref=nref)
    assert env.list_rules() == env.list_rules("Taxi") == [env.get_rule(nref)]
    assert env.list_rules("Vehicle") == []


@pytest.mark.parametrize(
    ("given", "bounds"), [({}, (1, None)), ({"max": 2}, (0, 2)), ({"min": 0}, (0, None))]
)
def test_default_bounds(env, given, bounds):
    (related,) = env.get_rule(env.create_rule("r", "Car", Related("MADE_BY", **given))).pattern
    assert (related.min, related.max) == bounds


def test_a_rule_is_nodes_and_relationships(env, one_maker):
    rule = env.create_rule("cars have a maker", "Car", one_maker)
    assert env.get_node(rule).declaration == {"role": "rule"}
    query = """MATCH (c)<-[a]-(r {name: 'cars have a maker'})-[:Child]->(part)-[l]->(x)
               RETURN type(a), c.name, type(l), x.name ORDER BY x.name"""
    assert list(env.query(query)) == [
        ("applies_to", "Car", "leads_to", "Company"),
        ("applies_to", "Car", "refers_to", "MADE_BY"),
    ]
    assert [each.start for each in env.get_relationships("Car", "incoming")].count(rule) == 1


def test_the_engines_links_take_no_name_from_users(env, db, one_maker):
    env.create_rule("Car", "Car", one_maker)
    db.query("CREATE (:A)-[:applies_to]->(:B {leads_to: 1})")
    assert db.query("MATCH (:A)-[:applies_to]->(b) RETURN b.leads_to").scalar() == 1


def test_start_up_code_can_run_twice(env, one_maker):
    first = env.create_rule("r", "Car", one_maker)
    assert env.create_rule("r", env.get_class("Car"), one_maker, enforce=True) == first
    assert env.create_rule("r", "Car", one_maker) == first
    assert env.get_rule("r").enforced
    with pytest.raises(ValidationError, match="expects of Car exactly 1 MADE_BY to a Company"):
        env.create_rule("r", "Car", Required("color"))


def test_storing_a_proposal_again_updates_its_figures(env, one_maker):
    nref = env.store_rule(Rule("r", "Car", one_maker, support=0, confidence=0.5))
    assert (env.get_rule(nref).support, env.get_rule(nref).confidence) == (0, 0.5)
    assert env.store_rule(Rule("r", "Car", one_maker, support=30, confidence=1)) == nref
    assert (env.get_rule(nref).support, env.get_rule(nref).confidence) == (30, 1.0)


@pytest.mark.parametrize(
    ("pattern", "error", "cause"),
    [
        ([], ValidationError, "at least one constraint"),
        ("n.seats > 0", ValidationError, "expected a Related"),
        (Related("MADE_BI"), NotFoundError, "did you mean 'MADE_BY'"),
        (Related("MADE_BY", "Zoo"), NotFoundError, "no class 'Zoo'; create_class declares one"),
        (Related("MADE_BY", min=2, max=1), ValidationError, r"min \(2\) is above max \(1\)"),
        (Related("MADE_BY", min=-1), ValidationError, "min must be an integer from 0"),
        (Related("MADE_BY", max=True), ValidationError, "max must be an integer"),
        (Related("MADE_BY", "Company", create=True), ValidationError, "give 'Child'"),
        (Related("Child", create=True), ValidationError, "their class"),
        (Required("MADE_BY"), NotFoundError, "no attribute 'MADE_BY'"),
        (Implied("MADE_BY", "SOLD_BY"), ValidationError, "a path is a list"),
        (Implied("MADE_BY", ["SOLD_BY"], 0), ValidationError, "min_paths"),
        (Predicate(" "), ValidationError, "Cypher text"),
        (Predicate("n.seats > 0 AND\n  m.x"), QueryError, r"line 2, column 3: .*\bm\b"),
        (Predicate("n.seats >"), QueryError, "line 1, column 10: the predicate ends too soon"),
        (Predicate("n.seatz > 0"), NotFoundError, "did you mean 'seats'"),
        (Predicate("count(n) > 0"), QueryError, "line 1, column 1"),
        (Predicate("n.seats > $x"), ValidationError, "can't use a parameter"),
        (Predicate("true DELETE n"), ValidationError, "more than one expression"),
        (Predicate("true WITH n WHERE false"), ValidationError, "more than one expression"),
        (Predicate("true RETURN 1 UNION MATCH (n)"), ValidationError, "more than one"),
        (Predicate("EXISTS { CREATE () }"), QueryError, "line 1"),
    ],
)
def test_a_wrong_rule_changes_nothing(env, pattern, error, cause):
    before = env.list_attributes()
    with pytest.raises(error, match=cause):
        env.create_rule("r", "Car", pattern)
    assert (env.list_rules(), env.list_attributes()) == ([], before)


@pytest.mark.parametrize(
    "text",
    [
        "rand() < 2",
        "date() > date('2000-01-01')",
        "datetime({timezone: 'Z'}).year > 0",
        "date.truncate('year').year > 0",
        "localtime.statement().hour < 24",
        "timestamp() > 0",
        "EXISTS { CALL db.labels() YIELD label RETURN label }",
    ],
)
def test_what_changes_without_a_write_can_be_checked_but_not_enforced(env, db, text):
    db.create_instance("van", "Car")
    assert db.check_rule(env.create_rule("r", "Car", Predicate(text))) == []
    with pytest.raises(ValidationError, match="can't be enforced"):
        env.enforce_rule("r")
    assert not env.get_rule("r").enforced


@pytest.mark.parametrize("name", ["Car", "Company", "Taxi", "Wheel", "seats", "MAKES", "Supply"])
def test_what_a_rule_names_stays_until_the_rule_goes(env, name):
    rule = env.create_rule("sound", "Car", PATTERN)
    with pytest.raises(ConstraintError, match="rule 'sound' names it"):
        env.delete_node(name, detach=True)
    with pytest.raises(ImmutableError, match="only be deleted whole"):
        env.delete_node(env.children(rule)[0])
    env.drop_rule("sound")
    env.delete_node("seats")
    assert list(env.query("MATCH (n) RETURN n")) == []


def test_a_rule_follows_renamings(env, db):
    rule = env.create_rule("old", "Car", [Related("MADE_BY"), Predicate("n.seats > 0")])
    db.create_instance("van", "Car", values={"seats": 0})
    for node, name in (rule, "new"), ("Car", "Auto"), ("MADE_BY", "BY"), ("seats", "places"):
        env.set_value(node, "name", name)
    assert env.get_rule("new").cls == "Auto"
    assert [(each.expected, each.found) for each in db.validate()] == [
        ("at least 1 BY", "none"),
        ("n.seats > 0", "seats = 0"),
    ]
    assert env.create_rule("old", "Auto", Required("places")) != rule


def test_a_rolled_back_rule_leaves_no_trace(env, one_maker):
    with env.transaction():
        kept = env.create_rule("kept", "Car", one_maker)
        with pytest.raises(KeyError), env.transaction():
            env.drop_rule(kept)
            env.create_rule("lost", "Car", PATTERN)
            raise KeyError
        assert env.list_rules() == [Rule("kept", "Car", one_maker, nref=kept)]


def described(env):
    return [
        (r.name, r.cls, r.pattern, r.enforced, r.support, r.confidence, int(r.nref))
        for r in env.list_rules()
    ]


@pytest.mark.parametrize("way", ["terms", "dump", "backup"])
def test_rules_survive_a_copy(env, db, tmp_path, way):
    env.create_rule("sound", "Car", PATTERN)
    env.store_rule(Rule('ü\n"', "Taxi", [Required("seats")], True, 0, 0.25))
    file, copy = tmp_path / "file", tmp_path / "copy"
    if way == "terms":
        db.export(file, "terms")
        graphdb.open(copy, bootstrap_file=file).close()
    elif way == "dump":
        env.dump(file)
        graphdb.restore(file, copy)
    else:
        env.backup(copy)
    with graphdb.open(copy) as other:
        assert described(other) == described(env)
        assert other.check().ok
        with pytest.raises(ConstraintError, match="a value for seats"):
            other.project().create_instance("cab", "Taxi")
        if way == "terms":
            other.project().export(tmp_path / "again", "terms")
            assert (tmp_path / "again").read_bytes() == file.read_bytes()


WRITTEN = """
{node, 100, class, 3, {19, "Car"}, []}.
{node, 101, class, 3, {19, "Wheel"}, []}.
{node, 200, instance, undefined, {20, "wheels"}, []}.
{declare, 200, #{role => rule, applies_to => 100, enforced => true}}.
{node, 201, instance, 200, {20, "four"}, []}.
{declare, 201, #{role => related, refers_to => [28], leads_to => [101], min => 4, create => true}}.
"""


def founded(tmp_path, terms):
    scaffold = resources.files("graphdb.schemas").joinpath("bootstrap.terms").read_text()
    (tmp_path / "own.terms").write_text(terms + scaffold)
    return graphdb.open(tmp_path / "own.db", bootstrap_file=tmp_path / "own.terms")


def test_a_bootstrap_file_can_have_rules_written_by_hand(tmp_path):
    with founded(tmp_path, WRITTEN) as env:
        db = env.project()
        assert len(db.children(db.create_instance("van", "Car"))) == 4


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("applies_to => 100, ", "", "line 5: rule 'wheels' .* must have one applies_to"),
        ("min => 4", "min => 4, max => 3", r"line 5: .* min \(4\) is above max"),
        ("min => 4", "min => -4", "line 7: expected an integer that is not negative"),
        ("[101]", "[100]", "line 7: parts would be created without end: Car gets Car"),
        ("[28]", "[100]", "line 7: expected a property or a label or a group"),
        ("[28]", "[20]", "line 5: .* expected a relationship"),
        ("instance, 200", "instance, undefined", "line 5: .* at least one constraint"),
        ("{declare, 200", "{declare, 100", "line 5: the role rule is for an instance"),
    ],
)
def test_a_wrong_rule_in_a_bootstrap_file(tmp_path, old, new, cause):
    with pytest.raises(BootstrapError, match=cause):
        founded(tmp_path, WRITTEN.replace(old, new))
    with pytest.raises(NotFoundError):
        graphdb.open(tmp_path / "own.db", readonly=True)
