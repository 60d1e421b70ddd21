"""The commands that copy a whole database: backup, dump and restore."""

from __future__ import annotations

from collections.abc import Mapping

import click

import graphdb
from graphdb.cli.options import db_option, help_option, report, start
from graphdb.cli.settings import Settings
from graphdb.cli.terminal import counted, progress_bar
from graphdb.errors import NotFoundError


@click.command()
@click.argument("destination", metavar="DEST")
@db_option
@help_option
def backup(destination: str, db: str | None) -> None:
    """Copy the database, while others go on using it.

    The copy is compact, and is a database itself. DEST is a new or empty directory.

    \b
    Example:
      graphdb backup fleet-monday.db --db fleet.db
    """
    settings = start(db)
    with _existing(settings) as env, progress_bar("Copying") as progress:
        env.backup(destination, progress=progress)
    report(f"Backed up {settings.data_path} to {destination}")


@click.command()
@click.argument("file")
@db_option
@help_option
def dump(file: str, db: str | None) -> None:
    """Write the whole database to a portable file.

    Others may go on using the database. A FILE that ends in .gz is compressed, and - is standard
    output. An existing FILE is replaced once the new one is whole.

    \b
    Example:
      graphdb dump fleet.jsonl.gz --db fleet.db
    """
    settings = start(db)
    with _existing(settings) as env:
        if file == "-":  # A progress bar would run through the dump on a terminal.
            counts = env.dump(file)
        else:
            with progress_bar("Dumping") as progress:
                counts = env.dump(file, progress=progress)
    report(f"Dumped {_summary(counts)} to {'standard output' if file == '-' else file}")


@click.command()
@click.argument("file")
@db_option
@help_option
def restore(file: str, db: str | None) -> None:
    """Create a database from a dump: all of it, or nothing.

    The database's directory must be new or empty. A FILE of - is standard input.

    \b
    Example:
      graphdb restore fleet.jsonl.gz --db restored.db
    """
    settings = start(db)
    with progress_bar("Restoring") as progress:
        counts = graphdb.restore(file, settings.data_path, progress=progress)
    report(f"Restored {_summary(counts)} to {settings.data_path}")


def _existing(settings: Settings) -> graphdb.Environment:
    try:
        return graphdb.open(settings.data_path, readonly=True)
    except NotFoundError as error:
        raise NotFoundError(f"{error}; name one with --db") from None


def _summary(counts: Mapping[str, int]) -> str:
    return f"the ontology and {counted(counts.get('project', 0), 'project')}"
