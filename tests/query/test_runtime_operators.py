"""Operators and the keys for sorting and grouping."""

import itertools
import math
import sys
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb.errors import LimitError, QueryError
from graphdb.query.runtime import failures
from graphdb.query.runtime import operators as op
from graphdb.query.runtime.ordering import descending_key, group_key, sort_key
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

NAN, INF, MAX = math.nan, math.inf, 2**63 - 1
EDGE = EdgeRef(1, 40, 1, 2)
ASCENDING = [
    *[{}, {"a": 1}, {"a": None}, {"b": 0}, NodeRef(1), NodeRef(2), EDGE],
    *[[], ["a"], Vector([1]), [1, "a"], [1, None], [None]],
    *[PathRef((1,), ()), PathRef((1, 2), (EDGE,))],
    *[DateTime(2020), LocalDateTime(2020), Date(1), Date(2), Time(1), LocalTime(1)],
    *[Duration(days=30), Duration(months=1), Duration(days=31), b"", b"a"],
    *["", "\0", "a", "a\0", "ab", "é", "\ud800", "\U0010ffff", False, True],
    *[-INF, -MAX - 1, 0, 0.5, 1, 2.0**53, 2**53 + 1, INF, NAN, None],
]
values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, 2, 2.0, NAN, "", "a", Date(1), NodeRef(1)]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=3,
)
integers = st.integers(-MAX, MAX) | st.integers(-9, 9)


@pytest.mark.parametrize(
    ("operator", "arguments", "expected"),
    [
        (op.equal, (1, 1.0), True),
        (op.equal, (1, True), False),
        (op.equal, (2**53 + 1, 2.0**53), False),
        (op.equal, ([NAN], [NAN]), False),
        (op.equal, ([None, 1], [None, 2]), False),
        (op.equal, ({"a": 1, "b": None}, {"b": 2, "a": 1}), None),
        (op.equal, (Vector([1, 2]), [1, 2.0]), True),
        (op.not_equal, (None, 1), None),
        (op.less, (1, "2"), None),
        (op.less, (False, 1), None),
        (op.less, (NodeRef(1), NodeRef(2)), True),
        (op.less, (Duration(1), Duration(2)), None),
        (op.less, (Date(1), LocalDateTime(2)), None),
        (op.less_equal, (NAN, 1), False),
        (op.less_equal, ([None], [None]), None),
        (op.greater, ([2], [1, None]), True),
        (op.greater_equal, ([NAN], [1]), False),
        (op.is_in, (1, [True]), False),
        (op.is_in, (NAN, [NAN]), False),
        (op.is_in, (None, []), False),
        (op.is_in, ("a", ["b", None]), None),
        (op.is_in, (2, Vector([2])), True),
        (op.starts_with, ("ab", "a"), True),
        (op.ends_with, ("ab", "a"), False),
        (op.contains, (12, "1"), None),
        (op.add, ("a", 1e7), "a1.0E7"),
        (op.add, (1, [2]), [1, 2]),
        (op.add, ([1], None), None),
        (op.add, (Vector([1]), [[2]]), [1.0, [2]]),
        (op.add, (Duration(1), Date(2020, 1, 31)), Date(2020, 2, 29)),
        (op.subtract, (Time(1, zone=60), Duration(5, 5, 7200)), Time(23, zone=60)),
        (op.subtract, (Date(2020, 1, 3), Duration(seconds=100_000)), Date(2020, 1, 2)),
        (op.multiply, (1.5, Duration(days=1)), Duration(0, 1, 43_200)),
        (op.divide, (Duration(days=1), 3), Duration(seconds=28_800)),
        (op.divide, (-1, 0.0), -INF),
        (op.divide, (0.0, 0), NAN),
        (op.modulo, (-5.5, 2), -1.5),
        (op.modulo, (INF, 2), NAN),
        (op.power, (2, 3), 8.0),
        (op.power, (-8, 0.5), NAN),
        (op.power, (-10, 999), -INF),
        (op.power, (0, -1), INF),
        (op.negate, (Duration(1, -1),), Duration(-1, 1)),
        (op.plus, (None,), None),
        (op.subscript, ([1, 2], -2), 1),
        (op.subscript, ([1, 2], 2), None),
        (op.subscript, ({"a": 1}, "a"), 1),
        (op.slice_of, (Vector([1, 2]), -1, sys.maxsize), [2.0]),
        (op.slice_of, ([1], None, 1), None),
        (op.member, (Date(2020), "year"), 2020),
        (op.single_of, ([True, None],), None),
        (op.single_of, ([True, None, True],), False),
        (op.single_of, ([False, True],), True),
    ],
)
def test_operator(operator, arguments, expected):
    assert repr(operator(*arguments)) == repr(expected)


@pytest.mark.parametrize(
    ("operator", "arguments", "kind", "detail"),
    [
        (op.add, (MAX, 1), "ArithmeticError", "IntegerOverflow"),
        (op.subtract, (-MAX, 2), "ArithmeticError", "IntegerOverflow"),
        (op.multiply, (2**32, 2**31), "ArithmeticError", "IntegerOverflow"),
        (op.divide, (-MAX - 1, -1), "ArithmeticError", "IntegerOverflow"),
        (op.negate, (-MAX - 1,), "ArithmeticError", "IntegerOverflow"),
        (op.divide, (1, 0), "ArithmeticError", "DivisionByZero"),
        (op.modulo, (1, 0), "ArithmeticError", "DivisionByZero"),
        (op.add, (Date(999_999_999), Duration(12)), "ArithmeticError", "NumberOutOfRange"),
        (op.add, (True, 1), "TypeError", "InvalidArgumentType"),
        (op.subtract, (Date(2), Date(1)), "TypeError", "InvalidArgumentType"),
        (op.logical_and, (False, 1), "TypeError", "InvalidArgumentType"),
        (op.is_in, (1, "1"), "TypeError", "InvalidArgumentType"),
        (op.subscript, ([1], True), "TypeError", "ListElementAccessByNonInteger"),
        (op.subscript, ({}, 0), "TypeError", "MapElementAccessByNonString"),
        (op.member, ("text", "a"), "TypeError", "InvalidArgumentType"),
        (op.matches, ("a", "(a"), "ArgumentError", "InvalidArgumentValue"),
    ],
)
def test_operator_error(operator, arguments, kind, detail):
    with pytest.raises(QueryError) as raised:
        operator(*arguments)
    assert (raised.value.kind, raised.value.detail, raised.value.phase) == (kind, detail, "runtime")


def test_a_list_cannot_grow_past_the_limit(monkeypatch):
    monkeypatch.setattr(failures, "MAX_LIST_LENGTH", 3)
    assert op.add([1, 2], 3) == [1, 2, 3]
    with pytest.raises(LimitError):
        op.add([1, 2], [3, 4])


def test_a_day_keeps_the_clock_across_daylight_saving_and_hours_do_not():
    eve = DateTime(2021, 3, 27, 12, zone="Europe/Paris")
    assert op.add(eve, Duration(days=1)).hour == 12
    assert op.add(eve, Duration(seconds=86_400)).hour == 13


@seeded
@given(integers, integers.filter(bool))
def test_integers_divide_towards_zero(left, right):
    assert op.divide(left, right) == int(Fraction(left, right))
    assert op.divide(left, right) * right + op.modulo(left, right) == left


def test_logic_is_kleenes():
    degree = {False: 0, None: 1, True: 2}.get
    for truths in itertools.product([False, None, True], repeat=3):
        assert op.logical_and(*truths) is op.all_of(truths) is min(truths, key=degree)
        assert op.logical_or(*truths) is op.any_of(truths) is max(truths, key=degree)
        assert op.none_of(truths) is op.all_of(map(op.logical_not, truths))
        assert op.logical_xor(*truths) is (None if None in truths else sum(truths) % 2 == 1)


def test_keys_give_one_order_across_types():
    for low, high in itertools.combinations(ASCENDING, 2):
        assert sort_key(low) < sort_key(high)
        assert descending_key(low) > descending_key(high)
        assert group_key(low) != group_key(high)


@seeded
@given(values, values)
def test_keys_agree_with_each_other_and_with_the_operators(left, right):
    same = sort_key(left) == sort_key(right)
    assert same == (len({group_key(left), group_key(right)}) == 1)
    assert same == (descending_key(left) == descending_key(right))
    assert same or not op.equal(left, right)
    assert sort_key(left) < sort_key(right) or not op.less(left, right)
    assert op.is_in(left, [right]) is op.equal(left, right)


def test_equivalent_values_share_a_group():
    for left, right in [(1, 1.0), (NAN, float("nan")), (Vector([1]), [1]), ([None], [None])]:
        assert group_key(left) == group_key(right)
