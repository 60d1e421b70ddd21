"""A node with `n` neighbours. Each function is a step that goes on from the one before."""

from itertools import islice


def import_csv(env, n, scratch):
    nodes, edges = scratch / "nodes.csv", scratch / "edges.csv"
    with nodes.open("w") as file:
        file.write("~id,~label,k:int\nhub,Hub,\n")
        file.writelines(f"{k},Leaf,{k}\n" for k in range(n))
    with edges.open("w") as file:
        file.write("~from,~to,~label,w:int\n")
        file.writelines(f"hub,{k},LINK,{k}\n" for k in range(n))
    assert env.project().import_csv(nodes, edges)["relationships_created"] == n


def build_in_cypher(env, n, _):
    query = "CREATE (h:Hub) WITH h UNWIND range(1, $n) AS k CREATE (h)<-[:LINK]-(:Leaf {k: k})"
    assert env.project("cypher").query(query, {"n": n}).stats["relationships_created"] == n


def build_by_calls(env, n, _):
    db = env.project("calls")
    with db.transaction():
        hub = db.create_instance("hub", "Hub")
        for _ in range(n):
            db.add_relationship(hub, "LINK", db.create_instance(None, "Leaf"))
    assert db.query("MATCH (:Hub)-->() RETURN count(*)").scalar() == n


def degree_and_sum(env, n, _):
    db = env.project()
    assert db.query("MATCH (h:Hub) RETURN COUNT { (h)--() }").scalar() == n
    total = n * (n - 1) // 2
    assert list(db.query("MATCH (:Hub)-[r]->(l) RETURN sum(r.w), sum(l.k)")) == [(total, total)]


def count_two_hops(env, n, _):
    query = "MATCH (:Leaf {k: 0})--(:Hub)--(other) RETURN count(other)"
    assert env.project().query(query).scalar() == n - 1


def list_rows(env, n, _):
    assert len(env.project().get_relationships(1)) == n + 1  # One leads to its class.


def paths_through_it(env, n, _):
    db = env.project()
    for leaf in range(n + 1, 2, -20):
        assert [node.nref for node in db.find_path(2, leaf).nodes] == [2, 1, leaf]
        assert len(db.find_path(1, leaf).relationships) == 1


def add_and_remove_one_in_twenty(env, n, _):
    db = env.project()
    with db.transaction():
        for leaf in range(2, n + 2, 20):
            db.remove_relationship(db.add_relationship(1, "LINK", leaf))
            db.add_relationship(1, "OTHER", leaf)
            db.remove_relationship(1, "OTHER", leaf)
    assert db.query("MATCH (:Hub)-->() RETURN count(*)").scalar() == n


def merge_every_pair(env, n, _):
    result = env.project().query("MATCH (h:Hub), (l:Leaf) MERGE (h)-[:LINK]->(l) RETURN count(*)")
    assert (result.scalar(), result.stats.get("relationships_created", 0)) == (n, 0)


def leaves_inherit_from_it(env, n, _):
    db = env.project()
    db.set_value(1, env.create_literal_attribute("zone", inherit="connected"), "north")
    assert db.resolve_value(n + 1, "zone") == "north"
    assert db.query("MATCH (l:Leaf {zone: 'north'}) RETURN count(*)").scalar() == n


def it_inherits_from_the_last_leaf(env, n, _):
    db = env.project()
    db.set_value(n + 1, env.create_literal_attribute("owner", inherit="connected"), "Ada")
    assert db.explain_value(1, "owner").source == n + 1
    query = "MATCH (h:Hub)-->(l) SET l.copy = h.owner RETURN count(l.copy)"
    assert db.query(query).scalar() == n


def stream_it_with_each_leaf(env, n, _):
    rows = env.project().stream("MATCH (h:Hub)-->(l) RETURN h, l.k")
    assert sum(hub["owner"] == "Ada" for hub, _ in islice(rows, n // 10)) == n // 10


def detach_delete(env, n, _):
    assert env.project().query("MATCH (h:Hub) DETACH DELETE h").stats["relationships_deleted"] == n


def delete_its_leaves(env, n, _):
    stats = env.project("cypher").query("MATCH (l:Leaf) DETACH DELETE l").stats
    assert stats["nodes_deleted"] == stats["relationships_deleted"] == n


STEPS = (
    import_csv,
    build_in_cypher,
    degree_and_sum,
    count_two_hops,
    list_rows,
    paths_through_it,
    add_and_remove_one_in_twenty,
    merge_every_pair,
    leaves_inherit_from_it,
    it_inherits_from_the_last_leaf,
    stream_it_with_each_leaf,
    detach_delete,
    delete_its_leaves,
    build_by_calls,
)
