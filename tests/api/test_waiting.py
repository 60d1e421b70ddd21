"""Writers that wait for each other, and those that never finish."""

import asyncio
import signal
import subprocess
import sys
import threading

import pytest

import graphdb
from graphdb import BusyError, StorageError, ValidationError
from graphdb.storage import mapping
from graphdb.storage.locks import FileLock
from tests.api.support import everyone, in_process, in_thread, names


def test_ctrl_c_stops_a_wait_that_has_no_end_in_sight(impatient, path):
    program = f"""
import graphdb, time
db, sleep = graphdb.open({str(path)!r}, timeout=3600).project(), time.sleep
time.sleep = lambda _: (print("waiting", flush=True), sleep(3600))
try:
    db.create_instance("bus", None)
except KeyboardInterrupt:
    print("interrupted")
"""

    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits "ignore".

    with (
        impatient.project().transaction(),
        subprocess.Popen(
            [sys.executable, "-c", program], stdout=subprocess.PIPE, preexec_fn=hear_ctrl_c
        ) as waiter,
    ):
        assert waiter.stdout.readline() == b"waiting\n"
        waiter.send_signal(signal.SIGINT)
        assert waiter.stdout.read() == b"interrupted\n"


def test_a_writer_that_comes_straight_back_lets_a_waiting_one_in(env, db):
    done, inside = threading.Event(), threading.Event()
    rounds = []

    def hog():
        while not done.is_set():
            with db.transaction():
                inside.set()
                rounds.append(done.wait(0.05))

    (thread := threading.Thread(target=hog)).start()
    try:
        inside.wait()
        for _ in range(5):
            db.create_instance("van", None)
    finally:
        done.set()
        thread.join()
    assert len(rounds) < 40


def test_a_stopped_process_at_the_head_of_the_queue_holds_no_one_up(impatient):
    db = impatient.project()
    head = FileLock.taken(db._access.store.path + "/queue.lock", 0, "")
    try:
        assert db.create_instance("van", None) == 1
    finally:
        head.close()


def test_a_thread_that_ends_inside_a_transaction_rolls_it_back(impatient):
    env, db, blocks = impatient, impatient.project(), []

    def begin():
        for view in db, env:
            blocks.append(view.transaction())
            blocks[-1].__enter__()
            if view is db:
                db.create_instance("lost", None)
        env.create_class("Lost")

    in_thread(begin)
    db.create_instance("van", env.create_class("Car"))
    assert (everyone(db), len(env.subclasses(3))) == (["van"], 1)


def test_a_transaction_that_is_dropped_unfinished_rolls_back(impatient):
    db = impatient.project()
    block = db.transaction()
    block.__enter__().create_instance("lost", None)
    with pytest.raises(BusyError):
        in_thread(db.create_instance, "bus", None)
    del block
    assert in_thread(db.create_instance, "van", None) == 1


def test_the_slots_of_killed_readers_are_freed(monkeypatch, path):
    monkeypatch.setattr(mapping, "MAX_READERS", 8)
    monkeypatch.setattr(mapping, "_LOCK_FILE_SIZE", 128)
    fill = """
import os
held = []
try:
    while True:
        held.append(env.project().snapshot())
except graphdb.StorageError as error:
    print(error, flush=True)
os.kill(os.getpid(), 9)
"""
    with graphdb.open(path, sync=False) as env:
        db = env.project()
        db.create_instance("van", None)
        assert "too many reads" in in_process(path, fill)
        assert everyone(db) == ["van"]
        with pytest.raises(StorageError, match="too many reads"):
            [db.snapshot() for _ in range(2000)]


@pytest.mark.parametrize("on_environment", [False, True])
def test_a_nested_transaction_that_outlives_the_outer_one_fails_both(impatient, on_environment):
    env, db = impatient, impatient.project()
    view = env if on_environment else db
    write = env.create_class if on_environment else lambda name: db.create_instance(name, None)

    def suspended():
        with view.transaction():
            write("inner")
            yield

    with pytest.raises(ValidationError, match="still open"), view.transaction():
        write("outer")
        next(inner := suspended())
    in_thread(write, "later")
    with pytest.raises(ValidationError, match="still open"):
        next(inner)
    assert names(env.subclasses(3)) + everyone(db) == ["later"]


def test_a_task_does_not_write_inside_another_tasks_nested_transaction(db):
    async def write(view, name):
        return view.create_instance(name, None)

    async def nested(tx):
        with tx.transaction() as inner:
            await asyncio.create_task(write(inner, "helper"))
            await asyncio.sleep(0)

    async def main():
        with db.transaction() as tx:
            return await asyncio.gather(
                nested(tx), nested(tx), write(tx, "sibling"), return_exceptions=True
            )

    assert list(map(type, asyncio.run(main()))) == [type(None), BusyError, BusyError]
    assert everyone(db) == ["helper"]
