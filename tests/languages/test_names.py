"""Names in languages, through the API."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb
from graphdb import ConstraintError, ImmutableError, Names, NotFoundError, ValidationError
from graphdb.ontology.model import Ontology
from graphdb.values.languages import canonical_tag
from tests.api.support import in_process, names, refused, rolled_back
from tests.storage.integrity import assert_sound, contents

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "tag",
    [
        *("de", "gsw", "de-AT", "es-419", "zh-Hant-TW", "zh-yue-HK", "sl-rozaj-biske"),
        *("de-CH-1901", "en-US-u-ca-gregory", "az-Latn-x-latn", "x-shop", "und"),
    ],
)
def test_a_tag_has_one_spelling(tag):
    assert canonical_tag(tag.upper()) == canonical_tag(tag.lower()) == tag


@pytest.mark.parametrize(
    "tag", ["", "d", "German", "de-", "-de", "de--AT", "de-a", "x", "de\n", "d\u212a", "de-AT-CH"]
)
def test_a_malformed_tag_is_refused(env, tag):
    with refused(env, ValidationError, "language tag"):
        env.set_name(1, "Wurzel", language=tag)


def test_a_locale_gets_a_hint(env):
    with pytest.raises(ValidationError, match="did you mean 'de-AT'"):
        env.name_of(1, language="de_AT.UTF-8")


def test_a_language_is_made_by_its_first_name(env, db):
    van = db.create_instance("Van", "Car")
    db.name_of(van, language="fr")
    db.set_name(van, None, language="fr")
    assert env.languages() == []
    db.set_name(van, "Carrinha", language="PT-br")
    env.set_name("Car", "Carro", language="pt-BR")
    (node,) = env.children(4)
    assert (env.languages(), node.kind, node.declaration) == (
        ["pt-BR"],
        "instance",
        {"tag": "pt-BR"},
    )
    env.set_name(node, "Brazilian Portuguese")
    assert env.languages() == ["pt-BR"]


def test_a_language_in_use_stays(env, fleet):
    (german,) = env.children(4)
    with refused(env, ConstraintError, "class 'Vehicle' has a name in it"):
        env.delete_node(german)
    for name in "Vehicle", "Car", "color", "MAKES":
        env.set_name(name, None, language="de")
    with refused(env, ConstraintError, "instance 1 of project 'default'"):
        env.delete_node(german)
    fleet.set_name(1, None, language="de")
    env.delete_node(german)
    assert env.languages() == []


def test_fallback(env, fleet):
    env.set_name("Car", "Wagerl", language="de-AT")
    env.set_name("Car", None, language="de-CH", aliases=["Chare"])
    found = {tag: env.name_of("Car", language=tag) for tag in ("de-at-1996", "de-CH", "fr", None)}
    assert found == {"de-at-1996": "Wagerl", "de-CH": "Auto", "fr": "Car", None: "Car"}
    assert [fleet.name_of(n, language="de-AT") for n in (1, 2)] == ["Lieferwagen", "Acme"]


def test_aliases_stay_until_replaced_or_removed(env, fleet):
    for view, node in (env, "Company"), (fleet, 2):
        view.set_name(node, "Firma", language="de", aliases=["Werk", "Firma", "Werk"])
        view.set_name(node, "Betrieb", language="de")
        assert view.names_of(node) == {"de": Names("Betrieb", ("Werk",))}
        assert view.nodes_named("Firma") == []
        view.set_name(node, None, language="de")
        assert (view.names_of(node), view.nodes_named("Werk")) == ({}, [])
    with pytest.raises(NotFoundError):
        env.get_class("Werk")


def test_without_a_language_it_is_the_default_name(env, fleet):
    fleet.set_name(1, "Bus")
    env.set_name("Auto", "Automobile")
    assert (fleet.get_node(1).name, fleet.get_node(1).labels) == ("Bus", ["Automobile"])
    with refused(env, ValidationError, "aliases need a language"):
        env.set_name("Auto", "Car", aliases=["Motor"])


def test_built_in_nodes_take_translations_but_no_new_name(env, fleet):
    for nref, name in (3, "Klassen"), (20, "Name"), (28, "Teil"):
        env.set_name(nref, name, language="de")
        assert env.name_of(nref, language="de") == name
        with refused(env, ImmutableError):
            env.set_name(nref, "Other")
    fleet.query("MATCH (c:Auto) CREATE (c)-[:Teil]->({Name: 'door'})")
    assert names(fleet.children(1)) == ["door"]
    assert_sound(env)


def test_every_argument_takes_any_name(env, fleet):
    assert env.get_class("Gefährt") == env.get_class("Fahrzeug") == env.get_class("Vehicle")
    bus = fleet.create_instance("Bus", "Auto", values={"Farbe": "blue"})
    assert fleet.add_relationship(2, "BAUT", bus).type == "MAKES"
    report = fleet.import_table([{"name": "Cab", "Farbe": "black"}], cls="Auto")
    assert (report.classes, report.attributes) == ([], [])
    assert [n.properties["color"] for n in fleet.instances("Fahrzeug")] == ["red", "blue", "black"]
    with pytest.raises(NotFoundError, match="did you mean 'Fahrzeug'"):
        env.get_class("Farzeug")


def test_a_write_pairs_two_implicit_relationships_by_any_name(env, fleet):
    fleet.add_relationship(1, "likes", 2)
    fleet.remove_relationship(fleet.add_relationship(2, "liked", 1))
    env.set_name("liked", "gemocht", language="de")
    assert fleet.add_relationship(1, "likes", 2, "gemocht").reciprocal == "liked"


def test_rules_and_projects_go_by_any_name(env, fleet):
    rule = env.create_rule("painted", "Auto", [graphdb.Required("Farbe")])
    env.set_name(rule, "lackiert", language="de")
    env.set_name(env.children(5)[0], "Lager", language="de")
    assert env.get_rule("lackiert").name == "painted"
    assert (env.project("Lager").name, env.projects()) == ("default", ["default"])
    with refused(env, ValidationError, "taken by rule 'painted', in de"):
        env.create_rule("lackiert", "Car", [graphdb.Required("name")])
    env.drop_rule("lackiert")
    env.drop_project("Lager")
    assert env.nodes_named("lackiert") == env.nodes_named("Lager") == []
    assert_sound(env)


@pytest.mark.parametrize(
    "change",
    [
        lambda env: env.set_name("Company", "Vehicle", language="de"),
        lambda env: env.set_name("Company", "Auto", language="it"),
        lambda env: env.set_name("Company", "Firma", language="fr", aliases=["Gefährt"]),
        lambda env: env.set_name("Company", "Auto"),
        lambda env: env.set_name("color", "name", language="de"),
        lambda env: env.set_name("MADE_BY", "BAUT", language="de"),
        lambda env: env.set_name("MADE_BY", "Parent", language="fr"),
        lambda env: env.create_class("Fahrzeug"),
        lambda env: env.create_literal_attribute("Farbe"),
        lambda env: env.create_name_attribute("Farbe"),
        lambda env: env.create_relationship_type("BAUT"),
        lambda env: env.create_relationship_attribute("NEW", "BAUT"),
        lambda env: env.query("CREATE CLASS Fahrzeug {wheels: 4}"),
        lambda env: env.query("CREATE ATTRIBUTE Farbe"),
        lambda env: env.query("ALTER CLASS Company RENAME TO Auto"),
    ],
)
def test_a_clash_is_refused(env, fleet, change):
    with refused(env, ValidationError, "is taken by"):
        change(env)


def test_what_is_no_clash(env, fleet):
    env.set_name("Car", "Auto", language="it")
    env.set_name("Car", "Car", language="en")
    env.set_name("color", "Auto", language="fi")
    env.set_name("Car", None, language="de")
    env.set_name("Car", None, language="en")
    assert env.get_class("Auto") == env.get_class("Car")
    fleet.set_name(2, "Lieferwagen", language="de")
    assert names(fleet.nodes_named("Lieferwagen")) == ["Van", "Acme"]


def test_a_former_name_warns_unless_it_is_a_translation(env, fleet):
    env.set_name("Car", "Auto")
    env.set_name("Auto", "Car", language="en")
    env.get_class("Car")
    env.set_name("Auto", None, language="en")
    env.set_name("Auto", None, language="de")
    with pytest.warns(FutureWarning):
        assert env.get_class("Car").name == "Auto"
    assert_sound(env)


def test_finding_by_name(env, fleet):
    long = "x" * 600
    fleet.set_name(2, "Kasten\0", language="fr", aliases=[long + "a", "Van"])
    fleet.set_name(1, long, language="it")
    found = [names(fleet.nodes_named(each)) for each in ("Kasten", "Van", long, long + "a", "Kast")]
    assert found == [["Van"], ["Van", "Acme"], ["Van"], ["Acme"], []]
    found = [names(fleet.nodes_named(each, language="de-AT")) for each in ("Kasten", "Van", "Acme")]
    assert found == [["Van"], [], ["Acme"]]
    assert names(env.nodes_named("Gefährt")) == ["Vehicle"]


def test_names_roll_back_and_snapshots_keep_theirs(env, fleet):
    before = contents(env)
    with rolled_back(fleet) as tx:
        tx.set_name(1, "Bus", language="de")
    with rolled_back(env):
        env.set_name("Car", "Voiture", language="fr")
    assert contents(env) == before
    with fleet.snapshot() as old, env.transaction():
        with rolled_back(env):
            env.set_name("Car", "Wagen", language="de")
        assert env.name_of("Auto", language="de") == "Auto"
        env.set_name("Car", None, language="de")
        assert names(old.instances("Auto")) == ["Van"]


def test_names_go_with_their_node(env, fleet):
    fleet.delete_node(1, detach=True)
    env.delete_node("Auto")
    env.delete_node("MADE_BY")
    assert fleet.nodes_named("Kasten") == []
    assert env.names_of(env.create_class("Auto")) == {}
    env.create_relationship_type("BAUT")
    assert_sound(env)


def test_another_process_sees_and_sets_them(env, fleet):
    code = """
print(env.name_of('Car', language='de'), env.project().name_of(1, language='de'))
env.set_name('Car', 'Voiture', language='fr')"""
    assert in_process(env._handle.database.path, code) == "Auto Lieferwagen"
    assert names(fleet.instances("Voiture")) == ["Van"]


WORDS = st.sampled_from("ABCDE")
STEPS = st.tuples(
    st.integers(0, 7),
    st.none() | WORDS,
    st.sampled_from([None, "de", "fr"]),
    st.lists(WORDS, max_size=1),
)


@settings(max_examples=60)
@given(st.lists(STEPS, max_size=14))
def test_the_ontology_in_memory_equals_the_stored_one(steps):
    with graphdb.temporary() as env:
        env.project("A"), env.project("B")
        nodes = [env.create_class("A"), env.create_class("B"), *env.children(5)]
        nodes += [env.create_template(name, "A") for name in "AB"]
        nodes += [env.create_rule(name, "A", graphdb.Required("name")) for name in "AB"]
        for place, name, tag, aliases in steps:
            try:
                env.set_name(nodes[place], name, language=tag, aliases=aliases if tag else None)
            except ValidationError as error:
                assert "is taken" in str(error) or (name, tag) == (None, None)
        with env._reading() as graph:
            kept, loaded = graph.ontology, Ontology.load(graph.tx)
        assert (kept.names, kept.translated) == (loaded.names, loaded.translated)
        assert env.check().ok


@pytest.mark.parametrize("kind", ["RULE", "TEMPLATE", "PROJECT"])
def test_translations_outlast_a_rename(env, kind):
    env.create_class("Car")
    tail = {"RULE": "FOR (n:Car) REQUIRE true", "TEMPLATE": "FOR Car", "PROJECT": ""}[kind]
    env.query(f"CREATE {kind} billing {tail}")
    env.set_name("billing", "Abrechnung", language="de")
    env.query(f"ALTER {kind} Abrechnung RENAME TO invoicing")
    assert env.name_of("Abrechnung") == "invoicing"
    assert env.name_of("invoicing", language="de") == "Abrechnung"
    with pytest.raises(NotFoundError, match="billing"):
        env.name_of("billing")
    assert env.check().ok


def test_a_class_hides_a_template_of_its_name(env):
    cls = env.create_class("Car")
    env.create_template("Car", cls), env.create_template("billing", cls), env.project("billing")
    assert env.get_node("Car").nref == cls
    with pytest.raises(ValidationError, match="both the project and the template"):
        env.name_of("billing")
