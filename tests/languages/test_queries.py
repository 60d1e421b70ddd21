"""Names in languages, in queries and statements."""

import pytest

import graphdb
from graphdb import ConstraintError, ImmutableError, Names, ValidationError
from tests.api.support import refused
from tests.storage.integrity import assert_sound

pytestmark = pytest.mark.filterwarnings("error")


def test_reading_and_writing_by_any_name(fleet):
    made = fleet.query(
        "MATCH (c:Company) MERGE (c)-[:BAUT]->(n:Auto {Farbe: 'blue'}) SET n += $more",
        {"more": {"Farbe": "green"}},
    )
    found = fleet.query(
        "MATCH ()-[r:BAUT]->(n:Gefährt) "
        "RETURN labels(n), type(r), n.Farbe, n['Farbe'] ORDER BY n.color"
    )
    assert list(found) == [(["Car"], "MAKES", each, each) for each in ("green", "red")]
    assert made.warnings == found.warnings == []


def test_a_cached_plan_notices(env, fleet):
    def count():
        return fleet.query("MATCH (n:Voiture) RETURN count(n)").scalar()

    assert count() == 0
    env.set_name("Car", "Voiture", language="fr")
    assert count() == 1
    env.set_name("Car", None, language="fr")
    assert count() == 0


def test_the_functions(fleet):
    (row,) = fleet.query(
        """MATCH (c)-[r:MAKES]->(n) RETURN name(n, 'de-AT'), name(n), name(c, 'de'), name(r, 'DE'),
        names(n), name(null, 'de'), name(n, null), collect(name(n, 'de'))"""
    )
    german = {"de": ["Lieferwagen", "Kasten"]}
    assert row == ("Lieferwagen", "Van", "Acme", "BAUT", german, None, "Van", ["Lieferwagen"])
    assert fleet.query("CALL db.nodesNamed('Kasten') YIELD node RETURN node.name").scalar() == "Van"
    assert not list(fleet.query("CALL db.nodesNamed('Kasten', 'fr')"))


def test_setting_an_instances_names(env, fleet):
    result = fleet.query(
        """UNWIND range(1, 100) AS i CREATE (n:Auto {i: i}) SET name(n, $tag) = 'voiture ' + i
        RETURN count(DISTINCT name(n, 'fr'))""",
        {"tag": "fr"},
    )
    assert (result.scalar(), result.stats["properties_set"]) == (100, 200)
    fleet.query("MATCH (n:Company) SET name(n, 'de') = ['Firma', 'Werk'], name(n, 'de') = 'Haus'")
    assert fleet.names_of(2) == {"de": Names("Haus", ("Werk",))}
    fleet.query("MATCH (n:Company) REMOVE name(n, 'de')")
    assert fleet.names_of(2) == {}
    assert fleet.query("MATCH (n) WHERE name(n, 'fr') = 'voiture 7' RETURN n.i").scalar() == 7
    fleet.query("MATCH (n) DETACH DELETE n")
    assert_sound(env)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("MATCH (n) SET name(n, 'German') = 'a'", "language tag"),
        ("MATCH (n) SET name(n, null) = 'a'", "language tag"),
        ("MATCH (n) SET name(n) = 'a'", "a node and a language"),
        ("MATCH (n) SET name(n, 'fr') = ['a', '']", "non-empty"),
        ("MATCH (n) SET name(n, 'fr') = 1", "a name"),
        ("MATCH (n) DETACH DELETE n SET name(n, 'fr') = 'a'", "no instance|deleted"),
        ("MATCH (n) RETURN name(n, 'de_AT')", "did you mean 'de-AT'"),
        ("MATCH (n) RETURN name(n, [1, 'de'][0])", "a language tag|String"),
        ("MATCH (n) RETURN names(n.color)", "a node or a relationship"),
        ("ALTER CLASS Car SET NAME 'a' IN German", "language tag"),
        ("ALTER CLASS Car SET NAME 1 IN de", "non-empty string"),
        ("ALTER CLASS Car SET NAME 'Fahrzeug' IN fr", "taken by class 'Vehicle', in de"),
    ],
)
def test_a_fault_has_its_place(env, fleet, text, cause):
    with refused(env, graphdb.QueryError, cause) as caught:
        fleet.query(text)
    assert caught.value.line == 1


def test_a_read_only_query_sets_none(env, fleet):
    for text in "MATCH (n) SET name(n, 'de') = 'a'", "ALTER CLASS Car REMOVE NAME IN de":
        with refused(env, ImmutableError):
            fleet.query(text, readonly=True)


def test_the_statements(env, fleet):
    env.create_rule("painted", "Car", [graphdb.Required("color")])
    for text in (
        "ALTER CLASS Fahrzeug REMOVE NAME IN de",
        "ALTER CLASS Auto SET NAME [$name, 'Kiste'] IN 'de-at'",
        "ALTER ATTRIBUTE color SET NAME null IN de",
        "ALTER RELATIONSHIP BAUT REMOVE NAME IN de",
        "ALTER RULE painted SET NAME $name IN fr",
        "ALTER PROJECT default SET NAME 'Lager' IN de",
    ):
        assert fleet.query(text, {"name": "Wagerl"}).warnings == []
    assert list(env.query("SHOW NAMES")) == [
        ("Car", "class", "de", "Auto", []),
        ("Car", "class", "de-AT", "Wagerl", ["Kiste"]),
        ("default", "project", "de", "Lager", []),
        ("painted", "rule", "fr", "Wagerl", []),
    ]
    assert list(env.query("SHOW LANGUAGES")) == [
        ("de", "de", 2),
        ("de-AT", "de-AT", 1),
        ("fr", "fr", 1),
    ]
    assert [row["aliases"] for row in env.query("SHOW CLASSES")] == [[], [], []]
    assert ("Kiste", "alias in de-AT") in [row[:2] for row in env.query("DESCRIBE CLASS Auto")]


@pytest.mark.parametrize("tag", ["no", "is", "de-AT", "es-419", "zh-Hant-TW", "en-IN"])
def test_a_tag_needs_no_quotes(env, tag):
    env.create_class("Car")
    env.query(f"ALTER CLASS Car SET NAME 'Auto' IN {tag}")
    assert env.languages() == [tag]


def test_a_template_goes_by_any_name(env, fleet):
    fleet.query("CREATE TEMPLATE paint FOR Auto HAS Farbe")
    fleet.query("ALTER TEMPLATE paint SET NAME 'Lack' IN de")
    fleet.query("ALTER TEMPLATE Lack FOR Auto HAS Farbe, name")
    made = fleet.query("MATCH (c:Auto) CREATE (c)-[r:LIKE UNDER Lack]->(c) RETURN template(r)")
    found = fleet.query("MATCH (c)-[:LIKE UNDER Lack]->() RETURN view(c, 'Lack')")
    assert (made.scalar(), made.warnings, found.warnings) == ("paint", [], [])
    assert found.scalar() == fleet.view(1, "Lack") == {"color": "red", "name": "Van"}
    with refused(env, ValidationError, "taken by template 'paint'"):
        fleet.query("CREATE TEMPLATE Lack FOR Company HAS name")
    assert_sound(env)


def test_a_predicate_keeps_the_name_that_it_uses(env, fleet):
    env.create_rule("red", "Car", [graphdb.Predicate("n.Farbe = 'red'")], enforce=True)
    with refused(env, ConstraintError, "rule 'red' uses it"):
        env.set_name("color", "Lack", language="de")
    env.set_name("color", "Lack", language="de", aliases=["Farbe"])
    with pytest.raises(ConstraintError):
        fleet.set_value(1, "Lack", "blue")


def test_a_predicate_on_names_is_checked_but_not_enforced(env, fleet):
    pattern = [graphdb.Predicate("names(n).de IS NOT NULL")]
    with refused(env, ValidationError, r"names\(\)"):
        env.create_rule("translated", "Car", pattern, enforce=True)
    env.create_rule("translated", "Company", pattern)
    assert len(fleet.validate()) == 1
