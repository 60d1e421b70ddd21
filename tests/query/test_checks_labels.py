"""Label expressions, inline WHERE and quantifiers: each is short for a plainer query."""

import pytest

from graphdb.errors import QueryError
from graphdb.query.checks import check
from graphdb.query.syntax.parser import parse


def normal(text):
    text += " FINISH"
    return check(parse(text), text).query


@pytest.mark.parametrize(
    ("short", "plain"),
    [
        ("(n:A&(B&C))", "(n:A:B:C)"),
        ("(n:A|B&!C)", "(n) WHERE n:A OR (n:B AND NOT n:C)"),
        ("(n:A&(B|C) WHERE n.k) WHERE n.j", "(n:A) WHERE (n:B OR n:C) AND n.k AND n.j"),
        ("(n:!%)", "(n) WHERE NOT size(labels(n)) > 0"),
        ("(a WHERE a.k = b.k), (b)", "(a), (b) WHERE a.k = b.k"),
        ("(where WHERE where.k)", "(`where`) WHERE `where`.k"),
        ("(WHERE $p > 1)", "() WHERE $p > 1"),
        ("()-[r:(A|B)&!C WHERE r.k]->()", "()-[r:A|:B]->() WHERE NOT r:C AND r.k"),
        ("()-[r:!A*]->()", "()-[r*]->() WHERE all(r IN r WHERE NOT r:A)"),
        ("()-[r WHERE r.k]->{1,3}()", "()-[r*1..3]->() WHERE all(r IN r WHERE r.k)"),
        ("()-->{2,}()--{,3}()<--{2}()", "()-[*2..]->()-[*0..3]-()<-[*2]-()"),
        ("()-[:R]->+()-[:R]-*()", "()-[:R*]->()-[:R*0..]-()"),
        ("(a) WHERE (a:A|B)--+()", "(a) WHERE EXISTS { (a)-[*]-() WHERE a:A OR a:B }"),
        ("(a) WHERE (a WHERE a.k)--()", "(a) WHERE EXISTS { (a)--() WHERE a.k }"),
        ("(a) WHERE a:A|B AND a.k", "(a) WHERE (a:A OR a:B) AND a.k"),
    ],
)
def test_patterns(short, plain):
    assert normal(f"MATCH {short}") == normal(f"MATCH {plain}")


@pytest.mark.parametrize(
    ("short", "plain"),
    [
        ("[x IN $l WHERE x:A | x.k]", "[x IN $l WHERE (x:A) | x.k]"),
        ("[x IN $l WHERE x:A|y]", "[x IN $l WHERE (x:A) | y]"),
        ("[x IN $l WHERE x:A|true]", "[x IN $l WHERE (x:A) | true]"),
        ("[x IN $l WHERE x:A|B]", "[x IN $l WHERE x:A OR x:B]"),
        ("[x IN $l WHERE x:A | B | x]", "[x IN $l WHERE x:A OR x:B | x]"),
        ("[x IN $l WHERE x:A | x:B|C]", "[x IN $l WHERE (x:A) | (x:B OR x:C)]"),
        ("[x IN $l WHERE x:A|B AND x.k | (x)]", "[x IN $l WHERE (x:A OR x:B) AND x.k | x]"),
        ("[(y)--(x:A|B) WHERE x:C | x]", "[(y)--(x) WHERE (x:A OR x:B) AND (x:C) | x]"),
        ("reduce(a = 0, x IN $l | x:A|B)", "reduce(a = 0, x IN $l | x:A OR x:B)"),
    ],
)
def test_the_bar_of_a_comprehension(short, plain):
    assert normal(f"MATCH (y) WITH {short} AS z") == normal(f"MATCH (y) WITH {plain} AS z")


@pytest.mark.parametrize(
    "text",
    ["CREATE (:A|B)", "MERGE (:!A)", "CREATE (n WHERE n.k)", "MERGE ()-[:A&B]->()"],
)
def test_what_is_written_takes_only_plain_labels(text):
    with pytest.raises(QueryError, match="only plain labels"):
        normal(text)
