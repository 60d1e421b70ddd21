import math
from contextlib import closing
from itertools import pairwise, product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from graphdb import UNKNOWN, Vector
from graphdb.storage import index, keys, records
from graphdb.storage.keys import TEXT_LIMIT, value_key
from graphdb.storage.records import Record
from tests.storage import strategies as some

few = settings(max_examples=30)


def assert_keys_sort_like(values):
    for low, high in pairwise(sorted(values)):
        assert value_key(low) <= value_key(high)
        assert (value_key(low) == value_key(high)) == (low == high)


@given(st.lists(some.numbers, min_size=2, max_size=8))
@example([1, 1.0, 0, 0.0, -0.0, 5e-324, -5e-324, math.inf, -math.inf])
@example([2**53, 2**53 + 1, 2.0**53, 2**63 - 2, 2**63 - 1, 2.0**63, -(2**63), 1 - 2**63])
def test_numbers_sort_and_are_equal_as_in_python(numbers):
    assert_keys_sort_like(numbers)


@given(some.numbers)
def test_a_number_round_trips(number):
    nearest, remainder = keys.decode_number(value_key(number))
    assert (int(nearest) + remainder if remainder else nearest) == number


def test_every_nan_has_one_key_above_all_numbers():
    assert value_key(math.nan) == value_key(-math.nan) > value_key(math.inf)
    assert math.isnan(keys.decode_number(value_key(math.nan))[0])


def test_types_do_not_mix_but_numbers_and_sequences_do():
    distinct = [UNKNOWN, False, True, 0, 1, "", b"", "1", b"1", [], [1], [True], [[1]], [1, 1]]
    assert len(set(map(value_key, distinct))) == len(distinct)
    assert value_key([1, 2]) == value_key([1.0, 2.0]) == value_key(Vector([1, 2]))


def test_all_short_strings_of_the_escaped_bytes():
    texts = ["".join(each) for size in range(6) for each in product("\0\1\2\3", repeat=size)]
    assert [keys.decode_string(value_key(text)) for text in texts] == texts
    assert_keys_sort_like(texts)
    assert_keys_sort_like([text.encode() for text in texts])


@given(st.lists(some.strings, min_size=2, max_size=6))
def test_strings_round_trip_and_sort_until_they_are_cut(texts):
    for text in texts:
        size = len(text.encode()) + text.count("\0") + text.count("\1")
        assert keys.decode_string(value_key(text)) == (text if size <= TEXT_LIMIT else None)
    assert len(set(map(value_key, texts))) == len(set(texts))
    for low, high in pairwise(sorted(set(texts))):
        assert value_key(low) < value_key(high) or keys.key_stem(low) == keys.key_stem(high)


@pytest.mark.parametrize("temporals", some.TEMPORALS, ids=range(6))
@few
@given(st.data())
def test_temporals_sort_as_they_compare(temporals, data):
    assert_keys_sort_like(data.draw(st.lists(temporals, min_size=2, max_size=5)))


@given(st.lists(some.values, min_size=2, max_size=6))
@example(["a", "a\0", "a" * TEXT_LIMIT, "a" * (TEXT_LIMIT + 1), "\0" * 9999, ["😀" * 9999] * 99])
def test_no_key_starts_another_or_outgrows_lmdb(values):
    found = sorted({index.posting_key(2**63 - 1, value) for value in values})
    assert not any(high.startswith(low) for low, high in pairwise(found))
    assert all(len(key + keys.sortable(1)) <= keys.MAX_KEY_SIZE for key in found)


@given(st.lists(some.integers, min_size=2, max_size=6))
def test_signed_integers_sort(numbers):
    assert sorted(numbers, key=keys.sortable) == sorted(numbers)


@given(some.values)
@example(UNKNOWN)
def test_a_value_round_trips_through_a_record(value):
    record = Record({7: value}, (10003,), (1,))
    assert repr(records.decode_record(records.encode_record(record))) == repr(record)
    assert repr(records.decode_value(records.encode_value(value))) == repr(value)


def test_the_file_format_does_not_drift():
    assert value_key(1).hex() == "02bff00000000000008000"
    assert value_key("a\0").hex() == "046101010000"
    assert (
        records.encode_record(Record({20: "a", 7: UNKNOWN}, (9,)))
        .hex()[2:]
        .startswith("8214a16107c70000" + "9109")
    )


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("kind", [some.numbers, some.strings, some.blobs], ids=range(3))
@few
@given(st.data())
def test_a_search_of_the_index_misses_nothing(shared_store, kind, data):
    drawn = data.draw(st.lists(kind, min_size=2, max_size=8))
    held = dict(enumerate(drawn * 5, 1))
    with closing(shared_store.write()) as tx:
        for node, value in held.items():
            tx.put_record(node, None, Record({6: value, 7: value, 8: True}))
        for low, high in (drawn[0], drawn[1]), (drawn[0], None), (None, drawn[1]):
            inside = {
                node
                for node, value in held.items()
                if (low is None or low <= value) and (high is None or value <= high)
            }
            found = list(tx.holders_between(7, low, high))
            assert len(found) == len(set(found)) and inside <= set(found)
            assert kind is not some.numbers or inside == set(found)
        assert list(tx.holders_of(7, drawn[0])) == [n for n in held if held[n] == drawn[0]]
        if kind is some.strings:
            starting = {node for node in held if held[node].startswith(drawn[0])}
            assert starting <= set(tx.holders_starting_with(7, drawn[0]))
