"""Procedures, CALL { } and FOREACH. » marks the place that each error points at."""

import pytest

from graphdb.errors import QueryError
from graphdb.query.checks import check
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.runtime.signatures import Field, Function, Library, Procedure, Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse

INPUTS = (Field("mass", Type.FLOAT), Field("unit", Type.STRING))
OUTPUTS = (Field("part", Type.NODE), Field("share", Type.FLOAT))
LIBRARY = Library(
    {**BUILT_IN.functions, "twice": Function("twice", abs, (Type.NUMBER,), Type.NUMBER)},
    {
        "shop.weigh": Procedure("shop.weigh", list, INPUTS, OUTPUTS, optional=1),
        "shop.ring": Procedure("shop.ring", list, (), ()),
    },
)


def checked(text):
    return check(parse(text), text, LIBRARY)


def kinds(query):
    return [type(clause) for clause in query.clauses]


def test_a_standalone_call_is_spelled_out():
    result = checked("CALL Shop.Weigh")
    call, final = result.query.clauses
    assert call.arguments == (tree.Parameter("mass"),)
    assert call.yields == (("part", "part"), ("share", "share"))
    assert (final.final, result.columns) == (True, ("part", "share"))
    assert result.parameters.keys() == {"mass"}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("CALL shop.ring", ()),
        ("MATCH (n) CALL shop.ring()", ()),
        ("CALL shop.weigh(1, null) YIELD *", ("part", "share")),
        ("CALL shop.weigh(1) YIELD share AS s WHERE s > 0", ("s",)),
        ("WITH 1 AS a OPTIONAL CALL shop.weigh(a) RETURN *", ("a",)),
        ("MATCH (a) CALL { WITH * MATCH (a)--(b) RETURN DISTINCT(b) } RETURN *", ("a", "b")),
        ("MATCH (a) CALL (a) { WITH 1 AS b RETURN a.k + b AS c } RETURN c", ("c",)),
        ("MATCH (a) CALL (*) { CALL (a) { RETURN a AS b } RETURN * } RETURN b", ("b",)),
        ("MATCH (a) CALL { WITH 1 AS a RETURN a AS b } RETURN b", ("b",)),
        ("MATCH (a) CALL { WITH a SET a.k = 1 UNION CREATE () }", ()),
        ("MATCH (a) FINISH", ()),
    ],
)
def test_columns(text, columns):
    assert checked(text).columns == columns


def test_the_library_is_kept_only_if_it_is_needed():
    assert checked("RETURN abs(1)").library is BUILT_IN
    assert checked("RETURN twice(1)").library is checked("CALL shop.ring()").library is LIBRARY


def test_a_subquery_gives_new_variables_of_its_columns_types():
    result = checked(
        "MATCH (a) OPTIONAL CALL { WITH a RETURN a AS b, 1 AS c UNION RETURN '' AS c, null AS b } "
        "RETURN b"
    )
    call = result.query.clauses[1]
    assert call.optional
    assert call.query.queries[0].clauses[0].items[0].variable == "a"
    assert [result.types[each] for each in call.variables] == [
        Type.NODE,
        Type.INTEGER | Type.STRING,
    ]
    assert not result.writes


def test_a_variable_that_is_not_imported_is_another_one():
    call = checked("MATCH (a) CALL () { MATCH (a) DELETE a }").query.clauses[1]
    assert call.query.clauses[1].targets == (tree.Variable("a#2"),)


def test_foreach_is_a_subquery():
    result = checked("MATCH (a) FOREACH (x IN [1] | SET a.k = x FOREACH (y IN [x] | CREATE ()))")
    assert result.writes
    assert kinds(result.query.clauses[1].query) == [tree.Unwind, tree.Update, tree.SubqueryCall]


def test_a_with_is_put_between_a_write_and_a_read():
    query = checked("CALL { CREATE (a) RETURN a } MATCH (b) RETURN a").query
    assert kinds(query) == [tree.SubqueryCall, tree.Projection, tree.Match, tree.Projection]


@pytest.mark.parametrize(
    ("marked", "detail"),
    [
        ("»CALL shop.weigh()", "InvalidNumberOfArguments"),
        ("CALL shop.weigh(»'1')", "InvalidArgumentType"),
        ("CALL shop.weigh(»count(*))", "InvalidAggregation"),
        ("»CALL shop.weigh YIELD part RETURN part", "InvalidArgumentPassingMode"),
        ("»CALL shop.weigh(1) YIELD * RETURN part", "UnexpectedSyntax"),
        ("»CALL shop.weigh(1) YIELD whole", "UndefinedVariable"),
        ("CALL shop.weigh(1) RETURN »part", "UndefinedVariable"),
        ("»CALL shop.weigh(1) YIELD part AS x, share AS x", "VariableAlreadyBound"),
        ("MATCH (a) »CALL shop.weigh(1) YIELD part", "InvalidClauseComposition"),
        ("MATCH (a) CALL { RETURN »a AS b } RETURN b", "UndefinedVariable"),
        ("MATCH (a) CALL { WITH a WITH 1 AS b RETURN »a AS c } RETURN c", "UndefinedVariable"),
        ("MATCH (a) CALL () { WITH »a CREATE () }", "UndefinedVariable"),
        ("CALL (»a) { CREATE () }", "UndefinedVariable"),
        ("MATCH (a) CALL { RETURN »1 AS a } RETURN a", "VariableAlreadyBound"),
        ("CALL { RETURN »1 } RETURN 2", "NoExpressionAlias"),
        ("MATCH (a) CALL { »WITH a.k AS k CREATE () }", "InvalidClauseComposition"),
        ("CALL { »MATCH (a) } RETURN 1", "InvalidClauseComposition"),
        ("»CALL { CREATE (a) RETURN a }", "InvalidClauseComposition"),
        ("RETURN EXISTS { »CALL { CALL { CREATE () } } }", "InvalidClauseComposition"),
        ("FOREACH (x IN [] | »MATCH (a) DELETE a)", "InvalidClauseComposition"),
        ("FOREACH (x IN [] | CREATE (a)) RETURN »a", "UndefinedVariable"),
    ],
)
def test_faults(marked, detail):
    with pytest.raises(QueryError) as caught:
        checked(marked.replace("»", ""))
    assert (caught.value.detail, caught.value.column) == (detail, marked.index("»") + 1)


def test_an_unknown_procedure_suggests_the_nearest():
    with pytest.raises(QueryError, match=r"did you mean 'shop\.weigh'") as caught:
        checked("CALL shop.weight(1)")
    assert (caught.value.kind, caught.value.detail) == ("ProcedureError", "ProcedureNotFound")
