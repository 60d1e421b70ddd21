"""Any dump gives either a sound database, or an error with its line and no database."""

import contextlib
import os
import re
import shutil
from random import Random

import pytest

import graphdb
from tests.copies.support import dump_of, dumped
from tests.released import sample
from tests.soak.fuzz_campaign import seeds, watched
from tests.soak.fuzz_dump import document
from tests.soak.support import assert_sound

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")  # A name may become an alias.

DESCRIBED = {"CLASSES": "CLASS", "ATTRIBUTES": "ATTRIBUTE", "RELATIONSHIPS": "RELATIONSHIP"}
READS = [
    "MATCH (n) OPTIONAL MATCH p = (n)-[r]-() RETURN n, n {.*}, p, reciprocal(r)",
    "MATCH (n)-[:Parent*0..]->(w) RETURN labels(n), resolve(n, 'color'), w.region",
    "SHOW CONSTRAINTS",
]
WRITES = [
    lambda env: env.create_class("Car", ["Vehicle", "Asset"]),
    lambda env: env.create_relationship_attribute("IMPLICIT", "TICILPMI"),
    lambda env: env.project("depot").query("CREATE (:Car {fresh: 1})-[:MAKES {since: 1}]->()"),
    lambda env: env.project("depot").query("MATCH (n) DETACH DELETE n"),
    lambda env: env.delete_node("Door"),
    lambda env: env.drop_project("values"),
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "db"
    sample.build(path)
    return dump_of(path)


def accepted(data, directory):
    file, path = directory / "fuzz.jsonl", directory / "fuzz.db"
    file.write_bytes(data)
    try:
        graphdb.restore(file, path)
    except graphdb.GraphDBError as error:
        assert re.match(rf"{re.escape(str(file))}, line \d+: \S", str(error))
        assert list(directory.iterdir()) == [file]
        return False
    with graphdb.open(path, sync=False) as env:
        file.write_bytes(again := dumped(env))
        read(env)
        write(env)
        assert_sound(env)
    shutil.rmtree(path)
    graphdb.restore(file, path)
    assert dump_of(path) == again
    shutil.rmtree(path)
    return True


def read(env):
    for plural, singular in DESCRIBED.items():
        for row in env.query(f"SHOW {plural}"):
            name = row["name"].replace("`", "``")
            assert env.query(f"DESCRIBE {singular} `{name}`").scalar() == row["name"]
    repr(list(env.query(READS[0])))
    for name in env.projects():
        for query in READS:
            repr(list(env.project(name).query(query)))


def write(env):
    for change in WRITES:
        with contextlib.suppress(graphdb.GraphDBError):  # The changed rules may forbid it.
            change(env)


def test_any_dump_gives_a_sound_database_or_none(original, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # It would take most of the time.
    assert accepted(original, tmp_path)
    outcomes = []
    for seed in seeds(quick_rounds=30):
        data = document(original, Random(seed))
        with watched(seed, f"a dump of {len(data)} bytes"):
            outcomes.append(accepted(data, tmp_path))
    with capsys.disabled():
        print(f"\ndump: {len(outcomes):,} files tried, {sum(outcomes):,} accepted")
    assert any(outcomes), "the mutations no longer get past the checks"
