"""Random writes by every route, made in two projects of which only one has constraints.

The free one shows what the write would lead to. It must be refused exactly when that is wrong.
"""

import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb
from tests.api.support import Abort
from tests.storage.integrity import assert_sound

CONSTRAINTS = (
    "FOR (x:A) REQUIRE x.a IS UNIQUE",
    "FOR (x:C) REQUIRE (x.a, x.b) IS KEY",
    "FOR (x:A) REQUIRE x.b IS NOT NULL",
    "FOR ()-[x:R]-() REQUIRE (x.a, x.b) IS UNIQUE",
    "FOR ()-[x:R]-() REQUIRE x.b IS NOT NULL",
)
QUERIES = (
    "CREATE (:{label} {{a: $a, b: $b}})",
    "CREATE (n:{label}) SET n.a = $a, n.b = $b",
    "MERGE (n:{label} {{a: coalesce($a, 0)}}) SET n.b = $b",
    "MATCH (n) WHERE id(n) = $n SET n += {{a: $a, b: $b}}",
    "MATCH (n) WHERE id(n) = $n SET n = {{a: $a}}",
    "MATCH (n) WHERE id(n) = $n SET n:{label}",
    "MATCH (n) WHERE id(n) = $n REMOVE n:B",
    "MATCH (n) WHERE id(n) = $n DETACH DELETE n",
    "MATCH (n:{label}) SET n.a = 2 - n.a",
    "MATCH (n) WHERE id(n) = $n CREATE (n)-[:R {{a: $a, b: $b}}]->()",
    "MATCH (n)-[r:R]-() WHERE id(n) = $n SET r.a = $a",
    "MATCH (n)-[r:R]-() WHERE id(n) = $n REMOVE r.b",
    "MATCH (n)-[r:R]-() WHERE id(n) = $n DELETE r",
)
CALLS = ("create", "update", "classes", "connect", "import")

values = st.sampled_from([0, 1, 1.0, 2, None])
steps = st.tuples(
    st.sampled_from(QUERIES + CALLS), st.sampled_from("ABC"), st.integers(0, 9), values, values
)


def write(db, folder, route, label, position, a, b):
    nodes = sorted(node for (node,) in db.query("MATCH (n) RETURN id(n)"))
    node, both = nodes[position % len(nodes)] if nodes else None, {"a": a, "b": b}
    if route in QUERIES:
        db.query(route.format(label=label), {"n": node, **both})
    elif route == "import":
        cells = ",".join("" if value is None else str(value) for value in (a, b))
        (folder / "n.csv").write_text(f"~id,~label,a:double,b:double\n1,{label},{cells}\n")
        (folder / "e.csv").write_text(f"~from,~to,~label,a:double,b:double\n1,1,R,{cells}\n")
        db.import_csv(folder / "n.csv", *[folder / "e.csv"] * (position % 3))
    elif route == "create" or node is None:
        db.create_instance(None, label, values=both)
    elif route == "update":
        db.update_node_avps(node, both)
    elif route == "classes":
        db.set_classes(node, label)
    else:
        db.add_relationship(node, "R", node, values=both)


def is_valid(db):
    def held(label):
        return [(n.properties.get("a"), n.properties.get("b")) for n in db.instances(label)]

    def distinct(rows):
        return all(x != y or None in x for x, y in itertools.combinations(rows, 2))

    pairs = list(db.query("MATCH ()-[r:R]->() RETURN r.a, r.b"))
    return (
        distinct([(a,) for a, _ in held("A")])
        and distinct(held("C"))
        and all(None not in row for row in held("C"))
        and all(node["b"] is not None for node in db.instances("A"))
        and distinct(pairs)
        and all(b is not None for _, b in pairs)
    )


@settings(max_examples=60)
@given(st.lists(steps, min_size=10, max_size=30))
def test_a_write_is_refused_exactly_when_it_would_break_a_constraint(steps):
    with graphdb.temporary() as env, tempfile.TemporaryDirectory() as folder:
        env.set_value(env.create_class("B", env.create_class("A")), "b", 0)
        free, db = env.project("free"), env.project()
        for constraint in CONSTRAINTS:
            db.query(f"CREATE CONSTRAINT {constraint}")
        for step in steps:
            try:
                with free.transaction():
                    write(free, Path(folder), *step)
                    if not is_valid(free):
                        raise Abort
            except Abort:
                with pytest.raises(graphdb.ConstraintError):
                    write(db, Path(folder), *step)
            else:
                write(db, Path(folder), *step)
            assert is_valid(db)
        assert_sound(db)
