"""The social workload: people who follow each other, live in cities and have interests."""

import zlib
from functools import partial
from pathlib import Path

from benchmarks.social import graph
from benchmarks.social.queries import reads
from benchmarks.workload import Params, Workload, Write


def workload(people: int) -> Workload:
    def followed_newcomer(number: int, read: Params) -> Params:
        # Next to the person asked about, so that a stale cache gives a wrong answer.
        follower = read.get("id", number % people)
        return {"id": follower, "new": people + number, "name": f"Newcomer {number}", "age": 70}

    return Workload(
        name="social",
        title="Social",
        summary=(
            f"{people:,} people, {people * graph.FOLLOWS_EACH:,} follows with a skewed in-degree, "
            f"{graph.CITIES} cities and {graph.INTERESTS} interests"
        ),
        key=f"social-{people}-{zlib.crc32(Path(graph.__file__).read_bytes()):08x}",
        tables=graph.TABLES,
        generate=partial(graph.generate, people),
        queries=reads(people),
        disturbance=Write(
            "MATCH (a:Person {id: $id}) "
            "CREATE (a)-[:FOLLOWS {since: 2025}]->(:Person {id: $new, name: $name, age: $age})",
            followed_newcomer,
        ),
    )
