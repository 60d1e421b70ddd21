"""The ontology of code among users' own."""

import pytest

import graphdb
from graphdb.code import index

FILES = {"pkg/a.py": "class A:\n    def m(self, x): x.y()\n", "s.sql": "CREATE TABLE t (a INT);"}


@pytest.fixture
def env():
    """Unlike that of the other tests of code, it starts without the ontology."""
    with graphdb.temporary() as environment:
        yield environment


def outline(env):
    return [list(env.query(f"SHOW {what}")) for what in ("CLASSES", "ATTRIBUTES", "RELATIONSHIPS")]


@pytest.mark.parametrize(
    ("statement", "conflict"),
    [
        ("CREATE ATTRIBUTE line STRING", "line has the type string"),
        ("CREATE ATTRIBUTE path STRING", "path is declared with INHERIT DEFAULT"),
        ("CREATE ATTRIBUTE status INHERIT PARENT", "status is declared with INHERIT PARENT"),
        ("CREATE CLASS Table", "the class Table is declared"),
        ("CREATE CLASS CodeEntity", "CodeEntity is not declared abstract"),
        ("CREATE RELATIONSHIP CALLS RECIPROCAL RUNG_BY", "the reciprocal RUNG_BY"),
        ("CREATE RELATIONSHIP CALLED_BY RECIPROCAL CALLS", "as the reciprocal of CALLED_BY"),
        ("CREATE RELATIONSHIP CALLS RECIPROCAL CALLED_BY TARGET CLASS", "two instances"),
        ("CREATE RELATIONSHIP Flow RECIPROCAL Ebb", "not as a group"),
        ("CREATE ()-[:Flow]->()", "GROUP Flow"),
        ("CREATE ()-[:CREATED_BY]->()", "'other' uses CREATED_BY"),
        ("CREATE (:Table {legs: 4})", "'other' has instances of the class Table"),
        ("CREATE ({path: '/'})<-[:Parent]-()", "'other' uses the attribute path"),
    ],
)
def test_a_conflict_stops_the_run_before_it_writes(repo, env, statement, conflict):
    env.project("other").query(statement)
    before = outline(env)
    with pytest.raises(graphdb.ConstraintError, match=f"(?s){conflict}.*separate database"):
        repo.index(FILES)
    assert (outline(env), repo.facts()) == (before, set())


def test_all_conflicts_are_named(repo, env):
    repo.index(FILES)
    env.query("ALTER CLASS Method RENAME TO Operation")
    env.query("ALTER ATTRIBUTE path INHERIT NONE")
    with pytest.raises(graphdb.ConstraintError, match=r"(?s)path is.*Method has been renamed"):
        repo.index()


def test_names_are_shared_where_no_answer_changes(repo, env):
    other = env.project("other")
    env.query("CREATE ATTRIBUTE description STRING")
    other.query("CREATE ({type: 'van', source: 1})<-[:Parent]-()-[:CONTAINS]->()")
    repo.index(FILES)
    assert (other.resolve_value(2, "type"), other.get_node(2)["type"]) == ("van", None)
    assert repo.node("pkg.a.A")["type"] is None


def test_a_strict_project(repo, env):
    env.project(strict=True)
    repo.index(FILES).edit({"pkg/a.py": "A = 1\n", "b.h": "int f(void);"})
    repo.index({"s.sql": None, "pkg/a.py": None})
    assert index(env, repo.root, wipe=True).undeclared == []
