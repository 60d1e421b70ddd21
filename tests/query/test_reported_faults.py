"""Kinds of fault that other engines have had, and reported cases from the file CYPHER_CASES."""

import json
import os
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("every_way")

FILE = os.environ.get("CYPHER_CASES")
SKIPPED = pytest.param(None, marks=pytest.mark.skip(reason="CYPHER_CASES is not set"))
CASES = json.loads(Path(FILE).read_text(encoding="utf-8")) if FILE else [SKIPPED]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case and case["kind"])
def test_case(db, case):
    for statement in case["setup"]:
        db.query(statement)
    rows = [list(row) for row in db.query(case["query"], case["params"])]
    arrange = list if case["ordered"] else lambda rows: sorted(rows, key=repr)
    assert arrange(rows) == arrange(case["rows"])


KINDS = {
    "a pattern that can't match gives no rows, not an error": (
        "MATCH (a:Room) WHERE NOT (a)<-[:UNHEARD]-(:Nobody) RETURN count(a)",
        [(3,)],
    ),
    "rows are counted after a label is set": ("MATCH (r:Room) SET r:Lit RETURN count(*)", [(3,)]),
    "an unwound map's fields survive a MERGE": (
        "UNWIND [{n: 1, more: {lamp: 2}}, {n: 7, more: {lamp: 3}}] AS row "
        "MERGE (r:Room {n: row.n}) SET r += row.more, r.copy = row.n RETURN r.lamp, r.copy",
        [(2, 1), (3, 7)],
    ),
    "an unwound map's field filters inline": (
        "UNWIND [{n: 2}, {n: null}, {}] AS row MATCH (r:Room {n: row.n}) RETURN r.n",
        [(2,)],
    ),
    "an aggregate of no rows is one row": (
        "MATCH (r:Room) WITH r WHERE r.n = 99 RETURN count(r), sum(r.size), min(r.n)",
        [(0, 0, None)],
    ),
    "one relationship never fills two places": (
        "MATCH ()-[:DOOR]->(r)<-[:DOOR]-() RETURN r.n, count(*)",
        [(2, 2)],
    ),
    "a self-loop is a step of a longer path": (
        "MATCH p = ({n: 1})-[:DOOR*]->() RETURN length(p) ORDER BY length(p)",
        [(1,), (2,)],
    ),
    "a path of no steps still tests its far end": (
        "MATCH (a)-[:DOOR*0..]->(b:Hall) RETURN a.n, b.n",
        [(1, 1)],
    ),
    "the null row of a leading OPTIONAL MATCH is filtered like any": (
        "OPTIONAL MATCH (a:Attic) WITH a WHERE a.n = a.n OR a IS NOT NULL RETURN 1",
        [],
    ),
    "integers compare exactly, however large": (
        "UNWIND [9223372036854775807, -9223372036854775808, 9223372036854775806] AS n "
        "CREATE ({big: n}) WITH count(*) AS made "
        "MATCH (x) WHERE x.big < 9223372036854775807 RETURN x.big > 0 AS up ORDER BY x.big",
        [(False,), (True,)],
    ),
    "a range of the index holds one type": ("MATCH (r) WHERE r.n >= 2 RETURN r.n", [(2,)]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_kind_of_fault(db, kind):
    db.query(
        "CREATE (:Room:Hall {n: 1})-[:DOOR]->(b:Room {n: 2}), (b)-[:DOOR]->(b), "
        "(:Room {n: '3'}), ({n: true}), ({n: [5]})"
    )
    text, rows = KINDS[kind]
    assert list(db.query(text)) == rows
