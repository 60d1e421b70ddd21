"""Copies of a whole database: a backup, a dump, and a dump's restore. See `docs/backup.md`."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from functools import cache
from typing import TYPE_CHECKING

from graphdb.api.database import Database
from graphdb.api.handle import Handle
from graphdb.errors import LimitError, ValidationError
from graphdb.storage import copies
from graphdb.storage.drafts import new_database, writing_to
from graphdb.storage.layout import environment_path, project_path
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.types import FilePath, brief, checked_path

if TYPE_CHECKING:
    from graphdb.api.capture import Capture
    from graphdb.formats.dump.lines import LineReader
    from graphdb.formats.dump.records import Content

# It is told the bytes done and the bytes in all.
Progress = Callable[[int, int], None]

_LINES_PER_REPORT = 256


def backup(handle: Handle, destination: FilePath, *, progress: Progress | None = None) -> None:
    """Copy what is committed to a new or empty directory, which becomes a database."""
    from graphdb.api.capture import Capture

    destination, report = checked_path(destination), reporter(progress)
    handle.check_open()
    refuse_inside(handle, destination)
    with new_database(destination) as draft, Capture(handle, lambda: draft) as capture:
        sizes = {project: capture.size(project) for project in capture.held}
        done, total = 0, copies.size(handle.database.catalog.store.path) + sum(sizes.values())
        for project, size in sizes.items():
            report(done, total)
            with capture.reading(project) as tx:
                copies.copy_snapshot(tx, project_path(draft, project))
            done += size
        copies.copy_snapshot(capture.environment, environment_path(draft))
        report(total, total)


def dump(handle: Handle, file: FilePath, *, progress: Progress | None = None) -> dict[str, int]:
    """Write what is committed to a file, or to standard output for `-`. Returns its counts."""
    import tempfile

    from graphdb.api.capture import Capture
    from graphdb.formats.dump.lines import write_lines
    from graphdb.formats.outputs import STANDARD_STREAM, output_file

    file, report = checked_path(file), reporter(progress)
    handle.check_open()
    if file != STANDARD_STREAM:
        refuse_inside(handle, file)
    with output_file(file, "a dump") as output, ExitStack() as stack:

        @cache
        def aside() -> str:
            with writing_to("a temporary directory"):
                return stack.enter_context(tempfile.TemporaryDirectory(prefix="graphdb-"))

        capture = stack.enter_context(Capture(handle, aside))
        records = stack.enter_context(closing(_records(capture, report)))
        return write_lines(records, output.write)


def restore(file: FilePath, path: FilePath, *, progress: Progress | None = None) -> dict[str, int]:
    """Create a database from a dump, or from standard input for `-`. Returns the dump's counts."""
    require_room_for_numpy()  # The reader brings it in.
    from graphdb.formats.dump import files, reader
    from graphdb.formats.dump.lines import LineReader

    file, path, report = checked_path(file), checked_path(path), reporter(progress)
    with files.input_at(file) as source, new_database(path) as draft:
        lines = LineReader(source.name, source.file)

        def tick() -> None:
            if source.size and not lines.number % _LINES_PER_REPORT:
                report(source.position(), source.size)

        try:
            starts = reader.load(lines, draft, tick)
            _refuse_unsound(draft, lines, starts)
        except MemoryError:
            raise LimitError(f"{source.name}, line {lines.number}: out of memory") from None
        if source.size:
            report(source.size, source.size)
    return lines.counts


def _records(capture: Capture, report: Progress) -> Generator[Content, None, None]:
    from graphdb.formats.dump import writer

    sizes = {project: capture.size(project) for project in capture.projects}
    done = copies.size(capture.environment.store.path)
    total = done + sum(sizes.values())
    yield from writer.section(capture.environment, None)
    for project, size in sizes.items():
        with capture.reading(project) as tx:
            lines = writer.expected_lines(tx)
            for number, record in enumerate(writer.section(tx, project)):
                if not number % _LINES_PER_REPORT:
                    report(done + size * min(number, lines) // lines, total)
                yield record
        done += size
    report(total, total)


def _refuse_unsound(draft: str, lines: LineReader, starts: dict[str | None, int]) -> None:
    from graphdb.api.checking import check

    database = Database.acquire(draft, bootstrap_file=None, create=False, sync=False)
    with closing(Handle(database, readonly=False, timeout=10)) as handle:
        damage = check(handle, repair=False).damage
    if damage:
        first = damage[0]
        by_title = {f"project {name!r}": line for name, line in starts.items() if name}
        raise lines.error(
            f"{first.database}, which starts here, is not sound: {first.message}",
            by_title.get(first.database, starts[None]),
        )


def refuse_inside(handle: Handle, destination: str) -> None:
    """By file identity, so that neither a link nor another case of a letter gets past it."""
    database, place = handle.database.path, os.path.realpath(destination)
    while True:
        with suppress(OSError):
            if os.path.samefile(place, database):
                raise ValidationError(
                    f"{destination} is inside the database at {database}; name a place outside it"
                )
        if place == (place := os.path.dirname(place)):
            return


def reporter(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise ValidationError(f"progress must be a function, not {brief(progress)}")
    return progress or (lambda done, total: None)
