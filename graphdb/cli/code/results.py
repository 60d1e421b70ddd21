"""The commands on a repository's test history."""

from __future__ import annotations

import sys
from datetime import datetime
from typing import TYPE_CHECKING

import click
from msgspec import structs

from graphdb.cli import databases
from graphdb.cli.code.runs import report_format_option, some
from graphdb.cli.options import db_option, help_option, project_option, report, start
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, printable

if TYPE_CHECKING:
    from graphdb.code.outcomes.loading import ResultsReport

_repository_option = click.option(
    "--repository", metavar="NAME", help="The one that was tested.  [default: the only one]"
)


@click.command()
@click.argument("files", metavar="REPORT.xml...", nargs=-1, required=True)
@db_option
@project_option
@_repository_option
@report_format_option
@help_option
def results(
    files: tuple[str, ...],
    db: str | None,
    project: str,
    repository: str | None,
    format_: str | None,
) -> None:
    """Load JUnit XML reports, and score the code and screens that the tests exercise.

    The same report twice counts once. One that can't be read is listed and makes the command
    fail, but the others are loaded.

    \b
    Example:
      graphdb code results build/test-results/*.xml
    """
    from graphdb.code.outcomes import loading

    with databases.writing(start(db), project) as target:
        done = loading.results(target, *files, repository=repository)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in done.outcomes.items())
    report(f"Loaded {counted(len(done.loaded), 'report')}" + (f": {counts}" if done.loaded else ""))
    if done.repeated:
        report(f"{counted(len(done.repeated), 'report was', 'reports were')} loaded already")
    _summarise(done, format_)
    if done.problems:
        report("\n".join(printable(str(each)) for each in done.problems))
        raise click.ClickException(f"{counted(len(done.problems), 'report')} could not be loaded")


@click.command("drop-results")
@click.argument("files", metavar="[REPORT]...", nargs=-1)
@click.option(
    "--before",
    metavar="TIME",
    type=click.DateTime(["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]),
    help="Drop those that began before this date or time, in UTC.",
)
@db_option
@project_option
@_repository_option
@report_format_option
@help_option
def drop_results(
    files: tuple[str, ...],
    before: datetime | None,
    db: str | None,
    project: str,
    repository: str | None,
    format_: str | None,
) -> None:
    """Forget test reports, and score the rest.

    REPORT is a file that was loaded, or the name that it had.

    \b
    Example:
      graphdb code drop-results outage.xml
      graphdb code drop-results --before 2025-01-01
    """
    from graphdb.code.outcomes import loading

    settings = start(db)
    with databases.reading(settings, project):
        pass  # It must not create a database.
    with databases.writing(settings, project) as target:
        done = loading.drop_results(target, *files, before=before, repository=repository)
    report(f"Dropped {counted(len(done.dropped), 'report')}")
    _summarise(done, format_)


def _summarise(done: ResultsReport, format_: str | None) -> None:
    lines = [
        f"{done.repository or 'The project'} has {counted(done.reports, 'report')} "
        f"of {counted(done.tests, 'test')}, and scores on "
        f"{counted(done.scored, 'entity', 'entities')}"
    ]
    if done.repository is None:
        lines.append("They will go to the first repository that is indexed")
    elif done.unmatched:
        lines.append(f"{counted(len(done.unmatched), 'test is', 'tests are')} not in the code:")
        lines += some(done.unmatched)
    if done.repository and done.unmatched_hints:
        hints = counted(len(done.unmatched_hints), "hint fits", "hints fit")
        lines += [f"{hints} no one screen or transition:", *some(done.unmatched_hints)]
    for line in lines:
        report(printable(line))
    if format_ is not None:
        row = structs.asdict(done) | {"problems": list(map(structs.asdict, done.problems))}
        write_rows(format_, list(row), [list(row.values())], sys.stdout)
