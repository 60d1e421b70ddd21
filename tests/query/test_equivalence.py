"""Every way of running a query gives the same rows, also after commits that patch the arrays."""

import os
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb
from graphdb.query import programs
from graphdb.query.arrays import grouping, vectors
from graphdb.query.programs import Tuning
from tests.query import generators

AS_WRITTEN = Tuning(optimise=False, arrays="never")
OTHERS = [
    Tuning(arrays="never"),
    Tuning(arrays="always", vectorise=False),
    Tuning(arrays="always"),
    Tuning(optimise=False, arrays="always"),
]


def comparable(value):
    """Which of 1 and 1.0 stands for a group is up to the plan."""
    match value:
        case graphdb.Path():
            return tuple(value.nodes), tuple(value.relationships)
        case list() | tuple():
            return tuple(map(comparable, value))
        case bool():
            return "boolean", value
        case float():
            return round(value, 9)
    return value


def rows(db, text, ordered, tuning, patch):
    patch.setattr(programs, "tuning", tuning)
    found = map(comparable, db.query(text, generators.PARAMETERS))
    return list(found) if ordered else Counter(found)


@settings(max_examples=int(os.environ.get("EQUIVALENCE_GRAPHS", 25)))
@given(seed=st.integers(0, 2**32), batch=st.sampled_from([3, 1 << 20]))
def test_optimisations_and_arrays_change_no_answer(seed, batch):
    random, nodes = Random(seed), []
    budget = random.choice([0, 3000, 1 << 30, 1 << 30, 1 << 30])
    with graphdb.temporary() as env, pytest.MonkeyPatch.context() as patch:
        patch.setattr(vectors, "BATCH", batch)
        env._handle.database.catalog.store.arrays.resize(budget)
        if random.random() < 0.6:  # Take the ways that only large batches take.
            for limit, small in (
                ("_SMALL_TABLE", 0),
                ("_DENSE", random.choice([1, 8])),
                ("_BLOCK", 2),
            ):
                patch.setattr(grouping, limit, small)
            patch.setattr(vectors, "_LARGE_BOOK", 0)
        generators.declare(env, random)
        db = env.project()
        for _ in range(random.randint(5, 22)):
            generators.change(db, nodes, random)
        for round_ in range(30):
            if round_ % 2:
                generators.change(db, nodes, random)
            elif round_ % 10 == 8:
                generators.bind(env, random)
            text, ordered = generators.Queries(random).query()
            expected = rows(db, text, ordered, AS_WRITTEN, patch)
            for tuning in OTHERS:
                assert rows(db, text, ordered, tuning, patch) == expected, (text, tuning)
