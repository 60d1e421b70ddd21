"""What only a real process shows: signals, pipes, terminals and imports."""

import os
import pty
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import graphdb

needs_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def finish(process, text=None):
    out, err = process.communicate(text, timeout=60)
    return process.returncode, out, err


def test_ctrl_c_is_one_line_and_leaves_nothing(spawn):
    os.mkfifo("pipe")
    process = spawn(
        "import", "pipe", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    with open("pipe", "w"):  # Returns once the command is reading.
        process.send_signal(signal.SIGINT)
    assert finish(process) == (130, "", "Error: interrupted\n")
    assert os.listdir() == ["pipe"]


def test_a_closed_pipe_ends_quietly(run, spawn):
    run("init")
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("query", "RETURN 1", stdout=writer)
    os.close(writer)
    assert finish(process) == (141, None, "")


@needs_dev_full
def test_a_write_is_reported_even_if_its_rows_can_not_be(spawn):
    with open("/dev/full", "w") as full:
        outcome = finish(spawn("query", "CREATE () RETURN 1", stdout=full))
    assert outcome == (1, None, "Nodes created: 1\nError: No space left on device\n")


@needs_dev_full
def test_a_log_that_fills_up_is_one_warning(run):
    Path("graphdb.toml").write_text('log_path = "/dev/full"')
    warning, created = run("init").stderr.splitlines()
    assert warning.startswith("Warning: can't write the log at /dev/full")
    assert created == "Created a database at .graphdb"


def test_csv_that_can_not_be_encoded(run, spawn, monkeypatch):
    run("init")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    status, _, err = finish(spawn("query", "RETURN '\\u00e9' AS v", "--format", "csv"))
    assert status == 1
    assert err.startswith("Error: can't write '\\xe9' as ascii; set PYTHONIOENCODING")


def test_a_bug_is_one_line_with_its_traceback_in_the_log(run, monkeypatch):
    Path("graphdb.toml").write_text('log_path = "log"')
    monkeypatch.setattr(graphdb, "parse_query", lambda text: 1 / 0, raising=False)
    (line,) = run("query", "RETURN 1", status=1).stderr.splitlines()
    assert line.startswith("Error: internal error, ZeroDivisionError")
    assert "Traceback" in Path("log").read_text()


def test_import_from_stdin(spawn, sample):
    process = spawn("import", "-", "nodes.csv", stdin=subprocess.PIPE)
    status, _, err = finish(process, Path("edges.csv").read_text())
    assert status == 0
    assert err.startswith("Imported 2 nodes, 1 relationship")


def test_a_terminal_gets_a_progress_bar(spawn, sample, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    process = spawn("import", *sample, stderr=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as stream, suppress(OSError):  # Linux ends with EIO.
        while data := stream.read(4096):
            shown += data
    assert finish(process)[:2] == (0, "")
    assert b"Importing" in shown
    assert b"Imported 2 nodes" in shown


def test_a_simple_query_imports_neither_rich_nor_numpy(run, spawn):
    run("init")
    status, _, err = finish(spawn("query", "RETURN 1", python=["-X", "importtime"]))
    assert status == 0
    assert {"rich", "numpy"}.isdisjoint(line.split()[-1] for line in err.splitlines())
