"""What the parser makes of valid queries."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb.query.syntax import tables, tree
from graphdb.query.syntax.parser import parse
from graphdb.query.syntax.tree import Literal, Property, Variable

KEYWORDS = sorted({t for row in tables.load().moves for t in row if t.isalpha() and t.isupper()})
A, B = Variable("a"), Variable("b")


def clauses(text):
    return parse(text).query.clauses


def expression(text):
    return clauses(f"RETURN {text}")[0].items[0].expression


def pattern(text):
    return clauses(f"MATCH {text}")[0].patterns[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0", 0),
        ("0x1F", 31),
        ("-0o17", -15),
        ("9223372036854775807", 2**63 - 1),
        ("-9223372036854775808", -(2**63)),
        ("- 0x8000000000000000", -(2**63)),
        ("1.5", 1.5),
        (".5e1", 5.0),
        ("2E-1", 0.2),
        ("-0.0", -0.0),
        ("tRuE", True),
        ("null", None),
        (r"'it\'s\t\\n'", "it's\t\\n"),
        ('"// no /* comment"', "// no /* comment"),
        (r"'\u00e9\U0001F600\uD83D\uDE00'", "é😀😀"),
    ],
)
def test_literals(text, value):
    assert expression(text) == Literal(value)


@given(st.text())
def test_any_text_survives_as_a_string_a_name_and_a_parameter(text):
    string = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    name = "`" + text.replace("`", "``") + "`"
    assert expression(f"[{string}, {name}, ${name}]").items == (
        Literal(text),
        Variable(text),
        tree.Parameter(text),
    )


def test_names_in_any_script_and_numbered_parameters():
    assert expression("größe.हिन्दी") == Property(Variable("größe"), "हिन्दी")
    assert expression("$0") == tree.Parameter("0")


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("a OR b XOR c AND NOT d", "a OR (b XOR (c AND (NOT d)))"),
        ("NOT a = b", "NOT (a = b)"),
        ("a = b IN c", "a = (b IN c)"),
        ("a < b IS NULL", "a < (b IS NULL)"),
        ("a + b STARTS WITH c + d", "(a + b) starts with (c + d)"),
        ("a + b * c ^ d", "a + (b * (c ^ d))"),
        ("-a ^ b", "(-a) ^ b"),
        ("-a.b[0]", "-((a.b)[0])"),
        ("a<-1", "a < (-1)"),
        ("a -1", "a - (1)"),
        ("a < b <= c", "a < b AND b <= c"),
        ("a != b", "a <> b"),
        ("((a OR b) OR c) OR d", "a OR b OR c OR d"),
        ("(a)-(b)", "a - b"),
        ("(a)<-(b)", "a < (-b)"),
        ("(a)--(1)", "a - (-(1))"),
        ("(a)-[b][0]", "a - ([b][0])"),
        ("(a:X) AND (b {.c})", "a:X AND b {c: b.c}"),
        ("a /* one */ + // two\n b", "a + b"),
    ],
)
def test_precedence(text, grouped):
    assert expression(text) == expression(grouped)


def test_chains_are_flat_but_parentheses_hold():
    assert expression("a - b + a") == tree.Arithmetic(A, (("-", B), ("+", A)))
    assert expression("(a < b) < a").left == tree.Comparison("<", A, B)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("[a IN b]", tree.Comprehension),
        ("[a IN [1, 2] WHERE a:X | a]", tree.Comprehension),
        ("[a IN b, 1]", tree.ListOf),
        ("[null IN b]", tree.ListOf),
        ("[(a), (b)]", tree.ListOf),
        ("[a = (b)]", tree.ListOf),
        ("[(a)-[:X|Y]->(b) | b]", tree.Subquery),
        ("[p = (a)<--() WHERE true | p]", tree.Subquery),
        ("(a)--(b)", tree.PatternPredicate),
        ("(:X {k: (1)})<-[*]-()", tree.PatternPredicate),
        ("any(a IN b WHERE a)", tree.Quantifier),
        ("any(a)", tree.Call),
        ("reduce(a = 0, b IN c | a + b)", tree.Reduce),
        ("COUNT(*)", tree.CountRows),
        ("count { (a) }", tree.Subquery),
        ("exists { match = (a) }", tree.Subquery),
        ("count {.a}", tree.MapProjection),
        ("a[..1]", tree.Slice),
        ("a[1..2]", tree.Slice),
        ("CASE order.state WHEN 1 THEN end ELSE else END", tree.Case),
        ("CASE (a) WHEN 1 THEN 2 END", tree.Case),
    ],
)
def test_lookalikes_are_told_apart(text, kind):
    assert type(expression(text)) is kind


def test_calls_and_map_projections():
    assert expression("Date.Truncate(a)") == tree.Call("date.truncate", (A,))
    assert expression("count(DISTINCT (a))") == tree.Call("count", (A,), distinct=True)
    assert expression("a {.*, .k, b, c: 1}") == tree.MapProjection(
        A, True, (("k", Property(A, "k")), ("b", B), ("c", Literal(1)))
    )


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_every_keyword_works_as_a_name(keyword):
    query = "MATCH (a:@ {@: $@})-[:@|@]->() WHERE a.@ AND a:@ SET a.@ = 1 RETURN a {.@} AS @"
    if keyword not in ("TRUE", "FALSE", "NULL"):
        query = f"MATCH (@)-[@]->(@:X) WHERE @.id = 1 WITH @, [@ IN @.x | @] AS b {query}, @"
    word = keyword.lower()
    bare, quoted = (clauses(query.replace("@", name)) for name in (word, f"`{word}`"))
    assert bare == quoted


@pytest.mark.parametrize(
    "query",
    [
        "WITH `case` WHERE `case` IS NULL RETURN CASE WHEN `case` IS NULL THEN `case` END AS x",
        "RETURN DISTINCT `order` ORDER BY `order`.id, `desc` DESC SKIP `skip` LIMIT `limit`",
        "WITH `count`, `all` MATCH (`end`) WHERE NOT `end` IN `in` RETURN `case` ORDER BY `case`",
        "UNWIND `set` AS `as` SET `as`.x = `distinct` DELETE `delete`",
    ],
)
def test_keywords_as_variables_beside_real_keywords(query):
    assert parse(query.replace("`", "")) == parse(query)


@pytest.mark.parametrize(
    ("text", "direction", "types", "length"),
    [
        ("--", "both", (), None),
        ("<-->", "both", (), None),
        ("< - [ :A | :B|C ] -", "in", ("A", "B", "C"), None),
        ("-[*]->", "out", (), (1, None)),
        ("-[*2]->", "out", (), (2, 2)),
        ("-[*0..]->", "out", (), (0, None)),
        ("-[r:A*..3 {k: 1}]->", "out", ("A",), (1, 3)),
    ],
)
def test_relationships(text, direction, types, length):
    (found,) = pattern(f"(){text}()").relationships
    assert (found.direction, found.types, found.length) == (direction, types, length)


def test_shortest_paths():
    found = pattern("p = allShortestPaths((a)-[*]-(b))")
    assert (found.variable, found.shortest) == ("p", "all")
    assert pattern("shortestPath((a)-[*]-(b))").shortest == "one"


def test_columns_are_named_by_their_text():
    (clause,) = clauses("RETURN *, cOunt( * ) , (a), `a b`, 1 + 2 /* three */, a AS b")
    assert clause.star
    assert [item.name for item in clause.items] == ["cOunt( * )", "(a)", "a b", "1 + 2", "b"]


def test_writing_clauses():
    merge, remove, delete = clauses(
        "MERGE (a) ON MATCH SET a = b ON CREATE SET a += b ON MATCH SET a:X "
        "REMOVE a.k, a:X DETACH DELETE a, b"
    )
    assert merge.on_create == (tree.SetProperties(A, B, False),)
    assert merge.on_match == (tree.SetProperties(A, B, True), tree.SetLabels(A, ("X",), False))
    assert remove.assignments == (
        tree.SetProperty(A, "k", Literal(None)),
        tree.SetLabels(A, ("X",), True),
    )
    assert delete == tree.Delete((A, B), True)


def test_explain_and_union():
    statement = parse("explain RETURN 1 UNION ALL RETURN 2 UNION ALL RETURN 3 ; ")
    assert statement.explain
    assert (len(statement.query.queries), statement.query.distinct) == (3, False)


def test_nodes_know_where_they_start():
    text = " MATCH (a)<-[r]-() WHERE (a).k > -1 RETURN [f(a)] AS b"
    starts = {type(node).__name__: text[node.offset :][:5] for node in tree.walk(parse(text))}
    assert starts == {
        "Statement": "MATCH",
        "Query": "MATCH",
        "Match": "MATCH",
        "Pattern": "(a)<-",
        "NodePattern": "() WH",
        "RelationshipPattern": "<-[r]",
        "Comparison": "(a).k",
        "Property": "(a).k",
        "Literal": "-1 RE",
        "Projection": "RETUR",
        "Item": "[f(a)",
        "ListOf": "[f(a)",
        "Call": "f(a)]",
        "Variable": "a)] A",
    }
