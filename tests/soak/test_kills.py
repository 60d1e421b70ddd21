"""`kill -9` at random moments: what was acknowledged is there, and the rest is whole or absent.

The oracle is a twin database, which runs the same operations and is never interrupted. The seeds
fix the operations and the delays; where a kill lands is up to the scheduler.
"""

import random
import shutil
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count

import pytest

import graphdb
from tests.soak import workloads
from tests.soak.support import FULL, assert_check_passes, assert_sound
from tests.soak.workers import PATIENCE, process
from tests.soak.workloads import contents

# A database takes this many kills in a row, so that each recovery builds on the last.
KILLS_IN_A_ROW = 10 if FULL else 3
# Four workloads, alone and in company, and as many again for bootstrap: 1,000 at full size.
DATABASES = 10 if FULL else 1
BOOTSTRAP_KILLS = 200 if FULL else 5


def operate(pipe, operation, first):
    for k in count(first):
        pipe.send(("begun", k, time.monotonic()))
        operation(k)
        pipe.send(("done", k, time.monotonic()))


def work(pipe, path, workload, first, sync):
    env = graphdb.open(path, sync=sync, timeout=PATIENCE)
    operate(pipe, lambda k: workload(env, k, path.parent), first)


def bootstrap(pipe, directory, sync):
    operate(pipe, lambda k: graphdb.open(directory / str(k), sync=sync).close(), 0)


def keep_writing(pipe, path):
    """Write to the project and the environment. Answers a message after one more of each."""
    env = graphdb.open(path, sync=False, timeout=PATIENCE)
    for beats in count(1):
        asked = pipe.poll(0.005)
        env.project().query("MATCH (p:Pulse) SET p.beats = p.beats + 1")
        env.set_value("Pulse", "beats", beats)
        if asked:
            stop = pipe.recv()
            pipe.send(beats)
            if stop:
                pipe.recv()


def kill_at_random(victim, rng):
    """Returns how many operations are acknowledged, and whether another had begun.

    The first operation scales the delay, so kills spread over the next few on any machine.
    """
    messages = [victim.receive(), victim.receive()]
    time.sleep(rng.uniform(0, 2 * (messages[1][2] - messages[0][2])))
    state, k, _ = (messages + victim.kill())[-1]
    return (k, True) if state == "begun" else (k + 1, False)


def report(phase, outcomes):
    # A few kills may all miss, but many that did would have shown nothing.
    assert not FULL or outcomes["present"] + outcomes["absent"] > outcomes.total() / 2
    print(
        f"\n{phase}: {outcomes.total()} kills, {outcomes['present'] + outcomes['absent']} inside an"
        f" operation ({outcomes['present']} wholly present, {outcomes['absent']} wholly absent)"
    )


def kill_in_a_row(path, workload, rng, in_company, outcomes):
    with graphdb.open(path, sync=False) as env:
        workloads.prepare(env)
    with ExitStack() as stack:
        twin = stack.enter_context(graphdb.temporary())
        workloads.prepare(twin)
        companion = stack.enter_context(process(keep_writing, path)) if in_company else None
        done = 0
        for _ in range(KILLS_IN_A_ROW):
            if companion:
                companion.ask()
            with process(work, path, workload, done, rng.random() < 0.5) as victim:
                acknowledged, inside = kill_at_random(victim, rng)
            if companion:
                companion.ask()  # It gets the locks that the victim died with.
            for k in range(done, acknowledged):
                workload(twin, k, path.parent)
            done = acknowledged
            with graphdb.open(path, sync=False, timeout=PATIENCE) as env:
                found = contents(env)
                if inside and found != contents(twin):
                    workload(twin, done, path.parent)
                    done += 1
                assert found == contents(twin)
                assert_sound(env)
            outcomes["present" if done > acknowledged else "absent" if inside else "between"] += 1
        if companion:
            beats = companion.ask("stop")
            with graphdb.open(path, readonly=True) as env:
                assert env.project().instances("Pulse")[0]["beats"] == beats
                assert env.get_class("Pulse")["beats"] == beats


@pytest.mark.parametrize("company", ["alone", "beside another writer"])
@pytest.mark.parametrize("phase", ["statement", "transaction", "ontology", "csv_import"])
def test_a_killed_writer(tmp_path, phase, company):
    rng, outcomes, path = random.Random(phase + company), Counter(), tmp_path / "db"
    for _ in range(DATABASES):
        kill_in_a_row(path, getattr(workloads, phase), rng, company != "alone", outcomes)
        if FULL:
            assert_check_passes(path)
        shutil.rmtree(path)
    report(f"{phase}, {company}", outcomes)


def test_a_killed_bootstrap(tmp_path):
    rng, outcomes = random.Random(0), Counter()
    with graphdb.temporary() as twin:
        expected = contents(twin)
    for kill in range(BOOTSTRAP_KILLS):
        directory = tmp_path / str(kill)
        with process(bootstrap, directory, rng.random() < 0.5) as victim:
            acknowledged, inside = kill_at_random(victim, rng)
        for k in range(acknowledged):
            with graphdb.open(directory / str(k), readonly=True) as env:
                assert contents(env) == expected
        path, outcome = directory / str(acknowledged), "absent" if inside else "between"
        with suppress(graphdb.NotFoundError):
            graphdb.open(path, readonly=True).close()
            outcome = "present"
        with graphdb.open(path, sync=False) as env:
            assert contents(env) == expected
            assert env.project().create_instance("first", "Thing") == 1
            assert_sound(env)
        outcomes[outcome] += 1
    assert_check_passes(path)
    report("bootstrap", outcomes)


def hold_snapshots(pipe, path, most):
    db, held = graphdb.open(path, readonly=True).project(), []
    with suppress(graphdb.GraphDBError):
        while len(held) < most:
            held.append(db.snapshot())
    pipe.send(len(held))
    pipe.recv()


def test_killed_readers_give_back_their_slots(tmp_path):
    with graphdb.open(tmp_path, sync=False) as env:
        db = env.project()
        node = db.create_instance("counter", "Counter")
        for kill in range(20 if FULL else 2):
            with process(hold_snapshots, tmp_path, 5000) as reader:
                assert 1000 < reader.receive() < 5000, "the table of readers must be full"
                reader.kill()
            db.set_value(node, "n", kill)
            with ExitStack() as stack:
                snapshots = [stack.enter_context(db.snapshot()) for _ in range(20)]
                assert {each.get_node(node)["n"] for each in snapshots} == {kill}
        assert_sound(env)


def test_a_killed_reader_does_not_keep_pages_from_reuse(tmp_path):
    with graphdb.open(tmp_path, sync=False) as env:
        db = env.project()
        node = db.create_instance("counter", "Counter")
        (data,) = tmp_path.glob("projects/*/data.mdb")

        def growth():
            before = data.stat().st_size
            for n in range(300):
                db.set_value(node, "n", n)
            return data.stat().st_size - before

        with process(hold_snapshots, tmp_path, 1) as reader:
            assert reader.receive() == 1
            while_it_lives = growth()
            reader.kill()
        growth()
        assert growth() < while_it_lives / 10
        assert_sound(env)
