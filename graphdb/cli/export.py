"""The command that writes a project in another format."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any

import click

from graphdb.api.exchange import EXPORT_FORMATS, VALUES
from graphdb.cli import databases
from graphdb.cli.options import db_option, help_option, project_option, report, start
from graphdb.cli.terminal import counted, progress_bar, say


@click.command()
@click.argument("destination", metavar="DEST")
@click.option("--to", type=click.Choice(EXPORT_FORMATS), required=True, help="The format.")
@click.option(
    "--values",
    type=click.Choice(VALUES),
    help="With resolved, nodes also get their superclasses and inherited values.  "
    "[default: resolved for neo4j and parquet, else local]",
)
@db_option
@project_option
@help_option
def export(destination: str, to: str, values: Any, db: str | None, project: str) -> None:
    """Write a project, or the ontology, in another format.

    DEST is a new or empty directory for csv, parquet and neo4j. Otherwise it is a file, which is
    compressed if its name ends in .gz, or - for standard output. The terms format is the
    ontology, as a file for `graphdb init --bootstrap`.

    \b
    Example:
      graphdb export routes.graphml --to graphml --db routes.db
    """
    settings, is_piped = start(db), destination == "-"
    bar = nullcontext() if is_piped else progress_bar("Exporting", of_bytes=False)
    with databases.reading(settings, project) as source, bar as progress:
        done = source.export(destination, to, values=values, progress=progress)
    what = f"{counted(done.nodes, 'node')} and {counted(done.relationships, 'relationship')}"
    where = "standard output" if is_piped else destination
    report(f"Exported {'the ontology' if to == 'terms' else what} to {where}")
    for note in done.notes:
        say(f"Note: {note}")
