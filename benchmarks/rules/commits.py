"""What one enforced rule adds to a small commit."""

import csv
import random
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import perf_counter

import graphdb

_CARS_A_MAKER = 999
_WARM_UP = 50

Write = Callable[[graphdb.Project, int, int], object]  # Given a car and a company.


def _by_methods(db: graphdb.Project, car: int, company: int) -> None:
    with db.transaction():
        db.add_relationship(db.create_instance("new", "Car"), "MADE_BY", company)


def _by_cypher(db: graphdb.Project, car: int, company: int) -> None:
    db.query(
        "MATCH (m) WHERE id(m) = $m CREATE (:Car {name: 'new'})-[:MADE_BY]->(m)", {"m": company}
    )


def _unrelated(db: graphdb.Project, car: int, company: int) -> None:
    db.set_value(car, "seats", company)


WRITES: dict[str, Write] = {
    "A new car and its maker, by methods": _by_methods,
    "The same in Cypher": _by_cypher,
    "A value that the rule doesn't read": _unrelated,
}


def build(directory: Path, instances: int) -> None:
    """Two databases of cars with one maker each: `plain`, and `ruled`, which enforces that."""
    companies = _companies(instances)
    nodes, edges = directory / "nodes.csv", directory / "edges.csv"
    with nodes.open("w", newline="") as file:
        csv.writer(file).writerow(["~id", "~label"])
        csv.writer(file).writerows(
            [n, "Car" if n >= companies else "Company"] for n in range(instances)
        )
    with edges.open("w", newline="") as file:
        csv.writer(file).writerow(["~from", "~to", "~label"])
        csv.writer(file).writerows(
            [n, n % companies, "MADE_BY"] for n in range(companies, instances)
        )
    with graphdb.open(directory / "plain", sync=False) as env:
        env.project().import_csv(nodes, edges)
    shutil.copytree(directory / "plain", directory / "ruled")
    with graphdb.open(directory / "ruled") as env:
        one_maker = graphdb.Related("MADE_BY", "Company", min=1, max=1)
        env.create_rule("cars have a maker", "Car", [one_maker], enforce=True)


def medians(
    directory: Path, instances: int, write: Write, sync: bool, commits: int
) -> tuple[float, float]:
    """Seconds without the rule and with it. The two take turns, and swap who goes first."""
    draw, companies = random.Random(0), _companies(instances)
    times: tuple[list[float], list[float]] = [], []
    with ExitStack() as stack:
        projects = [
            stack.enter_context(graphdb.open(directory / name, sync=sync)).project()
            for name in ("plain", "ruled")
        ]
        for number in range(_WARM_UP + commits):
            car, company = draw.randint(companies + 1, instances), draw.randint(1, companies)
            for side in (0, 1) if number % 2 else (1, 0):
                start = perf_counter()
                write(projects[side], car, company)
                times[side].append(perf_counter() - start)
    return median(times[0][_WARM_UP:]), median(times[1][_WARM_UP:])


def _companies(instances: int) -> int:
    return max(1, instances // (_CARS_A_MAKER + 1))
