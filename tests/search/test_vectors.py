"""Cosine search: what it takes, and its cached matrix."""

import math

import numpy as np
import pytest

import graphdb
from graphdb.storage.transaction import Transaction


@pytest.fixture(autouse=True)
def compass(db):
    for name, vector in {"e": [2, 0], "n": graphdb.Vector([0, 3]), "w": [-1e300, 1e-300]}.items():
        db.create_instance(name, "Point", values={"v": vector})


def scores(db, vector=(1, 0), **options):
    return [(hit.node.name, hit.score) for hit in db.search_vectors(vector, "v", **options)]


@pytest.mark.parametrize(
    "east", [[1, 0], (1e-320, 0), graphdb.Vector([5, 0]), np.eye(2)[0], np.eye(2, dtype="f")[0]]
)
def test_any_sequence_of_numbers(db, east):
    assert scores(db, east) == [("e", 1), ("n", 0), ("w", -1)]


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        ([1, 2, 3], r"has 3 dimensions, but the 'v' of instance 1 \('e'\) has 2"),
        ([0, 0.0], "all zeros"),
        ([math.nan, 1], "finite"),
        ([], "list of numbers"),
        ([True, False], "list of numbers"),
    ],
)
def test_refusals(db, vector, message):
    with pytest.raises(graphdb.ValidationError, match=message):
        db.search_vectors(vector, "v")
    with pytest.raises(graphdb.QueryError, match=message):
        db.query("CALL db.searchVectors($v, 'v')", {"v": vector})


def test_an_iterator_is_a_vector_and_none_is_not(db):
    db.query("CREATE (:Point {w: [1, 0]})")
    assert [hit.score for hit in db.search_vectors(iter([2, 0]), "w")] == [1]
    with pytest.raises(graphdb.ValidationError, match="expected a vector"):
        db.search_vectors(None, "w")


def test_each_class_may_have_its_own_dimension(db):
    db.create_instance("up", "Solid", values={"v": [0, 0, 1]})
    assert scores(db, [0, 0, 1], cls="Solid") == [("up", 1)]
    found = db.query("CALL db.searchVectors([1, 0], 'v', {label: 'Point', limit: 2})")
    assert [(node.name, score) for node, score in found] == [("e", 1), ("n", 0)]
    with pytest.raises(graphdb.ValidationError, match="'up'"):
        scores(db)


def test_equal_vectors_come_in_the_order_of_their_nrefs(db):
    same, wanted = np.random.default_rng(0).normal(size=(2, 383)).astype("f")
    nrefs = [db.create_instance(None, "Twin", values={"u": same}) for _ in range(23)]
    assert [hit.node.nref for hit in db.search_vectors(wanted, "u", limit=3)] == nrefs[:3]


def test_the_matrix_is_patched_and_a_snapshot_keeps_its_own(db, monkeypatch):
    old = scores(db)
    with db.snapshot() as before:
        db.set_value(2, "v", [-1, 0])
        db.delete_node(1)
        with monkeypatch.context() as patch:
            patch.delattr(Transaction, "held_values")
            assert scores(db) == [("n", -1), ("w", -1)]
        assert scores(before) == old


@pytest.mark.parametrize(("size", "kept"), [(159, 0), (160, 160)])
def test_the_matrix_is_kept_only_within_the_cache_size(tmp_path, size, kept):
    with graphdb.open(tmp_path / "db", sync=False, cache_size=size) as env:
        db = env.project()
        for x in range(10):
            db.create_instance(x, "Point", values={"v": [x, 1]})
        assert scores(db, limit=1)[0][0] == 9
        assert env._handle.database.catalog.store.arrays.nbytes == kept


def test_a_timeout_leaves_no_half_matrix(db):
    with pytest.raises(graphdb.LimitError, match="timeout"):
        scores(db, timeout=0)
    assert len(scores(db)) == 3
