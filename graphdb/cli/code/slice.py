"""The `code slice` command."""

from __future__ import annotations

import re
import sys

import click

from graphdb.cli import databases
from graphdb.cli.code.asking import repository_option, warn
from graphdb.cli.options import db_option, format_option, help_option, project_option, report, start
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, printable

_PLACE = re.compile(r"(.+):0*([1-9][0-9]{0,17})", re.DOTALL)
_SHORT = ("file", "line", "text", "weight", "why")


@click.command("slice")
@click.argument("place", metavar="FILE:LINE")
@click.option(
    "--hops",
    metavar="N",
    type=click.IntRange(min=0),
    default=3,
    show_default=True,
    help="How many dependences to follow back.",
)
@click.option(
    "--max",
    "limit",
    metavar="N",
    type=click.IntRange(min=1),
    default=50,
    show_default=True,
    help="How many statements to print, nearest first.",
)
@db_option
@project_option
@repository_option
@format_option
@help_option
def slice_(
    place: str,
    hops: int,
    limit: int,
    db: str | None,
    project: str,
    repository: str | None,
    format_: str,
) -> None:
    """Show the statements that bear on a line of a Python function.

    They define what it uses, or decide whether it runs. Each step away halves the weight. The
    repository must be indexed with --statements.

    \b
    Example:
      graphdb code slice shop/cart.py:42
      graphdb code slice cart.py:42 --hops 5 --format json
    """
    if not (match := _PLACE.fullmatch(place)):
        raise click.UsageError(f"expected FILE:LINE, such as cart.py:42, not {place!r:.200}")
    from graphdb.code.flow import slicing

    with databases.reading(start(db), project) as target:
        found = slicing.slice(
            target, match[1], int(match[2]), hops=hops, limit=limit, repository=repository
        )
    if format_ == "table":
        rows = [
            (each.file, each.line, " ".join(str(each.text or "").split()), each.weight, each.why)
            for each in found.statements
        ]
        write_rows(format_, _SHORT, rows, sys.stdout)
    else:
        write_rows(format_, slicing.SlicedStatement._fields, found.statements, sys.stdout)
    warn(map(printable, found.warnings))
    if found.omitted:
        report(f"Left out {counted(found.omitted, 'statement')}, which a higher --max shows")
