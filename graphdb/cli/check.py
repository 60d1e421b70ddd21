"""The `check` command."""

from __future__ import annotations

import sys

import click

import graphdb
from graphdb.api import checking
from graphdb.cli.options import db_option, help_option, start


@click.command()
@db_option
@click.option("--repair", is_flag=True, help="Rebuild what is derived, then check again.")
@help_option
def check(db: str | None, repair: bool) -> None:
    """Check the environment and every project for damage.

    \b
    Example:
      graphdb check --db fleet.db
    """
    with graphdb.open(start(db).data_path, readonly=True) as env:
        found = checking.check(env._handle, repair=repair)
    for finding in found.damage:
        click.echo(finding)
    sys.exit(0 if found.ok else 1)
