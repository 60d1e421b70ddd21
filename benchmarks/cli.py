"""The command line."""

import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import click

from benchmarks import answers, social
from benchmarks.engines import ENGINES, GRAPHDB, Engine
from benchmarks.measure import QUICK, Effort, Measurement
from benchmarks.process import EngineError, TooSlowError, Worker
from benchmarks.report import Report
from benchmarks.store import Store
from benchmarks.workload import Workload

QUERY_NAMES = [query.name for query in social.workload(100).queries]


@click.command(
    epilog="Example: python -m benchmarks --people 10000 --queries core,prefix --warm-only"
)
@click.option(
    "--people",
    type=click.IntRange(min=100),
    default=100_000,
    show_default=True,
    help="The size of the graph, with 20 follows for each person.",
)
@click.option("--engines", metavar="A,B", help=f"Some of: {', '.join(ENGINES)}.")
@click.option(
    "--queries",
    metavar="A,B",
    help=f"Some of: {', '.join(QUERY_NAMES)}. `core` is the first seven.",
)
@click.option("--explain", is_flag=True, help="Print graphdb's plans, and time nothing.")
@click.option("--warm-only", is_flag=True, help="Leave out the first runs and the commits.")
@click.option("--quick", is_flag=True, help="Repeat little: good for the answers, not the times.")
@click.option(
    "--cap",
    type=click.FloatRange(min=0, max=86_400, min_open=True),
    default=Effort.cap,
    show_default=True,
    help="Stop a call after this many seconds.",
)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep the data and the loaded databases here, and use those of an earlier run.",
)
def main(
    people: int,
    engines: str | None,
    queries: str | None,
    explain: bool,
    warm_only: bool,
    quick: bool,
    cap: float,
    keep: Path | None,
) -> None:
    """Run graphdb and its peers in turn on the same data, and print Markdown tables.

    The exit status is 1 if an engine fails or the answers differ.
    """
    workload = _narrowed(social.workload(people), queries)
    effort = replace(QUICK if quick else Effort(), cap=cap, warm_only=warm_only)
    names = _chosen(engines, ENGINES, "--engines")
    versions = _installed([GRAPHDB] if explain else [ENGINES[name] for name in names])

    with ExitStack() as stack:
        root = keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="benchmark-")))
        store = Store(root, workload)
        if explain:
            _explain(workload, store, versions[GRAPHDB], cap)
            return
        runs = [
            Measurement(engine, version, workload, store, effort, _say).run()
            for engine, version in versions.items()
        ]

    verdict = answers.check(runs)
    click.echo(Report(workload, effort, runs, verdict).markdown())
    if verdict.disagreements or any(run.failures for run in runs):
        _say("Error: an engine failed or the answers differ; see the end of the report.")
        sys.exit(1)


def _say(message: str) -> None:
    click.echo(message, err=True)


def _chosen(given: str | None, known: Iterable[str], option: str) -> list[str]:
    """The names in a list with commas, in their known order. No list means all."""
    known = list(known)
    names = known if given is None else [name.strip() for name in given.split(",")]
    for name in names:
        if name not in known:
            raise click.BadParameter(f"{name!r} is none of {', '.join(known)}", param_hint=option)
    return [name for name in known if name in names]


def _narrowed(workload: Workload, given: str | None) -> Workload:
    names = _chosen(given, ["core", *(query.name for query in workload.queries)], "--queries")
    queries = [
        query
        for query in workload.queries
        if query.name in names or (query.core and "core" in names)
    ]
    return replace(workload, queries=queries)


def _installed(engines: Iterable[Engine]) -> dict[Engine, str]:
    """The version of each engine that can run."""
    versions = {}
    for engine in engines:
        try:
            versions[engine] = metadata.version(engine.distribution)
        except metadata.PackageNotFoundError:
            needs = f" (it needs {engine.needs})" if engine.needs else ""
            _say(f"{engine.title} is left out, as it is not installed{needs}.")
    if not versions:
        raise click.ClickException("no engine to run; try: pip install -e '.[bench]'")
    return versions


def _explain(workload: Workload, store: Store, version: str, cap: float) -> None:
    try:
        if not store.kept(GRAPHDB, version):
            store.load(GRAPHDB, version)
        with Worker(GRAPHDB, store.database(GRAPHDB), cap) as worker:
            for query in workload.queries:
                [(_, rows)] = worker.run(f"EXPLAIN {query.text}", query.calls("first", 1))
                plan = "\n".join(str(row[0]) for row in rows)
                click.echo(f"### {query.title}\n\n```text\n{query.text}\n\n{plan}\n```\n")
    except (EngineError, TooSlowError) as error:
        raise click.ClickException(f"graphdb failed: {error}") from None
