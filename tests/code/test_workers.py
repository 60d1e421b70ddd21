"""Parsing in other processes, and analyzers that fail."""

import os
import signal
import subprocess
import sys
import time

import pytest

from graphdb.code import index, parsing, workers

FILES = {f"m{i}.py": f"import m{i // 2}\ndef f(): m{i // 2}.f()\n" for i in range(40)}

# Run as each worker starts, to give it a parser with faults.
FAULTY = """
import os, sys
seconds, *sys.path = sys.argv[1:]
from graphdb.code import parsing, workers
real = parsing.load("python").parse
def parse(path, context, data):
    print("noise")
    if b"crash" in data: os.kill(os.getpid(), 9)
    if b"hang" in data: sum(range(10**15))
    if b"raise" in data: raise KeyError("x")
    return real(path, context, data)
parsing.load("python").parse = parse
workers.serve(float(seconds))
"""


@pytest.fixture
def started(monkeypatch):
    """The processes that are started, which they are for any number of files."""
    processes, real = [], subprocess.Popen

    def start(*arguments, **options):
        processes.append(real(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(workers, "FEW_BYTES", 2)
    monkeypatch.setattr(subprocess, "Popen", start)
    yield processes
    assert all(process.returncode is not None for process in processes)


def test_workers_give_what_this_process_does(repo, started, monkeypatch):
    repo.write(FILES | {"ast.py": "raise SystemExit", "msgspec.py": "raise SystemExit"})
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    repo.index(jobs=2)
    assert [process.returncode for process in started] == [-signal.SIGKILL] * 2
    monkeypatch.setattr(workers, "FEW_BYTES", 10**6)
    repo.edit({})


def test_a_file_that_kills_its_parser_costs_only_itself(repo, started, monkeypatch):
    monkeypatch.setattr(workers, "_START", FAULTY)
    monkeypatch.setattr(workers, "SECONDS", 0.7)
    repo.write(FILES | {f"{name}.py": f"# {name}" * 9 for name in ("crash", "hang", "raise")})
    for parsed in 43, 0:
        report = index(repo.db, repo.root, jobs=2)
        assert report.parsed == parsed
        assert list(map(str, report.problems)) == [
            "crash.py: not parsed: the parser crashed (Killed)",
            "hang.py: not parsed: the parser took more than 0.7 s",
            "raise.py: internal error, KeyError: 'x'",
        ]
    assert len(repo.names("Function")) == 40


@pytest.mark.parametrize("executable", ["", "/nowhere/python", "false"])
def test_without_an_interpreter_this_process_parses(repo, started, monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    assert len(repo.index(FILES).names("Function")) == 40


def test_an_interrupt_leaves_no_worker(repo, started):
    def interrupt(done, total):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(1)

    with pytest.raises(KeyboardInterrupt):
        repo.index(FILES, progress=interrupt)
    assert started and repo.facts() == set()


def test_a_host_needs_no_guard_on_its_main(repo, tmp_path):
    repo.write(FILES)
    (script := tmp_path / "host.py").write_text(
        "import sys, threading, graphdb, graphdb.code.workers\n"
        "graphdb.code.workers.FEW_BYTES = 2\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "print(graphdb.code.index(graphdb.temporary(), sys.argv[1]).files)\n"
    )
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    done = subprocess.run([sys.executable, script, repo.root], env=variables, capture_output=True)
    assert (done.stdout, done.stderr) == (b"40\n", b"")


def test_a_missing_library_is_reported_once(repo, tmp_path):
    repo.write({"a.go": "package a", "b.go": "package a", "a.py": "def f(): ..."})
    program = (
        "import sys, graphdb, graphdb.code.workers as w; sys.modules['tree_sitter'] = None\n"
        "w.IN_PROCESS.add('languages.go')\n"
        "report = graphdb.code.index(graphdb.temporary(), sys.argv[1])\n"
        "print(report.files, report.symbols, *report.problems, sep='\\n')"
    )
    output = subprocess.check_output([sys.executable, "-c", program, repo.root], text=True)
    files, symbols, problem = output.splitlines()
    assert (files, symbols) == ("3", "2")
    assert "tree_sitter" in problem and "graphdb-engine[code]" in problem


def test_a_failure_to_link_is_reported_and_made_good(repo, monkeypatch):
    repo.index(FILES).write({"m1.py": "def f(): f()"})
    with monkeypatch.context() as patch:
        patch.setattr(parsing.load("python"), "link", lambda job: 1 / 0)
        assert "ZeroDivisionError" in str(*index(repo.db, repo.root, jobs=2).problems)
    assert repo.edit({}).links("CALLS")
