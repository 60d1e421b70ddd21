"""Deleting many instances at once must leave what deleting them one by one does."""

import random

import pytest

import graphdb
from graphdb.instances import writer

NODES = "MATCH (n) OPTIONAL MATCH (n)-[:Parent]->(p) RETURN n.i, labels(n), properties(n), p.i"
PAIRS = "MATCH (a)-[r]->(b) RETURN a.i, type(r), b.i, properties(r)"
VALUES = [1, 2.5, "a", "long " * 100, [1, 2], True, None]


def fill(db, seed):
    chance, count = random.Random(seed), 700
    with db.bulk() as bulk:
        nodes = bulk.create_instances(
            [chance.choice([["A"], ["B"], ["A", "B"], []]) for _ in range(count)],
            {"i": range(count), "v": chance.choices(VALUES, k=count), "same": [0] * count},
        )
        bulk.add_relationships("Child", [nodes[i // 3] for i in range(1, count)], nodes[1:])
        for label in "R", "S":
            # The first two are hubs, with parallel pairs and loops.
            starts, ends = (chance.choices([*nodes, *nodes[:2] * 300], k=1500) for _ in "se")
            bulk.add_relationships(label, starts, ends, {"w": chance.choices(VALUES, k=1500)})


@pytest.mark.parametrize("doomed", ["n.i % 2 = 0", "n.i % 7 > 0", "n.i > 1", "true"])
def test_it_leaves_the_same_graph(doomed, monkeypatch):
    outcomes = []
    for many in 1, 10**9:
        monkeypatch.setattr(writer, "MANY", many)
        with graphdb.temporary() as env:
            fill(db := env.project(), doomed)
            db.query("MATCH (n:A)-[:R]->(m) RETURN sum(m.i)")
            stats = db.query(
                f"MATCH (n) SET n.touched = n.i WITH n WHERE {doomed} DETACH DELETE n, n"
            ).stats
            assert env.check().ok
            rows = (sorted(map(repr, db.query(query))) for query in (NODES, PAIRS))
            outcomes.append((stats, *rows))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0]["nodes_deleted"] >= 350
