"""The import command on plain tables."""

import os
from pathlib import Path

import pytest

from graphdb.cli import importing
from graphdb.formats.tables import options

PEOPLE = ("import", "people.csv", "--class", "Person", "--key", "id")
ENDS = ("--from", "Person.id=a", "--to", "Person.id=b")


@pytest.fixture(autouse=True)
def files(empty_directory):
    Path("teams.csv").write_text("code\n007\n")
    Path("people.csv").write_text("Staff\nid,name,team\n1,Ada,007\n2,-Bo,\n")
    Path("knows.csv").write_text("a,b,since\n1,2,1999\n")


def test_nodes_parts_and_relationships(run):
    run("import", "teams.csv", "--class", "Team")
    said = run(*PEOPLE, "--parent", "Team.code=team").stderr.splitlines()
    assert said[0].startswith("Imported 2 nodes, 1 relationship and 4 properties in")
    assert said[1:3] == ["Added 1 class: Person", "Added 1 attribute: id"]
    assert said[3].startswith("Note: people.csv: took line 2 for the header")
    knows = run("import", "knows.csv", "--relationship", "KNOWS", *ENDS, "--format", "jsonl")
    assert '"relationships_created": 1' in knows.stdout and "name: KNOWS" in knows.stderr
    query = "MATCH (t)<-[:Parent]-()-[r]->(b) RETURN t.code, r.since, b.name"
    assert run("query", query, "--format", "csv").stdout.endswith("\n007,1999,'-Bo\n")


def test_our_own_csv_comes_back_as_it_was(run):
    run(*PEOPLE)
    rows = run("query", "MATCH (n) RETURN n.id AS id, n.name AS name", "--format", "csv").stdout
    Path("people.csv").write_text(rows)
    assert "Updated" not in run(*PEOPLE).stderr
    Path("people.csv").write_text("id,name\n2,\n")
    assert "Updated 1 node" in run(*PEOPLE, "--empty", "clear").stderr


def test_a_dry_run_leaves_no_database_and_no_project(run):
    said = run(*PEOPLE, "--dry-run").stderr
    assert "Would import 2 nodes" in said and "Would add 1 class: Person" in said
    assert not os.path.exists(".graphdb")
    run("init")
    run(*PEOPLE, "--dry-run", "--project", "new")
    assert "new" not in run("query", "SHOW PROJECTS").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--key", "id"], 2, "--key is for tables; say what the rows are"),
        (["--input-format", "xlsx"], 2, "--input-format xlsx is for tables"),
        (["--class", "A", "--namespace", "x:"], 2, "--namespace is for RDF"),
        (["--class", "A", "--type", "id"], 2, "expected COLUMN=TYPE"),
        (["--class", "A", "--type", "id=intger"], 1, "did you mean 'integer'?"),
        (["--class", "A", "--parent", "team"], 1, "--parent takes CLASS.ATTRIBUTE=COLUMN"),
        (["--class", "A", "--sheet", "x"], 1, "--sheet is for workbooks"),
        (["--class", "A", "--header-line", "0"], 1, "a number from 1 up"),
        (["--class", "A", "--header-line", "9"], 1, "there is no line 9"),
        (["--class", "A", *ENDS], 1, "--from and --to need --relationship"),
        (["--relationship", "R"], 1, "--relationship needs both of its ends"),
    ],
)
def test_mistakes(run, arguments, status, message):
    assert message in run("import", "people.csv", *arguments, status=status).stderr
    assert not os.path.exists(".graphdb")


def test_the_command_offers_every_format():
    assert set(options.FORMATS) <= set(importing._INPUT_FORMATS)


def test_many_added_names_are_wrapped_between_names(run):
    names = [f"Kind no {number}" for number in range(40)]
    Path("kinds.csv").write_text("\n".join(["name", *names]))
    _, *said = run("import", "kinds.csv", "--as-classes").stderr.splitlines()
    assert max(map(len, said)) <= 80 and all(line.endswith(",") for line in said[:-1])
    assert " ".join(map(str.strip, said)) == f"Added 40 classes: {', '.join(names)}"
