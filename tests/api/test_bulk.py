"""Creating instances and relationships from columns."""

import pytest

import graphdb


@pytest.mark.parametrize("count", [3, 2000])
def test_it_gives_what_single_calls_do(env, db, count):
    root = db.create_instance("root", "Whole")
    with db.transaction(), db.bulk() as bulk:
        sizes = [None, *range(1, count)]
        nrefs = bulk.create_instances([["Part", "New"]] * count, {"size": sizes})
        bulk.add_relationships("Parent", nrefs, [root, *nrefs[:-1]])
        bulk.add_relationships("NEXT", nrefs[:-1], nrefs[1:], {"at": [[n] for n in sizes[1:]]})
        bulk.add_relationships("NEXT", [root], [root])
    assert len(db.compositional_ancestors(nrefs[-1])) == count
    query = "MATCH (a:Part:New)-[r:NEXT]->(b) WHERE r.at = [b.size] RETURN count(r), count(a.size)"
    assert list(db.query(query)) == [(count - 1, count - 2)]
    assert env.check().ok
    with pytest.raises(graphdb.ValidationError, match="has ended"):
        bulk.create_instances(["Part"])


@pytest.mark.parametrize("count", [3, 2000])
@pytest.mark.parametrize(
    "wrong",
    [
        lambda bulk, nrefs: bulk.create_instances("Part"),
        lambda bulk, nrefs: bulk.create_instances([1]),
        lambda bulk, nrefs: bulk.create_instances(["Part"], {"a": [1, 2]}),
        lambda bulk, nrefs: bulk.create_instances(["Part"], {"a": [object()]}),
        lambda bulk, nrefs: bulk.create_instances(["Part"], {1: [1]}),
        lambda bulk, nrefs: bulk.add_relationships("R", nrefs, nrefs[1:]),
        lambda bulk, nrefs: bulk.add_relationships("R", [1], [10**6]),
        lambda bulk, nrefs: bulk.add_relationships("R", [1], [-1]),
        lambda bulk, nrefs: bulk.add_relationships("R", [1], ["a"]),
        lambda bulk, nrefs: bulk.add_relationships(None, [1], [1]),
        lambda bulk, nrefs: bulk.add_relationships("Parent", nrefs, nrefs[::-1]),
    ],
)
def test_a_failure_undoes_it_all_even_if_it_is_caught(db, count, wrong):
    with pytest.raises(graphdb.ValidationError, match="rolled back"), db.bulk() as bulk:
        nrefs = bulk.create_instances(["Part"] * count)
        with pytest.raises((graphdb.ValidationError, graphdb.NotFoundError)):
            wrong(bulk, nrefs)
    assert not db.query("MATCH (n) RETURN n")


def test_columns_of_lists(env, db):
    env.create_literal_attribute("vector", "vector")
    lists = [[n] * (n % 3) for n in range(2000)]
    odd = {5: None, 300: list(range(10**6, 10**6 + 99)), 700: [[1], "a"], 1500: "b"}
    columns = {"plain": lists, "odd": [odd.get(n, each) for n, each in enumerate(lists)]}
    with db.bulk() as bulk:
        nrefs = bulk.create_instances(["A"] * 2000, columns | {"vector": [[1.0]] * 2000})
        bulk.add_relationships("R", nrefs, nrefs, columns)
    for x in "nr":
        rows = db.query(f"MATCH (n)-[r]->() RETURN {x}.plain, {x}.odd ORDER BY id(n)")
        assert list(rows) == list(zip(*columns.values(), strict=True))
    assert isinstance(db.get_node(9)["vector"], graphdb.Vector) and env.check().ok
    db.query("MATCH ()-[r]->() WHERE id(r) % 3 > 0 OR size(r.odd) > 9 DELETE r")
    assert db.query("MATCH (n)-[r]->() RETURN collect(DISTINCT r.plain = n.plain)").scalar() == [
        True
    ]
    assert env.check().ok
    for wrong in [None], [2**63], ["\ud800"]:
        with pytest.raises(graphdb.ValidationError), db.bulk() as bulk:
            bulk.create_instances(["A"] * 2001, {"plain": [*lists, wrong]})


def test_revision(env, db):
    before = db.revision
    with db.transaction():
        assert db.revision == before
        db.create_instance("a", "A")
        assert db.revision is None
    assert db.revision == before + 1
    assert db.environment.get_class("A") == env.get_class("A")


@pytest.mark.parametrize("write", [True, False])
def test_the_project_is_not_used_meanwhile(env, db, write):
    env.create_class("Part")
    with db.bulk() as bulk:
        bulk.create_instances(["Part"])
        with pytest.raises(graphdb.ValidationError, match="bulk write"):
            db.query("MATCH (n) DELETE n" if write else "MATCH (n) RETURN n")
    assert len(db.instances("Part")) == 1
