"""Names in languages in copies, exports and bootstrap files, and under the checker."""

import json

import pytest

import graphdb
from graphdb import BootstrapError, Names, ValidationError
from graphdb.storage import translations
from tests.api.support import refused
from tests.integrity.support import assert_mentions, unchecked
from tests.ontology.test_founding import FIRST, LATER
from tests.storage.integrity import assert_sound, contents

VAN = {"de": Names("Lieferwagen", ("Kasten",))}
PETS = """
@prefix : <http://example.org/pets#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Dog a owl:Class ; rdfs:label "dog"@en, "Hund"@de, "Köter"@de, "Chat"@fr ;
  skos:altLabel "Wauwau"@de-at .
:Chat a owl:Class ; skos:prefLabel "Hund"@de, "praatje"@nl ; skos:altLabel "Plausch"@de .
:age a owl:DatatypeProperty ; rdfs:label "Jahre"@de ; skos:prefLabel "Alter"@de .
:likes a owl:ObjectProperty ; rdfs:label "mag"@de .
:rex a :Dog ; :age 3 ; :likes :tom ; rdfs:label "Rex", "Rexi"@de, "?"@abcdefgh ;
  skos:altLabel "R"@de .
:tom skos:prefLabel "Thomas"@de .
"""


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, text):
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
    return path


def shown(env):
    return list(env.query("SHOW NAMES")), env.languages()


def test_a_backup_and_a_dump_keep_them(env, fleet):
    env.backup("copy")
    env.dump("dump.jsonl")
    graphdb.restore("dump.jsonl", "restored")
    for path in "copy", "restored":
        with graphdb.open(path) as other:
            assert shown(other) == shown(env)
            assert other.project().names_of(other.project().nodes_named("Kasten")[0]) == VAN


def test_terms_keep_them(env, fleet, tmp_path):
    env.set_name(4, 'Spra"chen', language="de")
    env.set_name(20, "name", language="en", aliases=["title"])
    env.set_name(28, None, language="de-AT", aliases=["Teil"])
    env.set_name(env.get_attribute("target_kind"), "Farbe", language="de")
    env.set_name(env.create_rule("r", "Car", [graphdb.Required("color")]), "Regel", language="de")
    env.set_name(env.children(4)[0], "French")
    env.set_name("Car", "Auto")
    fleet.export("a.terms", "terms")
    with graphdb.open("copy", bootstrap_file="a.terms") as other:
        assert shown(other) == shown(env)
        other.project().export("b.terms", "terms")
        assert_sound(other)
    assert (tmp_path / "a.terms").read_text() == (tmp_path / "b.terms").read_text()


def test_a_bootstrap_files_languages():
    own = """
    {node, human, category, {17, "Human Languages"}, []}.
    {relationship, 4, 22, [], 21, human, [], taxonomy}.
    {node, lang_code, attribute, {18, "lang_code"}, []}.
    {relationship, 7, 24, [], 23, lang_code, [], taxonomy}.
    {node, a, instance, {20, "Deutsch"}, [{lang_code, de_at}]}.
    {node, b, instance, {20, "English"}, []}.
    {node, c, instance, {20, "pt-br"}, []}.
    {node, d, instance, {20, "Ewe"}, []}.
    {node, e, instance, {20, "Klingon"}, []}.
    {declare, e, #{tag => tlh, names => #{en => "Klingon", de => ["Klingonisch", "tlhIngan"]}}}.
    """ + "".join(f"{{relationship, human, 28, [], 27, {n}, [], composition}}.\n" for n in "abcde")
    with graphdb.open("db", bootstrap_file=write("own.terms", LATER + own)) as env:
        assert [row[:2] for row in env.query("SHOW LANGUAGES")] == [
            ("de", "de"),
            ("de-AT", "Deutsch"),
            ("en", "English"),
            ("pt-BR", "pt-br"),
            ("tlh", "Klingon"),
        ]
        assert_sound(env)


@pytest.mark.parametrize(
    "entries, cause",
    [
        ('200, #{names => #{de => "Bus"}}', "duplicate class name 'Bus'"),
        ('20, #{names => #{german => "a"}}', "a language tag"),
        ('28, #{names => #{de => "Parent"}}', "reserved"),
        ('200, #{names => #{de => "a", "DE" => "b"}}', "de is repeated"),
        ("200, #{names => #{de => []}}", "a name"),
        ('200, #{names => ["a"]}', "a map"),
        ("300, #{tag => de}", "must be under 4"),
    ],
)
def test_a_bootstrap_files_faults(entries, cause):
    own = f"""{{node, 200, class, 3, {{19, "Car"}}, []}}.
    {{node, 201, class, 3, {{19, "Bus"}}, []}}.
    {{node, 300, instance, undefined, {{20, "x"}}, []}}. {{declare, {entries}}}."""
    with pytest.raises(BootstrapError, match=rf"line \d+: .*{cause}"):
        graphdb.open("db", bootstrap_file=write("own.terms", FIRST + own))


def test_json_lines_keep_an_instances(env, fleet):
    report = fleet.export("all.jsonl", "jsonl")
    assert report.notes == ["left out the names in languages of the ontology's nodes: 4"]
    with graphdb.temporary() as other:
        other.project().import_graph("all.jsonl")
        assert [other.project().names_of(n) for n in (1, 2)] == [VAN, {}]
        assert_sound(other)


@pytest.mark.parametrize(
    "given",
    [
        [],
        {"German": {}},
        {"de": "a"},
        {"de": {"name": 1}},
        {"de": {"alias": []}},
        {"de": {}, "DE": {}},
    ],
)
def test_bad_names_in_json_lines(env, db, given):
    write("bad.jsonl", json.dumps({"type": "node", "id": 1, "names": given}))
    with refused(env, ValidationError, "bad.jsonl, line 1: "):
        db.import_graph("bad.jsonl", format="jsonl")


@pytest.mark.parametrize("to", ["csv", "graphml", "dot", "neo4j"])
def test_other_exports_say_that_they_leave_them_out(fleet, to):
    assert "left out the names in languages of instances: 1" in fleet.export("out", to).notes


def test_rdf_labels(env, db):
    pytest.importorskip("rdflib")
    report = db.import_graph(write("pets.ttl", PETS))
    assert report.classes == ["Dog", "Chat"]
    assert "left out labels that are taken: 2 (Chat@fr of Dog by Chat, Hund@de of Chat by Dog)" in (
        report.notes
    )
    assert list(env.query("SHOW NAMES")) == [
        ("Chat", "class", "de", None, ["Plausch"]),
        ("Chat", "class", "nl", "praatje", []),
        ("Dog", "class", "de", "Hund", ["Köter"]),
        ("Dog", "class", "de-AT", None, ["Wauwau"]),
        ("Dog", "class", "en", "dog", []),
        ("age", "attribute", "de", "Alter", ["Jahre"]),
        ("likes", "relationship", "de", "mag", []),
    ]
    question = "MATCH (a:Hund {Alter: 3})-[:mag]->(b) RETURN names(a), a.rdfs_label, name(b, 'de')"
    assert list(db.query(question)) == [({"de": ["Rexi", "R"]}, "Rex", "Thomas")]
    before = contents(env)
    assert not any(db.import_graph("pets.ttl").stats.values())
    assert contents(env) == before


def test_rdf_round_trip(env, fleet):
    pytest.importorskip("rdflib")
    fleet.import_graph(write("pets.ttl", PETS))
    assert fleet.export("all.ttl", "turtle").notes == []
    everything = "MATCH (n) RETURN properties(n), names(n) ORDER BY n.name"
    with graphdb.temporary() as other:
        other.project().import_graph("all.ttl")
        assert shown(other) == shown(env)
        assert list(other.project().query(everything)) == list(fleet.query(everything))


def _damage(env, fleet, in_project):
    with fleet._reading() if in_project else env._reading() as graph:
        return unchecked(graph.tx.store)


@pytest.mark.parametrize("in_project", [False, True])
@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda tx: translations.put(tx, 999, VAN), "node 999 has names in languages, but doesn't"),
        (
            lambda tx: tx.vocabulary("translated").create("odd\0001", None),
            "wrongly leads to node 1",
        ),
        (lambda tx: (m := tx.vocabulary("translated")).delete(m.all()[0][0]), "doesn't lead to"),
        (lambda tx: tx.vocabulary("translations").create("0" * 18 + "2", {"de": 1}), "malformed"),
        (lambda tx: tx.vocabulary("translations").create("x", 1), "can't be read"),
    ],
)
def test_the_checker_repairs(env, fleet, in_project, damage, words):
    before = shown(env)
    with _damage(env, fleet, in_project) as tx:
        tx.wrote()
        damage(tx)
    assert_mentions(env.check().damage, "vocabulary", words)
    assert env.check(repair=True).ok
    assert (shown(env), fleet.names_of(fleet.nodes_named("Kasten")[0])) == (before, VAN)


def test_the_checker_finds_a_clash_and_a_missing_language(env, fleet):
    company = env.get_class("Company").nref
    with _damage(env, fleet, False) as tx:
        translations.put(tx, company, {"it": Names("Auto")})
    damage = env.check(repair=True).damage
    assert_mentions(damage, "languages", "both have the class name 'Auto'")
    assert_mentions(damage, "languages", "in 'it', which has no node")
    env.set_name(company, None, language="it")
    assert_sound(env)
