"""Processes that create, use and drop the same things at the same moment."""

import os
import random
import time
from collections import Counter
from contextlib import ExitStack

import pytest

import graphdb
from graphdb.query import programs
from graphdb.storage import changes
from tests.soak.support import FULL, assert_check_passes, assert_sound
from tests.soak.workers import PATIENCE, line_up, process, together

RACERS = 4
ROUNDS = 100 if FULL else 3


def create_everything(pipe, path):
    """The racers are lined up again before each creation."""
    line_up(pipe)
    with graphdb.open(path, sync=False, timeout=PATIENCE) as env:
        line_up(pipe)
        shared, own = env.project("shared"), env.project(str(os.getpid()))
        line_up(pipe)
        own.query("CREATE (:Car {mass: 1})-[:TOWS]->(:Car)")
        line_up(pipe)
        declared = env.create_class("Depot")
        shared.query("MERGE (d:Depot {name: 'north'}) SET d.visits = coalesce(d.visits, 0) + 1")
        return declared.home, declared, env.get_class("Car").nref, env.get_attribute("TOWS").nref


def test_creating_the_same_thing_at_once_ends_with_one(tmp_path):
    for turn in range(ROUNDS):
        path = tmp_path / str(turn)
        with together(process, [(create_everything, path)] * RACERS) as racers:
            for _ in range(3):
                for racer in racers:
                    racer.receive()
                for racer in racers:
                    racer.send()
            assert len({racer.receive() for racer in racers}) == 1
        with graphdb.open(path, readonly=True) as env:
            assert len(env.children(5)) == len(os.listdir(path / "projects")) == 1 + RACERS
            assert sorted(cls.name for cls in env.children(3)) == ["Car", "Depot"]
            names = Counter(each.name for each in env.list_attributes())
            assert names["mass"] == names["TOWS"] == names["visits"] == 1
            assert [d["visits"] for d in env.project("shared").instances("Depot")] == [RACERS]
            assert_sound(env)
    assert_check_passes(path)


def serve(pipe, path):
    """Run each statement that is sent, after its delay, and say whether it was accepted."""
    with graphdb.open(path, sync=False, timeout=PATIENCE) as env:
        db = env.project("strict", strict=True)
        while True:
            statement, delay = pipe.recv()
            time.sleep(delay)
            try:
                db.query(statement)
            except (graphdb.ValidationError, graphdb.NotFoundError):
                pipe.send(False)
            else:
                pipe.send(True)


@pytest.mark.parametrize(
    ("use", "change"),
    [
        ("CREATE (:Spare#)", "DROP CLASS Spare#"),
        ("CREATE (:Spare#)", "ALTER CLASS Spare# ABSTRACT"),
        ("CREATE (:Box)-[:LINK# {mass#: 1}]->(:Box)", "DROP ATTRIBUTE mass#"),
        ("CREATE (:Box)-[:LINK#]->(:Box)", "DROP RELATIONSHIP LINK#"),
        ("CREATE (:Box)-[:LINK# {mass#: 'a'}]->(:Box)", "ALTER ATTRIBUTE mass# TYPE INTEGER"),
    ],
)
def test_of_a_write_and_a_change_that_it_contradicts_exactly_one_succeeds(tmp_path, use, change):
    rng, winners = random.Random(change), Counter()
    # The write goes on after it has used the name, which is when a change could slip by.
    use += " WITH 1 AS one UNWIND range(1, 20000) AS i RETURN sum(i)"
    with (
        graphdb.open(tmp_path, sync=False, timeout=PATIENCE) as env,
        process(serve, tmp_path) as user,
        process(serve, tmp_path) as changer,
    ):
        env.create_class("Box")
        for turn in map(str, range(2 * ROUNDS)):
            env.create_class("Spare" + turn)
            env.create_literal_attribute("mass" + turn)
            env.create_relationship_attribute("LINK" + turn, "BACK" + turn)
            user.send((use.replace("#", turn), rng.uniform(0, 0.005)))
            changer.send((change.replace("#", turn), rng.uniform(0, 0.005)))
            used, changed = user.receive(), changer.receive()
            assert used != changed
            winners["the write" if used else "the change"] += 1
        assert_sound(env)
    print(f"\n{change}: won by {dict(winners)}")


QUESTIONS = (
    "MATCH (v:Vehicle) RETURN count(v), sum(v.wheels)",
    "MATCH (v {wheels: 4}) RETURN count(v)",
    "MATCH (a)-[r:TOWS]->(b) RETURN count(*), sum(r.load), sum(b.wheels)",
    "MATCH (n) WHERE n.color = 'red' RETURN count(n)",
)


def answers(db):
    return [list(db.query(question)) for question in QUESTIONS]


def answer_when_asked(pipe, path, arrays):
    programs.tuning = programs.Tuning(arrays=arrays)
    db = graphdb.open(path, readonly=True).project()
    while True:
        pipe.recv()
        pipe.send(answers(db))


def test_a_warm_process_sees_each_commit_at_its_next_call(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "tuning", programs.Tuning(optimise=False, arrays="never"))
    with graphdb.open(tmp_path, sync=False) as env, ExitStack() as stack:
        db = env.project()
        readers = [
            stack.enter_context(process(answer_when_asked, tmp_path, arrays))
            for arrays in ("always", "never")
        ]
        before = answers(db)
        assert [reader.ask() for reader in readers] == [before] * 2
        for statement, commits_after in (
            ("CREATE (:Vehicle {wheels: 2})-[:TOWS {load: 1}]->(:Car)<-[:Parent]-(:Door)", 0),
            ("ALTER CLASS Car ADD SUPERCLASS Vehicle", 0),
            ("ALTER CLASS Car SET wheels = 4", 0),
            ("MATCH (c:Car) SET c.color = 'red'", 0),
            ("ALTER ATTRIBUTE color INHERIT PARENT", 0),
            ("MATCH (:Door)-[p:Parent]->() DELETE p", 0),
            ("MATCH ()-[r:TOWS]->() SET r.load = 2", changes.LOG_LENGTH - 1),
            ("MATCH ()-[r:TOWS]->() SET r.load = 3", changes.LOG_LENGTH),
            ("MATCH (d:Door) SET d:Car", 2 * changes.LOG_LENGTH - 1),
            ("ALTER ATTRIBUTE color INHERIT CONNECTED", 0),
            ("MATCH (c:Car {color: 'red'}) DETACH DELETE c", 0),
            ("ALTER CLASS Car DROP SUPERCLASS Vehicle", 0),
        ):
            db.query(statement)
            for k in range(commits_after):
                db.set_value(1, "noise", k)
            expected = answers(db)
            assert expected != before, "a stale answer must be a wrong one"
            assert [reader.ask() for reader in readers] == [expected] * 2, statement
            before = expected
        assert_sound(env)


def open_and_read(_pipe, path, readonly):
    with graphdb.open(path, readonly=readonly, timeout=0) as env:
        db = env.project()
        with db.snapshot() as snapshot:
            names = [node.name for node in snapshot.instances("Car")]
        names += [name for (name,) in db.stream("MATCH (n) RETURN n.name")]
        return names, [cls.name for cls in env.children(3)], len(env.query("SHOW PROJECTS"))


@pytest.mark.parametrize("readonly", [True, False])
def test_a_new_reader_waits_for_no_lock(tmp_path, readonly):
    with graphdb.open(tmp_path, sync=False) as env:
        db = env.project()
        db.create_instance("van", "Car")
        env.create_class("Spare")
        with db.transaction():
            db.create_instance("bus", "Car")
            with env.transaction():
                env.delete_node("Spare")  # A checked change also holds the schema gate.
                with process(open_and_read, tmp_path, readonly) as reader:
                    assert reader.receive() == (["van", "van"], ["Car", "Spare"], 1)
        assert_sound(env)
