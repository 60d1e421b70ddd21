"""The rules benchmark, for its answers. No measured time is looked at."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.rules import cli, graphs, suggestions
from graphdb import Implied, Related, Step

FOLDER = os.environ.get("AIR_ROUTES")


def patterns(trial):
    return [(proposal.cls, *proposal.pattern) for proposal in trial.proposals]


def test_the_command(monkeypatch):
    monkeypatch.delenv("AIR_ROUTES", raising=False)
    sizes = ["--people", "100", "--instances", "100", "--repeats", "2", "--seeds", "1"]
    result = CliRunner().invoke(cli.main, sizes, catch_exceptions=False)
    assert result.exit_code == 0 and "Air routes is left out" in result.output
    assert result.output.count("| Workplaces |") == 3 and result.output.count("µs") == 6


def test_workplaces(tmp_path_factory):
    """Seeds are pooled: one hides too few pairs of so small a graph to tell two rankings apart."""
    source = graphs.workplaces(300)
    trials = [suggestions.trial(source, n, 0.9, tmp_path_factory.mktemp("trial")) for n in range(3)]
    lives_at_work = Implied("LIVES_IN", [Step("WORKS_AT"), Step("LOCATED_IN")])
    assert all(("Person", lives_at_work) in patterns(trial) for trial in trials)
    assert sum(trial.hit_rate for trial in trials) > sum(trial.baseline for trial in trials) > 0


@pytest.mark.skipif(not FOLDER, reason="set AIR_ROUTES to air-routes' nodes.csv and edges.csv")
def test_air_routes(tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "HIDDEN", 0.005)  # A twentieth of the benchmark's, for time.
    trial = suggestions.trial(graphs.air_routes(Path(FOLDER)), 0, 0.9, tmp_path)
    assert ("airport", Implied("route", [Step("route", incoming=True)])) in patterns(trial)
    one_country = Related("contains", "country", min=1, max=1, incoming=True)
    assert ("airport", one_country) in patterns(trial)
    assert trial.hit_rate > trial.baseline > 0
