import json
import os
import sys
from pathlib import Path

import pytest

from graphdb.api.exchange import EXPORT_FORMATS


@pytest.fixture
def loaded(run, sample):
    run("import", *sample)


@pytest.mark.parametrize("to", EXPORT_FORMATS)
def test_each_format_is_written_and_counted(run, loaded, to):
    what = "the ontology" if to == "terms" else "2 nodes and 1 relationship"
    assert run("export", "out", "--to", to).stderr.startswith(f"Exported {what} to out\n")
    files = list(Path("out").iterdir()) if Path("out").is_dir() else [Path("out")]
    assert any(b"KNOWS" in file.read_bytes() for file in files)


def test_standard_output_has_only_the_data(run, loaded):
    lines = run("export", "-", "--to", "jsonl").stdout.splitlines()
    assert [json.loads(line)["type"] for line in lines] == ["node", "node", "relationship"]


def test_values_are_local_unless_they_are_asked_for(run, loaded):
    run("query", "ALTER CLASS Person SET legs = 2")
    assert "legs" not in run("export", "-", "--to", "jsonl").stdout
    assert '"legs":2' in run("export", "-", "--to", "jsonl", "--values", "resolved").stdout


@pytest.mark.parametrize(
    ("destination", "to", "message"),
    [
        (".", "jsonl", "is a directory"),
        (".", "csv", "is not empty (it has '.graphdb')"),
        ("nodes.csv", "csv", "name a directory"),
        ("-", "parquet", "name a directory"),
        (".graphdb/out", "jsonl", "is inside the database"),
        ("no/such/out", "jsonl", "can't write no/such/out"),
    ],
)
def test_a_wrong_destination_changes_nothing(run, loaded, destination, to, message):
    before = sorted(os.listdir())
    assert message in run("export", destination, "--to", to, status=1).stderr
    assert sorted(os.listdir()) == before


def test_an_export_creates_no_database(run):
    assert "name one with --db" in run("export", "out", "--to", "csv", status=1).stderr
    assert not os.listdir()


def test_a_missing_library_says_what_to_install(run, loaded, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in run("export", "out", "--to", "parquet", status=1).stderr


def test_gzipped_terms_found_a_database(run, loaded):
    run("export", "o.terms.gz", "--to", "terms")
    run("init", "--db", "copy", "--bootstrap", "o.terms.gz")
    assert "Person" in run("query", "SHOW CLASSES", "--db", "copy").stdout
    Path("cut.gz").write_bytes(Path("o.terms.gz").read_bytes()[:-20])
    assert "cut short" in run("init", "--db", "cut", "--bootstrap", "cut.gz", status=1).stderr


@pytest.mark.parametrize(("to", "message"), [("terms", "init --bootstrap"), ("dot", "a drawing")])
def test_import_says_why_it_does_not_read_an_export(run, loaded, to, message):
    run("export", f"out.{to}", "--to", to)
    assert message in run("import", f"out.{to}", status=1).stderr
