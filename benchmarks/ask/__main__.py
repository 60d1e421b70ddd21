"""Puts each question to the configured model, and compares its rows with the reference query's."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

import click

import graphdb
import graphdb.code
from benchmarks.ask.questions import AIR_ROUTES, SHOP
from graphdb.assistant.client import ChatModel, configured
from graphdb.assistant.drafting import draft
from graphdb.browsing import queries

_SHOP = Path(__file__).parents[2] / "examples" / "shop"


def is_right(rows: Sequence[Sequence[Any]], expected: Sequence[Sequence[Any]]) -> bool:
    """Whether some of the columns hold just the expected rows, in any order and however often."""

    def cells(rows: Sequence[Sequence[Any]], columns: Sequence[int]) -> set[str]:
        return {
            repr([round(float(v), 6) if type(v) in (int, float) else v for v in picked])
            for picked in ([row[at] for at in columns] for row in rows)
        }

    width = len(expected[0])
    wanted = cells(expected, range(width))
    choices = permutations(range(len(rows[0]) if rows else 0), width)
    return any(cells(rows, columns) == wanted for columns in choices)


def _tally(db: graphdb.Project, model: ChatModel, questions: Sequence[tuple[str, str]]) -> str:
    counts = Counter[str]()
    for question, reference in questions:
        attempts, found, warnings = draft(db, question, model)
        right = found is not None and is_right(found.rows, queries.run(db, reference).rows)
        for outcome, holds in ("ran", found is not None), ("right", right):
            counts[f"{outcome} at first"] += holds and len(attempts) == 1
            counts[f"{outcome} after repair"] += holds
        record = {"question": question, "right": right, "attempts": attempts, "warnings": warnings}
        click.echo(json.dumps(record), err=True)
    return f"of {len(questions)}: " + ", ".join(f"{n} {what}" for what, n in sorted(counts.items()))


@click.command(help=__doc__)
@click.option(
    "--air-routes",
    envvar="AIR_ROUTES",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The directory with nodes.csv and edges.csv.  [default: $AIR_ROUTES]",
)
def main(air_routes: Path) -> None:
    model = configured()
    with graphdb.temporary() as env:
        db = env.project()
        db.import_csv(air_routes / "nodes.csv", air_routes / "edges.csv")
        click.echo(f"Air routes, {_tally(db, model, AIR_ROUTES)}")
    with graphdb.temporary() as env:
        db = env.project()
        graphdb.code.index(db, _SHOP)
        click.echo(f"Shop, {_tally(db, model, SHOP)}")


if __name__ == "__main__":
    main()
