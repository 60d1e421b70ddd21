"""The files of Cypher's LOAD CSV: those under one directory, a row at a time."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO
from urllib.parse import unquote

from graphdb.errors import NotFoundError, ValidationError
from graphdb.formats.delimited import DELIMITERS, EXCEL_DELIMITER, Reader
from graphdb.formats.formulas import unguard
from graphdb.formats.sources import Source
from graphdb.query.runtime.signatures import CsvRow
from graphdb.values.types import brief

Row = list[str | None]
Warn = Callable[[str], None]

_BLOCK = 1 << 16
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/]*))?")
# Where it exists, O_PATH passes through a directory that may be entered but not listed.
_DIRECTORY = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW


def read_csv(
    directory: str, url: str, headers: bool, delimiter: str, warn: Warn
) -> Iterator[CsvRow]:
    """`directory` is a real path. The file stays open until the rows end or are let go."""
    name, path = brief(url), _locate(directory, url)
    with _open(directory, path, name) as file:
        source = Source(name, path, os.fstat(file.fileno()).st_size)
        reader = Reader(source, file, delimiter=delimiter, header=range(0))
        rows = _rows(reader, name, delimiter, warn)
        if headers:
            yield from _as_maps(rows, source, delimiter, warn)
        else:
            yield from ((row, line, path) for line, row in rows)


def _locate(directory: str, url: str) -> str:
    """The real path that a URL or a relative path leads to, if that is under the directory."""

    def refusal(cause: str) -> ValidationError:
        return ValidationError(f"LOAD CSV can't read {brief(url)}: {cause}")

    relative = url
    if scheme := _SCHEME.match(url):
        if scheme[1].lower() != "file" or scheme[2]:
            raise refusal("it reads only local files, named as in 'file:///people.csv'")
        try:
            relative = unquote(url[scheme.end() :], errors="strict").lstrip("/")
        except UnicodeDecodeError:
            raise refusal("its % escapes are not UTF-8") from None
    if "\0" in relative:
        raise refusal("a file's name can't hold a null character")
    if os.path.isabs(relative) or ".." in relative.split("/"):
        raise refusal("name a file from the import directory down, without '..' or a leading '/'")
    try:
        path = os.path.realpath(os.path.join(directory, relative))
    except (OSError, ValueError, RecursionError):
        raise refusal("the path can't be followed") from None
    if os.path.commonpath([directory, path]) != directory:
        raise refusal("a symbolic link leads out of the import directory")
    if path.lower().endswith(".mdb"):  # Closing LMDB's lock file would drop this process's locks.
        raise refusal("it is named like a database's own file")
    return path


def _open(directory: str, path: str, name: str) -> BinaryIO:
    """No link is followed, so none that has appeared since `_locate` can lead out."""
    *folders, last = os.path.relpath(path, directory).split(os.sep)
    try:
        folder = os.open(directory, _DIRECTORY)
        try:
            for each in folders:
                outer, folder = folder, os.open(each, _DIRECTORY, dir_fd=folder)
                os.close(outer)
            if not stat.S_ISREG(os.stat(last, dir_fd=folder, follow_symlinks=False).st_mode):
                raise ValidationError(f"LOAD CSV can't read {name}: it is not a regular file")
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            return open(last, "rb", opener=lambda name, _: os.open(name, flags, dir_fd=folder))
        finally:
            os.close(folder)
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"there is no file {name} in the import directory") from None
    except OSError as error:
        raise ValidationError(f"LOAD CSV can't read {name}: {error.strerror}") from None


def _rows(reader: Reader, name: str, delimiter: str, warn: Warn) -> Iterator[tuple[int, Row]]:
    is_first, is_noted = True, False
    for line, cells in reader.rows(_BLOCK):
        if not is_noted and reader.decoder.is_guessed:
            is_noted = True
            warn(f"{name} is not UTF-8, so it was read as Windows-1252")
        if cells.count(None) == len(cells):
            continue
        if is_first and EXCEL_DELIMITER.fullmatch(delimiter.join(cell or "" for cell in cells)):
            continue
        if is_first and (question := _other_delimiter(cells, delimiter)):
            warn(f"{name} was read as one column; {question}")
        is_first = False
        yield line, [unguard(cell) if cell and cell[0] == "'" else cell for cell in cells]


def _other_delimiter(first: Sequence[str | None], delimiter: str) -> str | None:
    """What to ask if the first row is one cell that another delimiter would cut."""
    text = (first[0] or "") if len(first) == 1 else ""
    other = max(DELIMITERS.replace(delimiter, ""), key=text.count)
    return f"does it need FIELDTERMINATOR {other!r}?" if other in text else None


def _as_maps(
    rows: Iterator[tuple[int, Row]], source: Source, delimiter: str, warn: Warn
) -> Iterator[CsvRow]:
    line, header = next(rows, (1, []))
    keys, seen = [(cell or "").strip() for cell in header], set[str]()
    for key in filter(None, keys):
        if key in seen:
            raise source.error(line, f"the header has two columns named {brief(key)}")
        seen.add(key)
    if has_unnamed := "" in keys:
        warn(f"{source.name} has a column without a name, which was left out")
    width = len(keys)
    for line, row in rows:
        if len(row) != width:
            if len(row) == 1 and (row[0] or "").isspace():
                continue  # A line that looks blank.
            if any(row[width:]):
                advice = _other_delimiter(header, delimiter) or (
                    f"put quotes around a value that contains {delimiter!r}"
                )
                raise source.error(
                    line, f"the header has {width} fields, but this row has {len(row)}; {advice}"
                )
            row += [None] * (width - len(row))
        values = dict(zip(keys, row, strict=False))
        if has_unnamed:
            del values[""]
        yield values, line, source.path
