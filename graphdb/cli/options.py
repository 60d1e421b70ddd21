"""The options that commands share, and how each begins and reports."""

from __future__ import annotations

import math
from typing import Any

import click

from graphdb import log
from graphdb.cli.output import FORMATS
from graphdb.cli.settings import DEFAULT_PATH, Settings, read_settings
from graphdb.cli.terminal import say


def _parameters(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    parameters = {}
    for entry in given:
        import json

        name, equals, text = entry.partition("=")
        if not name or not equals:
            raise click.BadParameter(f"expected NAME=JSON, got {entry!r:.60}")
        if name in parameters:
            raise click.BadParameter(f"{name!r} is given twice")
        try:
            parameters[name] = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise click.BadParameter(
                f"the value of {name!r} is not JSON ({error}); "
                "a string needs double quotes, as in --param 'code=\"AUS\"'"
            ) from None
    return parameters


def seconds(_: click.Context, __: click.Parameter, given: float | None) -> float | None:
    if given is not None and not 0 < given < math.inf:
        raise click.BadParameter("expected a number of seconds above zero")
    return given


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
format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(list(FORMATS)),
    default="table",
    show_default=True,
    help="How to print the rows.",
)
param_option = click.option(
    "--param",
    "parameters",
    metavar="NAME=JSON",
    multiple=True,
    callback=_parameters,
    help="The value of $NAME. Repeat it for each parameter.",
)
import_dir_option = click.option(
    "--import-dir",
    metavar="DIR",
    help="Let LOAD CSV read the files under this directory.  "
    "[default: import_dir in graphdb.toml, else none]",
)
help_option = click.help_option("-h", "--help")


def start(db: str | None, import_dir: str | None = None) -> Settings:
    """Read the settings, and keep the log open until any failure has been written to it."""
    context, settings = click.get_current_context(), read_settings(db, import_dir)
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
