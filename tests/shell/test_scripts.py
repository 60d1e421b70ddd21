import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import graphdb
from graphdb.cli import main
from graphdb.cli.shell.commands import COMMANDS


def count(env):
    return env.project().query("MATCH (n) RETURN count(n)").scalar()


def test_a_script_as_a_file_or_piped(script):
    text = "\ufeff// one; two\r\nCREATE ({a: 'x;y'});\r\n:format csv\r\nMATCH (n) RETURN n.a, $p"
    Path("s.cypher").write_bytes(text.encode())
    assert script(text, "--param", "p=1").stdout == 'n.a,$p\n"x;y",1\n'
    assert script("", "s.cypher", "--param", "p=1").stdout.count("x;y") == 2


def test_it_stops_at_the_first_error_and_gives_its_place(script, other):
    result = script("CREATE ();\n\n/* */ RETURN\n  x;\nCREATE ();", status=1)
    assert "Error: standard input, line 4, column 3: " in result.stderr
    assert count(other) == 1
    assert "line 2, column 18: " in script("\nRETURN 1; RETURN x", status=1).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n:comit", "line 2: there is no command ':comit'; did you mean ':commit'?"),
        ("\\q", "did you mean ':exit'?"),
        (":format jsn", "did you mean 'json'?"),
        (":limit 0", "above zero"),
        (":begin now", "takes no argument"),
        (":source", "expected :source FILE"),
        (":source nowhere", "can't read nowhere: No such file"),
        (":commit", "no transaction is open"),
        (":begin\n:begin", "open already"),
        (":begin\n:use x", ":commit or :rollback first"),
        (":param x", "expected a name and a value"),
        (":param x Ada", "a string needs quotes"),
        (":param x 1 +", "incomplete"),
        (":describe 7", "there is no instance 7"),
        (":tree Nothing", "nothing is named 'Nothing'"),
        ("RETURN 'a;", "no closing quote"),
        ("RETURN 1;\nRETURN 'é'".encode("cp1252"), "line 2: a script must be UTF-8"),
        ("RETURN 1".encode("utf-16"), "line 1: a script must be UTF-8"),
    ],
)
def test_mistakes(script, text, message):
    assert message in script(text, status=1).stderr


@pytest.mark.parametrize("end", ["", "RETURN 1 / 0;\n:commit", ":exit"])
def test_an_unfinished_transaction_is_rolled_back(script, other, end):
    assert "rolled back" in script(f":begin\nCREATE ();\n{end}", status=1).stderr
    assert count(other) == 0


def test_transactions_and_the_ontology(script):
    result = script(
        ":begin\nCREATE CLASS Car;\nCREATE (:Car);\nALTER CLASS Car SET wheels = 4;\n:rollback\n"
        ":begin; CREATE (:Car); :commit;\nMATCH (c:Car) RETURN c.wheels",
        "--format=csv",
    )
    assert result.stdout == "c.wheels\n4\n"
    assert "won't undo" in result.stderr


def test_a_commit_that_fails_says_that_it_rolled_back(script, other):
    other.project().query("CREATE CONSTRAINT FOR (c:Car) REQUIRE c.vin IS NOT NULL")
    assert "rolled back" in script(":begin\nCREATE (:Car);\n:commit", status=1).stderr
    assert count(other) == 0


def test_only_a_write_creates(script):
    reads = "MATCH (n) RETURN n; SHOW CLASSES; :tree\n:param a 1\n:begin\nRETURN 1;\n:commit\n"
    assert "there is no database at .graphdb" in script(reads).stderr
    script("CREATE ({a: 1 / 0})", status=1)
    script(":begin\nCREATE ();\n:rollback")
    assert not Path(".graphdb").exists()
    result = script(f":use depot\nCREATE ();\n:use depo\n{reads}CREATE CLASS Car")
    assert "there is no project 'depo'; did you mean 'depot'?" in result.stderr
    with graphdb.open(".graphdb") as env:
        assert env.projects() == ["depot"]


def test_a_renamed_project_stays_in_use(script, other):
    script(":use a\nCREATE (); ALTER PROJECT a RENAME TO b; CREATE ()")
    assert other.projects() == ["b"]


def test_a_write_that_ctrl_c_was_too_late_for_is_not_called_cancelled(script, other, monkeypatch):
    query = graphdb.Project.query

    def interrupted_at_the_end(*arguments):
        query(*arguments)
        raise KeyboardInterrupt

    other.project()
    monkeypatch.setattr(graphdb.Project, "query", interrupted_at_the_end)
    assert "may have taken effect" in script("CREATE ()", status=1).stderr


def test_readonly(script, other):
    other.project().query("CREATE ()")
    text = ":begin\nMATCH (n) RETURN count(n);\n:commit\nCREATE CLASS Car"
    result = script(text, "--readonly", status=1)
    assert "(1 row)" in result.stdout and "line 4" in result.stderr and "read-only" in result.stderr
    assert "no database" in script("", "--readonly", "--db=missing", status=1).stderr


def test_parameters(script):
    text = ":param a => 1 + 1\n:param b $a * 2;\n:param {c: [$b],\n`d e`: ';'}\n:param f: -1\n"
    rows = json.loads(script(text + ":param // all", "--format=json").stdout)
    values = {row["name"]: row["value"] for row in rows}
    assert values == {"a": 2, "b": 4, "c": [4], "d e": ";", "f": -1}


def test_odd_arguments_are_answered_safely(other):
    arguments = ["''", "``", "`", "'", "{", "}", "$", "// a", "/* a */", "/*", "#", "9" * 30, "²"]
    arguments += ["a =>", "a => 1, 2", "a *", "{a: 1} // b", "{a: 1}.a", "~nobody", "\x1b[2J"]
    for name in (each.name for each in COMMANDS.values() if each.argument):
        for argument in arguments:
            result = CliRunner().invoke(main, ["shell"], f":{name} {argument}")
            assert "internal error" not in result.output and "\x1b" not in result.output


def test_sources_nest_but_do_not_loop(script):
    Path("sub").mkdir()
    Path("sub/a").write_text("RETURN 1;\n:source b\n")
    Path("sub/b").write_text("\n\n:source ../sub/a\n")
    assert script(":source sub/a", status=1).stderr.splitlines()[-3:] == [
        "Error: sub/b, line 3: sub/../sub/a is running already, so this would never end",
        "Sourced from sub/a, line 2.",
        "Sourced from standard input, line 1.",
    ]


def test_a_limit_is_said_and_spares_the_writes(script, other):
    result = script(":limit 2\nUNWIND [1, 2, 3] AS i CREATE () RETURN i", "--format=csv")
    assert result.stdout == "i\n1\n2\n"
    assert "(first 2 of 3 rows; :limit off shows all)" in result.stderr
    assert count(other) == 3


def test_an_endless_result_is_stopped_even_in_a_transaction(script, other, monkeypatch):
    monkeypatch.setattr("graphdb.cli.shell.interpreter.MOST_COUNTED", 10)
    other.project().query("UNWIND range(1, 300) AS i CREATE ()")
    text = ":limit 1\n:begin\nMATCH (a), (b), (c), (d) RETURN a;\nCREATE ();\n:commit"
    assert "first 1 of many more rows" in script(text).stdout
    assert count(other) == 301


def test_help_and_the_manual_cover_each_command(script, pytestconfig):
    listing, manual = script("help").stdout, (pytestconfig.rootpath / "docs/shell.md").read_text()
    for name in COMMANDS:
        assert f":{name}" in listing and f"| `:{name}" in manual
    assert "any Cypher expression" in script(":help :param\nquit\nRETURN x").stdout


def test_a_piped_script_runs_as_it_arrives_without_prompt_toolkit():
    command = [sys.executable, "-X", "importtime", "-m", "graphdb", "shell", "--format=jsonl"]
    with (
        open("imports", "w") as log,
        subprocess.Popen(command, stdin=-1, stdout=-1, stderr=log, text=True) as process,
    ):
        print("RETURN 1 AS a;", file=process.stdin, flush=True)
        assert process.stdout.readline() == '{"a": 1}\n'
    imports = Path("imports").read_text()
    assert "shell.session" in imports and "prompt_toolkit" not in imports


@pytest.mark.parametrize("end", ["", ";", " // done\n"])
def test_a_command_after_a_forgotten_semicolon_does_not_become_a_label(script, other, end):
    alone = [name for name, each in COMMANDS.items() if not each.argument[:1].isalpha()]
    for name in [*alone, "quit"]:
        result = script(f"\nCREATE (n) SET n:A\n:{name}{end}", status=1)
        assert f"line 2: this statement needs a semicolon before :{name}," in result.stderr
    assert count(other) == 0


def test_labels_may_still_start_a_line(script, other):
    script("CREATE (n\n:commit\n{a: '\n:exit\n'}) SET n\n:Commit\n:`exit`\n:user")
    ((labels, text),) = other.project().query("MATCH (n) RETURN labels(n), n.a")
    assert (set(labels), text) == ({"commit", "Commit", "exit", "user"}, "\n:exit\n")
