"""The `import` command."""

from __future__ import annotations

import sys
import time

import click

from graphdb.cli import databases
from graphdb.cli.options import db_option, help_option, project_option, report, start
from graphdb.cli.output import FORMATS, write_rows
from graphdb.cli.terminal import counted, progress_bar


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@db_option
@project_option
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(FORMATS)),
    help="Also print the counts to standard output, as one row.",
)
@help_option
def import_(files: tuple[str, ...], db: str | None, project: str, format_: str | None) -> None:
    """Load node and edge CSV files: all of them, or nothing.

    Headers are in Gremlin's style (~id, ~label, ~from, ~to, age:int) or in neo4j-admin's (:ID,
    :LABEL, :START_ID, :END_ID, :TYPE). The files may come in any order, but edges find only the
    nodes of the same command. A FILE of - is standard input.

    \b
    Example:
      graphdb import nodes.csv edges.csv --db routes.db
    """
    settings = start(db)
    paths = ["/dev/stdin" if file == "-" else file for file in files]
    started = time.perf_counter()
    with databases.writing(settings, project) as target, progress_bar("Importing") as progress:
        stats = target.import_csv(*paths, progress=progress)
    report(
        f"Imported {counted(stats['nodes_created'], 'node')}, "
        f"{counted(stats['relationships_created'], 'relationship')} and "
        f"{counted(stats['properties_set'], 'property', 'properties')} "
        f"in {time.perf_counter() - started:.1f} s"
    )
    if format_ is not None:
        write_rows(format_, list(stats), [list(stats.values())], sys.stdout)
