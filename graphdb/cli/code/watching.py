"""The `code schedule` and `code watch` commands."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click
from msgspec import structs

from graphdb.cli import databases
from graphdb.cli.options import db_option, format_option, help_option, project_option, report, start
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, printable

if TYPE_CHECKING:
    from graphdb import Project
    from graphdb.cli.settings import Settings
    from graphdb.code import Schedule, WatchEvent

_MOMENT = "%Y-%m-%d %H:%M:%SZ"


def _keep(_: click.Context, __: click.Parameter, text: str | None) -> int | str | None:
    try:
        return text if text in (None, "all") else int(str(text))
    except ValueError:
        raise click.BadParameter("expected a number of syncs, or all") from None


@click.command()
@click.argument("repository", required=False)
@click.option("--every", metavar="INTERVAL", help="How often: 90s, 15m, 1h30m, 7d.")
@click.option(
    "--keep",
    metavar="N|all",
    callback=_keep,
    help="After each run, drop the syncs before the last N.  [default: all, or as it was]",
)
@click.option(
    "--prune/--no-prune",
    default=None,
    help="Have each run delete what is stale.  [default: no, or as it was]",
)
@click.option("--remove", is_flag=True, help="Remove the repository's schedule.")
@db_option
@project_option
@format_option
@help_option
def schedule(
    repository: str | None,
    every: str | None,
    keep: Any,
    prune: bool | None,
    remove: bool,
    db: str | None,
    project: str,
    format_: str,
) -> None:
    """Set how often a repository is indexed, or list the schedules.

    REPOSITORY is the name or the directory of one that is indexed. `graphdb code watch` carries
    the schedules out.

    \b
    Example:
      graphdb code schedule ~/src/shop --every 15m --keep 100
      graphdb code schedule
      graphdb code schedule shop --remove
    """
    from graphdb.code.scheduling import records

    is_change = (every, keep, prune) != (None, None, None)
    if remove and is_change:
        raise click.UsageError("--remove takes no --every, --keep or --prune")
    settings = start(db)
    if not remove and not is_change:
        with databases.reading(settings, project) as target:
            found = records.schedules(target)
        if repository is not None:
            name = records.scheduled_name(repository, {s.repository: s.root for s in found})
            found = [each for each in found if each.repository == name]
        _list(found, format_)
    elif repository is None:
        raise click.UsageError("name the repository, or its directory")
    elif remove:
        with _existing(settings, project) as target:
            name = records.drop_schedule(target, repository)
        report(printable(f"Removed the schedule of {name}"))
    else:
        with _existing(settings, project) as target:
            made = records.schedule(target, repository, every, keep=keep, prune=prune)
        _list([made], format_)
        report("`graphdb code watch` carries the schedules out")


def _list(found: list[Schedule], format_: str) -> None:
    from graphdb import DateTime
    from graphdb.code.scheduling.intervals import spelled
    from graphdb.code.scheduling.records import Schedule

    rows: list[list[Any]] = []
    if format_ != "table":
        for each in found:
            row = structs.asdict(each)
            for name in "next_run_at", "last_run_at":
                row[name] = row[name] and DateTime.from_python(row[name])
            rows.append(list(row.values()))
        write_rows(format_, Schedule.__struct_fields__, rows, sys.stdout)
        return
    for each in found:  # It must fit a terminal.
        last = each.last_run_at.strftime(_MOMENT) if each.last_run_at else "never"
        when = spelled(each.interval_seconds), last, each.next_run_at.strftime(_MOMENT)
        rows.append([each.repository, *when, each.keep_count or "all", each.prunes])
    columns = "repository", "every", "last run", "next run", "keep", "prune"
    write_rows(format_, columns, rows, sys.stdout)
    for each in found:
        if each.failure:
            report(printable(f"The last run of {each.repository} failed: {each.failure}"))


@click.command()
@click.option("--once", is_flag=True, help="Run what is due and end, with status 1 if any fails.")
@click.option(
    "--follow/--no-follow",
    default=True,
    show_default=True,
    help="Also index a repository at the start, and whenever its files change.",
)
@click.option(
    "--debounce",
    metavar="SECONDS",
    type=float,
    default=0.5,
    show_default=True,
    help="How long the files must rest after a change.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many files to parse at once.  [default: one for each processor]",
)
@db_option
@project_option
@help_option
def watch(
    once: bool, follow: bool, debounce: float, jobs: int | None, db: str | None, project: str
) -> None:
    """Keep the scheduled repositories indexed, until Ctrl-C or SIGTERM.

    Each run is one line on stderr. One that fails is reported, and watching goes on. Schedules
    may be changed meanwhile.

    \b
    Example:
      graphdb code watch --debounce 2
      graphdb code watch --once
    """
    from graphdb.code.scheduling import records, watching

    failures = 0
    try:
        with _ending_on_sigterm(), _existing(start(db), project) as target:
            events = watching.watch(target, once=once, follow=follow, debounce=debounce, jobs=jobs)
            if not (found := records.read(target)[0]):
                report("Nothing is scheduled yet; see `graphdb code schedule --help`")
            elif not once:
                report(printable(f"Watching {', '.join(each.repository for each in found)}"))
            with closing(events):
                for event in events:
                    failures += event.error is not None
                    report(printable(_line(event)))
    except KeyboardInterrupt:
        if once:  # Its work is not done.
            raise
        report("Stopped watching")
    if once and failures:
        raise click.exceptions.Exit(1)


def _line(event: WatchEvent) -> str:
    parts = []
    if done := event.report:
        entities, relationships = (
            sum(count for name, count in done.stats.items() if name.startswith(kind))
            for kind in ("nodes", "relationships")
        )
        parts.append(f"sync {done.sync_id} in {event.seconds:.1f} s")
        parts.append(
            f"changed {counted(entities, 'entity', 'entities')} "
            f"and {counted(relationships, 'relationship')}"
            if entities or relationships
            else "no entity has changed"
        )
        if done.problems:
            parts.append(f"{counted(len(done.problems), 'problem')}, such as {done.problems[0]}")
    if event.error is not None:
        parts.append(event.error if event.cause == "warning" else f"failed: {event.error}")
    subject = f"{event.repository} ({event.cause})" if event.repository else event.cause
    return f"{event.started_at:{_MOMENT}} {subject}: {'; '.join(parts)}"


@contextmanager
def _existing(settings: Settings, project: str) -> Iterator[Project]:
    """To write to. There is nothing to schedule in a database or project that is missing."""
    with databases.reading(settings, project):
        pass
    with databases.writing(settings, project) as target:
        yield target


@contextmanager
def _ending_on_sigterm() -> Iterator[None]:
    """As on Ctrl-C, which rolls a run back and stops its parsers."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
