import datetime
import decimal
import enum
import pickle
from array import array

import numpy as np
import pytest

from graphdb import UNKNOWN, Date, ValidationError, Vector
from graphdb.values.types import MAX_NESTING, brief, conform, declared_type, flag, storable


class Size(enum.IntEnum):
    LARGE = 3


class Color(str, enum.Enum):  # noqa: UP042 (its str() is not its value)
    RED = "red"


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (Size.LARGE, 3),
        (Color.RED, "red"),
        (bytearray(b"a"), b"a"),
        (memoryview(b"a"), b"a"),
        ((1, (2.0, True)), [1, [2.0, True]]),
        (range(2), [0, 1]),
        (array("f", [0.5]), Vector([0.5])),
        (array("d", [0.1]), [0.1]),
        (np.uint64(2**63 - 1), 2**63 - 1),
        (np.array([[1, 2]]), [[1, 2]]),
        (np.array([1, 2, 3], np.float32)[::2], Vector([1, 3])),
        (np.ones((1, 1), np.float32), [[1.0]]),
        ([datetime.date(2024, 1, 2)], [Date.parse("2024-01-02")]),
        (UNKNOWN, UNKNOWN),
        (nested(MAX_NESTING), nested(MAX_NESTING)),
    ],
)
def test_a_value_is_kept_as_one_of_the_plain_types(given, kept):
    assert repr(storable(given)) == repr(kept)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (2**63, "64 bits"),
        ([-(2**63) - 1], "64 bits"),
        (np.uint64(2**63), "64 bits"),
        ("ab\ud800", "character 2 is a lone surrogate"),
        ([1, None], "can't hold null"),
        ([UNKNOWN], "can't hold null"),
        (nested(MAX_NESTING + 1), "nested at most"),
        ({"a": 1}, "type map"),
        ({1}, "type set"),
        (decimal.Decimal(1), "type Decimal"),
        (np.complex64(1), "type complex"),
        (np.timedelta64(1, "ns"), "type timedelta64"),
    ],
)
def test_what_cannot_be_stored(given, cause):
    with pytest.raises(ValidationError, match=cause):
        storable(given)


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop += [loop, loop]
    with pytest.raises(ValidationError, match="nested"):
        storable(loop)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (None, None),
        (int, "integer"),
        ("INT", "integer"),
        (Vector, "vector"),
        (datetime.date, "date"),
        ("LOCAL DATETIME", "localdatetime"),
        ("zoned_time", "time"),
    ],
)
def test_the_names_of_types(given, name):
    assert declared_type(given) == name


@pytest.mark.parametrize("given", ["unknown", "", dict, 3, ["int"]])
def test_what_is_not_a_type(given):
    with pytest.raises(ValidationError, match="type"):
        declared_type(given)


def test_conforming_converts_only_what_it_can_keep():
    assert repr(conform(2, "float")) == "2.0"
    assert conform([1, 0.5], "vector") == Vector([1, 0.5])
    assert conform(UNKNOWN, "date") is UNKNOWN
    for value, declared in (
        (2**53 + 1, "float"),
        (1.0, "integer"),
        (True, "integer"),
        (1, "boolean"),
        ("1", "integer"),
        (b"a", "string"),
        ([True], "vector"),
    ):
        with pytest.raises(ValidationError, match=f"expected {declared}, got the"):
            conform(value, declared)


def test_a_vector_is_a_sequence_of_float32():
    vector = Vector([0.1, 2, 3])
    assert (len(vector), vector[0], vector[1:]) == (3, float(np.float32(0.1)), Vector([2, 3]))
    assert {vector} == {Vector.from_bytes(bytes(vector)), pickle.loads(pickle.dumps(vector))}
    for wrong in ["a"], None, [10**400]:
        with pytest.raises(ValidationError, match="numbers only"):
            Vector(wrong)


def test_a_flag_is_a_boolean():
    assert flag(np.bool_(True), "detach") is True
    with pytest.raises(ValidationError, match="detach must be True or False, not 'no'"):
        flag("no", "detach")


def test_any_value_can_be_shown_briefly():
    assert all(len(brief(value)) <= 60 for value in ("x" * 99, 10**5000, nested(50_000)))
    assert brief(Date.parse("2024-01-02")) == "2024-01-02"
