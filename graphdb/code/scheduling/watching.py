"""Carrying out the schedules: deciding when each repository is indexed."""

from __future__ import annotations

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from msgspec import Struct

from graphdb import Environment, Project, extras, log
from graphdb.code.reports import IndexReport
from graphdb.code.runs import project_of
from graphdb.code.scheduling import records, running
from graphdb.code.scheduling.records import Schedule
from graphdb.errors import BusyError, GraphDBError, ValidationError

if TYPE_CHECKING:
    from graphdb.code.scheduling.following import Follower

_TICK = 0.1  # Seconds, as are the rest.
_RETRY = 5.0
_PATIENCE = 20  # How many times `debounce` a change waits for the files to rest.
_MOST_EARLY = 60


class WatchEvent(Struct, frozen=True):
    """A run, or a warning. It has a `report` if the graph was brought up to date.

    `cause` is `start`, `schedule` or `change`, or else `warning`. `error` says what went wrong.
    """

    repository: str | None
    cause: str
    started_at: datetime
    seconds: float = 0.0
    report: IndexReport | None = None
    error: str | None = None


def watch(
    db: Project | Environment,
    *,
    once: bool = False,
    follow: bool = True,
    debounce: float = 0.5,
    jobs: int | None = None,
    stop: threading.Event | None = None,
) -> Generator[WatchEvent]:
    """Index each scheduled repository when it is due, as the result is iterated.

    With `follow`, also at the start, and when its files have changed and then rested for
    `debounce` seconds. A run that fails is yielded like the others. It ends when it is closed, or
    between two runs once `stop` is set. With `once` it runs what is due now, and ends.
    """
    if type(once) is not bool or type(follow) is not bool:
        raise ValidationError("once and follow must be True or False")
    if type(debounce) not in (int, float) or not 0 <= debounce <= 3600:
        raise ValidationError(f"debounce must be from 0 to 3600 seconds, not {debounce!r:.60}")
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise ValidationError("jobs must be a whole number above zero")
    if stop is not None and not isinstance(stop, threading.Event):
        raise ValidationError("stop must be a threading.Event")
    if follow := follow and not once:
        extras.require("watchfiles", "following changes to files")
    watcher = Watcher(project_of(db), Clock(), once, follow, debounce, jobs)
    return watcher.events(stop or threading.Event())


class Clock:
    """Schedules go by the calendar, and short waits by a clock that nobody can set."""

    def now(self) -> datetime:
        return datetime.now(UTC)

    def monotonic(self) -> float:
        return time.monotonic()


class _Watched(Struct):
    schedule: Schedule
    follower: Follower | None = None
    owed: str | None = None  # The cause of a run that has yet to succeed or fail.
    first_change: float | None = None
    last_change: float = 0.0
    not_before: float = float("-inf")
    trouble: bool = False


class Watcher:
    def __init__(
        self, db: Project, clock: Clock, once: bool, follow: bool, debounce: float, jobs: int | None
    ) -> None:
        self._db, self._clock, self._jobs = db, clock, jobs
        self._once, self._follow, self._debounce = once, follow, debounce
        self._watched: dict[str, _Watched] = {}
        self._revision: int | None = None
        self._faults: list[str] = []

    def events(self, stop: threading.Event) -> Generator[WatchEvent]:
        with closing(self):
            while not stop.is_set():
                for event in self.tick():
                    yield event
                    if stop.is_set():
                        return
                if self._once:
                    return
                stop.wait(_TICK)

    def tick(self) -> Iterator[WatchEvent]:
        """Do what is to be done now. Each repository gets one turn, so none can starve another."""
        yield from self._read()
        for name in list(self._watched):
            yield from self._read()  # The run before may have been long.
            if (watched := self._watched.get(name)) is None:
                continue
            if cause := self._cause(watched):
                yield self._run(watched, cause)
            if watched.follower and watched.follower.trouble and not watched.trouble:
                watched.trouble = True
                message = f"its files are polled, as watching failed: {watched.follower.trouble}"
                yield WatchEvent(name, "warning", self._clock.now(), error=message)

    def close(self) -> None:
        for name in list(self._watched):
            self._forget(name)

    def _read(self) -> Iterator[WatchEvent]:
        """Take up what has been committed, by any process."""
        if (revision := self._db.revision) == self._revision:
            return
        with self._db.snapshot() as view:
            found, faults = records.read(view)
        roots = {each.repository: each.root for each in found}
        for name, watched in list(self._watched.items()):
            if name not in roots or roots[name] != watched.schedule.root:
                self._forget(name)
        for each in found:
            if each.repository not in self._watched:
                self._watched[each.repository] = self._begin(each)
            self._watched[each.repository].schedule = each
        new = [fault for fault in faults if fault not in self._faults]
        self._revision, self._faults = revision, faults
        for fault in new:
            yield WatchEvent(None, "warning", self._clock.now(), error=fault)

    def _begin(self, schedule: Schedule) -> _Watched:
        if not self._follow or (root := running.directory_of(schedule)) is None:
            return _Watched(schedule)
        from graphdb.code.scheduling.following import Follower

        # Its files may have changed while nobody was watching.
        return _Watched(schedule, Follower(root), owed="start")

    def _forget(self, name: str) -> None:
        if follower := self._watched.pop(name).follower:
            follower.close()

    def _cause(self, watched: _Watched) -> str | None:
        moment = self._clock.monotonic()
        if moment < watched.not_before:
            return None
        if watched.owed:
            return watched.owed
        if watched.follower and watched.follower.has_changed(moment):
            watched.last_change = moment
            if watched.first_change is None:
                watched.first_change = moment
        if watched.first_change is not None:
            has_rested = moment - watched.last_change >= self._debounce
            is_late = moment - watched.first_change >= _PATIENCE * self._debounce
            return "change" if has_rested or is_late else None
        return "schedule" if self._is_due(watched.schedule) else None

    def _is_due(self, schedule: Schedule) -> bool:
        now = self._clock.now()
        if schedule.last_run_at is None or now < schedule.last_run_at:  # The clock was put back.
            return True
        # Cron at the schedule's own interval would otherwise come a moment early every other time.
        early = min(schedule.interval_seconds / 10, _MOST_EARLY) if self._once else 0
        return now + timedelta(seconds=early) >= schedule.next_run_at

    def _run(self, watched: _Watched, cause: str) -> WatchEvent:
        name, started = watched.schedule.repository, self._clock.now()
        moment = self._clock.monotonic()
        report = failure = None
        watched.owed, watched.first_change = cause, None
        try:
            try:
                if watched.follower:
                    watched.follower.reset(moment)
                report = running.run(self._db, watched.schedule, self._jobs)
            except BusyError:
                raise
            except Exception as error:  # Whatever one repository does, the others are watched.
                failure = _described(error)
            running.record(self._db, name, started, report, failure)
            watched.owed = None
        except GraphDBError as error:
            # Nothing in the graph says that it ran, so it is tried again.
            wait = _RETRY if isinstance(error, BusyError) else 12 * _RETRY
            watched.not_before = self._clock.monotonic() + wait
            failure = failure or _described(error)
        return WatchEvent(name, cause, started, self._clock.monotonic() - moment, report, failure)


def _described(error: Exception) -> str:
    if isinstance(error, GraphDBError | OSError):
        text = str(error)
    else:
        if logger := log.heard("graphdb.code"):
            logger.error("internal error", exc_info=error)
        text = f"internal error, {type(error).__name__}: {error}"
    return text.encode(errors="backslashreplace").decode()
