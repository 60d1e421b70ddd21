"""The `import` command."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from typing import Any

import click

from graphdb import ImportReport
from graphdb.api.exchange import GRAPH_FORMATS
from graphdb.cli import databases
from graphdb.cli.options import db_option, help_option, project_option, report, start
from graphdb.cli.output import FORMATS, write_rows
from graphdb.cli.terminal import counted, printable, progress_bar, width_of

_INPUT_FORMATS = list(
    dict.fromkeys(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", *GRAPH_FORMATS])
)
_KINDS_OF_ROW = ("cls", "class_column", "as_classes", "relationship")
_REFERENCE = "CLASS.ATTR=COLUMN"
_WIDTH = 80


class _DryRun(Exception):
    """Leaves the database as a failure does, so that one made for the run is removed."""


def _types(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    types = {}
    for entry in given:
        column, _equals, name = entry.rpartition("=")
        if not column or not name:
            raise click.BadParameter(f"expected COLUMN=TYPE, got {entry!r:.60}")
        types[column] = name
    return types


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@db_option
@project_option
@click.option("--class", "cls", metavar="NAME", help="Each row is an instance of this class.")
@click.option("--class-column", metavar="COLUMN", help="The column that names each row's class.")
@click.option(
    "--as-classes", is_flag=True, help="Each row is a class, under --class, with bound values."
)
@click.option("--relationship", metavar="NAME", help="Each row is a relationship of this name.")
@click.option("--from", "start", metavar=_REFERENCE, multiple=True, help="Where it starts.")
@click.option("--to", "end", metavar=_REFERENCE, multiple=True, help="Where it ends.")
@click.option(
    "--key",
    metavar="COLUMN",
    multiple=True,
    help="What tells the rows apart, so that a second import updates. "
    "Repeat it, or use commas, for several columns; the same goes for --from, --to and --parent.",
)
@click.option(
    "--parent",
    metavar=_REFERENCE,
    multiple=True,
    help="The instance that each row is a part of. With --as-classes, its superclass's COLUMN.",
)
@click.option(
    "--empty",
    type=click.Choice(["keep", "clear"]),
    help="What an empty cell does to a stored value.  [default: keep]",
)
@click.option(
    "--type",
    "types",
    metavar="COLUMN=TYPE",
    multiple=True,
    callback=_types,
    help="Read a column as string, integer, float, boolean, date and so on, or skip it.",
)
@click.option("--sheet", metavar="NAME", help="A workbook's sheet, or a JSON object's array.")
@click.option("--header-line", metavar="N", type=int, help="The line or row that is the header.")
@click.option("--delimiter", metavar="CHARACTER", help="What is between cells, such as ; or tab.")
@click.option("--encoding", metavar="NAME", help="That of the text, such as cp1251 or shift_jis.")
@click.option("--decimal", metavar=".|,", help="The decimal mark.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/2024."
)
@click.option(
    "--input-format",
    metavar="NAME",
    type=click.Choice(_INPUT_FORMATS),
    help=f"The files' format, if their names and content don't tell: {', '.join(_INPUT_FORMATS)}.",
)
@click.option("--namespace", metavar="IRI", help="The main namespace of an RDF ontology.")
@click.option("--dry-run", is_flag=True, help="Check and report everything, and change nothing.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(FORMATS)),
    help="Also print the counts to standard output, as one row.",
)
@help_option
def import_(
    files: tuple[str, ...],
    db: str | None,
    project: str,
    input_format: str | None,
    namespace: str | None,
    dry_run: bool,
    format_: str | None,
    **given: Any,
) -> None:
    """Load tables or graphs: all of the files, or nothing.

    With --class, --class-column, --as-classes or --relationship, each FILE is a plain table: CSV,
    TSV, JSON, JSON Lines, Parquet or xlsx. Otherwise the files hold a graph: node and edge CSV
    with Gremlin's or neo4j-admin's headers, an export of graphdb or APOC, GraphML, or RDF. A FILE
    of - is standard input.

    \b
    Example:
      graphdb import people.csv --class Person --key id --parent Team.code=team
      graphdb import knows.csv --relationship KNOWS \\
          --from Person.id=a --to Person.id=b
      graphdb import nodes.csv edges.csv --db routes.db
    """
    options = {name: value for name, value in given.items() if _is_given(value)}
    _check_usage(options, namespace, input_format)
    settings = start(db)
    paths = ["/dev/stdin" if file == "-" else file for file in files]
    started = time.perf_counter()
    with (
        suppress(_DryRun),
        databases.writing(settings, project) as target,
        progress_bar("Importing") as progress,
    ):
        shared: dict[str, Any] = {"format": input_format, "dry_run": dry_run, "progress": progress}
        if options:
            done = target.import_table(paths, **options, **shared)
        else:
            done = target.import_graph(*paths, namespace=namespace, **shared)
        if dry_run:
            raise _DryRun
    for line in summary(done, time.perf_counter() - started):
        report(printable(line))
    if format_ is not None:
        write_rows(format_, list(done.stats), [list(done.stats.values())], sys.stdout)


def _is_given(value: object) -> bool:
    return value is not False and value not in (None, (), {})


def _check_usage(options: dict[str, Any], namespace: str | None, format_: str | None) -> None:
    if options.keys() & _KINDS_OF_ROW:
        if namespace is not None:
            raise click.UsageError("--namespace is for RDF, not for tables")
    elif options or format_ not in (None, *GRAPH_FORMATS):
        flags = {each.name: each.opts[0] for each in import_.params}
        flag = flags[next(iter(options))] if options else f"--input-format {format_}"
        raise click.UsageError(
            f"{flag} is for tables; say what the rows are, with --class, --class-column, "
            "--as-classes or --relationship"
        )


def summary(done: ImportReport, seconds: float) -> list[str]:
    stats = done.stats
    imported, updated, added = (
        ("Would import", "Would update", "Would add")
        if done.dry_run
        else ("Imported", "Updated", "Added")
    )
    lines = [
        f"{imported} {counted(stats['nodes_created'], 'node')}, "
        f"{counted(stats['relationships_created'], 'relationship')} and "
        f"{counted(stats['properties_set'], 'property', 'properties')}"
        + ("" if done.dry_run else f" in {seconds:.1f} s")
    ]
    for noun in "node", "relationship":
        if count := stats[f"{noun}s_updated"]:
            lines.append(f"{updated} {counted(count, noun)}")
    for names, singular, plural in (
        (done.classes, "class", "classes"),
        (done.attributes, "attribute", None),
        (done.relationships, "relationship name", None),
    ):
        if names:
            lines += _listed(f"{added} {counted(len(names), singular, plural)}:", names)
    lines += [f"Note: {note}" for note in done.notes]
    return [*lines, "This was a dry run, and nothing was changed"] if done.dry_run else lines


def _listed(heading: str, names: list[str]) -> list[str]:
    """Lines break only between names, which may have spaces in them."""
    lines = [heading]
    for item in map(printable, [*(f"{name}," for name in names[:-1]), names[-1]]):
        if width_of(f"{lines[-1]} {item}") > _WIDTH:
            lines.append(" ")
        lines[-1] += f" {item}"
    return lines
