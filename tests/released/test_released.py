"""Every storage format that was ever released still opens, and every dump still restores."""

import gzip
import sys
from pathlib import Path

import pytest

import graphdb
from graphdb.storage.keys import FORMAT_VERSION
from tests.copies.support import dumped, exact
from tests.released import sample
from tests.released.make import make
from tests.soak.support import assert_sound

HERE = Path(__file__).parent
ANSWERS = {
    "MATCH (v:Vehicle) RETURN v.name, v.color, v.wheels, v.mass ORDER BY v.name": [
        ("Van 7", "red", 4, 1200.0),
        ("trike", "grey", None, None),
    ],
    "MATCH (p:Part {name: 'handle'})-[:Parent*]->(w) RETURN p.color, w.name ORDER BY w.name": [
        ("red", "Van 7"),
        ("red", "hatch"),
    ],
    "MATCH (v)-[r:MADE_BY]->(m) RETURN v.region, r.since, reciprocal(r) ORDER BY r.since": [
        ("north", 1999, {"lot": 7}),
        ("north", 2005, {}),
    ],
    "CALL db.index.fulltext.queryNodes('parts', 'boot van') YIELD node RETURN node.name": [
        ("hatch",)
    ],
    "MATCH (:Maker)-[r:Supply]->() RETURN count(r)": [(2,)],
    "MATCH (:Maker)-[r:SERVICES]->(c) RETURN r.since, c.name": [(2010, "Car")],
    "MATCH (p)-[r:Parent]->() WHERE p.name = 'wheel' RETURN properties(r), reciprocal(r)": [
        ({}, {"slot": 2})
    ],
}


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="v{}".format)
def fixture(request):
    return HERE / f"v{request.param}"


def unpack(fixture, path):
    if sys.byteorder != "little" or sys.maxsize < 2**32:
        pytest.skip("LMDB's files depend on the byte order and the word size")
    for packed in (fixture / "database").rglob("*.gz"):
        file = path / packed.relative_to(fixture / "database").with_suffix("")
        file.parent.mkdir(parents=True)
        file.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


def assert_is_the_sample(env, fixture):
    assert_sound(env)
    # The header, and so the checksum, may be a later version's.
    released = gzip.decompress((fixture / "dump.jsonl.gz").read_bytes())
    assert dumped(env).splitlines()[1:-1] == released.splitlines()[1:-1]

    assert {"../strict é", "crowd", "depot", "empty", "values"} <= set(env.projects())
    depot = env.project("depot")
    for query, rows in ANSWERS.items():
        assert list(depot.query(query)) == rows, query
    with pytest.warns(FutureWarning, match="'Automobile' is now class 'Car'"):
        assert env.get_class("Automobile").name == "Car"
    ((holder, holds),) = env.project("values").query("MATCH (n)-[r]->() RETURN n, r")
    for name, value in sample.VALUES.items():
        assert exact(holder[name]) == exact(holds.properties[name]) == exact(value), name
    assert env.name_of("Car", language="de-AT") == "Auto"
    assert [found.nref for found in depot.nodes_named("Kastenwagen")] == [1]
    carts = env.project("rules")
    assert [violation.rule for violation in carts.validate()] == ["axles"]
    assert env.get_rule("near").pattern[0].min_paths == 2
    assert carts.view(1, "hauling") == {"load": 1, "color": None}
    assert len(carts.get_relationships(1, template="hauling")) == 1
    spokes = "MATCH (:Hub)-[r]->(:Rim {same: 0}) RETURN count(r), sum(r.rank)"
    assert list(env.project("crowd").query(spokes)) == [(600, 180300)]


def assert_takes_writes(env):
    depot = env.project("depot")
    with pytest.raises(graphdb.ConstraintError, match="'years'"):
        depot.query("MATCH (m:Maker), (v {name: 'trike'}) CREATE (m)-[:MAKES {since: 1999}]->(v)")
    with pytest.raises(graphdb.ValidationError, match="strict"):
        env.project("../strict é").query("CREATE (:Unheard)")
    with pytest.raises(graphdb.ConstraintError, match="'light'"):
        env.project("rules").set_value(1, "load", 9)
    assert depot.create_instance("new", "Fresh") == 12
    env.project("crowd").query("MATCH (:Hub)-[r]->(n) WHERE r.rank % 50 = 0 DETACH DELETE n")
    env.project("later").create_instance("first", "Car")
    assert_sound(env)


def test_the_current_format_has_a_fixture():
    assert (HERE / f"v{FORMAT_VERSION}").is_dir(), "make one: see tests/released/README.md"


def test_the_database_opens_read_only(fixture, tmp_path):
    with graphdb.open(unpack(fixture, tmp_path), readonly=True) as env:
        assert_is_the_sample(env, fixture)


def test_the_database_opens_and_takes_writes(fixture, tmp_path):
    with graphdb.open(unpack(fixture, tmp_path), sync=False) as env:
        assert_is_the_sample(env, fixture)
        assert_takes_writes(env)


def test_the_dump_restores(fixture, tmp_path):
    graphdb.restore(fixture / "dump.jsonl.gz", tmp_path)
    with graphdb.open(tmp_path, sync=False) as env:
        assert_is_the_sample(env, fixture)
        assert_takes_writes(env)


def test_a_new_fixture_can_be_made(tmp_path):
    make(tmp_path / "fixture")
    with graphdb.open(unpack(tmp_path / "fixture", tmp_path / "db"), readonly=True) as env:
        assert_is_the_sample(env, tmp_path / "fixture")
