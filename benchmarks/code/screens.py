"""How long the questions about navigation take on many screens, beside listing their links."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, permutations, product
from pathlib import Path

import click

import graphdb
from graphdb import code

_LINKS = "MATCH (a:Screen)-[r:NAVIGATES_TO]->(b) RETURN a.name, b.name, r.confidence"
_WIDTH = 10


def shapes(count: int) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    every = list(permutations(range(count), 2))
    layers = [range(at, min(at + _WIDTH, count)) for at in range(0, count, _WIDTH)]
    down = [step for near, far in pairwise(layers) for step in product(near, far)]
    yield "a ring", [(at, (at + 1) % count) for at in range(count)]
    yield "layers, both ways", down + [(b, a) for a, b in down]
    yield "a tenth of all pairs", random.Random(0).sample(every, len(every) // 10)
    yield "all pairs", every


def _seconds(run: Callable[[], object]) -> float:
    run()
    start = time.process_time()
    run()
    return time.process_time() - start


@click.command(help=__doc__)
@click.option("--screens", default=200, show_default=True, type=click.IntRange(min=2 * _WIDTH))
def main(screens: int) -> None:
    print("| Shape | Links | Listing them | `critical_paths` | `all_screens` |")
    print("|---|--:|--:|--:|--:|")
    for shape, steps in shapes(screens):
        lines = [{"entity": "Screen", "qualified_name": f"s{at}"} for at in range(screens)]
        lines += [
            {"relationship": "NAVIGATES_TO", "from": f"s{a}", "to": f"s{b}"} for a, b in steps
        ]
        with graphdb.temporary() as env, tempfile.TemporaryDirectory() as directory:
            facts, db = Path(directory, "app.jsonl"), env.project()
            facts.write_text("\n".join(map(json.dumps, lines)))
            code.load(db, facts)
            listing = _seconds(partial(db.query, _LINKS))
            times = [_seconds(partial(code.ask, db, q)) for q in ("critical_paths", "all_screens")]
        cells = " | ".join(f"{each * 1000:,.0f} ms" for each in (listing, *times))
        print(f"| {shape} | {len(steps):,} | {cells} |")


if __name__ == "__main__":
    main()
