"""Graphs with a relationship that runs both ways, as Gremlin CSV, with some of its pairs hidden."""

import csv
import random
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

HIDDEN = 0.1

Pair = tuple[str, str]


@dataclass(frozen=True)
class Source:
    title: str
    relationship: str
    nodes: list[list[str]]  # With the header, which starts ~id, ~label.
    edges: list[list[str]]  # Likewise: ~id, ~from, ~to, ~label.

    def pairs(self) -> list[Pair]:
        ends = (row[1:3] for row in self.edges[1:] if row[3] == self.relationship)
        return sorted({(min(each), max(each)) for each in ends})

    def hide(self, seed: int) -> set[Pair]:
        pairs = self.pairs()
        return set(random.Random(seed).sample(pairs, round(HIDDEN * len(pairs))))

    def write(self, directory: Path, hidden: set[Pair]) -> list[Path]:
        """Each node also has its ~id as the value `source_id`."""
        nodes = [[*self.nodes[0], "source_id:string"], *([*row, row[0]] for row in self.nodes[1:])]
        edges = [
            row
            for row in self.edges
            if row[3] != self.relationship or (min(row[1:3]), max(row[1:3])) not in hidden
        ]
        files = [directory / "nodes.csv", directory / "edges.csv"]
        for path, rows in zip(files, (nodes, edges), strict=True):
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        return files


def air_routes(directory: Path) -> Source:
    tables = []
    for name in "nodes.csv", "edges.csv":
        with (directory / name).open(encoding="utf-8", newline="") as file:
            tables.append(list(csv.reader(file)))
    return Source("Air routes", "route", *tables)


def workplaces(people: int) -> Source:
    """People work at sites of uneven size, and 95% live in their site's city.

    Each gets to know six others: colleagues, friends' friends and well-known strangers.
    """
    draw = random.Random(0)
    persons = [f"p{n}" for n in range(people)]
    sites = [f"s{n}" for n in range(max(2, people // 25))]
    cities = [f"c{n}" for n in range(max(2, people // 250))]
    city_of = {site: draw.choice(cities) for site in sites}
    sizes = [1 / (rank + 10) for rank in range(len(sites))]
    site_of = dict(zip(persons, draw.choices(sites, sizes, k=people), strict=True))
    staff: dict[str, list[str]] = {site: [] for site in sites}
    links = [(site, city, "LOCATED_IN") for site, city in city_of.items()]
    for person, site in site_of.items():
        staff[site].append(person)
        home = city_of[site] if draw.random() < 0.95 else draw.choice(cities)
        links += [(person, site, "WORKS_AT"), (person, home, "LIVES_IN")]
    friends: dict[str, list[str]] = {person: [] for person in persons}
    fame = list(accumulate(1 / (rank + 5) for rank in range(people)))
    for person in persons * 6:
        chance = draw.random()
        if chance < 0.4:
            other = draw.choice(staff[site_of[person]])
        elif chance < 0.8 and friends[person]:
            other = draw.choice(friends[draw.choice(friends[person])])
        else:
            [other] = draw.choices(persons, cum_weights=fame)
        if other != person and other not in friends[person]:
            friends[person].append(other)
            friends[other].append(person)
            links += [(person, other, "KNOWS"), (other, person, "KNOWS")]
    classes = {"Person": persons, "Site": sites, "City": cities}
    nodes = [[key, cls] for cls, keys in classes.items() for key in keys]
    edges = [[f"e{number}", *link] for number, link in enumerate(links)]
    headers = ["~id", "~label"], ["~id", "~from", "~to", "~label"]
    return Source("Workplaces", "KNOWS", [headers[0], *nodes], [headers[1], *edges])
