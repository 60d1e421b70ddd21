"""A part-of chain `n` deep. Each function is a step that goes on from the one before.

In every project, instance 1 is the top and instance `n` the bottom, and `k` is the nref.
"""

import random

import pytest

import graphdb

JOIN = "UNWIND $ks AS k MATCH (a:Link {k: k}), (b:Link {k: k + 1}) CREATE (b)-[:Parent]->(a)"


def build_top_down(env, n, _):
    env.create_literal_attribute("color", inherit="parent")
    db, whole = env.project(), None
    with db.transaction():
        for k in range(1, n + 1):
            whole = db.create_instance(None, "Link", whole, values={"k": k})
    db.set_value(1, "color", "red")
    assert db.get_node(n).parent == n - 1


def build_bottom_up(env, n, _):
    db = _loose(env, "up", n)
    with db.transaction():
        for k in range(n, 1, -1):
            db.set_parent(k, k - 1)
    assert _depth(db, n) == n


def build_from_pairs_in_cypher(env, n, _):
    """Each link that joins the chain has a part already, so it could close a cycle."""
    db = _loose(env, "pairs", n)
    db.query(JOIN, {"ks": [*range(1, n, 2), *range(2, n, 2)]})
    assert _depth(db, n) == n


def import_in_any_order(env, n, scratch):
    nodes, edges, ks = scratch / "nodes.csv", scratch / "edges.csv", list(range(1, n))
    random.Random(0).shuffle(ks)
    nodes.write_text("~id,~label,k:int\n" + "".join(f"{k},Link,{k}\n" for k in range(1, n + 1)))
    edges.write_text("~from,~to,~label\n" + "".join(f"{k},{k + 1},Child\n" for k in ks))
    env.project("imported").import_csv(nodes, edges)
    assert _depth(env.project("imported"), n) == n


def inherit_at_the_bottom(env, n, _):
    db = env.project()
    assert (db.resolve_value(n, "color"), db.explain_value(n, "color").source) == ("red", 1)
    assert [node["color"] for node in db.compositional_ancestors(n)] == ["red"] * (n - 1)


def inherit_everywhere(env, n, _):
    db = env.project()
    assert db.query("MATCH (l:Link {color: 'red'}) RETURN count(*)").scalar() == n
    assert list(db.query("MATCH (l:Link) RETURN l.color, count(*)")) == [("red", n)]
    assert db.query("MATCH (l:Link) RETURN count(resolve(l, 'color'))").scalar() == n
    assert sum(node["color"] == "red" for node in db.instances("Link")) == n


def trace_every_origin(env, n, _):
    query = "MATCH (l:Link) RETURN origin(l, 'color').level AS level, count(*) ORDER BY level"
    assert list(env.project().query(query)) == [("local", 1), ("parent", n - 1)]


def write_while_inheriting(env, n, _):
    db = env.project()
    for order in "ASC", "DESC":
        query = f"MATCH (l:Link) WITH l ORDER BY l.k {order} SET l.seen = l.color + $order"
        db.query(query, {"order": order})
        assert db.query("MATCH (l {seen: $x}) RETURN count(*)", {"x": "red" + order}).scalar() == n
    db.query("MATCH (l:Link) CREATE (l)-[:TAGGED {color: l.color}]->(:Tag)")
    assert db.query("MATCH ()-[r {color: 'red'}]->() RETURN count(r)").scalar() == n


def copy_the_value_down(env, n, _):
    db = env.project("imported")
    db.set_value(1, "color", "red")
    db.query("MATCH (l:Link) WITH l ORDER BY l.k DESC SET l.color = l.color")
    assert db.query("MATCH (l) WHERE properties(l).color = 'red' RETURN count(*)").scalar() == n


def walk_up_and_down(env, n, _):
    db, ends = env.project(), {"n": n}
    for query in (
        "MATCH (:Link {k: 1})-[:Child*]->(l) RETURN count(l)",
        "MATCH (:Link {k: $n})-[:Parent*]->(l) RETURN count(DISTINCT l)",
        "MATCH p = (:Link {k: $n})-[:Parent*]->(:Link {k: 1}) RETURN length(p)",
        "MATCH p = shortestPath((:Link {k: 1})-[:Child*]->(:Link {k: $n})) RETURN length(p)",
    ):
        assert db.query(query, ends).scalar() == n - 1
    assert len(db.find_path(n, 1, "Parent").nodes) == n


def walk_to_the_top(env, n, _):
    query = "MATCH p = (:Link {k: $n})-[:Parent*]->(l) WHERE NOT (l)-[:Parent]->() RETURN length(p)"
    assert list(env.project().query(query, {"n": n})) == [(n - 1,)]


def refuse_a_cycle(env, n, _):
    with pytest.raises(graphdb.ValidationError, match="cycle"):
        env.project().set_parent(1, n)


def cut_and_mend(env, n, _):
    db = env.project()
    db.set_parent(n // 2, None)
    assert db.resolve_value(n, "color") is None
    db.set_parent(n // 2, n // 2 - 1)
    assert db.resolve_value(n, "color") == "red"


def delete_with_parts(env, n, _):
    db = env.project("up")
    db.delete_node(1, parts=True)
    assert db.instances("Link") == []


def delete_in_cypher(env, n, _):
    assert env.project("pairs").query("MATCH (l) DELETE l").stats["nodes_deleted"] == n
    query = "MATCH (:Link {k: 1})-[:Child*0..]->(l) DETACH DELETE l"
    assert env.project("imported").query(query).stats["nodes_deleted"] == n


def _loose(env, name, n):
    db = env.project(name)
    db.query("UNWIND range(1, $n) AS k CREATE (:Link {k: k})", {"n": n})
    return db


def _depth(db, n):
    query = "MATCH (:Link {k: $n})-[:Parent*0..]->(l) RETURN count(l)"
    return db.query(query, {"n": n}).scalar()


STEPS = (
    build_top_down,
    build_bottom_up,
    build_from_pairs_in_cypher,
    import_in_any_order,
    inherit_at_the_bottom,
    inherit_everywhere,
    trace_every_origin,
    write_while_inheriting,
    copy_the_value_down,
    walk_up_and_down,
    walk_to_the_top,
    refuse_a_cycle,
    cut_and_mend,
    delete_with_parts,
    delete_in_cypher,
)
