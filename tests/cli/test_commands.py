import json
import os
from importlib import resources
from pathlib import Path

import pytest

import graphdb
from graphdb.cli import databases, main
from graphdb.cli.settings import Settings
from tests.cli import reference

DOCS = Path(__file__).parents[2] / "docs" / "cli.md"
FAILING_WRITE = "UNWIND [1, 0] AS n CREATE (:Thing {x: 1 / n})"


def rows(run, text, *options):
    return json.loads(run("query", text, "--format", "json", *options).stdout)


def projects():
    with graphdb.open(".graphdb", readonly=True) as env:
        return env.projects()


def write_terms(path):
    scaffold = resources.files("graphdb.schemas").joinpath("bootstrap.terms").read_text()
    Path(path).write_text(scaffold.replace("{nref_start, 10000}", "{nref_start, 70000}"))


def founded_on_those_terms(path):
    with graphdb.open(path) as env:
        return env.create_class("Probe") >= 70000


@pytest.mark.parametrize("name", reference.names(main))
def test_each_command_has_an_example_and_is_in_the_guide(run, name):
    assert f"Example:\n    graphdb {name} " in run(*name.split(), "-h").stdout
    assert f"| `{name}` |" in DOCS.read_text()
    assert f"\n## graphdb {name}\n" in reference.page()


def test_the_reference_is_what_the_help_says():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make docs`"


def test_version(run):
    assert run("--version").stdout.startswith("graphdb 0.")


def test_init_creates_once(run):
    assert run("init").stderr == "Created a database at .graphdb\n"
    assert run("init").stderr == "A database already exists at .graphdb\n"


def test_init_applies_a_bootstrap_file_or_fails(run):
    write_terms("own.terms")
    run("init", "--bootstrap", "own.terms")
    assert founded_on_those_terms(".graphdb")
    assert "own.terms was not loaded" in run("init", "--bootstrap", "own.terms", status=1).stderr


def test_a_bad_bootstrap_file_creates_nothing(run):
    Path("bad.terms").write_text("{nref_start, 10000}.\n{node, 1")
    assert "bad.terms" in run("init", "--db", "a/b", "--bootstrap", "bad.terms", status=1).stderr
    assert os.listdir() == ["bad.terms"]


def test_the_option_beats_the_variable_which_beats_the_file(run):
    Path("graphdb.toml").write_text('data_path = "from/file"')
    variable = {"GRAPHDB_PATH": "variable"}
    assert run("init").stderr.endswith(" from/file\n")
    assert run("init", env=variable).stderr.endswith(" variable\n")
    assert run("init", "--db", "option", env=variable).stderr.endswith(" option\n")
    assert sorted(os.listdir()) == ["from", "graphdb.toml", "option", "variable"]


def test_the_file_names_a_bootstrap_file_and_a_log(run, sample):
    write_terms("own.terms")
    Path("graphdb.toml").write_text('bootstrap_file = "own.terms"\nlog_path = "logs/g.log"')
    run("import", *sample)
    run("init")
    run("import", "lost.csv", status=1)
    assert founded_on_those_terms(".graphdb")
    log = Path("logs/g.log").read_text()
    assert "INFO graphdb.cli: Imported 2 nodes" in log
    assert "ERROR graphdb.cli: lost.csv: there is no such file" in log


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"data_path = ", "graphdb.toml: Invalid value"),
        (b'datapath = "x"', "graphdb.toml: unknown setting 'datapath'; did you mean 'data_path'?"),
        (b"data_path = 3", "graphdb.toml: data_path must be a path in quotes, not 3"),
        (b'data_path = "caf\xe9"', "graphdb.toml: the file must be saved as UTF-8"),
        (b'log_path = "."', "can't write the log at .: Is a directory"),
        (b'data_path = "graphdb.toml"', "is a file, but a database is a directory"),
    ],
)
def test_bad_settings(run, content, message):
    Path("graphdb.toml").write_bytes(content)
    assert message in run("init", status=1).stderr
    assert os.listdir() == ["graphdb.toml"]


def test_import_then_query(run, sample):
    result = run("import", *sample)
    assert result.stdout == ""
    assert result.stderr.startswith("Imported 2 nodes, 1 relationship and 4 properties in ")
    found = rows(run, "MATCH (a)-[r:KNOWS]->(b) RETURN a.name AS a, r.since AS since, b.age AS age")
    assert found == [{"a": "Ada", "since": 1999, "age": None}]


def test_import_prints_its_counts_on_request(run, sample):
    assert json.loads(run("import", *sample, "--format", "jsonl").stdout)["nodes_created"] == 2


def test_a_write_reports_on_stderr_and_stays_in_its_project(run):
    result = run("query", "CREATE (:Car {wheels: 4})", "--project", "depot")
    assert result.stdout == ""
    assert result.stderr == "Nodes created: 1, properties set: 1, labels added: 1\n"
    assert rows(run, "MATCH (c) RETURN c.wheels AS n", "--project", "depot") == [{"n": 4}]
    assert rows(run, "MATCH (c) RETURN c") == []
    assert projects() == ["depot"]


def test_warnings_go_to_stderr(run, sample):
    run("import", *sample)
    result = run("query", "MATCH (p:Persn) RETURN p", "--format", "json")
    assert result.stdout == "[]\n"
    assert result.stderr.startswith("Warning: ")
    assert "Person" in result.stderr


def test_parameters_and_a_query_on_stdin(run):
    run("init")
    options = "--param", 'a="x=y"', "--param", 'b=[1, {"c": null}]', "--format", "jsonl"
    result = run("query", "-", *options, input="\ufeffRETURN $a AS a,\n $b AS b;\n")
    assert json.loads(result.stdout) == {"a": "x=y", "b": [1, {"c": None}]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--param", "a"], "expected NAME=JSON"),
        (["--param", "a=AUS"], "a string needs double quotes"),
        (["--param", "a=1", "--param", "a=2"], "'a' is given twice"),
        (["--timeout", "nan"], "seconds above zero"),
        (["--format", "xml"], "'xml' is not one of"),
    ],
)
def test_bad_options(run, options, message):
    assert message in run("query", "CREATE ()", *options, status=2).stderr
    assert os.listdir() == []


def test_a_timeout_stops_the_query(run):
    run("init")
    text = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)"
    assert "0.05" in run("query", text, "--timeout", "0.05", status=1).stderr


def test_explain_keeps_its_indentation(run, sample):
    run("import", *sample)
    text = "EXPLAIN MATCH (a:Person)-[:KNOWS]->(b) RETURN count(b)"
    plan = [row["plan"] for row in rows(run, text)]
    assert run("query", text).stdout.splitlines()[2:-1] == plan


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "MATCH (n) RETURN n"], "there is no database at"),
        (["query", "CREATE (n"], "line 1, column 10"),
        (["query", FAILING_WRITE], "zero"),
        (["query", "CREATE ()", "--project", ""], "name"),
        (["import", "lost.csv"], "lost.csv: there is no such file"),
        (["import", "nodes.csv", "nodes.csv"], "an earlier node has the id"),
    ],
)
def test_a_failure_leaves_no_database_or_project(run, sample, arguments, message):
    result = run(*arguments, "--db", "deep/down.db", status=1)
    assert result.stderr.startswith("Error: ")
    assert message in result.stderr
    run(*arguments, "--db", ".", status=1)
    assert sorted(os.listdir()) == list(sample)
    run("init")
    run(arguments[0], "--project", "new", *arguments[1:], status=1)
    assert projects() == []


def test_a_failure_keeps_an_empty_project_that_existed(run):
    with graphdb.open(".graphdb") as env:
        env.project()
    run("query", FAILING_WRITE, status=1)
    assert projects() == ["default"]


@pytest.mark.parametrize("other", ["default", "other"])
def test_a_failure_keeps_what_another_wrote_meanwhile(run, other):
    with pytest.raises(KeyboardInterrupt), databases.writing(Settings(), "default"):
        run("query", "CREATE ()", "--project", other)
        raise KeyboardInterrupt
    assert projects() == [other]
    assert rows(run, "MATCH (n) RETURN count(n) AS n", "--project", other) == [{"n": 1}]


def test_a_failure_keeps_what_another_is_about_to_write_to(run):
    failing = databases.writing(Settings(), "default")
    failing.__enter__()
    with databases.writing(Settings(), "default") as project:
        failing.__exit__(ValueError, ValueError(), None)
        project.query("CREATE ()")
    assert rows(run, "MATCH (n) RETURN count(n) AS n") == [{"n": 1}]


@pytest.mark.parametrize("command", ["query", "shell"])
@pytest.mark.parametrize("founded", [False, True])
def test_load_csv_needs_a_directory_from_the_option_or_the_settings(run, command, founded):
    if founded:
        run("init")
    Path("in").mkdir()
    Path("in/a.csv").write_text("x\ny\n")
    text = "LOAD CSV FROM 'a.csv' AS row RETURN count(*) AS n"
    arguments = [command, "-", "--format", "csv"]
    if founded or command == "shell":
        assert "--import-dir" in run(*arguments, input=text, status=1).stderr
        assert run(*arguments, "--import-dir", "in", input=text).stdout.split() == ["n", "2"]
    Path("graphdb.toml").write_text('import_dir = "in"')
    run(*arguments, input="LOAD CSV FROM 'a.csv' AS row CREATE (:Row {x: row[0]})")
    assert rows(run, "MATCH (r:Row) RETURN r.x AS x ORDER BY x") == [{"x": "x"}, {"x": "y"}]
