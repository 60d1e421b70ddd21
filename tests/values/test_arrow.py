"""Arrow arrays as our values, and back."""

from decimal import Decimal

import pyarrow as pa
import pytest

from graphdb import ValidationError, Vector
from graphdb.values.arrow import from_arrow, to_arrow
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime

PARIS = DateTime.parse("1970-01-01T01:00:00.000000001+01:00[Europe/Paris]")


@pytest.mark.parametrize(
    ("type_", "given", "expected"),
    [
        (pa.int8(), -3, -3),
        (pa.uint64(), 2**63 - 1, 2**63 - 1),
        (pa.uint64(), 2**63, "9223372036854775808"),
        (pa.decimal128(38, 0), Decimal(2**62 + 1), 2**62 + 1),
        (pa.decimal128(38, 0), Decimal(10**30), "1" + "0" * 30),
        (pa.decimal128(38, 18), Decimal("19.99"), 19.99),
        (pa.decimal128(38, 18), Decimal("0.123456789012345678"), "0.123456789012345678"),
        (pa.large_string(), "", ""),
        (pa.string_view(), "é", "é"),
        (pa.binary(2), b"ab", b"ab"),
        (pa.date32(), -800_000, Date.parse("-0221-09-04")),
        (pa.date64(), 86_400_000, Date(1970, 1, 2)),
        (pa.time32("s"), 61, LocalTime(0, 1, 1)),
        (pa.time64("ns"), 1, LocalTime(0, 0, 0, 1)),
        (pa.timestamp("ns"), -1, LocalDateTime(1969, 12, 31, 23, 59, 59, 999_999_999)),
        (pa.timestamp("s", "UTC"), 0, DateTime(1970)),
        (pa.timestamp("ms", "-02:30"), 0, DateTime.parse("1969-12-31T21:30-02:30")),
        (pa.timestamp("ns", "Europe/Paris"), 1, PARIS),
        (pa.duration("s"), -90_000, Duration.parse("-P1DT1H")),
        (pa.month_day_nano_interval(), (1, 2, 3), Duration(1, 2, 0, 3)),
        (pa.dictionary(pa.int8(), pa.string()), "a", "a"),
        (pa.run_end_encoded(pa.int32(), pa.int64()), 7, 7),
        (pa.large_list(pa.list_(pa.date32())), [[0], []], [[Date(1970)], []]),
        (pa.list_view(pa.int8()), [1, None], [1, None]),
        (pa.list_(pa.float32(), 2), [0.5, 1], Vector([0.5, 1])),
        (pa.list_(pa.float64(), 2), [0.1, 1], [0.1, 1.0]),
        (pa.struct([("at", pa.timestamp("ns", "Europe/Paris"))]), {"at": 1}, {"at": PARIS}),
        (pa.map_(pa.int8(), pa.date32()), [(1, 0)], {"1": Date(1970)}),
        (pa.uuid(), bytes(16), "00000000-0000-0000-0000-000000000000"),
    ],
    ids=lambda value: str(value) if isinstance(value, pa.DataType) else "",
)
def test_each_type_is_read_exactly(type_, given, expected):
    array = pa.array([given, None, given], type_)
    found = from_arrow(pa.chunked_array([array, array.slice(1)]))
    assert repr(found) == repr([expected, None, expected, None, expected])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (pa.array([b"\xff"]).view(pa.string()), "not valid UTF-8"),
        (pa.array([86_400], pa.int32()).view(pa.time32("s")), "not a time of day"),
        (pa.array([0], pa.timestamp("s", "Mars/Olympus")), "unknown time zone"),
        (pa.array([2**62], pa.timestamp("s")), "year"),
    ],
)
def test_what_has_no_counterpart_is_refused(array, message):
    with pytest.raises(ValidationError, match=message):
        from_arrow(array)


@pytest.mark.parametrize(
    "value",
    [
        *(True, 2**63 - 1, -0.0, "", b"\0", Vector([1, 2]), [[1], []], {"a": [PARIS]}, PARIS),
        *(Date(1), LocalTime(1, 2, 3, 4), LocalDateTime(9999), Duration(0, 1, 2, 3)),
        DateTime.parse("2020-01-01T00:00+05:30"),
    ],
    ids=repr,
)
def test_a_column_of_one_type_comes_back(value):
    assert repr(from_arrow(to_arrow([value, None]))) == repr([value, None])
