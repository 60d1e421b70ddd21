import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

import graphdb
from graphdb import NotFoundError, StorageError, ValidationError
from graphdb.cli import main
from graphdb.code import drop_schedule, index, schedule, schedules, watch
from graphdb.code.scheduling.intervals import seconds_in, spelled

NET = "def net(gross, rate):\n    return round(gross / (1 + rate), 2)\n"


def test_intervals():
    for text, seconds in {"1s": 1, "15m": 900, "1h30m": 5400, "2d3s": 172_803}.items():
        assert (seconds_in(text), spelled(seconds)) == (seconds, text)
    assert seconds_in("90s") == seconds_in("1m 30s") == seconds_in(timedelta(minutes=1.5))
    wrong = "", "15", "0s", "-1m", "1.5h", "m", "1s1m", "367d", "9" * 5000 + "s", "\u0661m", 15
    for each in *wrong, timedelta(0), timedelta(seconds=1.5):
        with pytest.raises(ValidationError, match="interval"):
            seconds_in(each)


def test_a_schedule_is_made_changed_and_removed(repo, db):
    assert schedules(db) == []
    with pytest.raises(NotFoundError, match="graphdb code index"):
        schedule(db, repo.root, "15m")
    repo.index({"a.py": NET})
    with pytest.raises(ValidationError, match="how often"):
        schedule(db, "repo", keep=3)
    with pytest.raises(NotFoundError, match="did you mean 'repo'"):
        schedule(db, "repos", "1m")
    for wrong in {"keep": 0}, {"keep": True}, {"keep": "none"}, {"prune": 1}:
        with pytest.raises(ValidationError, match=next(iter(wrong))):
            schedule(db, "repo", "1m", **wrong)
    for wrong in None, [], "", "a\0":
        with pytest.raises(ValidationError, match="name or the directory"):
            schedule(db, wrong, "1m")

    made = schedule(db, repo.root, "15m", keep=3, prune=True)
    assert schedules(db) == [made]
    assert (made.repository, made.root, made.last_run_at) == ("repo", str(repo.root), None)
    (run,) = watch(db, once=True)
    changed = schedule(db, "repo", "1h")
    assert (changed.keep_count, changed.prunes, changed.last_run_at) == (3, True, run.started_at)
    assert changed.next_run_at == run.started_at + timedelta(hours=1)
    changed = schedule(db, "repo", keep="all", prune=False)
    assert (changed.interval_seconds, changed.keep_count, changed.prunes) == (3600, None, False)

    db.query("CREATE (:Schedule {repository: 'repo', name: 'of another tool'})")
    assert schedules(db) == [changed]
    assert drop_schedule(db, repo.root) == "repo"
    assert list(db.query("MATCH (s:Schedule) RETURN s.name")) == [("of another tool",)]
    with pytest.raises(NotFoundError, match="no schedule for 'repo'"):
        drop_schedule(db, "repo")


def test_it_outlasts_a_wipe_a_rename_and_a_move(repo, db, tmp_path):
    repo.index({"a.py": NET})
    made = schedule(db, "repo", "15m")
    repo.index(wipe=True)  # With no force: the schedule is not at stake.
    assert repo.index({"a.py": None, "b.py": NET}, prune=True).report.renamed
    assert schedules(db) == [made]
    moved = repo.root.rename(tmp_path / "elsewhere")
    index(db, moved, repository="repo")
    assert schedules(db)[0].root == str(moved)
    assert [each.report.files for each in watch(db, once=True)] == [1]


def test_an_altered_schedule_is_named_and_can_be_mended(repo, db):
    repo.index({"a.py": NET})
    schedule(db, "repo", "15m")
    db.query("MATCH (s:Schedule) SET s.interval_seconds = 'often'")
    with pytest.raises(StorageError, match=r"node \d+ has been altered.*interval_seconds"):
        schedules(db)
    assert [each.cause for each in watch(db, once=True)] == ["warning"]
    assert [schedule(db, "repo", "1m")] == schedules(db)


def test_the_commands(tmp_path):
    path, root = tmp_path / "db", tmp_path / "shop"

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["code", *arguments, "--db", str(path)])
        assert result.exit_code == status, result.output
        return result

    for arguments in ["schedule"], ["schedule", "shop", "--every", "1m"], ["watch", "--once"]:
        assert "graphdb init" in run(*arguments, status=1).stderr
    assert not path.exists()
    root.mkdir()
    (root / "a.py").write_text(NET)
    with graphdb.open(path, sync=False) as env:
        index(env, root)
    assert "Nothing is scheduled" in run("watch", "--once").stderr
    assert "never" in run("schedule", str(root), "--every", "90s", "--keep", "5").stdout
    assert "shop (schedule): sync 2 in" in run("watch", "--once").stderr
    assert run("watch", "--once").output == ""
    (row,) = json.loads(run("schedule", "shop", "--format", "json").stdout)
    assert (row["interval_seconds"], row["keep_count"], row["root"]) == (90, 5, str(root))
    assert row["last_run_at"] < row["next_run_at"]
    run("schedule", "--every", "1m", status=2)
    run("schedule", "shop", "--remove", "--every", "1m", status=2)
    run("schedule", "shop", "--keep", "some", status=2)
    assert "debounce" in run("watch", "--debounce", "nan", status=1).stderr
    run("schedule", "shop", "--remove")
    run("schedule", "shop", "--every", "1h")
    root.rename(tmp_path / "gone")
    assert "is missing or empty" in run("watch", "--once", status=1).stderr
    assert "The last run of shop failed" in run("schedule").stderr
