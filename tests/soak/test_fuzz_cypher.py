"""No text, run in any way, raises anything but `GraphDBError`, hangs, or damages the database."""

from collections import Counter
from random import Random

import pytest

import graphdb
from graphdb.query import programs
from graphdb.query.programs import Tuning
from graphdb.query.runtime import failures
from graphdb.values import sharing
from tests.soak.fuzz_campaign import seeds, watched
from tests.soak.fuzz_cypher import statement
from tests.soak.fuzz_cypher_calls import Calls
from tests.soak.fuzz_cypher_values import populate
from tests.soak.support import assert_sound

STATEMENTS = 150  # On one database, before its writes have worn away what is awkward in it.
CALLS = 40  # Functions or operators on each database.
ARGUMENTS = 25  # Calls of each.
TIMEOUT = 0.2
TUNINGS = [Tuning(), Tuning(arrays="always"), Tuning(optimise=False, arrays="never")]


@pytest.fixture(autouse=True)
def small_values(monkeypatch):
    """Values near the real limits take gigabytes, which would hide runaway memory."""
    monkeypatch.setattr(failures, "MAX_LIST_LENGTH", 20_000)
    monkeypatch.setattr(sharing, "MAX_REPEATED_ITEMS", 20_000)
    monkeypatch.setattr(failures, "MAX_STRING_LENGTH", 200_000)


def accepted(run, *arguments, **options):
    """Whether the call gives rows. They, or its error, must be printable."""
    try:
        repr(list(run(*arguments, **options)))
    except graphdb.GraphDBError as error:
        assert str(error)
        assert "ran out of memory" not in str(error)
        return False
    return True


def after_a_write(db, query, parameters):
    with db.transaction():
        node = db.create_instance(None, None)
        accepted(db.query, query, parameters, timeout=TIMEOUT)
        return db.query("MATCH (n) WHERE id(n) = $n DETACH DELETE n", {"n": node})


def exercise(env, db, text, parameters, random, patch):
    """How far the statement gets: "refused", "checked" or "ran"."""
    try:
        query = graphdb.parse_query(text)
    except graphdb.GraphDBError as error:
        assert str(error)
        return "refused"
    ran = False
    for tuning in [random.choice(TUNINGS)] if query.writes else TUNINGS:
        patch.setattr(programs, "tuning", tuning)
        ran = accepted(db.query, query, parameters, timeout=TIMEOUT)
    way = random.choice(["EXPLAIN", "PROFILE", "stream", "environment", "transaction"])
    if way == "environment":
        accepted(env.query, query, parameters, timeout=TIMEOUT)
    elif way == "transaction":
        # One that has written is planned differently, and must outlive a statement that fails.
        accepted(after_a_write, db, query, parameters)
    elif way == "stream":
        # A stream has no timeout, so it gets only what has just been seen to end.
        if ran and not query.writes:
            accepted(db.stream, query, parameters)
    else:
        patch.setattr(programs, "tuning", random.choice(TUNINGS))
        accepted(db.query, f"{way} {text}", parameters, timeout=TIMEOUT)
    return "ran" if ran else "checked"


def call_functions(db, parameters, random, seed):
    """Whether each call is accepted."""
    calls = Calls(db, parameters, random)
    for _ in range(CALLS):
        text, kinds = calls.statement()
        for _ in range(ARGUMENTS):
            arguments = calls.arguments(kinds)
            with watched(seed, (text, arguments)):
                outcome = accepted(db.query, text, arguments, timeout=TIMEOUT)
            yield outcome


def test_any_statement_gives_rows_or_a_graphdb_error(monkeypatch, capsys):
    statements, calls = Counter(), Counter()
    for seed in seeds(quick_rounds=1):
        random = Random(seed)
        with graphdb.temporary() as env:
            db, parameters = populate(env)
            calls.update(call_functions(db, parameters, random, seed))
            for _ in range(STATEMENTS):
                text = statement(random)
                with watched(seed, text):
                    statements[exercise(env, db, text, parameters, random, monkeypatch)] += 1
            with watched(seed, "the check after the round"):
                assert_sound(env)
    tried = statements.total()
    with capsys.disabled():
        print(
            f"\nCypher: {tried:,} statements tried, {tried - statements['refused']:,} passed the "
            f"checks, {statements['ran']:,} ran to their end; {calls.total():,} calls of functions "
            f"and operators tried, {calls[True]:,} accepted"
        )
    assert statements["ran"] > tried / 4, "the generators no longer reach the engine"
    assert calls[True] > calls.total() / 4, "the arguments no longer reach the functions"
