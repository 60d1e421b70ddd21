"""The command line."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import click

import graphdb
from benchmarks import machine
from benchmarks.code import commands, subjects
from benchmarks.code.commands import Timed
from benchmarks.code.probe import HOPS, IMPACT
from benchmarks.markdown import head, row


@click.command(epilog="Example: python -m benchmarks.code django-6.1 --name QuerySet.filter")
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--graphify",
    envvar="GRAPHIFY",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The graphify command, in a virtual environment of its own.  [default: $GRAPHIFY]",
)
@click.option("--name", "names", multiple=True, help="A symbol to ask about, beside the hubs.")
@click.option("--repeats", type=click.IntRange(min=1), default=3, show_default=True)
@click.option("--warm", type=click.IntRange(min=1), default=9, show_default=True)
def main(
    source: Path, graphify: Path | None, names: tuple[str, ...], repeats: int, warm: int
) -> None:
    """Index copies of SOURCE, change files, ask about the graph, and print Markdown tables.

    Each figure is the median of --repeats processes. A warm one is that of --warm further calls.
    """
    click.echo(machine.describe())
    if graphify is None:
        click.echo("graphify is left out, as neither --graphify nor GRAPHIFY is set.")
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        tree, database = Path(scratch, source.resolve().name), Path(scratch, "database")
        ours, theirs = [], []
        for _ in range(repeats):  # In turns, so that a slow spell of the machine falls on both.
            if graphify:
                _copy(source, tree)
                command = graphify.absolute(), "extract", tree, "--code-only"
                theirs.append(commands.timed(command, Path(scratch)))
            _copy(source, tree)
            shutil.rmtree(database, ignore_errors=True)
            ours.append(_index(tree, database))
        head("Run, whole process", "Seconds", "÷ our full index", "Peak memory")
        if theirs:
            _run("`graphify extract --code-only`", theirs, ours)
        _run("Full index", ours, ours)
        _run("Nothing changed", [_index(tree, database) for _ in range(repeats)], ours)
        with graphdb.open(database, readonly=True) as env:
            files = subjects.files(env.project())
            cases = list(subjects.cases(env.project(), names))
        for title, path in files.items():
            runs = [_change(tree, database, path, turn) for turn in range(repeats)]
            _run(f"A new function in a {title} file, `{path}`", runs, ours)
        _questions(database, cases, repeats, warm)


def _copy(source: Path, tree: Path) -> None:
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(source, tree, symlinks=True)


def _index(tree: Path, database: Path) -> Timed:
    return commands.python("graphdb", "code", "index", tree, "--db", database)


def _change(tree: Path, database: Path, path: str, turn: int) -> Timed:
    name = f"added_by_the_benchmark_{turn}"
    with graphdb.open(database, readonly=True) as env:
        callee = subjects.function_in(env.project(), path)
    with (tree / path).open("a", encoding="utf-8") as file:
        file.write(f"\n\ndef {name}():\n    return {callee}()\n")
    run = _index(tree, database)
    with graphdb.open(database, readonly=True) as env:
        if not graphdb.code.ask(env.project(), "callees", f"{path}:{name}"):
            raise click.ClickException(f"the new call in {path} is not in the graph")
    return run


def _run(title: str, runs: list[Timed], full: list[Timed]) -> None:
    seconds, whole = (median(each.seconds for each in some) for some in (runs, full))
    row(title, f"{seconds:.2f}", f"{seconds / whole:.3f}", _megabytes(runs))


def _questions(database: Path, cases: Sequence[tuple[str, ...]], repeats: int, warm: int) -> None:
    head("Question", "Rows", "First call, ms", "Warm, ms", "Whole command, ms", "Peak memory")
    for case in cases:
        words = [*case, "--depth", str(HOPS)] if case[0] == IMPACT else ["ask", *case]
        probes = [
            json.loads(commands.python("benchmarks.code.probe", database, warm, *case).output)
            for _ in range(repeats)
        ]
        runs = [commands.python("graphdb", "code", *words, "--db", database) for _ in probes]
        times = (
            median(seconds[0] for _, seconds in probes),
            median(each for _, seconds in probes for each in seconds[1:]),
            median(each.seconds for each in runs),
        )
        cells = (f"{each * 1000:.0f}" for each in times)
        row(f"`{' '.join(words)}`", f"{probes[0][0]:,}", *cells, _megabytes(runs))


def _megabytes(runs: list[Timed]) -> str:
    return f"{max(each.peak for each in runs) / 1e6:.0f} MB"
