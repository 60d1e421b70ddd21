"""The benchmark at a tiny size, for its answers. No measured time is looked at."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from benchmarks import answers, cli, social
from benchmarks.report import page
from benchmarks.report.targets import targets
from benchmarks.results import QueryTimes, Readers, Reads, Results, Timing, WriteTimes
from benchmarks.social import writes
from benchmarks.workload import Reach

PEERS = [name for name in ("ladybug", "grafeo") if find_spec(name)]
WORKLOAD = social.workload(100)

needs_a_peer = pytest.mark.skipif(
    not PEERS, reason="neither ladybug nor grafeo is installed: pip install -e '.[bench]'"
)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    keep = str(tmp_path_factory.mktemp("benchmark"))
    return ["--people", "100", "--instances", "1500", "--quick", "--keep", keep]


@pytest.fixture
def air_routes(tmp_path, monkeypatch):
    """A made-up graph in the form of the real one."""
    draw = random.Random(1).randrange
    nodes = [
        "~id,~label,code:string,desc:string,runways:int,longest:int,elev:int,city,lat:double",
        "0,version,1.0,Made up,,,,,",
        "40,country,AA,Here,,,,,",
        "41,country,BB,There,,,,,",
        "42,continent,NA,North,,,,,",
    ]
    edges = ["~id,~from,~to,~label,dist:int"]
    for n in range(1, 31):
        sizes = f"{draw(1, 4)},{draw(4000, 13000)},{draw(3000)}"
        nodes.append(f'{n},airport,A{n},"Field, no. {n}",{sizes},Città {n % 7},{draw(90)}.5')
        edges += [f"0,{40 + n % 2},{n},contains,", f"0,42,{n},contains,"]
        others = {draw(1, 31) for _ in range(5)} - {n}
        edges += [f"0,{n},{other},route,{draw(100, 7000)}" for other in sorted(others)]
    for name, lines in ("nodes.csv", nodes), ("edges.csv", edges):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    monkeypatch.setenv("AIR_ROUTES", str(tmp_path))


def run(*arguments):
    return CliRunner().invoke(cli.main, list(map(str, arguments)), catch_exceptions=False)


def run_with(monkeypatch, tiny, text, *options):
    """Run one query, which graphdb gets as `text`."""
    query = replace(WORKLOAD.queries[0], dialects={"graphdb": text})
    monkeypatch.setattr(social, "workload", lambda people: replace(WORKLOAD, queries=[query]))
    return run(*tiny, "--workloads", "social", "--warm-only", *options)


@needs_a_peer
def test_the_engines_agree_on_every_workload(monkeypatch, tiny, air_routes, tmp_path):
    # A new process for each query and engine would take most of the time.
    monkeypatch.setattr(cli, "QUICK", replace(cli.QUICK, new_processes=0))
    saved = tmp_path / "results.json"
    result = run(*tiny, "--save", saved)
    assert result.exit_code == 0, result.stdout

    results = json.loads(saved.read_text())
    assert results["verdict"]["compared"] > 500
    assert results["verdict"]["unchecked"] == {}
    queries = {name: reads["queries"] for name, reads in results["reads"].items()}
    assert {name: len(asked) for name, asked in queries.items()} == {
        "social": 13,
        "air-routes": 13,
        "ontology": 10,
    }
    for query in chain(*queries.values()):
        assert list(query["warm"]) == ["graphdb", *PEERS]
        assert query["after_commit"]
    assert list(results["writes"]) == ["import", "commit", "mix", "merge"]
    assert results["start_up"] and results["readers"] and results["scale"]
    assert run("--report", saved).stdout == result.stdout


@needs_a_peer
def test_a_first_run_shows_whether_it_used_arrays(tiny, tmp_path):
    saved = tmp_path / "results.json"
    options = ["--workloads", "social", "--queries", "lookup", "--save", str(saved)]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", *tiny, *options],
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    [query] = json.loads(saved.read_text())["reads"]["social"]["queries"]
    assert list(query["first"]) == ["graphdb", PEERS[0]]
    assert query["first_used_arrays"] is False


@needs_a_peer
def test_a_wrong_answer_fails_the_run(monkeypatch, tiny):
    wrong = "MATCH (p:Person {id: $id}) RETURN p.name, p.age + 1"
    result = run_with(monkeypatch, tiny, wrong, "--engines", f"graphdb,{PEERS[0]}")
    assert result.exit_code == 1
    assert f"graphdb and {PEERS[0].title()} disagree on social lookup" in result.stdout


@pytest.mark.skipif("ladybug" not in PEERS, reason="ladybug is not installed")
def test_a_different_final_state_fails_the_run(monkeypatch, tiny):
    # Ladybug's typed column makes a float of the score.
    monkeypatch.setattr(writes, "_CREATE", "CREATE (:Person {id: $id, score: 1})")
    options = ["--workloads", "writes", "--queries", "commit", "--engines", "graphdb,ladybug"]
    result = run(*tiny, *options)
    assert result.exit_code == 1
    assert "disagree on writes commit" in result.stdout


def test_an_error_fails_the_run(monkeypatch, tiny):
    result = run_with(monkeypatch, tiny, "MATCH (", "--engines", "graphdb")
    assert result.exit_code == 1
    assert "graphdb failed at social lookup, warm: QueryError" in result.stdout


def test_an_answer_without_a_peer_is_not_called_checked(monkeypatch, tiny):
    result = run_with(monkeypatch, tiny, WORKLOAD.queries[0].text, "--engines", "graphdb")
    assert "Not checked, as no peer answered: social lookup (20)." in result.stdout
    assert "match the peers'" not in result.stdout


def test_a_slow_call_is_stopped_at_the_cap(monkeypatch, tiny):
    endless = "MATCH (:Person {id: $id})-[r:FOLLOWS*30]->() WHERE r[9].since = 0 RETURN count(*)"
    result = run_with(monkeypatch, tiny, endless, "--engines", "graphdb", "--cap", "0.2")
    assert result.exit_code == 0
    assert "> 0.2 s" in result.stdout


def test_air_routes_is_left_out_with_the_reason(monkeypatch, tiny):
    monkeypatch.delenv("AIR_ROUTES", raising=False)
    result = run(*tiny, "--workloads", "air-routes")
    assert result.exit_code == 0
    assert "set AIR_ROUTES" in result.stdout
    assert result.stdout.count("not measured") == 10


def test_explain_prints_the_plans_of_the_chosen_queries(tiny):
    result = run(*tiny, "--explain", "--workloads", "social", "--queries", "lookup,prefix")
    assert result.exit_code == 0
    assert result.stdout.count("```text") == 2


def made_up(*ours):
    """Results in which the best peer takes a second for each query."""
    peers = {"ladybug": Timing(5), "grafeo": Timing(1)}
    queries = [
        QueryTimes(f"q{n}", f"a < {n}", Reach.POINT, {"graphdb": timing, **peers})
        for n, timing in enumerate(ours)
    ]
    results = Results("A machine", dict.fromkeys(["graphdb", *peers], "1"))
    results.reads = {name: Reads(name, "", True, queries) for name in ("social", "air-routes")}
    return results


def verdicts(results):
    return [line.split("|")[-2].strip() for line in targets(results).splitlines()[2:]]


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ([Timing(0.05), Timing(1.4)], "met"),
        ([Timing(0.01), Timing(1.6)], "**missed**"),
        ([Timing(0.3), Timing(0.4)], "**missed**"),
        ([Timing(0.01), Timing(0.2, capped=True)], "not measured"),
    ],
)
def test_warm_reads_need_both_the_mean_and_the_worst(ours, verdict):
    assert verdicts(made_up(*ours))[0] == verdict


def test_each_target_has_its_own_limit():
    results = made_up(Timing(0.1))
    del results.reads["air-routes"]
    times = {"graphdb": Timing(0.9), "ladybug": Timing(1), "grafeo": Timing(0.001)}
    results.writes = {name: WriteTimes(name, times) for name in ("import", "commit", "merge")}
    results.start_up = {"graphdb": Timing(1.6), "ladybug": Timing(1)}
    results.readers = Readers(100, 185, 1.9)
    assert verdicts(results) == [
        "met (partial run)",
        *["not measured"] * 3,
        *["met", "met", "**missed**", "**missed**", "not measured", "met"],
    ]


def test_publishing_rewrites_only_the_figures(tmp_path):
    copy = tmp_path / "performance.md"
    text = page.PAGE.read_text(encoding="utf-8")
    copy.write_text(text, encoding="utf-8")
    page.publish(made_up(Timing(0.25), Timing(2)), copy)
    published = copy.read_text(encoding="utf-8")
    assert "A machine" in published
    assert published.partition(page.START)[0] == text.partition(page.START)[0]
    assert published.partition(page.END)[2] == text.partition(page.END)[2]
    labels = [element.text for element in ElementTree.parse(tmp_path / "performance.svg").iter()]
    assert {"a < 0", "4.00x", "2.00x"} <= set(labels)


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
    assert (answers.difference(one, other, ordered) is None) == agree
