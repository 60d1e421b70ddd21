"""The clock is the test's, and the files and their events are real."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import graphdb
from graphdb.code import drop_schedule, index, indexer, schedule, schedules, syncs, watch
from graphdb.code.scheduling import following, running
from graphdb.code.scheduling.watching import Watcher


class Clock:
    def __init__(self):
        self.start, self.passed, self.offset = datetime.now(UTC), 0.0, timedelta()

    def now(self):
        return self.start + timedelta(seconds=self.passed) + self.offset

    def monotonic(self):
        return self.passed


class Driver:
    def __init__(self, db, once=False, follow=True):
        self.clock = Clock()
        self.watcher = Watcher(db, self.clock, once, follow, 0.5, 1)

    def after(self, seconds):
        self.clock.passed += seconds
        self.events = list(self.watcher.tick())
        return [each.cause for each in self.events]

    def soon(self):
        """The next events. The system takes a moment to tell of a change."""
        deadline = time.monotonic() + 10
        while not self.after(1):
            assert time.monotonic() < deadline
        return [each.cause for each in self.events]

    def is_quiet(self):
        return not any(self.after(30) for _ in range(10))


@pytest.fixture
def drive(repo, db):
    repo.index({"a.py": "def f(): pass\n"})
    schedule(db, "repo", "30d")
    made = []

    def drive(db=db, **options):
        made.append(Driver(db, **options))
        return made[-1]

    yield drive
    for each in made:
        each.watcher.close()


def test_runs_come_by_the_clock(drive, db):
    schedule(db, "repo", "15m")
    driver = drive(follow=False)
    steps = [(0, 1), (899, 0), (1, 1), (9000, 1), (1, 0)]  # Missed runs count as one.
    assert [len(driver.after(seconds)) for seconds, _ in steps] == [runs for _, runs in steps]
    driver.clock.offset = -timedelta(days=400)
    assert (driver.after(0), driver.after(1)) == (["schedule"], [])
    schedule(db, "repo", "1s")
    assert driver.after(0) == ["schedule"]
    drop_schedule(db, "repo")
    assert driver.after(9000) == []


def test_cron_may_come_a_moment_early(drive, db):
    schedule(db, "repo", "15m")
    driver = drive(once=True, follow=False)
    assert [len(driver.after(seconds)) for seconds in (0, 800, 99)] == [1, 0, 1]


def test_idle_runs_leave_one_sync(drive, repo, db):
    driver = drive(follow=False)

    def ids_after(runs):
        for _ in range(runs):
            assert driver.after(30 * 86_400) == ["schedule"]
        return [each.sync_id for each in syncs(db)]

    assert ids_after(3) == [1, 4]
    repo.write({"notes.txt": "No entity changes, but history does."})
    assert ids_after(3) == [1, 5, 7]
    db.query("MATCH (s:Sync {sync_id: 7}) SET s.note = 'released'")
    assert ids_after(2) == [1, 5, 7, 9]
    schedule(db, "repo", keep=2, prune=True)
    repo.write({"a.py": ""})
    assert ids_after(1) == [7, 10]
    assert not db.query("MATCH (f:Function) RETURN f")
    assert graphdb.code.cat(db, "a.py", sync=7).data == b"def f(): pass\n"


def test_failures_are_reported_and_leave_one_sync(drive, db, monkeypatch):
    driver = drive(follow=False)
    with monkeypatch.context() as patch:
        patch.setattr(indexer.Analysis, "run", lambda *_, **__: 1 / 0)
        for _ in range(3):
            assert (driver.after(30 * 86_400), driver.after(60)) == (["schedule"], [])
    assert "ZeroDivisionError" in schedules(db)[0].failure
    assert driver.after(30 * 86_400) == ["schedule"]
    assert [each.status for each in syncs(db)] == ["complete", "failed", "complete"]
    assert schedules(db)[0].failure is None
    db.query("MATCH (r:Repository) DETACH DELETE r")
    driver.after(30 * 86_400)
    assert "no longer in the project" in driver.events[0].error


def test_one_repository_fails_and_the_next_is_indexed(drive, db, tmp_path):
    for name in "bare", os.fsdecode(b"caf\xe9"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "b.py").write_text("")
        index(db, tmp_path / name)
        schedule(db, tmp_path / name, "1h")
    for path in "HEAD", "objects/info", "refs/heads":
        (tmp_path / "bare" / path).mkdir(parents=True)
    events = {each.repository: each for each in drive().watcher.tick() if each.cause == "start"}
    assert "bare git repository" in events["bare"].error
    assert events["caf\\xe9"].report.files == events["repo"].report.files == 1


def test_only_following_needs_the_extra(drive, db, monkeypatch):
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    with pytest.raises(graphdb.NotFoundError, match=r"graphdb-engine\[watch\]"):
        watch(db)
    assert [each.error for each in watch(db, once=True)] == [None]


@pytest.mark.parametrize("by_folder", [True, False])
def test_changes_are_followed(drive, repo, monkeypatch, by_folder):
    monkeypatch.setattr(following, "_BY_FOLDER", by_folder)
    repo.write({".gitignore": "build/\n*.tmp.py\n", "build/x.py": "", ".git/HEAD": ""})
    driver = drive()
    assert driver.after(0) == ["start"]
    repo.write({"build/x.py": "1", "b.tmp.py": "def t(): pass", ".git/HEAD": "x"})
    repo.write({"node_modules/m.js": "", "__pycache__/a.pyc": "", "venv/pyvenv.cfg": ""})
    assert driver.is_quiet()
    for files, functions in [
        ({"new/deep/b.py": "def g(): pass"}, {"f", "g"}),
        ({"new/deep/b.py": "def h(): pass"}, {"f", "h"}),
        ({".gitignore": "build/\n"}, {"f", "h", "t"}),
        ({"a.py": None, os.fsdecode(b"caf\xe9.txt"): ""}, {"h", "t"}),
        ({"b.tmp.py": ""}, {"h"}),
    ]:
        repo.write(files)
        assert driver.soon() == ["change"]
        assert {name.rpartition(".")[2] for name in repo.names("Function")} == functions


def test_a_run_waits_for_the_files_to_rest_but_not_for_ever(drive, monkeypatch):
    driver, changing = drive(), True
    driver.after(0)
    monkeypatch.setattr(following.Follower, "has_changed", lambda *_: changing)
    assert [bool(driver.after(0.25)) for _ in range(42)].index(True) == 40
    changing = False
    assert (driver.after(0.25), driver.after(0.25), driver.after(9)) == ([], ["change"], [])


def test_a_change_during_a_run_is_not_lost(drive, repo, monkeypatch):
    def index_then_edit(*arguments, **options):
        report = index(*arguments, **options)
        repo.write(edits.pop() if edits else {})
        return report

    edits = [{"new/b.py": "def h(): pass"}, {"a.py": "def g(): pass\n"}]
    monkeypatch.setattr(running, "index", index_then_edit)
    driver = drive()
    assert driver.soon() + driver.soon() + driver.soon() == ["start", "change", "change"]
    assert repo.names("Function") == {"a.g", "new.b.h"}


def test_a_directory_may_vanish_and_come_back(drive, repo, db):
    schedule(db, "repo", prune=True)
    driver = drive()
    driver.after(0)
    shutil.rmtree(repo.root)
    assert driver.soon() == ["change"]
    assert "missing or empty" in driver.events[0].error
    repo.root.mkdir()
    assert driver.after(30 * 86_400) == ["schedule"]
    assert repo.names("Function") == {"a.f"}
    repo.write({"a.py": "def g(): pass\n"})
    assert driver.soon() == ["change"]
    assert (repo.names("Function"), schedules(db)[0].failure) == ({"a.g"}, None)


def test_files_are_polled_if_they_cannot_be_watched(drive, repo, monkeypatch):
    def refusing(*_, **__):
        raise OSError("OS file watch limit reached")
        yield

    monkeypatch.setattr(following.watchfiles, "watch", refusing)
    driver = drive()
    assert driver.after(0) == ["start", "warning"]
    assert "limit reached" in driver.events[1].error
    assert driver.is_quiet()
    repo.write({"a.py": "def longer(): pass\n"})
    assert driver.soon() == ["change"]


def test_its_own_files_set_nothing_off_and_a_busy_writer_is_waited_for(tmp_path, request):
    root, logger = tmp_path / "shop", logging.getLogger("graphdb")
    root.mkdir()
    logger.addHandler(handler := logging.FileHandler(root / "graphdb.log"))
    request.addfinalizer(lambda: (logger.removeHandler(handler), handler.close()))
    with graphdb.open(root / ".graphdb", sync=False, timeout=0.01) as env:
        db = env.project()
        index(db, root)
        schedule(db, root, "30d")
        driver = Driver(db)
        request.addfinalizer(driver.watcher.close)
        assert driver.after(0) == ["start"]
        logger.error("something")
        env.project("other").query("CREATE (:Thing)")
        assert driver.is_quiet()

        def hold():
            with db.transaction():
                held.set()
                done.wait()

        held, done = threading.Event(), threading.Event()
        (thread := threading.Thread(target=hold)).start()
        try:
            held.wait()
            (root / "a.py").write_text("def f(): pass")
            assert driver.soon() == ["change"]
            assert driver.events[0].error and not driver.events[0].report
        finally:
            done.set()
            thread.join()
        assert (driver.after(4), driver.after(1)) == ([], ["change"])
        assert driver.events[0].report.files == 1


def test_python_can_stop_it_and_bad_arguments_are_refused_at_once(drive, db):
    stop = threading.Event()
    for event in watch(db, stop=stop):
        assert event.cause == "start"
        stop.set()
    for wrong in {"once": 1}, {"debounce": -1}, {"debounce": "1"}, {"jobs": 0}, {"stop": True}:
        with pytest.raises(graphdb.ValidationError, match=next(iter(wrong))):
            watch(db, **wrong)


def test_the_real_command(tmp_path):
    root = tmp_path / "shop"
    root.mkdir()
    log = root / "watch.log"

    def wait_for(text):
        deadline = time.monotonic() + 60
        while text not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)

    with graphdb.open(root / ".graphdb", sync=False) as env, log.open("w") as output:
        index(env, root)
        command = [sys.executable, "-m", "graphdb", "code", "watch", "--debounce", "0.01"]
        variables = {"PYTHONPATH": str(Path(graphdb.__file__).parent.parent)}
        with subprocess.Popen(command, cwd=root, env=variables, stderr=output) as process:
            try:
                wait_for("Nothing is scheduled")
                schedule(env, root, "1h")
                wait_for("shop (start)")
                (tmp_path / "a.py").write_text("def f(): pass")
                (tmp_path / "a.py").rename(root / "a.py")
                wait_for("shop (change)")
                assert env.project().query("MATCH (f:Function) RETURN f.name").scalar() == "f"
                process.send_signal(signal.SIGTERM)
                assert process.wait(30) == 0
            finally:
                process.kill()
    assert log.read_text().splitlines()[3:] == ["Stopped watching"]
