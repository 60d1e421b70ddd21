"""Storable values, drawn mostly from the places where an encoding could go wrong."""

import datetime

from hypothesis import strategies as st

from graphdb import Duration, Vector
from graphdb.storage.keys import TEXT_LIMIT
from graphdb.values.types import INT64_MAX, INT64_MIN, storable

_near_powers = st.builds(
    lambda sign, power, offset: max(INT64_MIN, min(INT64_MAX, sign * 2**power + offset)),
    st.sampled_from([1, -1]),
    st.sampled_from([0, 53, 54, 62, 63]),
    st.integers(-3, 3) | st.integers(-1100, 1100),
)
integers = _near_powers | st.integers(INT64_MIN, INT64_MAX)
numbers = integers | _near_powers.map(float) | st.floats(allow_nan=False)

short_strings = st.text("\0\1\2a", max_size=6) | st.text(max_size=20)
strings = short_strings | st.builds(
    lambda length, end: "a" * length + end, st.integers(TEXT_LIMIT - 4, TEXT_LIMIT), short_strings
)
blobs = strings.map(str.encode) | st.binary(max_size=600)

_zones = st.integers(-18 * 60, 18 * 60).map(
    lambda minutes: datetime.timezone(datetime.timedelta(minutes=minutes))
)
TEMPORALS = [
    each.map(storable)
    for each in (
        st.dates(),
        st.times(),
        st.times(timezones=_zones),
        st.datetimes(),
        st.datetimes(timezones=_zones),
        st.timedeltas() | st.integers(-99, 99).map(lambda n: Duration.parse(f"P{n}M")),
    )
]
vectors = st.lists(st.floats(width=32), max_size=10).map(Vector)
scalars = st.one_of(st.booleans(), numbers, st.floats(), strings, blobs, *TEMPORALS)
values = scalars | vectors | st.lists(scalars | st.lists(scalars, max_size=2), max_size=10)
