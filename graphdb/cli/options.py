"""The options that commands share, and how each begins and reports."""

from __future__ import annotations

import click

from graphdb import log
from graphdb.cli.settings import DEFAULT_PATH, Settings, read_settings
from graphdb.cli.terminal import say

db_option = click.option(
    "--db",
    metavar="PATH",
    envvar="GRAPHDB_PATH",
    help="The database's directory.  "
    f"[default: $GRAPHDB_PATH, else data_path in graphdb.toml, else {DEFAULT_PATH}]",
)
project_option = click.option(
    "--project", metavar="NAME", default="default", show_default=True, help="The project to use."
)
help_option = click.help_option("-h", "--help")


def start(db: str | None) -> Settings:
    """Read the settings, and keep the log open until any failure has been written to it."""
    context, settings = click.get_current_context(), read_settings(db)
    if settings.log_path is not None:
        from graphdb.cli.log_file import logging_to

        context.find_root().with_resource(logging_to(settings.log_path))
    if logger := log.heard("graphdb.cli"):
        logger.info("%s on %s", context.info_name, settings.data_path)
    return settings


def report(message: str) -> None:
    if logger := log.heard("graphdb.cli"):
        logger.info("%s", message)
    say(message)
