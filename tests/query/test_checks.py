"""The normal form that the checks produce."""

import pytest

from graphdb.errors import LimitError
from graphdb.query.checks import check
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse
from graphdb.query.syntax.tree import Variable


def checked(text):
    return check(parse(text), text)


def last(text):
    return checked(text).query.clauses[-1]


def expression(text):
    return parse(f"RETURN {text}").query.clauses[0].items[0].expression


def elements(root):
    kinds = tree.NodePattern | tree.RelationshipPattern
    return [node.variable for node in tree.walk(root) if isinstance(node, kinds)]


def test_what_is_known_of_a_statement():
    text = "EXPLAIN CREATE (n $b)-[:R {k: $a}]->({k: $a}) RETURN n.k, $b AS b"
    result = checked(text)
    assert (result.explain, result.writes, result.columns) == (True, True, ("n.k", "b"))
    assert result.parameters == {"b": text.index("$b"), "a": text.index("$a")}
    assert checked("CREATE ()").columns == ()
    assert not checked("RETURN 1").writes


def test_a_reused_name_is_a_new_variable():
    result = checked("MATCH (n)-->() MATCH (n) WITH 1 AS x MATCH (n) RETURN [n IN [n] | n]")
    assert elements(result.query) == ["n", "#2", "#1", "n", "n#2"]
    assert result.query.clauses[-1].items[0].expression == expression("[`n#3` IN [`n#2`] | `n#3`]")


def test_written_names_never_meet_generated_ones():
    names = elements(checked("MATCH (`#1`), (), (``), (`n#2`), (n) WITH 1 AS x CREATE (n)").query)
    assert len(set(names)) == len(names) == 6


def test_an_alias_of_a_variable_is_that_variable():
    result = checked("MATCH (a), (b) WITH a AS b, b AS a MATCH (b)--(a) RETURN *, a.k AS c")
    final = result.query.clauses[-1]
    assert elements(result.query.clauses[2])[:2] == ["a", "b"]
    assert [(i.name, i.variable) for i in final.items] == [("a", "b"), ("b", "a"), ("c", "c")]
    assert not final.star


def test_an_item_replaces_the_starred_variable_of_its_name():
    assert checked("WITH 1 AS n, 2 AS m RETURN *, n + 1 AS n").columns == ("m", "n")


def test_union_columns_are_put_in_one_order():
    first, second = checked("RETURN 1 AS a, 2 AS b UNION RETURN 3 AS b, 4 AS a").query.queries
    assert [item.variable for item in first.clauses[0].items] == ["a", "b"]
    assert [item.expression.value for item in second.clauses[0].items] == [4, 3]


@pytest.mark.parametrize(
    ("items", "rewritten"),
    [
        ("n.k AS k, n.k + count(n.k)", "k + count(n.k)"),
        ("n, n.k + count(*) + $p", "n.k + count(*) + $p"),
        ("n.k AS k, [x IN collect(n) | x.k + n.k]", "[x IN collect(n) | x.k + k]"),
    ],
)
def test_beside_an_aggregate_only_keys_are_used(items, rewritten):
    assert last(f"MATCH (n) RETURN {items}").items[-1].expression == expression(rewritten)


@pytest.mark.parametrize(
    ("items", "key", "rewritten"),
    [
        ("n.k AS k", "n.j + k", "n.j + k"),
        ("DISTINCT n.k AS k", "-n.k", "-k"),
        ("DISTINCT n", "n.k", "n.k"),
        ("DISTINCT n.a + n.b AS s", "n.a + n.b - 1", "s - 1"),
        ("DISTINCT n.a OR n.b AS s", "n.a OR n.b OR $p", "s OR $p"),
        ("DISTINCT size([x IN n.k | x]) AS s", "size([y IN n.k | y])", "s"),
        ("n.k AS k, count(*) AS c", "n.k * count(*)", "k * c"),
        ("n.k AS k, n.k + count(*) AS c", "n.k + count(*)", "c"),
        ("count(n) AS n", "count(n)", "`n#2`"),
        ("DISTINCT n.k AS n", "n.k", "`n#2`.k"),
    ],
)
def test_sort_keys_use_what_the_projection_leaves(items, key, rewritten):
    (found,) = last(f"MATCH (n) RETURN {items} ORDER BY {key}").order
    assert found.expression == expression(rewritten)


def test_where_after_aggregation_uses_the_items():
    query = checked("MATCH (n) WITH n.k AS k, count(*) AS c WHERE count(*) > n.k RETURN k").query
    assert query.clauses[1].where == expression("c > k")


def test_a_subquery_keeps_its_own_aggregates():
    text = "MATCH (n) RETURN n, count(*) ORDER BY count(*) + COLLECT { RETURN count(*) }[0]"
    (key,) = last(text).order
    assert sum(isinstance(node, tree.CountRows) for node in tree.walk(key)) == 1


def test_a_key_inside_a_subquery_leaves_its_item_a_variable_of_its_own():
    (_, item) = last("MATCH (n) RETURN n.k AS k, collect(n) + [()-->() | n.k]").items
    (inner,) = item.expression.rest[0][1].query.clauses[-1].items
    assert inner.expression == expression("coalesce(k)")


@pytest.mark.parametrize("condition", ["(n)-->()", "exists((n)-->())", "EXISTS { (n)-->() }"])
def test_patterns_become_subqueries(condition):
    where = checked(f"MATCH (n) WHERE {condition} RETURN n").query.clauses[0].where
    assert where == expression("EXISTS { MATCH (n)-[`#1`]->(`#2`) }")


def test_exists_of_a_property_is_a_null_test():
    assert last("RETURN exists($p.k)").items[0].expression == expression("$p.k IS NOT NULL")


def test_a_subquery_sees_outer_variables_past_with_and_leaks_none():
    result = checked("MATCH (n) WHERE EXISTS { MATCH (m) WITH count(m) AS c MATCH (n) } CREATE (m)")
    assert elements(result.query) == ["n", "m", "n", "m#2"]


def test_shortest_paths_as_values():
    one, every = last(
        "MATCH (path), (b) RETURN shortestPath((path)--(b)), allShortestPaths((path)-[*0..]-(b))"
    ).items
    assert (one.expression.name, every.expression.mode) == ("head", "collect")
    match, final = one.expression.arguments[0].query.clauses
    (pattern,) = match.patterns
    assert final.items[0].expression == Variable(pattern.variable)
    assert (pattern.nodes[0].variable, pattern.relationships[0].length) == ("path", (1, 1))


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("MATCH ()-[x]->()", Type.RELATIONSHIP),
        ("MATCH ()-[x*]->()", Type.LIST),
        ("MATCH x = ()", Type.PATH),
        ("MATCH p = () UNWIND nodes(p)[1..] AS x", Type.NODE),
        ("MATCH ()-[r*]->() WITH last(r) AS x", Type.RELATIONSHIP),
        ("MATCH (n) WITH collect(n) + [null] AS all UNWIND all AS x", Type.NODE),
        ("MATCH (n) WITH CASE WHEN n.k THEN n END AS x", Type.NODE),
        ("MATCH (n) UNWIND [(n)--(m) | m] AS x", Type.NODE),
        ("MATCH (n) UNWIND [n] + 1 AS x", Type.NODE | Type.INTEGER),
        ("MATCH (n) WITH coalesce(n, $p) AS x", Type.ANY),
        ("MATCH (n) WITH reduce(a = n, b IN [1] | a.k) AS x", Type.ANY),
        ("WITH $p AS x MATCH (x)", Type.ANY),
        ("WITH null AS x MATCH (x)", Type.ANY),
        ("WITH 7 / 2 AS x", Type.INTEGER),
        ("WITH 7 ^ 2 AS x", Type.FLOAT),
        ("WITH 'a' + 1 AS x", Type.STRING),
    ],
)
def test_types(clauses, expected):
    assert checked(f"{clauses} RETURN x").types["x"] == expected


def test_thousands_of_patterns():
    text = "CREATE " + ", ".join(f"(n{i} {{k: {i}}})" for i in range(3000))
    assert len(checked(text).types) == 3000


@pytest.mark.parametrize(
    "wrap", ["[@]", "{k: @}", "coalesce(@)", "COLLECT { RETURN @ }", "[({k: @})--() | 1]"]
)
def test_whatever_parses_is_shallow_enough_to_check(wrap):
    inner = "n.k"
    with pytest.raises(LimitError, match="levels deep"):
        while True:
            inner = wrap.replace("@", inner)
            text = f"MATCH (n) RETURN DISTINCT n, {inner} AS a ORDER BY [{inner}]"
            statement, deepest = parse(text), text
    assert check(statement, deepest).columns == ("n", "a")
