"""Variable-length and shortest paths, against a search that tries every trail."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb

NODES = 5
pairs = st.lists(st.tuples(st.integers(1, NODES), st.integers(1, NODES), st.booleans()), max_size=6)


def trails(edges, node, directed, used=()):
    yield node, used
    for number, (start, end, _) in enumerate(edges):
        ways = {(start, end)} if directed else {(start, end), (end, start)}
        for there in [there for here, there in ways if here == node and number not in used]:
            yield from trails(edges, there, directed, (*used, number))


@settings(max_examples=60)
@given(pairs, st.booleans(), st.integers(0, 1), st.sampled_from([1, 2, 3, None]))
def test_paths_agree_with_trying_every_trail(edges, directed, least, most):
    every = [
        (start, end, used)
        for start in range(1, NODES + 1)
        for end, used in trails(edges, start, directed)
        if least <= len(used) <= (most or len(edges))
    ]

    def shortest(some):
        best = {(a, b): len(used) for a, b, used in sorted(some, key=lambda t: -len(t[2]))}
        return Counter((a, b, len(used)) for a, b, used in some if len(used) == best[a, b])

    chain = f"(a)-[:R*{least}..{most or ''}]-{'>' * directed}(b)"
    with graphdb.temporary() as env:
        db = env.project()
        db.query("UNWIND range(1, $n) AS n CREATE ({n: n})", {"n": NODES})
        db.query(
            "UNWIND $edges AS e MATCH (a {n: e[0]}), (b {n: e[1]}) CREATE (a)-[:R {ok: e[2]}]->(b)",
            {"edges": edges},
        )

        def found(pattern, where="true"):
            return Counter(
                db.query(f"MATCH p = {pattern} WHERE {where} RETURN a.n, b.n, length(p)")
            )

        assert found(chain) == Counter((a, b, len(used)) for a, b, used in every)
        assert Counter(db.query(f"MATCH {chain} RETURN DISTINCT a.n, b.n")) == Counter(
            {(a, b) for a, b, _ in every}
        )
        bound = f"MATCH (a), (b) WITH a, b MATCH p = {chain} RETURN a.n, b.n, length(p)"
        assert Counter(db.query(bound)) == found(chain)
        assert found(f"allShortestPaths({chain})") == shortest(every)
        assert found(f"shortestPath({chain})") == Counter(set(shortest(every)))
        assert found(f"allShortestPaths({chain})", "all(r IN relationships(p) WHERE r.ok)") == (
            shortest([t for t in every if all(edges[number][2] for number in t[2])])
        )
        assert found(f"allShortestPaths({chain})", "length(p) > 1") == (
            shortest([t for t in every if len(t[2]) > 1])
        )


@pytest.mark.usefixtures("every_way")
def test_a_path_is_listed_in_the_order_of_its_pattern(db):
    db.query("CREATE ({n: 1})-[:R {n: 1}]->({n: 2})<-[:R {n: 2}]-(:End {n: 3})")
    (row,) = db.query("MATCH p = ({n: 1})-[rs*2]-(:End) RETURN p, [r IN rs | r.n]")
    assert [node["n"] for node in row[0].nodes] == [1, 2, 3]
    assert [(r.start, r.end) for r in row[0].relationships] == [(1, 2), (3, 2)]
    assert row[1] == [1, 2]


@pytest.mark.usefixtures("every_way")
@pytest.mark.parametrize("pattern", ["(:Start)-->()-[*]-(b)", "(:Start)-[*]->()--(b)"])
def test_distinct_ends_still_use_each_relationship_once(db, pattern):
    db.query("CREATE (:Start {n: 1})-[:R]->({n: 2})-[:R]->({n: 3})")
    assert list(db.query(f"MATCH {pattern} RETURN DISTINCT b.n")) == [(3,)]


def test_a_path_can_be_longer_than_the_stack_is_deep(db):
    db.query("UNWIND range(0, 3000) AS n CREATE ({n: n})")
    db.query("MATCH (a), (b {n: a.n + 1}) CREATE (a)-[:NEXT]->(b)")
    for pattern in "shortestPath(({n: 0})-[*]->({n: 3000}))", "({n: 0})-[*]->({n: 3000})":
        assert db.query(f"MATCH p = {pattern} RETURN length(p)").scalar() == 3000


def test_tests_of_each_step_leave_one_search_for_all_far_ends(db):
    db.query("UNWIND range(0, 200) AS n CREATE ({n: n})")
    db.query("MATCH (a), (b {n: a.n + 1}) CREATE (a)-[:NEXT {ok: a.n < 3}]->(b)")
    text = (
        "MATCH p = shortestPath(({n: 0})-[*]->(b)) "
        "WHERE all(r IN relationships(p) WHERE r.ok) RETURN b.n"
    )
    assert sorted(db.query(text)) == [(1,), (2,), (3,)]
    assert not [step for (step,) in db.query(f"EXPLAIN {text}") if "Scan" in step]


@pytest.fixture
def clique(db):
    """Too many trails to try, and a tail of three pairs that leads away."""
    db.query("UNWIND range(1, 12) AS n CREATE (:Hub {n: n})")
    db.query("MATCH (a:Hub), (b:Hub) WHERE a <> b CREATE (a)-[:R]->(b)")
    db.query("MATCH (a {n: 12}) CREATE (a)-[:R]->()-[:R]->()-[:R]->({n: 0}), ({n: -1})")
    return db


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("p = shortestPath(({n: 1})-[*]->({n: 0})) WHERE length(p) < 4", 0),
        ("p = shortestPath(({n: 1})-[*]->({n: 0})) WHERE length(p) = $three", 0),
        ("p = shortestPath(({n: 1})-[*]->(b)) WHERE $three >= length(p)", 14),
        ("({n: 1})-[rs*]->() WHERE size(rs) < 1.5", 11),
        ("(a {n: 1}), (b {n: -1}) WITH a, b MATCH (a)-[*]->(b)", 0),
        ("(a {n: 1}), (b {n: 0}) WITH a, b MATCH (a)-[*..5]->(b)", 11),
    ],
)
def test_bounds_and_bound_ends_prune_a_search(clique, text, count):
    found = clique.query(f"MATCH {text} RETURN count(*)", {"three": 3}, timeout=60)
    assert found.scalar() == count
