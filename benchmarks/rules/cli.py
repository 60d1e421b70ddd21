"""The command line."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

import click

from benchmarks import machine
from benchmarks.markdown import head, row
from benchmarks.rules import commits, graphs, suggestions

_THRESHOLDS = 0.9, 0.3
_BANDS = 0, 0.1, 0.3, 0.6, 0.9, 1


@click.command(epilog="Example: python -m benchmarks.rules --only suggestions --seeds 1")
@click.option("--only", type=click.Choice(["suggestions", "commits"]), help="Run one part.")
@click.option("--seeds", type=click.IntRange(min=1), default=5, show_default=True)
@click.option("--people", type=click.IntRange(min=100), default=3000, show_default=True)
@click.option("--instances", type=click.IntRange(min=100), default=1_000_000, show_default=True)
@click.option("--repeats", type=click.IntRange(min=1), default=2000, show_default=True)
def main(only: str | None, seeds: int, people: int, instances: int, repeats: int) -> None:
    """Measure suggestions, learning and enforcement, and print Markdown tables.

    $AIR_ROUTES names the directory of the air-routes graph's nodes.csv and edges.csv.
    """
    click.echo(machine.describe())
    if only != "commits":
        sources = [graphs.workplaces(people)]
        if folder := os.environ.get("AIR_ROUTES"):
            try:
                sources.insert(0, graphs.air_routes(Path(folder)))
            except OSError as error:
                raise click.ClickException(f"AIR_ROUTES: {error}") from None
        else:
            click.echo("Air routes is left out, as AIR_ROUTES is not set.")
        _suggestions(sources, seeds)
    if only != "suggestions":
        _commits(instances, repeats)


def _suggestions(sources: list[graphs.Source], seeds: int) -> None:
    head("Graph", "`min_confidence`", "graphdb", "Common neighbours", "Learning ÷ import")
    outcomes: dict[str, list[tuple[float, bool]]] = {}
    for source in sources:
        for threshold in _THRESHOLDS:
            trials = []
            for seed in range(seeds):
                with _scratch() as directory:
                    trials.append(suggestions.trial(source, seed, threshold, directory))
            ratio = median(each.learning_seconds / each.import_seconds for each in trials)
            rates = [each.hit_rate for each in trials], [each.baseline for each in trials]
            row(source.title, threshold, *map(_spread, rates), f"{ratio:.1f}")
            outcomes.setdefault(source.title, [o for each in trials for o in each.outcomes])
    head("Confidence", *(f"{a} to {b}" for a, b in pairwise(_BANDS)))
    for title, found in outcomes.items():
        bands = ([hit for c, hit in found if a < c <= b] for a, b in pairwise(_BANDS))
        row(title, *(f"{mean(hits):.0%}" if hits else "none suggested" for hits in bands))


def _commits(instances: int, repeats: int) -> None:
    with _scratch() as directory:
        commits.build(directory, instances)
        head("Commit", "Durable", "`sync=False`")
        for title, write in commits.WRITES.items():
            pairs = (
                commits.medians(directory, instances, write, s, repeats) for s in (True, False)
            )
            row(title, *(f"{b / a - 1:+.0%} on {a * 1e6:.0f} µs" for a, b in pairs))


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as directory:
        yield Path(directory)


def _spread(rates: list[float]) -> str:
    return f"{mean(rates):.1%} ({100 * min(rates):.1f} to {100 * max(rates):.1f})"
