"""The commands on a repository's history."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

import click
from msgspec import Struct, structs

from graphdb.cli import databases
from graphdb.cli.options import (
    db_option,
    format_option,
    help_option,
    project_option,
    report,
    start,
)
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, printable

_repository_option = click.option("--repository", metavar="NAME", help="Only this repository's.")


@click.command()
@db_option
@project_option
@_repository_option
@format_option
@help_option
def syncs(db: str | None, project: str, repository: str | None, format_: str) -> None:
    """List the indexing runs, the oldest first.

    \b
    Example:
      graphdb code syncs --repository shop
    """
    from graphdb import DateTime
    from graphdb.code.history import reading, records

    with databases.reading(start(db), project) as target:
        found = reading.syncs(target, repository=repository)
    rows = [structs.asdict(each) for each in found]
    for row in rows:
        if format_ == "table":  # It must fit a terminal.
            row["started_at"] = f"{row['started_at']:%Y-%m-%d %H:%M:%S}Z"
            row["git_revision"] = row["git_revision"] and row["git_revision"][:10]
        else:
            row["started_at"] = DateTime.from_python(row["started_at"])
    columns = records.Sync.__struct_fields__
    if format_ == "table":
        columns = (*columns[:5], "file_count", "changed_count", "symbol_count")
    write_rows(format_, columns, [[row[name] for name in columns] for row in rows], sys.stdout)
    for each in found if format_ == "table" else ():
        if each.failure:
            report(printable(f"Sync {each.sync_id}: {each.failure}"))


@click.command()
@click.argument("path")
@click.option("--sync", metavar="ID", type=int, help="The run that saw it.  [default: the latest]")
@db_option
@project_option
@_repository_option
@help_option
def cat(path: str, sync: int | None, db: str | None, project: str, repository: str | None) -> None:
    """Print a file as an indexing run saw it, byte for byte.

    PATH is relative to the repository. Past 5 MiB the file is truncated, and stderr says so.

    \b
    Example:
      graphdb code cat shop/cart.py --sync 3
    """
    from graphdb.code.history import reading

    with databases.reading(start(db), project) as target:
        file = reading.cat(target, path, sync=sync, repository=repository)
    sys.stdout.buffer.write(file.data)
    sys.stdout.buffer.flush()
    if file.truncated:
        report(
            f"{printable(file.path)} is truncated: these are the first {len(file.data):,} "
            f"of its {file.byte_count:,} bytes"
        )


@click.command()
@click.argument("sync_ids", metavar="SYNC...", type=int, nargs=-1, required=True)
@db_option
@project_option
@format_option
@help_option
def snapshot(sync_ids: tuple[int, ...], db: str | None, project: str, format_: str) -> None:
    """Merge indexing runs: the latest version of each file.

    A file is divergent if the runs that have it differ in its hash. The table leaves out hashes
    and symbols, which the other formats have.

    \b
    Example:
      graphdb code snapshot 3 5 --format json
    """
    from graphdb.code.history import reading

    with databases.reading(start(db), project) as target:
        files = reading.snapshot(target, *sync_ids).files.values()
    wide = ("content_hash", "symbols") if format_ == "table" else ()
    _write(format_, [n for n in reading.MergedFile.__struct_fields__ if n not in wide], files)


@click.command()
@click.argument("before", metavar="A", type=int)
@click.argument("after", metavar="B", type=int)
@db_option
@project_option
@format_option
@help_option
def diff(before: int, after: int, db: str | None, project: str, format_: str) -> None:
    """List the files and symbols that changed from one indexing run to another.

    \b
    Example:
      graphdb code diff 3 5
    """
    from graphdb.code.history import reading

    with databases.reading(start(db), project) as target:
        changes = reading.diff(target, before, after)
    _write(format_, list(reading.Change.__struct_fields__), changes)


@click.command("drop-syncs")
@click.argument("sync_ids", metavar="[SYNC]...", type=int, nargs=-1)
@click.option(
    "--keep",
    metavar="N",
    type=click.IntRange(min=1),
    help="Drop all that came before each repository's last N complete runs.",
)
@db_option
@project_option
@_repository_option
@help_option
def drop_syncs(
    sync_ids: tuple[int, ...],
    keep: int | None,
    db: str | None,
    project: str,
    repository: str | None,
) -> None:
    """Forget indexing runs, and the contents that only they had.

    \b
    Example:
      graphdb code drop-syncs 3 4
      graphdb code drop-syncs --keep 10
    """
    from graphdb.code.history import dropping

    if (keep is None) != bool(sync_ids):
        raise click.UsageError("give either the syncs to drop or --keep")
    settings = start(db)
    with databases.reading(settings, project):
        pass  # A missing database is an error, and is not created.
    with databases.writing(settings, project) as target:
        done = dropping.drop_syncs(target, *sync_ids, keep=keep, repository=repository)
    report(
        f"Dropped {counted(len(done.sync_ids), 'sync')}, {counted(done.versions, 'file version')} "
        f"and {counted(done.chunks, 'chunk')}"
    )


def _write(format_: str, columns: list[str], items: Iterable[Struct]) -> None:
    rows: list[list[Any]] = [[getattr(item, name) for name in columns] for item in items]
    write_rows(format_, columns, rows, sys.stdout)
