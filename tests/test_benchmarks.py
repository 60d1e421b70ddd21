"""The benchmark at a tiny size, for its answers. No time is looked at."""

import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks import answers, cli, social
from benchmarks.results import Answer

PEERS = [name for name in ("ladybug", "grafeo") if find_spec(name)]
WORKLOAD = social.workload(200)

needs_a_peer = pytest.mark.skipif(
    not PEERS, reason="neither ladybug nor grafeo is installed: pip install -e '.[bench]'"
)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return ["--people", "200", "--quick", "--keep", str(tmp_path_factory.mktemp("benchmark"))]


def run_with(monkeypatch, tiny, text, *options):
    """Run one query, which graphdb gets as `text`."""
    query = replace(WORKLOAD.queries[0], dialects={"graphdb": text})
    monkeypatch.setattr(social, "workload", lambda people: replace(WORKLOAD, queries=[query]))
    return CliRunner().invoke(cli.main, [*tiny, "--warm-only", *options])


@needs_a_peer
def test_the_engines_agree_on_every_query(monkeypatch, tiny):
    # A new process for each query and engine would take most of the time.
    monkeypatch.setattr(cli, "QUICK", replace(cli.QUICK, new_processes=0))
    result = CliRunner().invoke(cli.main, tiny)
    assert result.exit_code == 0, result.stdout
    assert "The engines agree" in result.stdout
    assert "Not checked" not in result.stdout
    assert len(WORKLOAD.queries) == 13
    assert all(f"| {query.title} " in result.stdout for query in WORKLOAD.queries)


@needs_a_peer
def test_the_command_reports_three_times_for_a_query(tiny):
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", *tiny, "--queries", "in-degree"],
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("| top three by in-degree ") == 3
    assert "failed" not in done.stdout


@needs_a_peer
def test_a_wrong_answer_fails_the_run(monkeypatch, tiny):
    wrong = "MATCH (p:Person {id: $id}) RETURN p.name, p.age + 1"
    result = run_with(monkeypatch, tiny, wrong, "--engines", f"graphdb,{PEERS[0]}")
    assert result.exit_code == 1
    assert f"graphdb and {PEERS[0].title()} disagree on lookup" in result.stdout


def test_an_error_fails_the_run(monkeypatch, tiny):
    result = run_with(monkeypatch, tiny, "MATCH (", "--engines", "graphdb")
    assert result.exit_code == 1
    assert "graphdb failed at lookup, warm: QueryError" in result.stdout


def test_a_slow_call_is_stopped_at_the_cap(monkeypatch, tiny):
    endless = "MATCH (:Person {id: $id})-[r:FOLLOWS*30]->() WHERE r[9].since = 0 RETURN count(*)"
    result = run_with(monkeypatch, tiny, endless, "--engines", "graphdb", "--cap", "0.2")
    assert result.exit_code == 0
    assert "> 0.2 s" in result.stdout
    assert "Not checked, as no two engines answered: lookup." in result.stdout


def test_explain_prints_the_plans_of_the_chosen_queries(tiny):
    result = CliRunner().invoke(cli.main, [*tiny, "--explain", "--queries", "core,prefix"])
    assert result.exit_code == 0
    assert result.stdout.count("```text") == 8


@pytest.mark.parametrize(
    ("one", "other", "ordered", "agree"),
    [
        ([(1,), (None,)], [(None,), (1,)], False, True),
        ([(1,), (2,)], [(2,), (1,)], True, False),
        ([(1,), (1,)], [(1,)], False, False),
        ([(1,)], [(1, 2)], False, False),
        ([(1,)], [(1.0,)], False, False),
        ([(["a", "b"],)], [(["b", "a"],)], False, True),
        ([([],)], [(None,)], False, False),
        ([(0.1 + 0.2,)], [(0.3,)], False, True),
        ([(0.300001,)], [(0.3,)], False, False),
    ],
)
def test_what_counts_as_the_same_answer(one, other, ordered, agree):
    found = answers.difference(Answer({}, one, ordered), Answer({}, other, ordered))
    assert (found is None) == agree
