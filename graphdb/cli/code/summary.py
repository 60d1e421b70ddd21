"""The command that has a language model summarise a file."""

from __future__ import annotations

import sys
from contextlib import ExitStack, suppress

import click

import graphdb
from graphdb.cli import databases
from graphdb.cli.options import db_option, help_option, project_option, report, start
from graphdb.cli.terminal import printable
from graphdb.errors import StorageError


@click.command()
@click.argument("path")
@click.option("--force", is_flag=True, help="Ask the model again, even if a summary is cached.")
@db_option
@project_option
@click.option("--repository", metavar="NAME", help="The one to look in, if several have the path.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="How to print the summary.",
)
@help_option
def summary(
    path: str, force: bool, db: str | None, project: str, repository: str | None, format_: str
) -> None:
    """Summarise a file with a language model.

    PATH is relative to the repository. The file, and the first lines of ten like it, are sent to
    the OpenAI-compatible endpoint in $GRAPHDB_MODEL_URL, for the model $GRAPHDB_MODEL. The summary
    is cached until the file changes.

    \b
    Example:
      graphdb code summary shop/cart.py
    """
    import json

    from msgspec import structs

    from graphdb.assistant import summarise

    settings = start(db)
    with ExitStack() as stack:
        target = stack.enter_context(databases.reading(settings, project))  # It creates nothing.
        with suppress(StorageError):  # The summary is then cached outside the graph.
            env = stack.enter_context(graphdb.open(settings.data_path))
            target = env.project(project, create=False) if project in env.projects() else target
        found = summarise(target, path, force=force, repository=repository)
    if format_ == "json":
        sys.stdout.write(json.dumps(structs.asdict(found)) + "\n")
        return
    sys.stdout.writelines(
        f"{printable(line)}\n" for line in found.summary.expandtabs().splitlines()
    )
    if found.cached:
        report("From the cache; --force renews it")
