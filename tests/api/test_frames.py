"""A result as a DataFrame, an Arrow table and HTML."""

import datetime
import math
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from graphdb import NotFoundError, Vector
from graphdb.values.arrow import from_arrow
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

PARIS = DateTime(2020, 7, 1, nanosecond=1, zone="Europe/Paris")


@pytest.fixture
def result(db):
    return lambda *values: db.query("UNWIND $all AS x RETURN x", {"all": list(values)})


@pytest.mark.parametrize(
    ("value", "arrow", "pandas"),
    [
        (True, "bool", "boolean"),
        (2**63 - 1, "int64", "Int64"),
        (0.1, "double", "float64"),
        (b"\0", "binary", "object"),
        (Date(1, 2, 3), "date32[day]", "datetime64[s]"),
        (LocalTime(1, 2, 3, 4), "time64[ns]", "object"),
        (LocalDateTime(9999), "timestamp[us]", "datetime64[us]"),
        (DateTime(2020), "timestamp[us, tz=UTC]", "datetime64[us, UTC]"),
        (PARIS, "timestamp[ns, tz=Europe/Paris]", "datetime64[ns, Europe/Paris]"),
        (Duration(0, -1, 0, -1), "duration[ns]", "timedelta64[ns]"),
        (Vector([1, 2]), "fixed_size_list<item: float>[2]", "object"),
        ([[Date(2020), None], []], "list<item: list<item: date32[day]>>", "object"),
        ([Vector([1]), None], "list<item: fixed_size_list<item: float>[1]>", "object"),
        ({"a": [{"b": PARIS}, None], "c": None}, "struct<a: list<", "object"),
    ],
    ids=str,
)
def test_a_column_with_a_null_keeps_its_values_exactly(result, value, arrow, pandas):
    found = result(value, None)
    assert str(found.to_arrow()["x"].type).startswith(arrow)
    assert from_arrow(found.to_arrow()["x"]) == [value, None]
    assert from_arrow(found.to_polars()["x"].to_arrow()) == [value, None]
    series = found.to_pandas()["x"]
    assert (str(series.dtype), list(series.isna())) == (pandas, [False, True])


def test_the_values_in_pandas(db):
    frame = db.query(
        "UNWIND [9007199254740993, null] AS n CREATE (a:A) RETURN n, a, $at AS at, $v AS v, "
        "date('2020-02-29') AS day, localtime('01:02') AS time, duration('P1DT1S') AS span",
        {"at": PARIS, "v": Vector([0.5])},
    ).to_pandas()
    assert (frame.n[0], frame.a[0].labels, frame.v[0].tolist()) == (2**53 + 1, ["A"], [0.5])
    assert frame["at"][0].isoformat() == "2020-07-01T00:00:00.000000001+02:00"
    assert (frame.day[0].date(), frame.time[0]) == (datetime.date(2020, 2, 29), datetime.time(1, 2))
    assert frame.span[0] == datetime.timedelta(1, 1)


def test_nan_is_not_null(result):
    found = result(math.nan, None, 1)
    assert list(found.to_pandas()["x"].isna()) == [False, True, False]
    assert repr(found.to_polars()["x"].to_list()) == "[nan, None, 1.0]"
    assert repr(found.to_arrow()["x"].to_pylist()) == "[nan, None, 1.0]"


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1, "1", True, [1]], ["1", '"1"', "true", "[1]"]),
        ([2**53 + 1, 0.5], ["9007199254740993", "0.5"]),
        ([{}], ["{}"]),
        ([Duration(1)], ["P1M"]),
        ([Time(1)], ["01:00Z"]),
        ([Date(-1)], ["-0001-01-01"]),
        ([DateTime(9999, 12, 31, 23, zone="-05:00")], ["9999-12-31T23:00-05:00"]),
        ([LocalDateTime(1500, nanosecond=1)], ["1500-01-01T00:00:00.000000001"]),
        (
            [DateTime(2020), DateTime(2020, zone=60)],
            ["2020-01-01T00:00Z", "2020-01-01T00:00+00:01"],
        ),
    ],
    ids=str,
)
def test_what_no_type_holds_is_text_or_objects(result, values, texts):
    found = result(*values)
    assert found.to_arrow()["x"].to_pylist() == found.to_polars()["x"].to_list() == texts
    assert repr(list(found.to_pandas()["x"])) == repr(values)


@pytest.mark.parametrize(
    ("offset", "text"),
    [("-05:00", "2020-01-01 00:00:00-05:00"), ("+05:30", "2020-01-01T00:00+05:30")],
)
def test_polars_keeps_a_fixed_offset(result, offset, text):
    assert str(result(DateTime(2020, zone=offset)).to_polars().item()) == text


def test_entities_are_structs(db):
    found = db.query("CREATE p = (a:A {x: 1})-[r:R {y: 2}]->(b) RETURN a, r, p")
    (row,) = found.to_arrow().to_pylist()
    assert found.to_polars().to_dicts() == [row]
    assert (row["a"]["labels"], row["a"]["properties"]) == (["A"], {"x": 1})
    assert (row["r"]["type"], row["r"]["start"]) == ("R", row["a"]["nref"])
    assert [node["properties"] for node in row["p"]["nodes"]] == [{"x": 1}, {"x": None}]


@pytest.mark.parametrize(("text", "shape"), [("MATCH (n) RETURN n, 1", (0, 2)), ("FINISH", (0, 0))])
def test_an_empty_result_keeps_its_columns(db, text, shape):
    found = db.query(text)
    assert found.to_pandas().shape == found.to_polars().shape == found.to_arrow().shape == shape


def test_pandas_and_polars_need_no_pyarrow(pytestconfig):
    program = """if True:
        import sys; sys.modules["pyarrow"] = None
        import graphdb
        with graphdb.temporary() as env:
            result = env.project().query("RETURN 'a', [1], {d: date()}, datetime()")
        print(result.to_pandas().shape, result.to_polars().shape)"""
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath) == b"(1, 4) (1, 4)\n"


@pytest.mark.parametrize(
    ("method", "library"),
    [("to_pandas", "pandas"), ("to_polars", "polars"), ("to_arrow", "pyarrow")],
)
def test_a_missing_library_is_named(result, monkeypatch, method, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(NotFoundError, match=f"pip install {library}"):
        getattr(result(1), method)()


def test_html_holds_text_as_text(db):
    text = "</td><script>&amp;"
    page = db.query(f"MATCH (n:`{text}`) WITH count(n) AS n RETURN [$x] AS `{text}`", {"x": text})
    parser, tags, texts = HTMLParser(), set(), []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(page._repr_html_())
    assert tags == {"div", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert sum(text in each for each in texts) == 3  # The title, the cell and the warning.


def test_html_says_what_it_cuts(db, result):
    page = result(*["a" * 501] * 101)._repr_html_()
    assert page.count("(501 characters in all)") == 100
    assert "the first 100 of 101 rows" in page
    assert "<p>nodes created: 1</p>" in db.query("CREATE ()")._repr_html_()
