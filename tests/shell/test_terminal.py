"""The shell as a person meets it."""

import re
import shutil
from pathlib import Path

import pytest

import graphdb
from tests.shell.terminal import CTRL_C, CTRL_D, UP

IN_TRANSACTION = "default (transaction)>"
MANY_ROWS = "UNWIND range(1, 5000) AS i RETURN i;"


def assert_nothing_is_held(env):
    db = env.project()
    db.query("CREATE ({mass: 1})")
    env.query("ALTER ATTRIBUTE mass TYPE INTEGER")  # This waits for all writers.
    env.query("ALTER ATTRIBUTE mass TYPE ANY")
    # A snapshot would keep freed pages from reuse, and the file would grow with each commit.
    (file,) = Path(".graphdb/projects").glob("*/data.mdb")
    before = file.stat().st_blocks
    for number in range(200):
        db.query("MATCH (n) SET n.mass = $number", {"number": number})
    assert (file.stat().st_blocks - before) * 512 < 200 * 4096


def test_editing_completion_and_history(terminal):
    shell = terminal()
    shell.enter(":tree Projects", "1 node")
    assert not Path(".graphdb").exists()
    with graphdb.open(".graphdb") as env:
        env.project().query("CREATE (:`Cargo bike` {name: '東京[b]\\u001b[2J', n: 7})")
    shell.type("MATCH (b\r:Car")
    shell.shows("Cargo bike  class")
    shell.type("\t")
    shell.shows("... :`Cargo bike`")
    row = next(y for y, line in enumerate(shell.screen.display) if "MATCH" in line)
    assert shell.screen.buffer[row][len("default> ")].fg == "blue"
    shell.enter(") RETURN b.name, b.n;", "1 row")
    assert "b.name         │ b.n\n───────────────┼────\n東京[b]\\x1b[2J │   7\n" in shell.text
    assert re.search(r"\(1 row, [\d.]+ m?s\)", shell.text)
    shell.enter(":hlep", "did you mean ':help'?")
    shell.type(CTRL_D)
    assert shell.status() == 0
    assert Path("state/graphdb/history").stat().st_mode & 0o777 == 0o600

    shell = terminal()
    shell.type(UP)
    shell.shows(":hlep")
    shell.enter(UP, "東京")


def test_a_transaction_survives_errors_and_ctrl_c(terminal, other, monkeypatch):
    monkeypatch.setenv("GRAPHDB_HISTORY", "/dev/null/unwritable")
    db = other.project()
    db.query("UNWIND range(1, 300) AS i CREATE (:N {i: i})")
    shell = terminal()
    shell.enter(":begin\rCREATE (:Kept);", "Nodes created: 1", IN_TRANSACTION)
    with pytest.raises(graphdb.BusyError):
        db.query("CREATE ()")
    shell.enter("CREATE (:Kept {a: 1 / 0});", "Error", IN_TRANSACTION)
    shell.type(
        "RETURN 6 * 7; CREATE (:Kept) WITH 1 AS x MATCH (a:N), (b:N), (c:N), (d:N) "
        "WHERE a.i + b.i + c.i + d.i < 0 RETURN count(*);\r"
    )
    shell.shows("(1 row")
    shell.type(CTRL_C)
    shell.shows("Cancelled; the transaction is still open")
    shell.idle(IN_TRANSACTION)
    shell.type("half typed" + CTRL_C)
    shell.shows("half typed\n" + IN_TRANSACTION)
    shell.enter(":commit", "Committed")
    assert len(db.instances("Kept")) == 1
    assert_nothing_is_held(other)

    shell.enter(":begin\rCREATE (:Kept);", "Nodes created: 1", IN_TRANSACTION)
    shell.enter("exit", "a transaction is open", IN_TRANSACTION)
    shell.type(CTRL_D)
    assert shell.status() == 0 and "Rolled back" in shell.text
    assert len(db.instances("Kept")) == 1


@pytest.mark.skipif(not shutil.which("less"), reason="less is not installed")
def test_less_takes_over_from_a_missing_pager(terminal, other, monkeypatch):
    monkeypatch.setenv("PAGER", "no-such-pager")
    other.project()
    shell = terminal()
    shell.type(MANY_ROWS + "\r")
    shell.shows("q to quit")
    assert_nothing_is_held(other)
    shell.type("q")
    shell.shows("(first 1,000 of 5,000 rows")
    shell.idle()


def test_the_users_pager_and_ctrl_c_in_it(terminal, other, monkeypatch):
    monkeypatch.setenv("PAGER", "sh -c 'tail -n 2; exec sleep 600'")
    monkeypatch.setenv("NO_COLOR", "1")
    shell = terminal(columns=40)
    shell.enter("RETURN reduce(s = '', i IN range(1, 30) | s + 'word ') AS text;", "1 row")
    assert shell.text.count("word word word word word word word word\n") == 3
    shell.enter(":begin\rCREATE (:Kept);", "Nodes created", IN_TRANSACTION)
    shell.type(f":limit off\r{MANY_ROWS}\r")
    shell.shows("5000\n(5,000 rows")
    shell.type(CTRL_C)
    shell.idle(IN_TRANSACTION)
    shell.enter(":commit", "Committed")
    assert len(other.project().instances("Kept")) == 1
    assert not re.search(r"\x1b\[(\d+;)*[349]\d[;m]", shell.raw)


def test_ctrl_c_while_rows_are_written(terminal, monkeypatch):
    monkeypatch.setenv("PAGER", "")
    shell = terminal()
    shell.type(":begin\r:limit off\r:format jsonl\rUNWIND range(1, 50000) AS i RETURN i;\r")
    shell.shows('{"i": ')
    shell.type(CTRL_C)
    shell.shows("Cancelled; the transaction is still open")
    shell.idle(IN_TRANSACTION)
    assert '{"i": 50000}' not in shell.raw


def test_a_dumb_terminal(terminal, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    shell = terminal()
    shell.enter("UNWIND range(1, 50) AS i\rRETURN i;", "50 rows")
    shell.enter(":use depot", "depot>", "depot>")
    shell.type(":quit\r")
    assert shell.status() == 0
    assert "\x1b" not in shell.raw
