"""How long a search and a context take in a large repository."""

from __future__ import annotations

import random
import statistics
import time

import click

import graphdb
from graphdb.code import context, index, search

_DOCSTRINGS = "MATCH (f:Function) WHERE size(f.docstring) > 60 RETURN f.docstring AS t ORDER BY t"


@click.command(epilog="Example: python -m benchmarks.code.latency django")
@click.argument("source", type=click.Path(exists=True, file_okay=False))
@click.option("--tasks", type=click.IntRange(min=1), default=30, show_default=True)
def main(source: str, tasks: int) -> None:
    """Index SOURCE, and time each call with a seeded sample of its docstrings as texts."""
    with graphdb.temporary() as env:
        db = env.project()
        index(db, source)
        texts = [text for (text,) in db.query(_DOCSTRINGS)]
        texts = random.Random(0).sample(texts, min(tasks, len(texts)))
        if not texts:
            raise click.ClickException(f"no function in {source} has a docstring to ask with")
        click.echo("| Time, ms | Median | Most |\n|---|---|---|")
        for name, call, given in (
            ("A three-hop `context`", context, texts),
            ("`search`", search, texts),
            ("`context` of a word that is in no name or docstring", context, ["zzyzx"] * 3),
        ):
            times = []
            for text in given:
                start = time.perf_counter()
                call(db, text)
                times.append((time.perf_counter() - start) * 1000)
            click.echo(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} |")


if __name__ == "__main__":
    main()
