"""What flow graphs and slices cost: `python -m benchmarks.code.flow SOURCE PART`."""

import ast
import os
import random
import warnings
from pathlib import Path
from statistics import median
from time import process_time

import click

import graphdb
from benchmarks import machine
from benchmarks.markdown import head, row
from graphdb import code
from graphdb.code.flow.statements import add_statements
from graphdb.code.python.parsing.outline import outline

_Directory = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(epilog="Example: python -m benchmarks.code.flow django django/db/models")
@click.argument("source", type=_Directory)
@click.argument("part", type=_Directory)
@click.option("--sample", type=click.IntRange(min=1), default=200, show_default=True)
def main(source: Path, part: Path, sample: int) -> None:
    """Build flow graphs for a sample of SOURCE's files, then index PART and slice some lines.

    Files without a function are left out. All times are CPU time.
    """
    click.echo(machine.describe())
    paths = [path for path in sorted(source.rglob("*.py")) if b"def " in path.read_bytes()]
    chosen = random.Random(0).sample(paths, min(sample, len(paths)))
    timed = [pair for path in chosen if (pair := _file(path))]
    head("CPU time, ms", "Cases", "Median", "95th percentile", "Most")
    _spread("A file's symbols", [symbols for symbols, _ in timed])
    _spread("A file's flow graphs", [flow for _, flow in timed])
    runs = [_part(part, statements, sample) for statements in (False, True)]
    head("Index of PART", "CPU seconds", "Entities", "Relationships")
    for title, cells in zip(("Plain", "`--statements`"), runs, strict=True):
        row(title, *cells)


def _file(path: Path) -> tuple[float, float] | None:
    """Seconds for the symbols and for the flow graphs. Each includes parsing."""
    data, start = path.read_bytes(), process_time()
    facts = outline(path.name, path.stem, data).facts
    if facts.problems:
        return None
    middle = process_time()
    with warnings.catch_warnings(action="ignore"):
        add_statements(facts, path.name, data, ast.parse(data), facts.entities[0].key)
    return middle - start, process_time() - middle


def _part(part: Path, statements: bool, sample: int) -> tuple[str, str, str]:
    with graphdb.temporary() as env:
        start, workers = process_time(), sum(os.times()[2:4])
        report = code.index(env, part, statements=statements, jobs=1)
        seconds = process_time() - start + sum(os.times()[2:4]) - workers
        if statements:
            query = """MATCH (s:Statement) WHERE s.statement_type <> 'exit'
            RETURN s.path, s.line ORDER BY s.path, s.line"""
            places, times = list(env.project().query(query)), []
            for path, line in random.Random(0).sample(places, min(sample, len(places))):
                start = process_time()
                code.slice(env, path, line)
                times.append(process_time() - start)
            _spread("A slice", times)
    return f"{seconds:.1f}", f"{report.stats['nodes_created']:,}", f"{report.relationships:,}"


def _spread(title: str, seconds: list[float]) -> None:
    if not seconds:
        raise click.ClickException("found no Python functions")
    figures = median(seconds), sorted(seconds)[len(seconds) * 95 // 100], max(seconds)
    row(title, str(len(seconds)), *(f"{each * 1000:.1f}" for each in figures))


if __name__ == "__main__":
    main()
