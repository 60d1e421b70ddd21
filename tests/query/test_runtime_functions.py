"""The built-in functions and aggregates."""

import itertools
import math
import random
import re
import statistics
from pathlib import Path
from types import SimpleNamespace

import pytest

from graphdb.errors import LimitError, QueryError
from graphdb.query.runtime import operators
from graphdb.query.runtime.aggregates import Distinct
from graphdb.query.runtime.library import AGGREGATES, FUNCTIONS
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

NAN, INF, MAX = math.nan, math.inf, 2**63 - 1
CONTEXT = SimpleNamespace(now=DateTime(2024, 6, 30, 23, 30).epoch_nanoseconds)
PARIS = DateTime(2021, 1, 3, 14, 15, 16, 123_456_789, "Europe/Paris")
AWKWARD = [
    *[None, True, 0, -1, 3, MAX, -MAX - 1, 0.0, -2.5, 1e308, 5e-324, NAN, INF, -INF, b"x"],
    *["", "day", "week", "[", "\\", "UP", "2020-01-01", "9" * 5000, "1e999999999999999999999"],
    *[[], [None, "a"], Vector([1]), {}, {"year": 1e9}, {"days": 1e308}, {"timezone": "UTC"}],
    *[NodeRef(1), EdgeRef(1, 2, 3, 4), PathRef((1,), ()), PARIS, LocalTime(0), Time(23, zone=-9)],
    *[Date(-999_999_999), LocalDateTime(999_999_999, 12, 31, 23), Duration(seconds=MAX)],
    *[DateTime(999_999_999, 12, 31, 23, zone="-18:00"), Duration(-1, 1)],
]


def call(name, *arguments):
    function = FUNCTIONS[name.lower()]
    return function.call(*[CONTEXT] * function.contextual, *arguments)


def aggregate(name, values, *rest, wrap=lambda accumulator: accumulator):
    accumulator = wrap(AGGREGATES[name.lower()].call())
    for value in values:
        accumulator.add(value, *rest)
    return accumulator.result()


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("coalesce", (None, False, 1), False),
        ("nullIf", (1, 1.0), None),
        ("sinh", (-1000,), -INF),
        ("cosh", (-1000,), INF),
        ("tanh", (INF,), 1.0),
        ("coth", (-1000,), -1.0),
        ("valueType", (None,), "NULL"),
        ("valueType", (PARIS,), "ZONED DATETIME NOT NULL"),
        ("valueType", ([],), "LIST<NOTHING> NOT NULL"),
        ("valueType", ([None],), "LIST<NULL> NOT NULL"),
        ("valueType", ([1.5, 1, None, "a"],), "LIST<STRING | INTEGER | FLOAT> NOT NULL"),
        ("valueType", ([[1], []],), "LIST<LIST<INTEGER NOT NULL> NOT NULL> NOT NULL"),
        ("valueType", ([[1], [1, None], None],), "LIST<LIST<INTEGER>> NOT NULL"),
        ("vector.similarity.cosine", ([1, 0], Vector([0, 3])), 0.5),
        ("vector.similarity.cosine", ([1e300, 1e300], [-1e-300, -1e-300]), 0.0),
        ("vector.similarity.cosine", ([1, 2], None), None),
        ("vector.similarity.euclidean", ([1, 2], [2.0, 4]), 1 / 6),
        ("vector.similarity.euclidean", ([1e308], [-1e308]), 0.0),
        ("size", ("né😀",), 3),
        ("isEmpty", ({},), True),
        ("head", ([],), None),
        ("last", (Vector([1, 2]),), 2.0),
        ("tail", ([],), []),
        ("reverse", ("abc",), "cba"),
        ("range", (5, 1, -2), [5, 3, 1]),
        ("range", (MAX, MAX), [MAX]),
        ("toBoolean", (" TRUE ",), True),
        ("toInteger", (str(MAX),), MAX),
        ("toInteger", ("-1.9e1",), -19),
        ("toInteger", ("1_000",), None),
        ("toInteger", (True,), 1),
        ("toFloat", ("inf",), None),
        ("toFloat", ("-Infinity",), -INF),
        ("toStringList", ([1.0, -1.25e-4, 1e21, []],), ["1.0", "-1.25E-4", "1.0E21", None]),
        ("toIntegerOrNull", (1e30,), None),
        ("abs", (-3,), 3),
        ("sign", (-0.5,), -1),
        ("ceil", (1.2,), 2.0),
        ("floor", (-INF,), -INF),
        ("sqrt", (-1,), NAN),
        ("log", (0,), -INF),
        ("exp", (1000,), INF),
        ("cot", (0,), INF),
        ("round", (-2.5,), -2.0),
        ("round", (0.49999999999999994,), 0.0),
        ("round", (-2.675, 2), -2.68),
        ("round", (2.5, 0, "HALF_EVEN"), 2.0),
        ("round", (1e-9, 3, "UP"), 0.001),
        ("substring", ("hello", 1, 3), "ell"),
        ("left", (None, None), None),
        ("right", ("hello", 0), ""),
        ("right", ("hello", 9), "hello"),
        ("btrim", ("xyaxy", "yx"), "a"),
        ("lTrim", (" a ",), "a "),
        ("replace", ("aXa", "a", "bb"), "bbXbb"),
        ("split", ("a,b,", ","), ["a", "b", ""]),
        ("split", ("ab", ""), ["a", "b"]),
        ("split", ("a.b;c", [";", "."]), ["a", "b", "c"]),
        ("normalize", ("e\u0301",), "é"),
        ("timestamp", (), 1_719_790_200_000),
    ],
)
def test_function(name, arguments, expected):
    assert repr(call(name, *arguments)) == repr(expected)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("datetime", (), "2024-06-30T23:30Z"),
        ("date", ({"timezone": "Asia/Tokyo"},), "2024-07-01"),
        ("time.statement", ("Europe/Paris",), "01:30+02:00"),
        ("localtime.transaction", (), "23:30"),
        ("date", ({"year": 2020, "week": 1},), "2019-12-30"),
        ("date", ({"date": PARIS, "week": 2},), "2020-01-12"),
        ("date", ({"date": Date(2020, 2, 29), "year": 2021},), "2021-02-28"),
        ("time", (PARIS,), "14:15:16.123456789+01:00"),
        ("time", ({"hour": 9, "timezone": "Europe/Paris"},), "09:00+02:00"),
        ("localtime", ({"time": PARIS, "millisecond": 1, "nanosecond": 2},), "14:15:16.001000002"),
        ("localdatetime", ({"date": Date(2000), "time": Time(5, zone=60)},), "2000-01-01T05:00"),
        (
            "datetime",
            ({"datetime": PARIS, "month": 7, "nanosecond": 0, "timezone": "Z"},),
            "2021-07-03T12:15:16Z",
        ),
        ("datetime", ({"epochSeconds": 60, "timezone": "+01:00"},), "1970-01-01T01:01+01:00"),
        ("datetime.fromEpochMillis", (-1,), "1969-12-31T23:59:59.999Z"),
        ("date.truncate", ("month",), "2024-06-01"),
        ("date.truncate", ("weekYear", PARIS), "2019-12-30"),
        ("date.truncate", ("decade", Date(-5)), "-0010-01-01"),
        ("localdatetime.truncate", ("week", PARIS, {"dayOfWeek": 3}), "2020-12-30T00:00"),
        ("localtime.truncate", ("millisecond", PARIS, {"microsecond": 9}), "14:15:16.123009"),
        ("datetime.truncate", ("hour", PARIS), "2021-01-03T14:00+01:00[Europe/Paris]"),
        ("time.truncate", ("hour", PARIS, {"timezone": "-03:00"}), "14:00-03:00"),
        ("duration", ({"weeks": 0.5, "seconds": 0.3},), "P3DT12H0.3S"),
        ("duration.between", (Date(2020, 1, 31), Date(2020, 3, 1)), "P1M1D"),
        ("duration.between", (LocalTime(15), PARIS), "PT-44M-43.876543211S"),
        ("duration.inMonths", (PARIS, Date(2022, 1, 3)), "P11M"),
        ("duration.inDays", (PARIS, Date(2021, 1, 1)), "P-2D"),
        ("duration.inSeconds", (Date(2020), Date(2020, 1, 3)), "PT48H"),
    ],
)
def test_temporal_function(name, arguments, expected):
    assert str(call(name, *arguments)) == expected


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "cause"),
    [
        ("range", (1, 2, 0), "ArgumentError", "can't be zero"),
        ("range", (1, 2.0), "ArgumentError", "not Float"),
        ("toFloat", (True,), "TypeError", "not Boolean"),
        ("toString", ([],), "TypeError", "not List"),
        ("toInteger", (str(MAX + 1),), "ArithmeticError", "64-bit"),
        ("abs", (-MAX - 1,), "ArithmeticError", "64-bit"),
        ("substring", ("a", -1), "ArgumentError", "negative"),
        ("round", (1.0, 1, "SIDEWAYS"), "ArgumentError", "HALF_EVEN"),
        ("date", ("2021-13-01",), "ArgumentError", "month must be"),
        ("date", ({"year": 1, "day": 2},), "ArgumentError", "without month"),
        ("date", ({"year": 1, "month": 1, "week": 1},), "ArgumentError", "together"),
        ("date", ({"years": 1},), "ArgumentError", "did you mean 'year'"),
        ("date", (LocalTime(1),), "ArgumentError", "has no date"),
        ("localtime", ({"hour": 1, "timezone": "Z"},), "ArgumentError", "no time zone"),
        ("date.truncate", ("hour", PARIS), "ArgumentError", "can't be truncated"),
        ("duration", ({"day": 1},), "ArgumentError", "did you mean 'days'"),
        ("duration.between", (PARIS, Duration()), "TypeError", "not Duration"),
    ],
)
def test_function_error(name, arguments, kind, cause):
    with pytest.raises(QueryError, match=cause) as raised:
        call(name, *arguments)
    assert (raised.value.kind, raised.value.phase) == (kind, "runtime")


def test_huge_results_are_refused_before_they_are_built():
    with pytest.raises(LimitError):
        call("range", 0, 10**12)
    with pytest.raises(LimitError):
        call("replace", "a" * 10**5, "a", "b" * 10**5)


def test_only_chance_and_the_real_clock_are_not_deterministic():
    varying = {name for name, function in FUNCTIONS.items() if not function.deterministic}
    assert {name.split(".")[-1] for name in varying} == {"rand", "randomuuid", "realtime"}
    assert call("randomUUID") != call("randomUUID")
    assert call("datetime.realtime") > call("datetime")


@pytest.mark.parametrize(
    ("name", "values", "rest", "expected"),
    [
        ("count", [0, None, False], (), 2),
        ("collect", [1, None, [None]], (), [1, [None]]),
        ("sum", [], (), 0),
        ("sum", [MAX, 1, -1], (), MAX),
        ("sum", [Duration(1), None, Duration(2)], (), Duration(3)),
        ("avg", [None], (), None),
        ("avg", [MAX, MAX], (), 2.0**63),
        ("avg", [Duration(days=1), Duration(days=2)], (), Duration(0, 1, 43_200)),
        ("min", [NAN, 2.0, None, 1.0, NAN], (), 1.0),
        ("min", [1, True, "z"], (), "z"),
        ("max", [1.0, NAN, 2.0], (), NAN),
        ("max", [None, Date(2), None, Date(1)], (), Date(2)),
        ("stDev", [5], (), 0.0),
        ("percentileDisc", [4, 1, 3, 2], (0.5,), 2),
        ("percentileCont", [4, 1, 3, 2], (0.5,), 2.5),
        ("percentileCont", [], (0.5,), None),
    ],
)
def test_aggregate(name, values, rest, expected):
    assert repr(aggregate(name, values, *rest)) == repr(expected)


def test_deviations_are_accurate_far_from_zero():
    values = [1e9 + step for step in (1, 4, 9, 16)]
    assert aggregate("stDev", values) == pytest.approx(statistics.stdev(values))
    assert aggregate("stDevP", values) == pytest.approx(statistics.pstdev(values))


def test_distinct_takes_equivalent_values_once():
    values = [1, 1.0, True, None, NAN, float("nan"), [1], [1.0]]
    assert repr(aggregate("collect", values, wrap=Distinct)) == "[1, True, nan, [1]]"


@pytest.mark.parametrize(
    ("name", "values", "rest", "detail"),
    [
        ("sum", [MAX, 1], (), "IntegerOverflow"),
        ("sum", [1, Duration()], (), "InvalidArgumentValue"),
        ("avg", ["1"], (), "InvalidArgumentValue"),
        ("percentileCont", [1], (1.5,), "NumberOutOfRange"),
    ],
)
def test_aggregate_error(name, values, rest, detail):
    with pytest.raises(QueryError) as raised:
        aggregate(name, values, *rest)
    assert raised.value.detail == detail


def assert_contained(action, *arguments):
    """The action gives a value that a query may hold, or fails as a query should."""
    try:
        result = action(*arguments)
    except QueryError as error:
        assert error.phase == "runtime"
    except LimitError:
        pass
    else:
        assert type(result) in set(map(type, AWKWARD))
        assert type(result) is not int or -MAX - 1 <= result <= MAX


def test_no_python_error_escapes_a_function():
    triples = random.Random(0).sample(list(itertools.product(AWKWARD, repeat=3)), 1000)
    for name, function in FUNCTIONS.items():
        if function.call.__module__.endswith(("graph_functions", "name_functions")):
            continue
        most = len(function.parameters)
        for count in range(most - function.optional, most + 1):
            for arguments in triples if count == 3 else itertools.product(AWKWARD, repeat=count):
                assert_contained(call, name, *arguments)


def test_no_python_error_escapes_an_operator_or_aggregate():
    names = "add subtract multiply divide modulo power equal less is_in matches subscript"
    for left, right in itertools.product(AWKWARD, repeat=2):
        for name in names.split():
            assert_contained(getattr(operators, name), left, right)
        for name, function in AGGREGATES.items():
            assert_contained(
                aggregate, name, [left, right], *[0.3] * (len(function.parameters) - 1)
            )


def test_no_python_error_escapes_a_temporal_field():
    names = "year month day week dayOfWeek quarter dayOfQuarter ordinalDay hour nanosecond"
    for name in [*names.split(), "date", "time", "datetime", "timezone", "epochSeconds"]:
        for value in AWKWARD:
            assert_contained(call, "datetime", {"datetime": PARIS, name: value})
            assert_contained(call, "datetime", {"year": 2020, name: value})
            assert_contained(call, "time.truncate", "day", PARIS, {name: value})


@pytest.mark.parametrize(
    ("one", "other", "message"),
    [
        ([1], [1, 2], "one length, not 1 and 2"),
        ([], [], "one or more finite"),
        ([NAN], [1], "one or more finite"),
        ([True], [1], "numbers as coordinates, not Boolean"),
        ([0, 0.0], [1, 2], "only zeros"),
    ],
)
def test_vectors_without_a_similarity(one, other, message):
    with pytest.raises(QueryError, match=message):
        call("vector.similarity.cosine", one, other)


def test_the_reference_lists_every_function_and_no_other():
    page = (Path(__file__).parents[2] / "docs/functions.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (`.*?) \| ", page, re.M))
    listed = set(re.findall(r"`([\w.]+)\(", first_cells))
    syntax = {"all", "any", "none", "single", "exists", "reduce"}
    assert listed - syntax == {each.name for each in {**FUNCTIONS, **AGGREGATES}.values()}
