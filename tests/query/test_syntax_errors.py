"""What the parser says of queries that are wrong or too large."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb.errors import LimitError, QueryError
from graphdb.query.syntax import limits, tables, tree
from graphdb.query.syntax.parser import parse


def failure(marked):
    """The error for a query, which has to point at the place marked with »."""
    with pytest.raises(QueryError) as caught:
        parse(marked.replace("»", ""))
    error = caught.value
    assert (error.kind, error.phase) == ("SyntaxError", "compile time")
    assert error.column == marked.index("»") + 1
    return error


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("»", "expected a clause (MATCH, RETURN, ...) but found the end of the query"),
        ("RETURN [1, 2»  ", "expected an operator, ',' or ']' but found the end of the query"),
        ("MATCH (n) WHERE »RETURN n", "expected an expression but found 'RETURN'"),
        ("RETURN n, »ORDER BY n", "expected an expression but found 'ORDER'"),
        ("RETURN n ORDER »n", "expected BY but found 'n'"),
        ("RETURN n.»'k'", "expected a name but found the string 'k'"),
        ("RETURN CASE n »THEN 1 END", "expected an operator or WHEN but found 'THEN'"),
        ("MATCH »n RETURN n", "expected a pattern such as (n) but found 'n'"),
        ("MATCH (n) »RETRUN n", "did you mean 'RETURN'?"),
        ("RETURN 1; »RETURN 2", "found another after ';'"),
        ("RETURN »'open", "no closing quote"),
        ("RETURN »`open", "no closing backtick"),
        ("RETURN 1 »/* open", "no closing */"),
        ("RETURN »$ x", "a parameter's name"),
        ("RETURN 'a»\\d'", "unknown escape \\d"),
        ("RETURN {»2b: 1}", "expected a name or '}'"),
        ("RETURN »sum(*)", "only count() takes *"),
        ("SET »n[0..1] = 1", "expected a property or a variable"),
        ("SET »n.k += 1", "expected a variable"),
        ("REMOVE »n", "expected a property or labels"),
        ("MATCH (n:A|»)", "expected a label or type but found ')'"),
        ("MATCH (n»:A|B:C)", "can't be mixed"),
        ("SET n:»A|B", "expected labels to change"),
        ("MATCH (»(a)-->(b)){1,2}", "a path in parentheses is not supported"),
        ("CALL »1", "expected a name, '(' or '{'"),
        ("CALL { CREATE () } »IN TRANSACTIONS OF 5 ROWS", "a statement is one transaction"),
        ("RETURN COUNT { »USE other RETURN 1 }", "USE is not supported"),
        ("load csv »'f' AS row", "expected FROM or WITH"),
        ("»CREATE VECTOR INDEX FOR (n:X) ON (n.k)", "CREATE VECTOR INDEX is not supported"),
        ("»PROFILE SHOW CLASSES", "PROFILE is for queries"),
        ("»explain CREATE CLASS Car", "EXPLAIN is for queries"),
        ("CREATE »1", "expected a pattern or what to declare"),
        ("CREATE CLASS»", "expected a name"),
        ("CREATE »CLAS Car", "did you mean 'CLASS'?"),
        ("MATCH (n) CREATE »CLASS Car", "a statement of its own"),
        ("CREATE ATTRIBUTE a INHERIT »UP", "CLASS, CONNECTED, DEFAULT, NONE or PARENT"),
        ("ALTER PROJECT p »ABSTRACT", "expected NOT, REMOVE, RENAME, SET or STRICT"),
        ("CREATE CONSTRAINT FOR »(n:A:B) REQUIRE n.k IS UNIQUE", "one label or type"),
        ("CREATE INDEX FOR »(:A)-[r:R]-() ON (r.k)", "one label or type"),
        ("CREATE CONSTRAINT FOR (n:A) REQUIRE »n.k IS REL KEY", "its pattern is a node"),
        ("CREATE CONSTRAINT FOR (n:A) REQUIRE (n.k, »n.k) IS KEY", "listed twice"),
        ("CREATE CONSTRAINT FOR (n:A) REQUIRE »(n.j, n.k) IS NOT NULL", "takes one property"),
    ],
)
def test_messages(query, message):
    error = failure(query)
    assert message in error.message
    assert error.detail == "UnexpectedSyntax"


@pytest.mark.parametrize(
    ("query", "detail"),
    [
        ("RETURN 0 - »9223372036854775808", "IntegerOverflow"),
        ("RETURN »-9223372036854775809", "IntegerOverflow"),
        pytest.param("RETURN »" + "9" * 5000, "IntegerOverflow", id="thousands of digits"),
        ("MATCH ()-[*»9223372036854775808]-()", "IntegerOverflow"),
        ("CREATE CONSTRAINT FOR (n:A) REQUIRE »m.k IS UNIQUE", "UndefinedVariable"),
        ("RETURN »2e308", "FloatingPointOverflow"),
        ("RETURN »12kg", "InvalidNumberLiteral"),
        ("RETURN »007", "InvalidNumberLiteral"),
        ("RETURN »0o8", "InvalidNumberLiteral"),
        ("RETURN '»\\u12'", "InvalidUnicodeLiteral"),
        ("RETURN '»\\uD800'", "InvalidUnicodeLiteral"),
        ("RETURN '»\\U00110000'", "InvalidUnicodeLiteral"),
        ("RETURN '»\ud800'", "InvalidUnicodeCharacter"),
        ("RETURN 2»\N{MULTIPLICATION SIGN}3", "InvalidUnicodeCharacter"),
        ("MATCH ()-[:A»..2]-()", "InvalidRelationshipPattern"),
        ("MATCH ()»-[*]-+()", "InvalidRelationshipPattern"),
        ("MATCH ()»--{2,1}()", "InvalidRelationshipPattern"),
        ("MATCH ()-[*1..»-2]-()", "InvalidRelationshipPattern"),
        ("RETURN 1 UNION ALL RETURN 1 »UNION RETURN 1", "InvalidClauseComposition"),
    ],
)
def test_details(query, detail):
    assert failure(query).detail == detail


def test_an_error_shows_its_line():
    with pytest.raises(QueryError) as caught:
        parse("MATCH (n)\nRETURN n +* 2")
    assert str(caught.value) == (
        "line 2, column 11: expected an expression but found '*'\n  RETURN n +* 2\n            ^"
    )


WORDS = sorted({t for row in tables.load().moves for t in row if not t.islower()})
PREFIXES = ["", "RETURN ", "RETURN [", "MATCH (", "MATCH ()-[", "RETURN EXISTS {", "MERGE () "]
PREFIXES += ["CREATE ", "ALTER CLASS a ", "CREATE CONSTRAINT ", "RETURN [a IN a WHERE a:"]


@given(st.sampled_from(PREFIXES), st.lists(st.sampled_from([*WORDS, "a", "1", "'s'", "$p"])))
def test_any_tokens_parse_or_fail_in_plain_words(prefix, words):
    try:
        assert isinstance(parse(prefix + " ".join(words)), tree.Statement)
    except QueryError as error:
        assert error.line == 1
        assert not re.search("_|'(function|sign|float|string)'", error.message)


def test_long_chains_are_shallow():
    (total, choice) = (
        parse(f"RETURN {' + '.join(['1'] * 5000)}, {' OR '.join(['a'] * 5000)}")
        .query.clauses[0]
        .items
    )
    assert (len(total.expression.rest), len(choice.expression.operands)) == (4999, 5000)


def test_the_depth_limit_from_both_sides():
    def nested(depth):
        return "RETURN " + "[" * depth + "]" * depth

    room = limits.MAX_DEPTH - 4  # The statement, query, clause and item come first.
    assert sum(isinstance(node, tree.ListOf) for node in tree.walk(parse(nested(room)))) == room
    with pytest.raises(LimitError):
        parse(nested(room + 1))


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("(" * 100_000, id="brackets"),
        pytest.param("NOT " * 10_000 + "true", id="negations"),
        pytest.param("a" + ".b" * 1000, id="properties"),
        pytest.param("1 < (" * 30 + "1" + ") < 2" * 30, id="doubling comparisons"),
        pytest.param(" " * limits.MAX_CHARACTERS + "1", id="characters"),
    ],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse("RETURN " + text)


def test_the_token_limit_from_both_sides(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOKENS", 4)
    assert parse("RETURN 1, 2")
    with pytest.raises(LimitError):
        parse("RETURN 1, 2;")
