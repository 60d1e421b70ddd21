import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import graphdb
from graphdb import Implied, Predicate, Related, Required, Rule, Step
from graphdb.query.syntax import tables
from graphdb.rules import spelling
from graphdb.values.spelling import as_name

MAKER = "(n)-[:MADE_BY]->(:Company)"
COUNT = f"COUNT {{ {MAKER} }}"
HEAD = "CREATE RULE r FOR (n:Car) REQUIRE "
SIBLINGS = [Step("MADE_BY", "Company"), Step("MADE_BY", incoming=True)]
SIBLING = "(n)-[:MADE_BY]->(:Company)<-[:MADE_BY]-(x)"


def makers(least, most):
    return Related("MADE_BY", "Company", min=least, max=most)


@pytest.mark.parametrize(
    ("text", "constraint"),
    [
        (MAKER, makers(1, None)),
        (f"EXISTS {{ MATCH {MAKER} }}", makers(1, None)),
        ("(:Company)<-[:MADE_BY]-(n)", makers(1, None)),
        (f"NOT {MAKER}", makers(0, 0)),
        (f"{COUNT} = 1", makers(1, 1)),
        (f"{COUNT} > 1", makers(2, None)),
        (f"{COUNT} >= 0", makers(0, None)),
        (f"3 > {COUNT}", makers(0, 2)),
        (f"1 <= {COUNT} < 4", makers(1, 3)),
        (f"{COUNT} <= 3 AND {COUNT} >= 2", makers(2, 3)),
        ("(n)<-[:Supply]-()", Related("Supply", min=1, incoming=True)),
        (
            "COUNT { (n)-[:Child]->(w:Wheel) } = 4 CREATE PARTS",
            Related("Child", "Wheel", min=4, max=4, create=True),
        ),
        ("n.seats IS NOT NULL", Required("seats")),
        ("(n.seats IS NOT NULL)", Predicate("n.seats IS NOT NULL")),
        ("n.seats IN [2, 4] // usually\n", Predicate("n.seats IN [2, 4]")),
        ("(n.seats > 1) OR (n.seats < 0)", Predicate("(n.seats > 1) OR (n.seats < 0)")),
        ("c.seats > 1 WITH n AS c", Predicate("c.seats > 1", "c")),
        (f"{SIBLING} IMPLIES (n)-[:SELLS]->(x)", Implied("SELLS", SIBLINGS)),
        (f"COUNT {{ {SIBLING} }} >= 2 IMPLIES (x)<-[:SELLS]-(n)", Implied("SELLS", SIBLINGS, 2)),
    ],
)
def test_each_form_of_constraint(env, text, constraint):
    env.query(HEAD + text)
    assert env.get_rule("r").pattern == [constraint]


@pytest.mark.parametrize(
    "text",
    [
        "(n)-[:MADE_BY]-(:Company)",
        "(n)-[:MADE_BY|SOLD_BY]->()",
        "(n)-[:MADE_BY*]->()",
        "(n)-[:MADE_BY]->(n)",
        "(n:Taxi)-[:MADE_BY]->()",
        "(n)-[:MADE_BY]->(:Company:Startup)",
        "(n)-[:MADE_BY]->({name: 'Acme'})",
        "(n)-[:MADE_BY]->()-[:SELLS]->()",
        "(n)-->()",
        "EXISTS { (n)-[:MADE_BY]->(c) WHERE c.name = 'Acme' }",
        f"{COUNT} <> 1",
        f"{COUNT} = n.seats",
        f"{COUNT} = 1 AND (n)-[:SOLD_BY]->()",
    ],
)
def test_a_pattern_that_says_more_is_a_predicate(env, text):
    env.query(HEAD + text)
    assert env.get_rule("r").pattern == [Predicate(text)]


@pytest.mark.parametrize("bound", ["= 1", "> 1", "< 2", "<= 0", ">= 2"])
@pytest.mark.parametrize(
    "path", [MAKER, "(n)<-[:MAKES]-()", "(n)<-[:Supply]-(:Startup)", "(n)-[:Parent]->(:Car)"]
)
def test_a_count_means_what_it_does_in_a_query(env, db, path, bound):
    db.query(
        "CREATE (a:Company), (b:Startup), (c:Car), (t:Taxi)-[:MADE_BY]->(a), (t)-[:MADE_BY]->(a), "
        "(d:Car)-[:MADE_BY]->(b), (b)-[:SELLS]->(d), (d)-[:Parent]->(t)"
    )
    db.query(f"{HEAD} COUNT {{ {path} }} {bound}")
    failing = db.query(f"MATCH (n:Car) WHERE NOT COUNT {{ {path} }} {bound} RETURN id(n)")
    assert [each.instance.nref for each in db.validate()] == sorted(n for (n,) in failing)


def test_a_rule_is_created_enforced_shown_and_dropped(env, db):
    create = f"CREATE RULE 'has maker' FOR (n:Vehicle) REQUIRE {MAKER}, n.seats > 0 SUPPORT 7"
    db.query(create)
    db.query(create + " CONFIDENCE 1")
    db.query("ALTER RULE `has maker` ENFORCED")
    pattern = f"FOR (n:Vehicle) REQUIRE {MAKER}, n.seats > 0"
    assert db.query("SHOW RULES").dicts() == [
        {"name": "has maker", "class": "Vehicle", "pattern": pattern}
        | {"enforced": True, "support": 7, "confidence": 1.0}
    ]
    described = db.query("DESCRIBE CLASS Taxi")
    assert ("has maker", "rule", "enforced", None, None, "Vehicle") in list(described)
    assert "rule" not in [row["role"] for row in db.query("DESCRIBE CLASS Wheel")]
    with pytest.raises(graphdb.ConstraintError, match="has maker"):
        db.query("CREATE (:Car)")
    env.query('ALTER RULE "has maker" NOT ENFORCED')
    db.query("CREATE (:Car)")
    with pytest.raises(graphdb.ConstraintError, match="has maker"):
        db.query(create.replace("SUPPORT", "ENFORCED SUPPORT"))
    db.query("DROP RULE `has maker`")
    db.query("DROP RULE `has maker` IF EXISTS")
    assert env.list_rules() == []


@pytest.mark.parametrize("name", ["r IF NOT EXISTS", "IF NOT EXISTS r", "IF NOT EXISTS 'r'"])
def test_if_not_exists_leaves_another_rule_of_the_name(env, name):
    env.query(HEAD + "n.seats > 0")
    with pytest.raises(graphdb.ValidationError, match="already declared"):
        env.query(HEAD + MAKER)
    env.query(f"CREATE RULE {name} FOR (n:Car) REQUIRE {MAKER}")
    assert env.get_rule("r").pattern == [Predicate("n.seats > 0")]


def test_a_former_name_warns_through_the_result(env):
    env.query("ALTER CLASS Company RENAME TO Firm")
    assert env.query(HEAD + MAKER).warnings == ["'Company' is now class 'Firm'"]


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("CREATE RULE ^(n:Car)", "expected a name, a string or IF"),
        ("CREATE RULE r FOR ^(:Car) REQUIRE true", "a variable with one class"),
        ("CREATE RULE r FOR ^(n:Car {seats: 1}) REQUIRE true", "a variable with one class"),
        ("CREATE RULE r FOR ^(n:Cat) REQUIRE true", "no class 'Cat'; did you mean 'Car'"),
        ("^CREATE RULE '' FOR (n:Car) REQUIRE true", "non-empty"),
        (HEAD + "true,\n ^(n)-[:MADE_BI]->()", "did you mean 'MADE_BY'"),
        (HEAD + "true,\n ^n.seat IS NOT NULL", "did you mean 'seats'"),
        (HEAD + "true,\n ^n.seat > 0", "did you mean 'seats'"),
        (HEAD + "true,\n (n.seats > 0\n AND ^m.seats > 0)", "'m' is not defined"),
        (HEAD + "true, ^n.seats > $least", "can't use a parameter"),
        (HEAD + "^rand() < 2 ENFORCED", "can't be enforced"),
        (HEAD + f"^3 <= {COUNT} <= 2", r"min \(3\) is above max \(2\)"),
        (HEAD + "^n.seats > 0 CREATE PARTS", "follows a count of parts"),
        (HEAD + f"^{MAKER} CREATE PARTS", "to create parts"),
        (HEAD + f"^{MAKER} IMPLIES (n)-[:SELLS]->(x)", "expected a path"),
        (HEAD + f"{SIBLING} IMPLIES ^(n)-[:SELLS]->(y)", "expected one relationship"),
        (HEAD + f"{SIBLING} IMPLIES ^(n)<-[:SELLS]-(x)", "expected one relationship"),
        (HEAD + "true^ WITH m AS c", "'m' is not defined"),
        (HEAD + "true ^CONFIDENCE 98", "from 0 to 1"),
        (HEAD + "true ^ENFORCE", "did you mean 'ENFORCED'"),
        ("CREATE RULE FOR ^(n:Car) REQUIRE true", "needs a name"),
        ("CREATE RULE has ^seats FOR (n:Car) REQUIRE true", "quotes or backticks"),
        ("CREATE RULE r FOR ()^-[r:MAKES]-() REQUIRE true", "members of a class"),
        (HEAD + "n.seats IS ^UNIQUE", "CREATE CONSTRAINT"),
        ("^DROP RULE r", "no rule 'r'"),
        ("^ALTER RULE r ENFORCED", "no rule 'r'"),
    ],
)
def test_an_error_has_its_place(env, marked, message):
    before = marked.partition("^")[0].split("\n")
    with pytest.raises(graphdb.QueryError, match=message) as caught:
        env.query(marked.replace("^", ""))
    assert (caught.value.line, caught.value.column) == (len(before), len(before[-1]) + 1)
    assert env.list_rules() == []


@pytest.mark.parametrize("text", [HEAD + "true", "ALTER RULE r ENFORCED", "DROP RULE r"])
def test_a_reader_changes_no_rule(env, db, text):
    env.query(HEAD + "true")
    with pytest.raises(graphdb.ImmutableError):
        db.query(text, readonly=True)
    with db.snapshot() as snapshot, pytest.raises(graphdb.ImmutableError):
        snapshot.query(text)
    assert [row["enforced"] for row in db.query("SHOW RULES", readonly=True)] == [False]


@pytest.mark.parametrize("word", ["rule", "enforced", "implies", "parts", "support", "confidence"])
def test_the_keywords_are_still_names(db, word):
    db.query(f"CREATE {word} = (:{word} {{{word}: 1}})-[:{word}]->() RETURN {word}")
    db.query(f"CREATE RULE {word} FOR ({word}:{word}) REQUIRE {word}.{word} = {word}.{word}")
    assert db.query(f"MATCH ({word}:{word}) RETURN {word}.{word} AS {word}").dicts() == [{word: 1}]


NAMES = st.one_of(
    st.sampled_from(sorted(tables.keywords())).map(str.lower),
    st.text("nx `'\"\\\n/;,()é1", min_size=1, max_size=4),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=4),
).filter(lambda name: name not in ("name", "Parent", "Child"))
PREDICATES = ["{n}.{a} > 0", "{n}.{a} IS NOT NULL", " ({n}.{a} = ';')", "({n}.{a} IN [1, 2])"]
PREDICATES += ["{n}.{a} = '//'", "true // why", "true\n", "({n})-[:{r}]->()", "/* a */ true"]


@st.composite
def odd_rules(draw):
    name, cls, attribute, link = (draw(NAMES) for _ in range(4))
    target, flag = st.sampled_from([None, cls]), st.booleans()
    bounds = st.tuples(st.integers(0, 2), st.integers(0, 2) | st.none())

    def related(target, bounds, incoming):
        least, more = bounds
        most = None if more is None else least + more
        return Related(link, target, min=least, max=most, incoming=incoming)

    def predicate(form, variable):
        n = "`" + variable.replace("`", "``") + "`"
        return Predicate(form.format(n=n, a=as_name(attribute), r=as_name(link)), variable)

    path = st.lists(st.builds(Step, st.just(link), target, incoming=flag), min_size=1, max_size=3)
    constraint = st.one_of(
        st.builds(related, target, bounds, flag),
        st.just(Required(attribute)),
        st.builds(predicate, st.sampled_from(PREDICATES), NAMES),
        st.builds(Implied, st.just(link), path, st.integers(1, 3)),
    )
    figures = draw(st.none() | st.integers(0, 99)), draw(st.none() | st.floats(0, 1))
    pattern = draw(st.lists(constraint, min_size=1, max_size=4))
    return Rule(name, cls, pattern, draw(flag), *figures), attribute, link


@given(odd_rules())
@settings(max_examples=60, deadline=None, derandomize=True)
def test_what_is_shown_creates_the_same_rule(drawn):
    rule, attribute, link = drawn
    with graphdb.temporary() as env:
        env.create_class(rule.cls)
        env.create_literal_attribute(attribute)
        env.create_relationship_attribute(link, link + "'")
        stored = env.get_rule(env.store_rule(rule))
        (shown,) = env.query("SHOW RULES")
        env.query(f"DROP RULE {as_name(rule.name)}")
        env.query(f"CREATE RULE {as_name(rule.name)} {shown['pattern']}")
        assert env.get_rule(rule.name).pattern == stored.pattern
        env.drop_rule(rule.name)
        env.query(spelling.statement(stored))
        assert replace(env.get_rule(rule.name), nref=stored.nref) == stored


def test_a_renamed_rule_frees_its_name_and_stays_enforced(env, db):
    env.query(HEAD + "n.seats > 0 ENFORCED")
    held = env.get_rule("r")
    env.query("ALTER RULE r RENAME TO 'has seats'")
    with pytest.raises(graphdb.ConstraintError, match="has seats"):
        db.query("CREATE (:Car)")
    env.query(HEAD + "true")
    with pytest.raises(graphdb.ValidationError, match="taken by rule 'has seats'"):
        env.query("ALTER RULE r RENAME TO `has seats`")
    env.drop_rule(held)  # Not the one that has its name now.
    assert [rule.name for rule in env.list_rules()] == ["r"]
