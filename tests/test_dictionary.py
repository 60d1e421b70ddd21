import datetime
import enum
import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lmdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dictionary
from dictionary import Dictionaries, Dictionary


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    with lmdb.open(str(tmp_path_factory.mktemp("own")), max_dbs=1, sync=False) as env:
        yield env


@pytest.fixture
def txn(env):
    txn = env.begin(write=True)
    yield txn
    txn.abort()


@pytest.fixture
def store(tmp_path):
    with Dictionaries(tmp_path) as store:
        yield store


@pytest.fixture(params=["alone", "in a transaction"])
def words(request):
    if request.param == "alone":
        return request.getfixturevalue("store")["words"]
    return Dictionary(request.getfixturevalue("txn"), "words", b"\x07")


def nested(depth):
    return [nested(depth - 1)] if depth else 0


def test_create_read_update_delete(words):
    words.create("car", 1)
    words.create("cart", None)
    words.create("bus", 3)
    words.update("car", {"wheels": [4]})
    words.delete("bus")
    assert words.all() == [("car", {"wheels": [4]}), ("cart", None)]
    assert words.search("car", limit=1) == [("car", {"wheels": [4]})]
    assert (words.read("cart", "absent"), words.read("bus", "absent")) == (None, "absent")
    assert ("cart" in words, "bus" in words, words.size()) == (True, False, 2)


def test_refused_calls_change_nothing(words):
    words.create("car", 1)
    with pytest.raises(dictionary.TermExistsError, match="'car' is already in dictionary 'words'"):
        words.create("car", 2)
    with pytest.raises(dictionary.TermNotFoundError):
        words.update("bus", 2)
    with pytest.raises(dictionary.TermNotFoundError):
        words.delete("bus")
    with pytest.raises(dictionary.ValidationError):
        words.create(b"bus", 2)
    with pytest.raises(dictionary.ValidationError):
        words.search("c", limit=-1)
    assert (words.all(), words.size()) == ([("car", 1)], 1)


@pytest.mark.parametrize("term", ["short", "long" * 200], ids=["short", "long"])
def test_values_come_back_the_same(words, term):
    value = [None, True, 1, 1.0, -0.0, float("nan"), -(2**63), "é\0", b"\0", {"": {}}, nested(63)]
    words.create(term, value)
    assert repr(words.read(term)) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        (1, 2),
        {1: 2},
        [{"key": {3}}],
        2**63,
        bytearray(b"x"),
        datetime.date(2024, 1, 2),
        enum.IntEnum("Size", "SMALL").SMALL,
        ["\ud800"],
        nested(65),
    ],
)
def test_values_that_would_change_are_refused(txn, value):
    words = Dictionary(txn, "words")
    with pytest.raises(dictionary.ValidationError, match="can't store"):
        words.create("term", value)
    assert words.size() == 0


# The padding puts terms on both sides of the length at which keys are hashed.
terms = st.builds(
    lambda padding, tail: "x" * padding + "".join(tail),
    st.sampled_from([0, 474, 476, 477, 600]),
    st.lists(st.sampled_from(["\0", "x", "é", "\ud800", "\uffff", "😀"]), max_size=3),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(terms, max_size=30), terms, st.none() | st.integers(0, 4))
def test_a_dictionary_agrees_with_a_dict(env, toggled, prefix, limit):
    txn = env.begin(write=True, buffers=True)
    try:
        words, model = Dictionary(txn, "w"), {}
        for neighbour in ["", "w\0", "wx", "x"]:
            Dictionary(txn, neighbour).create("x", "not mine")
        for number, term in enumerate(toggled):
            assert words.read(term) == model.get(term)
            if term in model:
                words.delete(term)
                del model[term]
            else:
                words.create(term, number)
                model[term] = number
        entries = sorted(model.items())
        assert (words.all(), words.size()) == (entries, len(entries))
        assert (
            words.search(prefix, limit) == [e for e in entries if e[0].startswith(prefix)][:limit]
        )
    finally:
        txn.abort()


def test_the_byte_layout(txn):
    words = Dictionary(txn, "n", b"P")
    words.create("a", 1)
    words.create("b" * 477, 2)
    long_key = b"Pn\xff" + b"b" * 476 + hashlib.sha256(b"b" * 477).digest()
    assert list(txn.cursor()) == [
        (b"Pn\xfe", b"\0\0\0\0\0\0\0\x02"),
        (b"Pn\xffa", b"\x01"),
        (long_key, b"\x92\xc5\x01\xdd" + b"b" * 477 + b"\x02"),
    ]


def test_the_longest_name_and_prefix(txn):
    words = Dictionary(txn, "n" * 255, b"p" * 128)
    words.create("t" * 5000, 1)
    assert words.all() == [("t" * 5000, 1)]
    with pytest.raises(dictionary.ValidationError):
        Dictionary(txn, "n" * 256)
    with pytest.raises(dictionary.ValidationError):
        Dictionary(txn, "n", b"p" * 129)


def test_a_named_table(env, txn):
    words = Dictionary(txn, "words", db=env.open_db(b"table", txn=txn))
    words.create("car", 1)
    assert (words.all(), words.size()) == ([("car", 1)], 1)
    assert Dictionary(txn, "words").all() == []


def test_lmdb_errors_reach_the_owner_of_the_transaction(env):
    with env.begin() as txn, pytest.raises(lmdb.ReadonlyError):
        Dictionary(txn, "words").create("car", 1)


def test_a_damaged_value(txn):
    txn.put(b"words\xffcar", b"\xc1")
    with pytest.raises(dictionary.StorageError, match="damaged"):
        Dictionary(txn, "words").read("car")


def test_names_lists_the_maps_that_hold_terms(store):
    for name in ["ab", "", "a", "emptied"]:
        store[name].create("", 1)
        store.dictionary(name).create("😀", 2)
    store["emptied"].delete("")
    store["emptied"].delete("😀")
    assert store.names() == list(store) == ["", "a", "ab"]
    assert ("a" in store, "emptied" in store) == (True, False)


def test_one_path_opened_twice(store, tmp_path):
    with Dictionaries(tmp_path) as second:
        words = second["words"]
        words.create("car", 1)
    assert store["words"].read("car") == 1
    with pytest.raises(dictionary.StorageError, match="closed"):
        words.read("car")


def test_one_thread_wins_each_term(store):
    def claim(number):
        try:
            store["words"].create(str(number // 4), number)
        except dictionary.TermExistsError:
            return False
        return True

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(claim, range(80))) == store["words"].size() == 20


def test_a_map_grown_by_another_process(store, tmp_path):
    script = """
import sys, dictionary
dictionary.Dictionaries(sys.argv[1])["files"].create("big", bytes(20_000_000))
"""
    root = Path(dictionary.__file__).parent.parent
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=root, check=True)
    assert len(store["files"].read("big")) == 20_000_000


@pytest.mark.parametrize("content", [b"", b"garbage" * 2000], ids=["empty", "garbage"])
def test_a_damaged_file(tmp_path, content):
    (tmp_path / "data.mdb").write_bytes(content)
    with pytest.raises(dictionary.StorageError):
        Dictionaries(tmp_path)
