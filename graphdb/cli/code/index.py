"""The `code index` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from graphdb.cli import databases, process
from graphdb.cli.code.runs import check_mode, confirmed, run_options, summarise
from graphdb.cli.options import db_option, help_option, project_option, start
from graphdb.cli.terminal import progress_bar

if TYPE_CHECKING:
    from graphdb.code.reports import IndexReport


@click.command()
@click.argument("directory", metavar="DIR")
@db_option
@project_option
@click.option(
    "--repository", metavar="NAME", help="Its name in the graph.  [default: the directory's]"
)
@click.option("--rev", metavar="REV", help="Read this git revision, without checking it out.")
@run_options
@click.option(
    "--statements/--no-statements",
    default=None,
    help="Index the flow in Python functions, for `code slice`.  [default: as the last run did]",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many files to parse at once.  [default: one for each processor]",
)
@help_option
def index(
    directory: str,
    db: str | None,
    project: str,
    repository: str | None,
    rev: str | None,
    wipe: bool,
    incremental: bool,
    prune: bool,
    yes: bool,
    format_: str | None,
    statements: bool | None,
    jobs: int | None,
) -> None:
    """Bring the graph of a repository up to date with its files.

    It honours .gitignore, and never runs the code. A file that can't be parsed is reported, and
    the rest are indexed. --wipe also forgets the repository's syncs.

    \b
    Example:
      graphdb code index ~/src/shop
      graphdb code index ~/src/shop --prune
      graphdb code index ~/src/shop --rev v1.0
    """
    process.stop_collecting()
    from graphdb.code import indexer

    check_mode(wipe, incremental)
    settings = start(db)

    def run(force: bool) -> IndexReport:
        with (
            databases.writing(settings, project) as target,
            progress_bar("Indexing", of_bytes=False) as progress,
        ):
            return indexer.index(
                target,
                directory,
                repository=repository,
                rev=rev,
                wipe=wipe,
                prune=prune,
                force=force,
                statements=statements,
                jobs=jobs,
                progress=progress,
            )

    summarise("Indexed", *confirmed(run, yes), format_)
