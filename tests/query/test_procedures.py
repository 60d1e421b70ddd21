"""The built-in procedures under the ontology, and what they say of a wrong config."""

import math
import subprocess
import sys
from pathlib import Path

import pytest

import graphdb
from graphdb.errors import QueryError
from graphdb.query.runtime.library import BUILT_IN


def call(db, name, *arguments):
    parameters = {f"p{place}": each for place, each in enumerate(arguments)}
    return db.query(f"CALL {name}({', '.join('$' + key for key in parameters)})", parameters)


def names(db, procedure):
    return [name for (name,) in call(db, procedure)]


def route(db, start, end, **config):
    """The names along the cheapest path, and its cost."""
    nodes = dict(map(tuple, db.query("MATCH (n) RETURN n.name, n")))
    for path, cost in call(db, "algo.shortestPath", nodes[start], nodes[end], config):
        return "".join(node["name"] for node in path.nodes), cost
    return None


def groups(db, **config):
    found = {}
    for node, component in call(db, "algo.connectedComponents", config):
        found[component] = found.get(component, "") + node["name"]
    return list(found.values())


@pytest.fixture
def towns(env, db):
    env.create_class("Place")
    env.create_class("Town", "Place")
    env.create_class("Unused")
    env.create_relationship_type("Way")
    env.create_relationship_attribute("ROAD", "ROAD_FROM", group="Way")
    env.create_relationship_attribute("FERRY", "FERRY", group="Way")
    env.create_relationship_attribute("WANTS", "WANTED_BY", "class")
    db.query("""
        CREATE (a:Town {name: 'a'}), (b:Town {name: 'b'}), (c:Place {name: 'c'}),
               (d:Isle {name: 'd'}), (e:Town {name: 'e'}),
               (a)-[:ROAD {km: 1}]->(b), (b)-[:ROAD {km: 2}]->(c), (a)-[:ROAD {km: 9}]->(c),
               (d)-[:FERRY]->(c), (e)-[:Parent]->(a)
    """)
    for town in db.instances("Town"):
        db.add_relationship(town, "WANTS", "Unused")
    return db


def test_the_catalogue_lists_what_the_project_uses(env, towns):
    env.create_literal_attribute("country")
    env.create_literal_attribute("unseen")
    env.update_node_avps("Place", {"country": "NO"})
    env.update_node_avps("Unused", {"unseen": 1})
    towns.update_node_avps(towns.instances("Isle")[0], {"unseen": graphdb.UNKNOWN})
    env.project("other").query("CREATE (:Moon {mass: 1})-[:ORBITS]->()")
    assert names(towns, "db.labels") == ["Isle", "Place", "Town"]
    assert names(towns, "db.relationshipTypes") == ["Child", "FERRY", "ROAD", "WANTS"]
    assert names(towns, "db.propertyKeys") == ["country", "km", "name"]


def test_the_catalogue_drops_what_a_transaction_has_removed(towns):
    with towns.transaction() as tx:
        tx.query("MATCH (n:Place) DETACH DELETE n")
        assert names(tx, "db.labels") == ["Isle"]
        assert names(tx, "db.relationshipTypes") == []
        assert names(tx, "db.propertyKeys") == ["name"]


def test_signatures(db):
    assert dict(map(tuple, call(db, "db.procedures")))["algo.pageRank"] == (
        "algo.pageRank([config :: MAP]) :: (node :: NODE, score :: FLOAT)"
    )
    functions = {name: tuple(rest) for name, *rest in call(db, "db.functions")}
    assert functions["coalesce"] == ("coalesce(ANY, ...) :: ANY", False)
    assert functions["trim"] == ("trim(STRING, [STRING]) :: STRING", False)
    assert functions["stDev"] == ("stDev(INTEGER | FLOAT) :: FLOAT", True)


@pytest.mark.parametrize(
    ("start", "end", "config", "expected"),
    [
        ("a", "c", {}, ("ac", 1)),
        ("a", "a", {}, ("a", 0)),
        ("c", "a", {"direction": None}, None),
        ("c", "a", {"direction": "INCOMING"}, ("ca", 1)),
        ("a", "c", {"relationships": "ROAD", "weight": "km"}, ("abc", 3)),
        ("c", "a", {"relationships": "ROAD_FROM", "weight": "km"}, ("cba", 3)),
        ("a", "d", {"relationships": "Way", "weight": "km", "defaultWeight": 0.5}, ("abcd", 3.5)),
        ("a", "d", {}, None),
        ("a", "d", {"relationships": "Way", "label": "Place"}, None),
        ("a", "c", {"label": "Place", "weight": "km"}, ("abc", 3)),
        ("a", "c", {"relationships": []}, None),
        ("e", "b", {"direction": "both"}, None),
        ("e", "b", {"relationships": ["Parent", "ROAD"]}, ("eab", 2)),
        ("a", "e", {"relationships": "Child"}, ("ae", 1)),
    ],
)
def test_names_mean_what_they_do_in_a_pattern(towns, start, end, config, expected):
    assert route(towns, start, end, **config) == expected


def test_a_null_end_gives_no_path(towns):
    assert list(call(towns, "algo.shortestPath", towns.instances("Isle")[0], None)) == []


@pytest.mark.parametrize(
    ("config", "warning"),
    [
        ({"label": "Twon"}, "there is no class 'Twon'; did you mean 'Town'?"),
        (
            {"relationships": ["ROADS"] * 2},
            "there is no relationship 'ROADS'; did you mean 'ROAD'?",
        ),
        ({"relationships": "WANTS"}, "'WANTS' does not join two instances, so it is not followed"),
        ({"maxIterations": 1}, "stopped at its 'maxIterations' of 1"),
    ],
)
def test_warnings(towns, config, warning):
    (given,) = call(towns, "algo.pageRank", config).warnings
    assert warning in given


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"dampingFactor": 0.5}, "no setting 'dampingFactor'; did you mean 'damping'"),
        ({"zzz": 1}, "it takes label, relationships"),
        ({"direction": "bot"}, "not 'bot'; did you mean 'both'"),
        ({"label": ["Town"]}, "must be a string, not List"),
        ({"relationships": ["ROAD", 1]}, "a name or a list of names, not 1"),
        ({"damping": 1.5}, "from 0 to 1, not 1.5"),
        ({"damping": True}, "not Boolean"),
        ({"tolerance": math.nan}, "0 or more, not nan"),
        ({"maxIterations": 0}, "1 or more, not 0"),
        ({"defaultWeight": 1}, "only with 'weight'"),
        ({"weight": "km", "defaultWeight": -1}, "0 or more, not -1"),
        ({"weight": "km"}, r"FERRY from instance 4 \('d'\) .* has no 'km' .* 'defaultWeight'"),
        ({"weight": "kms"}, "has no 'kms' .* did you mean 'km'"),
    ],
)
def test_a_wrong_config_is_refused(towns, config, message):
    with pytest.raises(QueryError, match=message):
        call(towns, "algo.pageRank", config)


@pytest.mark.parametrize("weight", [-1, math.nan, math.inf, "3", True, [1]])
def test_a_default_does_not_cover_a_wrong_weight(towns, weight):
    towns.query("MATCH ()-[r:FERRY]->() SET r.km = $weight", {"weight": weight})
    with pytest.raises(QueryError, match="0 or more, but the 'km' of the FERRY"):
        route(towns, "a", "b", weight="km", defaultWeight=1)


def test_answers_follow_commits(env, towns):
    config = {"relationships": "ROAD", "weight": "km"}
    assert route(towns, "a", "c", **config) == ("abc", 3)
    assert (groups(towns), groups(towns, label="Place")) == (["abcd", "e"], ["abc", "e"])
    towns.query("MATCH ()-[r:ROAD {km: 9}]->() SET r.km = 2")
    assert route(towns, "a", "c", **config) == ("ac", 2)
    towns.query("MATCH ()-[r:ROAD {km: 2}]->() DELETE r")
    assert route(towns, "a", "c", **config) is None
    towns.query("CREATE ({name: 'f'})")
    assert groups(towns) == ["ab", "cd", "e", "f"]
    assert groups(towns, label="Place") == ["ab", "c", "e"]
    towns.query("MATCH (n {name: 'f'}) SET n:Town")
    assert groups(towns, label="Place") == ["ab", "c", "e", "f"]
    env.add_superclass("Isle", "Place")
    assert groups(towns, label="Place") == ["ab", "cd", "e", "f"]


def test_a_transaction_sees_its_own_writes_and_leaves_no_trace(towns):
    config = {"relationships": "ROAD", "weight": "km"}
    with pytest.raises(KeyError), towns.transaction() as tx:
        for km in 2, 1:
            tx.query("MATCH ()-[r:ROAD]->({name: 'c'}) SET r.km = $km", {"km": km})
            assert route(tx, "a", "c", **config) == ("ac", km)
        raise KeyError
    assert route(towns, "a", "c", **config) == ("abc", 3)


def test_the_environments_instances_have_parents_that_are_left_out(env, towns):
    rows = call(env, "algo.connectedComponents", {"relationships": "Child"})
    assert [(node["name"], component == node.nref) for node, component in rows] == [
        ("default", True)
    ]


def test_registering_the_procedures_imports_neither_numpy_nor_regex():
    code = "import sys, graphdb.query.runtime.library; print({'numpy', 'regex'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_reference_lists_every_procedure():
    page = (Path(__file__).parents[2] / "docs/procedures.md").read_text(encoding="utf-8")
    assert [p.name for p in BUILT_IN.procedures.values() if f"| `{p.name}(" not in page] == []
