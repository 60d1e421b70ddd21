import gzip
import json
import os
import threading
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner
from hypothesis import given

import graphdb
from graphdb.cli import main
from graphdb.formats.dump import records as dump_records
from graphdb.formats.dump import values as dump_values
from graphdb.formats.dump import writer as dump_writer
from graphdb.storage import constraints, contents, keys, loading
from graphdb.storage.records import Record
from tests.copies.support import dump_of, dumped, exact, records_of, sealed
from tests.soak.support import assert_sound
from tests.storage import strategies


@given(strategies.values)
def test_a_value_comes_back_exactly(value):
    text = json.dumps(dump_values.to_json(value), allow_nan=False)
    assert exact(dump_values.from_json(json.loads(text))) == exact(value)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (float("-inf"), '{"float": "-Infinity"}'),
        (b"\xff\0", '{"bytes": "/wA="}'),
        (graphdb.Vector([1.0]), '{"vector": "AACAPw=="}'),
        (graphdb.UNKNOWN, '{"unknown": true}'),
        (graphdb.Date(1970, 1, 3), '{"date": [2]}'),
        (graphdb.DateTime(1970, 1, 2, zone="CET"), '{"datetime": [1, 0, 3600, "CET"]}'),
    ],
)
def test_the_documented_forms(value, text):
    assert json.dumps(dump_values.to_json(value)) == text


@pytest.mark.parametrize("name", ["dump.jsonl", "dump.jsonl.gz"])
def test_dump_restore_dump_gives_the_same_bytes(source, sample_dump, name):
    counts = source.dump(name)
    assert graphdb.restore(name, "copy") == counts and counts["project"] == 5
    with graphdb.open("copy", readonly=True) as copy:
        copy.dump(f"again-{name}")
    data = Path(name).read_bytes()
    assert Path(f"again-{name}").read_bytes() == data
    assert (gzip.decompress(data) if name.endswith(".gz") else data) == sample_dump


def test_a_restore_stores_every_row_as_it_was(source):
    def rows(env, project):
        store = env._handle.database.store_of(project) if project else env._catalog.store
        with closing(store.read()) as tx:
            own = (keys.IDENTITY, keys.GENERATION, keys.CHANGES, keys.EDGE_VALUES)
            return {key: value for key, value in tx.txn.cursor() if not key.startswith(own)}

    source.dump("dump")
    graphdb.restore("dump", "copy")
    with graphdb.open("copy") as copy:
        for project in 0, *map(int, os.listdir("copy/projects")):
            assert rows(copy, project) == rows(source, project)


def test_many_batches_in_any_order_give_the_same_database(env, db, monkeypatch):
    db.query(
        "CREATE (hub:Hub) WITH hub UNWIND range(1, 300) AS i CREATE (rim:Rim {same: i % 2}) "
        "CREATE (hub)-[:TO {n: i}]->(rim), (rim)-[:TO]->(hub), (hub)-[:TO]->(hub)"
    )
    monkeypatch.setattr(dump_writer, "PER_LINE", 70)
    monkeypatch.setattr(loading, "BATCH", 3000)
    data = dumped(env)
    records = records_of(data)
    start = 1 + [record["type"] for record in records].index("project")
    movable = [record for record in records[start:] if record["type"] != "pair_values"]
    Random(1).shuffle(movable)
    values = [record for record in records[start:] if record["type"] == "pair_values"]
    Path("dump").write_bytes(sealed(records[:start] + values + movable))
    graphdb.restore("dump", "copy")
    with graphdb.open("copy") as copy:
        assert dumped(copy) == data
        assert_sound(copy)


def test_long_values_are_spread_over_lines(env, db):
    db.query("UNWIND range(1, 6) AS i CREATE ()-[:R {text: $text}]->()", {"text": "x" * 40_000})
    assert max(map(len, dumped(env).splitlines())) < 100_000


def test_every_table_is_dumped_or_rebuilt():
    ranges = {
        name: value
        for name, value in vars(keys).items()
        if type(value) is bytes and name.isupper() and not name.endswith("_TAG")
    }
    # Those two are shared, so each of their users is listed by itself.
    del ranges["META"], ranges["AUXILIARY"]
    listed = contents.DUMPED + contents.REBUILT
    assert [name for name, prefix in ranges.items() if prefix not in listed] == []


def test_every_stored_field_and_record_type_is_dumped(sample_dump):
    assert set(Record.__struct_fields__) <= set(dump_records.Node.__struct_fields__)
    fields = {
        name.removesuffix("_relationship") for name in constraints.Constraint.__struct_fields__
    }
    assert fields == set(dump_records.Constraint.__struct_fields__)
    types = {each.__struct_config__.tag for each in dump_records.Content.__args__}
    assert {record["type"] for record in records_of(sample_dump)} == types


@pytest.mark.parametrize("key", [keys.AUXILIARY + b"R1", keys.META + b"new", b"\xff"])
def test_data_that_a_dump_would_lose_is_refused(env, db, key):
    with db._writing() as writer:
        writer.tx.wrote()
        writer.tx.txn.put(key, b"")
    Path("dump").write_text("the old one")
    with pytest.raises(graphdb.StorageError, match="doesn't know"):
        env.dump("dump")
    assert os.listdir() == ["dump"] and Path("dump").read_text() == "the old one"


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode(source, sample_dump):
    Path("dump").touch(0o600)
    os.symlink("dump", "link")
    source.dump("link")
    assert Path("dump").read_bytes() == sample_dump
    assert os.path.islink("link") and os.stat("dump").st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("source/environment/data.mdb", "inside the database"),
        (".", "is a directory"),
        ("missing/dump", "can't write missing/dump: No such"),
    ],
)
def test_a_file_is_refused(source, file, cause):
    with pytest.raises(graphdb.GraphDBError, match=cause):
        source.dump(file)


def test_a_dump_goes_through_a_pipe(source, sample_dump):
    os.mkfifo("pipe.gz")
    writer = threading.Thread(target=source.dump, args=("pipe.gz",))
    writer.start()
    graphdb.restore("pipe.gz", "copy")
    writer.join()
    assert dump_of("copy") == sample_dump


def test_the_commands(source, sample_dump):
    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    assert run("backup", "copy", "--db", "source").stderr.startswith("Backed up")
    result = run("dump", "-", "--db", "copy")
    assert result.stdout_bytes == sample_dump and "5 projects" in result.stderr
    run("restore", "-", "--db", "restored", input=gzip.compress(sample_dump))
    run("dump", "file", "--db", "restored")
    assert Path("file").read_bytes() == sample_dump
    assert "is a database" in run("restore", "file", "--db", "restored", status=1).stderr
    assert "standard input, line 1" in run("restore", "-", input=b"x", status=1).stderr
    for command in "backup", "dump":
        assert "no database" in run(command, "new", "--db", "missing", status=1).stderr
    assert sorted(os.listdir()) == ["copy", "file", "restored", "source"]
