"""The `mcp` command."""

from __future__ import annotations

import signal
from contextlib import closing

import click

from graphdb import extras
from graphdb.cli import databases
from graphdb.cli.options import db_option, help_option, project_option, seconds, start


@click.command()
@db_option
@project_option
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    callback=seconds,
    default=10.0,
    show_default=True,
    help="How long a call may take.",
)
@click.option(
    "--max-rows",
    metavar="N",
    type=click.IntRange(min=1),
    default=1000,
    show_default=True,
    help="The most rows that a query may ask for.",
)
@click.option(
    "--max-bytes",
    metavar="N",
    type=click.IntRange(min=2000),
    default=50_000,
    show_default=True,
    help="The size of an answer as JSON, past which it is cut.",
)
@help_option
def mcp(db: str | None, project: str, timeout: float, max_rows: int, max_bytes: int) -> None:
    """Serve a project to an agent, as read-only MCP tools over standard input and output.

    The agent's client starts this command, which ends when its input does. The tools are schema,
    query, search, impact, slice and context.

    \b
    Example:
      graphdb mcp --db ~/src/shop/.graphdb
    """
    from graphdb.browsing.queries import Limits

    settings, limits = start(db), Limits(timeout, max_rows, max_bytes)
    with databases.reading(settings, project):  # What is missing is told before the client waits.
        extras.require("mcp", "serving MCP")
    from graphdb.server.database import Database
    from graphdb.server.mcp.serving import Server

    # Ctrl-C would wait for the thread that reads the input, and a reader has nothing to undo.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with closing(Database(settings.data_path)) as database:
        Server(database, project, limits).run("stdio")
