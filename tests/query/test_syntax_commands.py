"""The statements that are not queries."""

import pytest

from graphdb.errors import QueryError
from graphdb.query.checks import check
from graphdb.query.syntax import commands as c
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse


def values(**entries):
    return tree.MapOf(tuple((key, tree.Literal(value)) for key, value in entries.items()))


def constraint(kind, *keys, name=None, if_not_exists=False, on_relationship=False):
    return c.CreateConstraint(name, if_not_exists, on_relationship, "A", keys, kind)


COMMANDS = {
    "create class Car;": c.CreateClass("Car", False, (), (), None),
    "CREATE ABSTRACT CLASS `A b` IF NOT EXISTS EXTENDS B, has HAS x, y {w: 4}": c.CreateClass(
        "A b", True, ("B", "has"), ("x", "y"), values(w=4), if_not_exists=True
    ),
    "CREATE CLASS IF NOT EXISTS if": c.CreateClass("if", False, (), (), None, if_not_exists=True),
    "CREATE CLASS if": c.CreateClass("if", False, (), (), None),
    "CREATE ATTRIBUTE name": c.CreateAttribute("name", None, None, False),
    "CREATE ATTRIBUTE a STRING INHERIT NONE": c.CreateAttribute("a", "string", "none", False),
    "CREATE ATTRIBUTE a Local DateTime FOR RELATIONSHIPS": c.CreateAttribute(
        "a", "local datetime", None, True
    ),
    "CREATE NAME ATTRIBUTE nick": c.CreateNameAttribute("nick"),
    "CREATE RELATIONSHIP GROUP Supply": c.CreateGroup("Supply"),
    "CREATE RELATIONSHIP GROUP RECIPROCAL IN": c.CreateRelationship(
        "GROUP", "IN", "instance", None
    ),
    "CREATE RELATIONSHIP A RECIPROCAL B TARGET CLASS IN G": c.CreateRelationship(
        "A", "B", "class", "G"
    ),
    "CREATE STRICT PROJECT p": c.CreateProject("p", True),
    "ALTER PROJECT p SET a = 1, b = 2": c.SetValues("project", "p", values(a=1, b=2)),
    "ALTER CLASS A REMOVE a, b": c.SetValues("class", "A", values(a=None, b=None)),
    "ALTER RELATIONSHIP A RENAME TO to": c.Rename("relationship", "A", "to"),
    "ALTER CLASS A ADD SUPERCLASS B, C": c.AlterMembers("A", True, "superclass", ("B", "C")),
    "ALTER CLASS A DROP ATTRIBUTE x": c.AlterMembers("A", False, "attribute", ("x",)),
    "ALTER CLASS A NOT ABSTRACT": c.AlterAbstract("A", False),
    "ALTER ATTRIBUTE a TYPE ZONED TIME": c.AlterType("a", "zoned time"),
    "ALTER ATTRIBUTE a TYPE ANY": c.AlterType("a", None),
    "ALTER ATTRIBUTE a INHERIT PARENT": c.AlterInherit("a", "parent"),
    "ALTER ATTRIBUTE a INHERIT DEFAULT": c.AlterInherit("a", None),
    "ALTER RELATIONSHIP A NOT IN G": c.AlterGroup("A", "G", False),
    "ALTER PROJECT p STRICT": c.AlterStrict("p", True),
    "DROP RELATIONSHIP GROUP G": c.Drop("relationship", "G", False),
    "DROP RELATIONSHIP group IF EXISTS": c.Drop("relationship", "group", True),
    "DROP INDEX i IF EXISTS": c.Drop("index", "i", True),
    "SHOW CONSTRAINT": c.Show("constraints"),
    "show classes": c.Show("classes"),
    "DESCRIBE CLASS class": c.Describe("class", "class"),
    "CREATE CONSTRAINT c IF NOT EXISTS FOR (n:A) REQUIRE (n.a, n.b) IS NODE UNIQUE": constraint(
        "unique", "a", "b", name="c", if_not_exists=True
    ),
    "CREATE CONSTRAINT FOR ()-[r:A]-() REQUIRE r.a IS REL KEY OPTIONS {}": constraint(
        "key", "a", on_relationship=True
    ),
    "CREATE CONSTRAINT FOR (n:A) REQUIRE n.a IS NOT NULL": constraint("not null", "a"),
    "CREATE CONSTRAINT ON (n:A) ASSERT exists(n.a)": constraint("not null", "a"),
    "CREATE TEXT INDEX i IF NOT EXISTS FOR ()-[r:A]->() ON (r.a)": c.CreateIndex(True),
    "CREATE INDEX FOR (n:A) ON (n.a, n.b) OPTIONS {k: 1}": c.CreateIndex(False),
    "CREATE INDEX ON :A(a, b)": c.CreateIndex(False),
}


def checked(text):
    return check(parse(text), text)


@pytest.mark.parametrize(("text", "command"), COMMANDS.items())
def test_commands(text, command):
    result = checked(text)
    assert (result.command, result.columns) == (command, ())
    assert result.writes != isinstance(command, c.Show | c.Describe | c.CreateIndex)
    ((item,),) = (clause.items for clause in result.query.clauses)
    assert item.expression == (getattr(command, "values", None) or values())


@pytest.mark.parametrize("name", ["class", "index", "name", "constraint", "strict", "text"])
def test_a_path_may_be_named_like_a_declaration(name):
    assert checked(f"CREATE {name} = (a)-[:R]->(b) RETURN {name}").columns == (name,)


def test_values_take_parameters_and_constants():
    assert checked("ALTER CLASS A SET a = [x IN $xs | x + 1]").parameters.keys() == {"xs"}


@pytest.mark.parametrize(
    ("value", "detail"),
    [
        ("n", "UndefinedVariable"),
        ("COUNT { () }", "NonConstantExpression"),
        ("count(*)", "InvalidAggregation"),
    ],
)
def test_values_that_are_not_constant(value, detail):
    with pytest.raises(QueryError) as caught:
        checked(f"CREATE CLASS A {{a: {value}}}")
    assert caught.value.detail == detail


def test_profile():
    result = checked("PROFILE RETURN 1")
    assert (result.profile, result.explain, result.command) == (True, False, None)
