"""The temporal types as users and storage see them."""

import datetime as dt
import pickle
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb.errors import ValidationError
from graphdb.values.temporal import (
    Date,
    DateTime,
    Duration,
    LocalDateTime,
    LocalTime,
    Time,
    from_python,
    gregorian,
)
from graphdb.values.temporal.arithmetic import between, seconds_between, shift
from graphdb.values.temporal.gregorian import DAY

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

NAMES = ["Europe/Paris", "America/New_York", "Australia/Lord_Howe", "UTC"]
offsets = st.integers(-18 * 3600, 18 * 3600)
epochs = st.one_of(
    st.integers(0, 30_000 * DAY),
    st.integers((gregorian.MIN_DAY + 1) * DAY, (gregorian.MAX_DAY - 1) * DAY),
)
datetimes = st.builds(DateTime.from_epoch, epochs, offsets | st.sampled_from(NAMES))
amounts = st.integers(-(10**11), 10**11)
temporals = st.one_of(
    datetimes,
    *[st.builds(k.from_epoch, epochs, offsets) for k in (Date, LocalTime, Time, LocalDateTime)],
    st.builds(Duration, amounts, amounts, amounts, amounts),
)
fixed_zones = offsets.map(lambda seconds: dt.timezone(dt.timedelta(seconds=seconds)))
python_values = st.one_of(
    st.dates(),
    st.times(timezones=st.none() | fixed_zones),
    st.datetimes(timezones=st.none() | fixed_zones | st.sampled_from(NAMES).map(ZoneInfo)),
    st.timedeltas(),
)


@seeded
@given(temporals)
def test_text_fields_and_pickles_round_trip(value):
    kind = type(value)
    copies = [kind.parse(str(value)), kind.from_fields(list(value.to_fields()))]
    for copy in [*copies, pickle.loads(pickle.dumps(value))]:
        assert (copy, hash(copy), copy.to_fields()) == (value, hash(value), value.to_fields())
    numbers = [n for n in value.to_fields() + value.sort_key() if isinstance(n, int)]
    assert all(-(2**63) <= number < 2**63 for number in numbers)


@seeded
@given(python_values)
def test_python_values_round_trip_and_stay_equal(original):
    value = from_python(original)
    assert value.to_python() == original
    assert value == original
    assert original == value
    assert hash(value) == hash(original)


@seeded
@given(st.dates())
def test_calendar_components_agree_with_python(date):
    value = from_python(date)
    assert str(value) == date.isoformat()
    assert (value.week_year, value.week, value.day_of_week) == tuple(date.isocalendar())
    assert value.ordinal_day == date.timetuple().tm_yday
    assert Date.parse(f"{value.year:04}-Q{value.quarter}-{value.day_of_quarter}") == value
    assert Date.parse(f"{value.week_year:04}-W{value.week:02}-{value.day_of_week}") == value


@seeded
@given(datetimes, datetimes)
def test_datetimes_are_ordered_by_instant(first, second):
    elapsed = seconds_between(first, second)
    assert elapsed.nanoseconds == 0 or (first < second) == (elapsed.nanoseconds > 0)
    assert shift(first, between(first, second)).epoch_nanoseconds == second.epoch_nanoseconds


@pytest.mark.parametrize(
    ("value", "fields"),
    [
        (Date(1969, 12, 31), (-1,)),
        (LocalTime(0, 0, 1, 5), (1_000_000_005,)),
        (Time(0, 1, zone="-01:30"), (60_000_000_000, -5400)),
        (LocalDateTime(1970, 1, 3, nanosecond=7), (2, 7)),
        (DateTime(1970, 1, 2), (1, 0, 0, None)),
        (DateTime(1970, 1, 2, zone="Asia/Tokyo"), (1, 0, 32400, "Asia/Tokyo")),
        (Duration(1, -2, 0, -1), (1, -2, -1, 999_999_999)),
    ],
)
def test_the_stored_form_is_fixed(value, fields):
    assert value.to_fields() == fields


@pytest.mark.parametrize("name", ["Atlantis/Poseidonia", "Europe/Paris"])
def test_a_stored_value_outlives_its_zones_rules(name):
    value = DateTime.from_fields((0, 0, 5 * 3600, name))
    assert str(value) == f"1970-01-01T00:00+05:00[{name}]"
    assert value.to_python() == dt.datetime(1969, 12, 31, 19, tzinfo=dt.UTC)


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        (Date, "2021W011", "2021-01-04"),
        (Date, "2020-366", "2020-12-31"),
        (Date, "2020-3-5", "2020-03-05"),
        (Date, "-44-03-15", "-0044-03-15"),
        (Date, "+12345", "+12345-01-01"),
        (LocalTime, "T0930", "09:30"),
        (LocalTime, "09:30:00,5", "09:30:00.500"),
        (Time, "0930-0330", "09:30-03:30"),
        (Time, "09:30:01.0000001", "09:30:01.000000100Z"),
        (LocalDateTime, "2020-02-29 09:30", "2020-02-29T09:30"),
        (DateTime, "2020-02-29", "2020-02-29T00:00Z"),
        (DateTime, "2021-03-28T02:30[Europe/Paris]", "2021-03-28T03:30+02:00[Europe/Paris]"),
        (DateTime, "2021-10-31T02:30[Europe/Paris]", "2021-10-31T02:30+02:00[Europe/Paris]"),
        (DateTime, "2021-10-31T02:30+01[Europe/Paris]", "2021-10-31T02:30+01:00[Europe/Paris]"),
        (DateTime, "+50000-07-01T12[Europe/Paris]", "+50000-07-01T12:00+02:00[Europe/Paris]"),
        (Duration, "-P1Y2DT0.3S", "P-1Y-2DT-0.3S"),
        (Duration, "P1.5W", "P10DT12H"),
        (Duration, "PT100M", "PT1H40M"),
        (Duration, "P00010203T040506", "P1Y2M3DT4H5M6S"),
    ],
)
def test_parse(kind, text, expected):
    assert str(kind.parse(text)) == expected


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        (Date, "2021-02-29", "day must be from 1 to 28"),
        (Date, "2021-W53", "week must be from 1 to 52"),
        (Date, "yesterday", "expected a form like"),
        (Date, None, "expected a form like"),
        (LocalTime, "24:00", "hour must be"),
        (LocalTime, "12:00Z", "expected a form like"),
        (Time, "12:00+19:00", "more than 18 hours"),
        (DateTime, "2021-01-01T00:00[Mars/Olympus]", "unknown time zone"),
        (DateTime, "2021-01-01T00:00[Europe]", "unknown time zone"),
        (DateTime, "2021-01-01T00:00[../UTC]", "unknown time zone"),
        (DateTime, "2021-01-01T00:00+05:00[Europe/Paris]", r"is at \+01:00"),
        (Duration, "P", "expected a form like"),
        (Duration, "P1DT", "expected a form like"),
        (Duration, "P9999999999999999Y", "too long"),
    ],
)
def test_bad_text_is_refused_with_the_cause(kind, text, cause):
    with pytest.raises(ValidationError, match=cause):
        kind.parse(text)


def test_equality_is_cyphers_between_temporals_and_pythons_with_its_own():
    west, east = DateTime(2020, hour=12), DateTime(2020, hour=13, zone="+01:00")
    assert west != east
    assert west < east
    assert east != DateTime(2020, hour=13, zone="Europe/Paris")
    assert west == dt.datetime(2020, 1, 1, 12, tzinfo=dt.UTC) == east
    assert Duration(days=1) != Duration(seconds=86_400) == dt.timedelta(days=1)
    assert LocalTime(1, nanosecond=1) != dt.time(1)
    assert Date(2020) != LocalDateTime(2020)
    with pytest.raises(TypeError):
        sorted([Date(2020), LocalDateTime(2020)])


def test_from_python_keeps_the_zone_the_fold_and_the_sign():
    repeated = dt.datetime(2021, 10, 31, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris"))
    assert str(from_python(repeated)) == "2021-10-31T02:30+01:00[Europe/Paris]"
    assert from_python(repeated).to_python().fold == 1
    assert str(from_python(dt.timedelta(hours=-25))) == "P-1DT-1H"
    assert from_python("2020-01-01") is None


@pytest.mark.parametrize("value", [Date(10_000), DateTime(0), Duration(1), Duration(days=10**10)])
def test_some_values_have_no_python_form(value):
    with pytest.raises(ValidationError):
        value.to_python()


def test_values_are_immutable():
    for name in ("year", "other"):
        with pytest.raises(AttributeError):
            setattr(Date(2020), name, 1)


def test_components():
    assert DateTime(1969, 12, 31, 23, 59, 59, 5).component("epochMillis") == -1000
    assert Time(1, zone="-00:30").component("OFFSETMINUTES") == -30
    assert Duration(months=-14).component("monthsOfYear") == -2
    with pytest.raises(ValidationError, match="did you mean 'year'"):
        Date(2020).component("yaer")
    with pytest.raises(ValidationError, match="64-bit"):
        Duration(seconds=10**12).component("nanoseconds")
