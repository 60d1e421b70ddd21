"""The statements of the writes workload, which runs on the social graph."""

from dataclasses import dataclass
from random import Random

from benchmarks.workload import Call, call_of

_CREATE = "CREATE (:Person {id: $id, name: $name, age: $age})"
_MERGE = "UNWIND $rows AS row MERGE (p:Person {id: row.id}) SET p.name = row.name, p.age = row.age"
_MIXED_READS = (
    "MATCH (p:Person {id: $id}) RETURN p.name, p.age",
    "MATCH (a:Person {id: $id})-[:FOLLOWS]->(b:Person) RETURN b.name, b.age",
)
_MIXED_WRITES = (
    "MATCH (p:Person {id: $id}) SET p.age = $age",
    "MATCH (a:Person {id: $id}), (b:Person {id: $other}) CREATE (a)-[:FOLLOWS {since: 2026}]->(b)",
)

# Between them they show all that the writes change.
STATE = (
    "MATCH (p:Person) RETURN p.id AS id, p.name, p.age, p.score ORDER BY id",
    "MATCH (a:Person)-[f:FOLLOWS]->(b:Person) WHERE f.since = 2026 "
    "RETURN a.id AS follower, b.id AS followed ORDER BY follower, followed",
)


@dataclass(frozen=True)
class Writes:
    """Each method gives the calls of one round, which are the same for every engine."""

    people: int

    def commits(self, count: int, number: int) -> list[Call]:
        ids = range(self.people + number * count, self.people + (number + 1) * count)
        return [call_of(_CREATE, {"id": id, "name": f"New {id}", "age": id % 60}) for id in ids]

    def mix(self, count: int, number: int) -> list[Call]:
        """Nine reads and a write, over and over. The next read asks about what was written."""
        random, calls = Random(number), []
        person, kind = 0, 0
        for place in range(count):
            if place % 10:
                person, kind = random.randrange(self.people), random.randrange(2)
            texts = _MIXED_WRITES if place % 10 == 9 else _MIXED_READS
            params = {"id": person, "other": random.randrange(self.people), "age": place % 60}
            calls.append(call_of(texts[kind], params))
        return calls

    def merge(self, number: int) -> list[Call]:
        """As many rows as there are people, in no order. Half are new."""
        random, half = Random(number), self.people // 2
        start = 10 * self.people + number * half
        ids = [*random.sample(range(self.people), self.people - half), *range(start, start + half)]
        random.shuffle(ids)
        rows = [{"id": id, "name": f"Merged {number} {id}", "age": id % 60} for id in ids]
        return [call_of(_MERGE, {"rows": rows})]
