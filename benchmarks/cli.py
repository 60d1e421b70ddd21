"""The command line."""

import os
import sys
import tempfile
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from time import monotonic

import click
import msgspec

from benchmarks import air_routes, machine, ontology, social
from benchmarks.bench import Bench
from benchmarks.effort import QUICK, Effort
from benchmarks.engines import ENGINES, GRAPHDB, Engine
from benchmarks.parts import readers, reads, scale, start_up, writes
from benchmarks.report import page
from benchmarks.results import Results
from benchmarks.workload import Workload

READS = ("social", "air-routes", "ontology")
PARTS = (*READS, "writes", "start-up", "readers", "scale")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(
    epilog="Example: python -m benchmarks --keep bench --workloads social --queries prefix "
    "--warm-only"
)
@click.option("--workloads", metavar="A,B", help=f"Some of: {', '.join(PARTS)}.")
@click.option(
    "--queries",
    metavar="A,B",
    help=f"Some queries, or of the writes: {', '.join(writes.NAMES)}. A wrong name lists them all.",
)
@click.option("--engines", metavar="A,B", help=f"Some of: {', '.join(ENGINES)}.")
@click.option(
    "--warm-only", is_flag=True, help="Time only the warm reads, by default of all three."
)
@click.option("--explain", is_flag=True, help="Print graphdb's plans, and time nothing.")
@click.option("--quick", is_flag=True, help="Repeat little: good for the answers, not the times.")
@click.option(
    "--people",
    type=click.IntRange(min=100),
    default=100_000,
    show_default=True,
    help="The size of the social graph, with 20 follows for each person.",
)
@click.option(
    "--instances",
    type=click.IntRange(min=1100),
    default=1_000_000,
    show_default=True,
    help="The size of the ontology workload.",
)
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
@click.option("--reload", is_flag=True, help="With --keep, load graphdb's databases afresh.")
@click.option("--save", type=_FILE, help="Write the results to this JSON file.")
@click.option("--report", type=_FILE, help="Measure nothing, and report what --save wrote here.")
@click.option("--publish", is_flag=True, help="Rewrite the figures and chart of the docs.")
def main(
    workloads: str | None,
    queries: str | None,
    engines: str | None,
    warm_only: bool,
    explain: bool,
    quick: bool,
    people: int,
    instances: int,
    cap: float,
    keep: Path | None,
    reload: bool,
    save: Path | None,
    report: Path | None,
    publish: bool,
) -> None:
    """Run graphdb and its peers in turn on the same data, and print Markdown tables.

    $AIR_ROUTES names the directory of the air-routes graph's nodes.csv and edges.csv.
    The exit status is 1 if an engine fails or the answers differ.
    """
    if report:
        _finish(_read(report), publish)
        return
    parts = _chosen(workloads, PARTS, "--workloads") or (READS if warm_only else PARTS)
    names = [GRAPHDB.name] if explain else _chosen(engines, ENGINES, "--engines") or ENGINES
    results = Results(machine.describe(), {})
    _find_engines((ENGINES[name] for name in names), results)
    graphs = _workloads(parts, people, instances, results)
    known = [query.name for graph in graphs.values() for query in graph.queries]
    chosen = _chosen(queries, dict.fromkeys([*known, *writes.NAMES]), "--queries")
    effort = replace(QUICK if quick else Effort(), cap=cap)
    start = monotonic()

    def say(step: str) -> None:
        minutes, seconds = divmod(int(monotonic() - start), 60)
        click.echo(f"{minutes:2}:{seconds:02} {step}", err=True)

    with ExitStack() as stack:
        root = keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="benchmark-")))
        bench = Bench(root, effort, results, say, chosen, warm_only, reload)
        if explain:
            _explain(bench, [graphs[part] for part in parts if part in graphs])
            return
        for part in parts:
            _measure(bench, part, graphs, people)
            bench.ledger.settle(results.verdict)
            # After each part, so that an interrupted run keeps what it has.
            if save:
                save.write_bytes(msgspec.json.format(msgspec.json.encode(results)))
    _finish(results, publish)


def _measure(bench: Bench, part: str, graphs: dict[str, Workload], people: int) -> None:
    if part in graphs:
        reads.measure(bench, graphs[part])
    elif part == "writes":
        writes.measure(bench, people)
    elif part == "start-up":
        start_up.measure(bench, graphs["social"])
    elif part == "readers":
        readers.measure(bench, graphs["social"])
    elif part == "scale":
        scale.measure(bench, people)


def _finish(results: Results, publish: bool) -> None:
    click.echo(page.printout(results))
    if results.verdict.disagreements or results.failures:
        click.echo("Error: an engine failed or the answers differ; see Answers.", err=True)
        sys.exit(1)
    if publish:
        try:
            page.publish(results, page.PAGE)
        except (OSError, ValueError) as error:
            raise click.ClickException(str(error)) from None


def _read(path: Path) -> Results:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Results)
    except (OSError, msgspec.DecodeError) as error:
        raise click.ClickException(f"can't read the results in {path}: {error}") from None


def _chosen(given: str | None, known: Collection[str], option: str) -> list[str] | None:
    """The names in a list with commas, in their known order."""
    if given is None:
        return None
    names = [name.strip() for name in given.split(",")]
    for name in names:
        if name not in known:
            raise click.BadParameter(f"{name!r} is none of {', '.join(known)}", param_hint=option)
    return [name for name in known if name in names]


def _find_engines(engines: Iterable[Engine], results: Results) -> None:
    for engine in engines:
        try:
            results.versions[engine.name] = metadata.version(engine.distribution)
        except metadata.PackageNotFoundError:
            needs = f" (it needs {engine.needs})" if engine.needs else ""
            results.skipped.append(f"{engine.title} is left out, as it is not installed{needs}.")
    if not results.versions:
        raise click.ClickException("no engine to run; try: pip install -e '.[bench]'")


def _workloads(
    parts: Collection[str], people: int, instances: int, results: Results
) -> dict[str, Workload]:
    found = [social.workload(people), ontology.workload(instances)]
    if "air-routes" in parts:
        if source := os.environ.get("AIR_ROUTES"):
            try:
                found.append(air_routes.workload(Path(source)))
            except OSError as error:
                raise click.ClickException(f"AIR_ROUTES: {error}") from None
        else:
            results.skipped.append(
                "Air routes is left out: set AIR_ROUTES to the directory of its nodes.csv and "
                "edges.csv."
            )
    return {workload.name: workload for workload in found}


def _explain(bench: Bench, workloads: Iterable[Workload]) -> None:
    for workload in workloads:
        queries = [query for query in workload.queries if bench.wants(query.name)]
        if not queries or not bench.load(workload, [GRAPHDB]):
            continue
        with bench.attempt(GRAPHDB, "EXPLAIN"), bench.worker(GRAPHDB, workload) as worker:
            for query in queries:
                read = query.call(GRAPHDB.name, *query.parameters("warm", 1))[-1]
                [(_, rows)] = worker.run([(read._replace(text=f"EXPLAIN {read.text}"),)])
                plan = "\n".join(str(row[0]) for row in rows)
                heading = f"### {workload.name} {query.name}"
                click.echo(f"{heading}\n\n```text\n{read.text}\n\n{plan}\n```\n")
    if bench.results.failures:
        raise click.ClickException("\n".join(bench.results.failures))
