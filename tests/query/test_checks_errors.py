"""What the checks reject. » marks the place that each error points at."""

import pytest

from graphdb.errors import QueryError
from graphdb.query.checks import check
from graphdb.query.syntax.parser import parse

FAULTS = {
    "UndefinedVariable": [
        "MATCH (a), (b) WITH a RETURN »b",
        "RETURN [x IN [1] | x], »x",
        "RETURN 1 AS a, »a + 1",
        "MATCH (a) WHERE (a)-->»(b) RETURN a",
        "MATCH (a) WHERE EXISTS { (a)-->(b) } RETURN »b",
        "MATCH (a) RETURN a UNION RETURN »a",
        "CREATE (a {k: »a.k})",
        "MATCH ()-[r* {k: size(»r)}]->() RETURN r",
        "MATCH (a) RETURN DISTINCT a.k ORDER BY »a.j",
        "MATCH (a) RETURN a.k, count(*) ORDER BY max(»a.k)",
        "MATCH (a) WITH count(*) AS c WHERE »(a)--() RETURN c",
    ],
    "VariableTypeConflict": [
        "MATCH (a)»-[a]->() RETURN a",
        "MATCH ()-[r*]->() MATCH ()»-[r]->() RETURN r",
        "WITH [1] AS r MATCH ()»-[r*]->() RETURN r",
        "UNWIND range(1, 2) AS a CREATE »(a)-[:R]->()",
    ],
    "VariableAlreadyBound": [
        "MATCH (a) CREATE »(a)",
        "MATCH (a) MERGE »(a:X)-[:R]->()",
        "MATCH ()-[r]->() CREATE ()»-[r]->()",
        "MATCH »p = (p) RETURN p",
        "WITH 1 AS a »UNWIND [] AS a RETURN a",
        "MATCH ()-[r*]-() MATCH shortestPath(()»-[r*]-()) RETURN r",
        "RETURN »reduce(a = 0, a IN [] | a)",
    ],
    "RelationshipUniquenessViolation": ["MATCH ()-[r]->(), ()»-[r]->() RETURN r"],
    "InvalidRelationshipPattern": [
        "MATCH p = shortestPath(()»-[*2..]-()) RETURN p",
        "MATCH »shortestPath(()--()--()) RETURN 1",
    ],
    "NoSingleRelationshipType": ["CREATE ()»-->()", "MERGE ()»-[:A|B]-()"],
    "RequiresDirectedRelationship": ["CREATE ()»-[:R]-()"],
    "CreatingVarLength": ["MERGE ()»-[:R*]->()"],
    "InvalidParameterUse": ["MATCH (a »$p) RETURN a", "MERGE ()-[:R »$p]->()"],
    "InvalidDelete": ["MATCH (a) DELETE »a:X"],
    "UnexpectedSyntax": ["MATCH (a) RETURN »(a)-->()", "CREATE »shortestPath(()-[:R]->())"],
    "UnknownFunction": ["RETURN »no.such(1)"],
    "InvalidNumberOfArguments": ["RETURN »pi(1)", "RETURN »coalesce()", "RETURN »left('a')"],
    "InvalidArgumentExpression": ["RETURN exists(»1)"],
    "InvalidArgumentType": [
        "RETURN true AND »'yes'",
        "MATCH (a) WHERE »a RETURN a",
        "RETURN CASE WHEN »1 THEN 2 END",
        "RETURN 1 IN »{}",
        "RETURN -»'a'",
        "RETURN [x IN ['a'] | »x / 2]",
        "MATCH (a) RETURN type(»a)",
        "MATCH ()-[r]->() SET »r:X",
        "MATCH (a) SET a = »1",
        "WITH {} AS a SET »a.k = 1",
        "MATCH (a) DELETE »[a]",
        "RETURN 1 LIMIT »0.5",
        "RETURN 1 SKIP »null",
    ],
    "NegativeIntegerArgument": ["RETURN 1 LIMIT »-3"],
    "NonConstantExpression": [
        "WITH 1 AS a RETURN a SKIP 1 + »a",
        "RETURN 1 LIMIT »COUNT { () }",
        "RETURN sum(1 + »rand())",
    ],
    "InvalidAggregation": [
        "MATCH (a) WHERE »count(*) > 1 RETURN a",
        "UNWIND »collect(1) AS a RETURN a",
        "RETURN [x IN [1] | »sum(x)]",
        "RETURN [(a)--() | »count(a)]",
        "MATCH (a) RETURN a ORDER BY »count(*)",
        "MATCH (a) RETURN a, count(a) ORDER BY »count(*)",
        "RETURN »abs(DISTINCT 1)",
    ],
    "NestedAggregation": ["RETURN max(1 + »count(*))"],
    "AmbiguousAggregationExpression": [
        "MATCH (a) RETURN »a.k + count(*)",
        "MATCH (a) RETURN -a.k, -»a.k * count(*)",
        "MATCH (a) RETURN count(*) + COUNT { »(a)--() }",
        "MATCH (a) RETURN -a.k, count(*) ORDER BY -»a.k * count(*)",
    ],
    "ColumnNameConflict": ["RETURN 1 AS a, »2 AS a", "RETURN 1, »1"],
    "NoExpressionAlias": ["MATCH (a) WITH »a.k RETURN 1"],
    "NoVariablesInScope": ["MATCH () »RETURN *"],
    "DifferentColumnsInUnion": ["RETURN 1 AS a UNION »RETURN 1 AS a, 2 AS b"],
    "InvalidClauseComposition": [
        "»MATCH (a)",
        "CREATE (a) »WITH a",
        "RETURN 1 »RETURN 2",
        "FINISH »RETURN 1",
        "»CREATE () UNION CREATE ()",
        "RETURN EXISTS { »CREATE () }",
        "RETURN COLLECT { »MATCH (a) }",
        "RETURN COLLECT { »RETURN 1, 2 }",
    ],
}


def failure(marked):
    text = marked.replace("»", "")
    statement = parse(text)
    with pytest.raises(QueryError) as caught:
        check(statement, text)
    assert (caught.value.phase, caught.value.column) == ("compile time", marked.index("»") + 1)
    return caught.value


@pytest.mark.parametrize(
    ("detail", "query"), [(detail, query) for detail in FAULTS for query in FAULTS[detail]]
)
def test_faults(detail, query):
    error = failure(query)
    assert (error.kind, error.detail) == ("SyntaxError", detail)


@pytest.mark.parametrize("query", ["RETURN »'a'.k", "RETURN »true[0]", "RETURN [1][»'a']"])
def test_looking_into_the_wrong_type_is_a_type_error(query):
    error = failure(query)
    assert (error.kind, error.detail) == ("TypeError", "InvalidArgumentType")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (city) RETURN »cty", "the variable 'cty' is not defined; did you mean 'city'?"),
        ("RETURN »toUper('a')", "unknown function 'touper'; did you mean 'toUpper'?"),
        ("RETURN »substring('a')", "substring() takes 2 to 3 arguments, not 1"),
        ("RETURN abs(»'a')", "abs() needs a number, but this is a string"),
    ],
)
def test_messages(query, message):
    assert failure(query).message == message


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a {k: b.k}), (b) RETURN 1 AS x",
        "MATCH (a) WITH DISTINCT(a) RETURN a AS x",
        "MATCH ()-[r]->() WITH [r] AS rs MATCH ()-[rs*]->() RETURN 1 AS x",
        "CREATE () WITH * MERGE (a)-[:R {k: a.k}]-(a) RETURN 1 AS x",
        "MATCH (a) RETURN CASE WHEN (a)--() THEN NOT (a)<--() END AS x",
        "MATCH (a) RETURN COLLECT { MATCH (b) RETURN a.k + count(b) } AS x",
        "RETURN [y IN [1, 'a'] | y % 2] AS x LIMIT size([y IN [1] | y])",
        "RETURN date().year + NULL AS x",
    ],
)
def test_near_misses_are_allowed(query):
    assert check(parse(query), query).columns == ("x",)
