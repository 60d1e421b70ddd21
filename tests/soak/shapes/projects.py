"""`n` projects. Each function is a step that goes on from the one before."""

import pytest

import graphdb


def create_and_write(env, n, _):
    for k in range(n):
        env.project(f"p{k}").create_instance(f"item {k}", "Item", values={"k": k})
    assert len(env.projects()) == n


def import_into_each(env, n, scratch):
    file = scratch / "nodes.csv"
    file.write_text("~id,~label\n1,Crate\n")
    for k in range(n):
        assert env.project(f"p{k}").import_csv(file)["nodes_created"] == 1


def query_and_change_each(env, n, _):
    held = [env.project(f"p{k}") for k in range(n)]
    for k, db in enumerate(held):
        assert db.query("MATCH (i:Item) SET i.k = i.k + 1 RETURN i.k").scalar() == k + 1
    for k, db in enumerate(held):
        assert db.query("MATCH (i:Item) RETURN i.k").scalar() == k + 1


def list_them(env, n, _):
    assert len(env.query("SHOW PROJECTS")) == len(env.children(5)) == n


def check_a_change_against_all(env, n, _):
    env.query("ALTER ATTRIBUTE k TYPE INTEGER")
    env.project(f"p{n - 1}").create_instance("last", "Rare")
    with pytest.raises(graphdb.ConstraintError, match=f"'p{n - 1}'"):
        env.delete_node("Rare")


def drop_half(env, n, _):
    for k in range(0, n, 2):
        env.drop_project(f"p{k}")
    assert sorted(env.projects()) == sorted(f"p{k}" for k in range(1, n, 2))


STEPS = (
    create_and_write,
    import_into_each,
    query_and_change_each,
    list_them,
    check_a_change_against_all,
    drop_half,
)
