"""A program's own functions and procedures."""

import pytest

import graphdb


def test_a_function_takes_and_gives_the_apis_values(env, db):
    env.register_function("my.Shout", lambda node, times=1: (node["name"].upper() * times, node))
    db.create_instance("hi", "Word")
    text = "MATCH (n) RETURN MY.shout(n)[0], my.shout(n, 2)[0], labels(my.shout(n)[1])"
    assert list(db.query(text)) == [("HI", "HIHI", ["Word"])]


@pytest.mark.usefixtures("every_way")
def test_a_function_is_called_for_each_row(env, db):
    calls = iter(range(9))
    env.register_function("serial", lambda: next(calls))
    db.query("CREATE (), (), ()")
    assert sorted(db.query("MATCH (n) RETURN serial()")) == [(0,), (1,), (2,)]


def test_registering_again_replaces_even_in_a_parsed_query(env, db):
    env.register_function("answer", lambda: 1)
    query = graphdb.parse_query("RETURN answer()")
    assert db.query(query).scalar() == 1
    env.register_function("answer", lambda: 2)
    assert db.query(query).scalar() == 2
    with graphdb.temporary() as other, pytest.raises(graphdb.QueryError, match="answer"):
        other.project().query(query)


@pytest.mark.parametrize("row", [(1, "a"), [1, "a"], {"word": "a", "n": 1}])
def test_a_procedures_rows_are_tuples_or_mappings(env, db, row):
    env.register_procedure("rows", lambda count: [row] * count, ["n", "word"])
    assert db.query("CALL rows(2)").dicts() == [{"n": 1, "word": "a"}] * 2
    assert list(db.query("CALL rows", {"count": 1})) == [(1, "a")]


def test_a_procedure_is_read_only_as_far_as_needed(env, db):
    def naturals(start):
        while True:
            yield (start := start + 1)

    env.register_procedure("naturals", naturals, ["n"], inputs={"start": "FLOAT"})
    text = "CALL naturals(0) YIELD n AS m WHERE m > 1 RETURN m LIMIT 2"
    assert repr(list(db.query(text))) == "[(2.0,), (3.0,)]"
    with pytest.raises(graphdb.LimitError):
        db.query("CALL naturals(0) YIELD n RETURN count(n)", timeout=0.05)
    with pytest.raises(graphdb.QueryError, match="takes FLOAT as start, not String"):
        db.query("CALL naturals($text)", {"text": "a"})


def test_a_procedure_without_outputs_leaves_the_rows_alone(env, db):
    seen = []
    env.register_procedure("note", lambda value: seen.append(value))
    assert list(db.query("UNWIND [1, 2] AS n CALL note(n) RETURN n")) == [(1,), (2,)]
    assert seen == [1, 2]


def test_an_optional_call_keeps_a_row_that_gets_none(env, db):
    env.register_procedure("upTo", lambda n: range(n), ["m"])
    rows = db.query("UNWIND [0, 1] AS n OPTIONAL CALL upTo(n) YIELD m RETURN n, m")
    assert list(rows) == [(0, None), (1, 0)]


@pytest.mark.parametrize(
    ("function", "cause"), [(lambda: 1 / 0, ZeroDivisionError), (object, graphdb.ValidationError)]
)
def test_a_failing_function_is_named_and_its_statement_undone(env, db, function, cause):
    env.register_function("bad", lambda: function())
    with pytest.raises(graphdb.QueryError, match=r"column 18: bad\(\) failed") as caught:
        db.query("CREATE () RETURN bad()")
    assert isinstance(caught.value.__cause__, cause)
    assert db.query("MATCH (n) RETURN count(n)").scalar() == 0


def test_a_row_of_the_wrong_shape_is_refused(env, db):
    env.register_procedure("pairs", lambda: [(1, 2, 3)], ["a", "b"])
    with pytest.raises(graphdb.QueryError, match="doesn't fit the outputs a, b"):
        db.query("CALL pairs()")


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("toUpper", len, "built in"),
        ("count", len, "built in"),
        ("two words", len, "expected a name"),
        ("fine", "text", "needs a function"),
        ("fine", lambda *, key: key, "keyword argument 'key'"),
    ],
)
def test_a_registration_that_could_not_work_is_refused(env, name, function, message):
    with pytest.raises(graphdb.ValidationError, match=message):
        env.register_function(name, function)
