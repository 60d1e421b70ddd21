"""The commands and their options."""

from __future__ import annotations

import sys
from typing import Any

import click

import graphdb
from graphdb.cli import databases, statements
from graphdb.cli.ask import ask
from graphdb.cli.check import check
from graphdb.cli.code import code
from graphdb.cli.copies import backup, dump, restore
from graphdb.cli.export import export
from graphdb.cli.importing import import_
from graphdb.cli.mcp import mcp
from graphdb.cli.options import (
    db_option,
    format_option,
    help_option,
    import_dir_option,
    param_option,
    project_option,
    report,
    seconds,
    start,
)
from graphdb.cli.output import write_rows
from graphdb.cli.rules import rules
from graphdb.cli.serve import serve
from graphdb.cli.shell import shell
from graphdb.cli.terminal import say
from graphdb.errors import ValidationError


@click.command()
@db_option
@click.option(
    "--bootstrap",
    metavar="FILE",
    help="A .terms file to found the ontology on.  "
    "[default: bootstrap_file in graphdb.toml, else the built-in scaffold]",
)
@help_option
def init(db: str | None, bootstrap: str | None) -> None:
    """Create a database, unless it exists.

    \b
    Example:
      graphdb init --db fleet.db --bootstrap fleet.terms
    """
    settings = start(db)
    if bootstrap is not None:
        settings = settings._replace(bootstrap_file=bootstrap)
    if databases.create(settings):
        report(f"Created a database at {settings.data_path}")
    elif bootstrap is None:
        report(f"A database already exists at {settings.data_path}")
    else:
        raise ValidationError(
            f"a database already exists at {settings.data_path}, so {bootstrap} was not loaded; "
            "a bootstrap file only founds a new database"
        )


@click.command()
@click.argument("text")
@db_option
@project_option
@format_option
@param_option
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    callback=seconds,
    help="Stop the query, and undo its writes, after this long.",
)
@import_dir_option
@help_option
def query(
    text: str,
    db: str | None,
    project: str,
    format_: str,
    parameters: dict[str, Any],
    timeout: float | None,
    import_dir: str | None,
) -> None:
    """Run one openCypher statement.

    A TEXT of - reads the statement from standard input. One that writes creates the database
    if it is missing, and the project too, unless it only changes the ontology.

    \b
    Example:
      graphdb query 'MATCH (a {code: $c}) RETURN a.city' --param 'c="AUS"'
    """
    settings = start(db, import_dir)
    statement = graphdb.parse_query(_read_stdin() if text == "-" else text)
    with statements.target(settings, project, statement) as target:
        result = target.query(statement, parameters, timeout=timeout)
    try:
        write_rows(format_, result.columns, result, sys.stdout)
    finally:
        # The writes are committed, and that must be said even if the rows can't be printed.
        for warning in result.warnings:
            say(f"Warning: {warning}")
        if statement.writes:
            report(statements.outcome(statement, result.stats))


def _read_stdin() -> str:
    if sys.stdin is None:
        raise ValidationError("standard input is closed")
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValidationError("the query on standard input must be UTF-8 text") from None


commands: list[click.Command] = [
    init,
    query,
    ask,
    shell,
    import_,
    export,
    rules,
    code,
    serve,
    mcp,
    check,
    backup,
    dump,
    restore,
]
