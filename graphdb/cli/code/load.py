"""The `code load` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from graphdb.cli import databases
from graphdb.cli.code.runs import check_mode, confirmed, run_options, summarise
from graphdb.cli.options import db_option, help_option, project_option, report, start
from graphdb.cli.terminal import counted, printable

if TYPE_CHECKING:
    from graphdb.code.reports import IndexReport


@click.command()
@click.argument("files", metavar="FACTS.jsonl...", nargs=-1, required=True)
@db_option
@project_option
@click.option(
    "--repository",
    metavar="NAME",
    help="The one that the facts are about.  [default: the only one, else the file's name]",
)
@click.option(
    "--producer",
    metavar="NAME",
    default="facts",
    show_default=True,
    help="Who supplies them. A run replaces only its own producer's facts.",
)
@run_options
@help_option
def load(
    files: tuple[str, ...],
    db: str | None,
    project: str,
    repository: str | None,
    producer: str,
    wipe: bool,
    incremental: bool,
    prune: bool,
    yes: bool,
    format_: str | None,
) -> None:
    """Load entities and relationships that a compiler or another tool supplies.

    Each line is a JSON object. If any is bad, all those are listed and nothing is written.

    \b
    Example:
      graphdb code load xref.jsonl --repository billing
      graphdb code load screens.jsonl --producer designer --prune
    """
    from graphdb.code.loading import loader

    check_mode(wipe, incremental)
    settings = start(db)

    def run(force: bool) -> IndexReport:
        with databases.writing(settings, project) as target:
            return loader.load(
                target,
                files,
                repository=repository,
                producer=producer,
                wipe=wipe,
                prune=prune,
                force=force,
            )

    try:
        summarise("Loaded", *confirmed(run, yes), format_)
    except loader.FactsError as error:
        if not error.problems:
            raise
        report("\n".join(printable(str(each)) for each in error.problems))
        bad = counted(len(error.problems), "line is", "lines are")
        raise loader.FactsError(f"nothing was loaded, as {bad} bad") from None
