"""The forms of Neo4j 5 that the front end rewrites in terms of openCypher's."""

import math

import pytest

from graphdb import QueryError

pytestmark = pytest.mark.usefixtures("every_way")


@pytest.fixture
def items(db):
    db.query("UNWIND [1, 2, 3] AS x CREATE (:Item {x: x})")
    return db


def column(db, text, parameters=None):
    return [row[0] for row in db.query(text, parameters)]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("'a' || 'b' || 'c'", "abc"),
        ("[1] || [] || [[2]]", [1, [2]]),
        ("'a' || null", None),
        ("'a' + 1 || 'b' + 2 = 'a1b2'", True),
        ("[x IN ['a'] | x || x]", ["aa"]),
        ("[Inf, -Infinity, isNaN(NaN), NaN = NaN]", [math.inf, -math.inf, True, False]),
        ("[inf IN [1] | inf]", [1]),
        ("[x IN [1, 3, 4] | CASE x WHEN 2, 3 THEN 'a' WHEN > 3 THEN 'b' END]", [None, "a", "b"]),
        ("CASE null WHEN null, <> 1 THEN 1 WHEN IS NULL THEN 2 END", 2),
        ("CASE 'a' + 'b' WHEN ENDS WITH 'a' THEN 1 WHEN STARTS WITH 'a' THEN 2 END", 2),
        ("CASE 'ab' WHEN CONTAINS 'c', IN ['a'], =~ 'b' THEN 1 WHEN IS :: STRING THEN 2 END", 2),
        ("CASE 1 + 1 WHEN CASE 2 + 3 WHEN 4, 5 THEN 9 END, < 3 THEN 'outer' END", "outer"),
        ("all(i IN range(1, 200) WHERE CASE rand() WHEN < 0.5, >= 0.5 THEN true END)", True),
        ("[trim(FROM ' a '), trim(BOTH FROM ' a '), trim('x' FROM 'xax')]", ["a", "a", "a"]),
        ("[trim(LEADING 'x' FROM 'xax'), trim(TRAILING FROM ' a ')]", ["ax", " a"]),
        (r"[normalize('\uFB01', NFKC), normalize('\uFB01', nfc)]", ["fi", "\ufb01"]),
        (r"['\uFB01' IS NORMALIZED, '\uFB01' IS NOT NFKC NORMALIZED]", [True, True]),
        ("[1 IS NORMALIZED, null IS NOT NORMALIZED]", [None, None]),
        ("[1 IS :: INT, 1 IS :: FLOAT, true IS NOT TYPED INTEGER]", [True, False, True]),
        ("[null IS :: MAP, null IS :: ANY NOT NULL, null IS NOT :: NULL]", [True, False, False]),
        ("[localtime() IS :: LOCAL TIME, null IS :: NOTHING]", [True, False]),
        ("[[1, null] IS :: LIST<INT>, [1, null] IS :: LIST<INT NOT NULL>]", [True, False]),
        ("[[[], null, ['a']] IS :: LIST<LIST<STRING>>, 'a' IS :: LIST<ANY>]", [True, False]),
        ("[x IN [1, 'a'] WHERE x IS :: STRING | x]", ["a"]),
    ],
)
def test_expressions(db, expression, value):
    assert column(db, f"RETURN {expression} AS value") == [value]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("RETURN 1 AS x UNION DISTINCT RETURN 1 AS x", [1]),
        ("CYPHER 5 RETURN 1", [1]),
        ("CYPHER 5 runtime=pipelined RETURN 1", [1]),
        ("CYPHER runtime = SLOTTED WITH 1 AS runtime RETURN runtime", [1]),
        (
            "MATCH (n:Item) USING INDEX SEEK n:Item(x) USING SCAN n:Item WHERE n.x = 2 RETURN n.x",
            [2],
        ),
        ("MATCH (seek {x: 1}) USING TEXT INDEX seek:Item(x) USING JOIN ON seek RETURN seek.x", [1]),
        ("MATCH (n:Item) ORDER BY n.x DESC SKIP 1 LIMIT 1 RETURN n.x", [2]),
        ("MATCH (:Item) LIMIT 2 RETURN count(*)", [2]),
        ("UNWIND [1, 2, 3] AS x OFFSET 1 WITH x WHERE x > 2 LIMIT 1 RETURN x", [3]),
        ("MATCH (n:Item) WHERE n.x < Inf AND NOT n.x = NaN RETURN count(*)", [3]),
        ("MATCH (n:Item) WHERE n.x = NaN OR n.x > NaN RETURN count(*)", [0]),
        ("MATCH (n) RETURN CASE count(*) WHEN > min(n.x) THEN sum(n.x) END", [6]),
        ("MATCH (n) RETURN sum(CASE n.x * 2 WHEN 2, > 4 THEN n.x END)", [4]),
        ("MATCH (n) RETURN CASE n.x WHEN 1, 3 THEN 1 ELSE 0 END AS k ORDER BY k", [0, 1, 1]),
        (
            "MATCH (n) RETURN DISTINCT CASE -n.x WHEN < -1 THEN 1 END "
            "ORDER BY CASE -n.x WHEN < -1 THEN 1 END",
            [1, None],
        ),
        ("MATCH (n) NODETACH DELETE n RETURN count(*)", [3]),
    ],
)
def test_queries(items, text, values):
    assert column(items, text) == values


@pytest.mark.parametrize("prefix", ["CYPHER 5 EXPLAIN", "EXPLAIN CYPHER 5"])
def test_the_version_goes_on_either_side_of_the_mode(db, prefix):
    text = "UNWIND ['a'] AS s RETURN CASE s || s WHEN IS :: STRING THEN 1 END"
    assert db.query(f"{prefix} {text}").columns == ["plan"]


def test_a_computed_key_is_set_and_removed(db):
    db.query("CREATE (n:A {a: 1})-[r:R]->() SET n[$key] = 2, n['c'] = 3, r[$key] = 4", {"key": "b"})
    read = "MATCH (n)-[r]->() RETURN [properties(n), properties(r)]"
    assert column(db, read) == [[{"a": 1, "b": 2, "c": 3}, {"b": 4}]]
    db.query("MATCH (n)-[r]->() UNWIND ['a', 'b', 'z'] AS key REMOVE n[key], r[key]")
    assert column(db, read) == [[{"c": 3}, {}]]


KEYWORDS = """is in contains starts ends both leading trailing from trim using seek scan join cypher
nodetach nan typed normalized nfc list local functions"""


@pytest.mark.parametrize("word", KEYWORDS.split())
def test_the_new_keywords_are_still_names(db, word):
    text = (
        "WITH 'NFD' AS # RETURN [trim(#), trim(# + ''), trim(BOTH 'x' FROM #), normalize(#, #), "
        "# || '', CASE # WHEN #, 1 THEN # END, CASE WHEN # IS NOT NULL THEN {#: #}.# END]"
    )
    assert column(db, text.replace("#", word)) == [["NFD"] * 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("RETURN 'a' || 1", "|| needs a string or a list"),
        ("RETURN 'a' || ['b']", "not String and List"),
        ("MATCH (n) RETURN n.x || n.x", "not Integer"),
        ("CYPHER 25 RETURN 1", "the only version is 5"),
        ("CYPHER runtime=quick RETURN 1", "there are slotted and pipelined"),
        ("RETURN CASE WHEN true, false THEN 1 END", "one whole condition"),
        ("MATCH (n) SET n[0] = 1", "key needs a string"),
        ("MATCH (n) REMOVE n[n.missing]", "must be a String, not Null"),
        ("RETURN size('a' FROM 'b')", "only trim() takes FROM"),
        ("RETURN 1 IS :: INTEGR", "did you mean 'INTEGER'"),
        ("MATCH (n) LIMIT 1", "has to end in RETURN"),
    ],
)
def test_errors(items, text, message):
    with pytest.raises(QueryError) as caught:
        items.query(text)
    assert message in str(caught.value)
