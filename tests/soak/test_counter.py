"""Four writers add to one counter while four readers look for a torn state."""

import pytest

import graphdb
from graphdb.query import programs
from tests.soak.support import FULL, assert_check_passes, assert_sound
from tests.soak.workers import PATIENCE, line_up, process, thread, together

WRITERS = 4
INCREMENTS = 500 if FULL else 20

# Each commit keeps these equal: the counter, its mirror, and the number and greatest of the ticks.
INVARIANT = """
    MATCH (c:Counter)-[r:COUNTED]->(t:Tick)
    WITH c, count(*) AS ticks, max(t.n) AS last, max(r.n) AS last_pair MATCH (m:Mirror)
    RETURN c.n, m.n, ticks - 1, last, last_pair
"""


def increment(pipe, path):
    with graphdb.open(path, timeout=PATIENCE) as env:
        db = env.project()
        line_up(pipe)
        return [(by_calls if k % 2 else by_statement)(db) for k in range(INCREMENTS)]


def by_statement(db):
    return db.query("""
        MATCH (c:Counter), (m:Mirror) SET c.n = c.n + 1, m.n = m.n + 1
        CREATE (c)-[:COUNTED {n: c.n}]->(:Tick {n: c.n}) RETURN c.n
    """).scalar()


def by_calls(db):
    with db.transaction():
        (counter,), (mirror,) = db.instances("Counter"), db.instances("Mirror")
        n = counter["n"] + 1
        db.set_value(counter, "n", n)
        tick = db.create_instance(None, "Tick", values={"n": n})
        db.add_relationship(counter, "COUNTED", tick, values={"n": n})
        db.set_value(mirror, "n", n)
    return n


def in_one_query(db):
    return db.query(INVARIANT)[0]


def in_a_snapshot(db):
    with db.snapshot() as view:
        (counter,) = view.instances("Counter")
        ticks = len(view.instances("Tick")) - 1
        return counter["n"], ticks, *in_one_query(view), view.instances("Mirror")[0]["n"]


def in_a_stream(db):
    counter, mirror, *ticks = (n for (n,) in db.stream("MATCH (x) RETURN x.n"))
    return counter, mirror, len(ticks) - 1, max(ticks)


def watch(pipe, path, read, arrays):
    """Returns the number of reads and of states seen. The last read follows the last commit."""
    if arrays:
        programs.tuning = programs.Tuning(arrays=arrays)
    with graphdb.open(path, readonly=True) as env:
        db, seen, finished = env.project(), [0], False
        line_up(pipe)
        while not finished:
            finished = pipe.poll(0.001)  # Busy readers would starve writers of the interpreter.
            state = read(db)
            assert len(set(state)) == 1, f"a torn read: {state}"
            assert state[0] >= seen[-1], "the counter went back"
            seen.append(state[0])
    pipe.recv()
    assert seen[-1] == WRITERS * INCREMENTS
    return len(seen) - 1, len(set(seen))


@pytest.mark.parametrize("start", [process, thread])
def test_no_increment_is_lost_and_no_read_is_torn(tmp_path, monkeypatch, start):
    with graphdb.open(tmp_path) as env:
        env.project().query(
            "CREATE (c:Counter {n: 0}), (:Mirror {n: 0}), (c)-[:COUNTED {n: 0}]->(:Tick {n: 0})"
        )
    # Threads share the tuning, and with it one cache of arrays.
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays="always"))
    ways = (in_one_query, "never"), (in_one_query, "always"), (in_a_snapshot, "always")
    watchers = [
        (watch, tmp_path, read, arrays if start is process else None)
        for read, arrays in (*ways, (in_a_stream, "auto"))
    ]
    with together(start, watchers + [(increment, tmp_path)] * WRITERS) as workers:
        acknowledged = [n for writer in workers[len(watchers) :] for n in writer.receive()]
        reads = [reader.ask() for reader in workers[: len(watchers)]]
    assert sorted(acknowledged) == list(range(1, WRITERS * INCREMENTS + 1))
    with graphdb.open(tmp_path) as env:
        assert set(in_one_query(env.project())) == {WRITERS * INCREMENTS}
        assert_sound(env)
    if FULL or start is process:
        assert_check_passes(tmp_path)
    print(f"\ncounter {max(acknowledged)}; each reader's reads and distinct states: {reads}")
    assert not FULL or all(states > 2 for _, states in reads)
