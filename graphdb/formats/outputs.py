"""Files and directories that appear whole, or not at all."""

from __future__ import annotations

import gzip
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, cast

from graphdb.errors import StorageError, ValidationError
from graphdb.storage.drafts import draft_name, writing_to
from graphdb.storage.layout import remove_tree, sync_directory

STANDARD_STREAM = "-"
_GZIP_LEVEL = 4  # On lists of numbers, higher levels take much longer and gain little.
_BUFFER = 1 << 16


@contextmanager
def output_file(path: str, what: str) -> Iterator[IO[bytes]]:
    """A file, a pipe, or `-` for standard output. A name that ends in `.gz` is compressed."""
    with writing_to("standard output" if path == STANDARD_STREAM else path), ExitStack() as stack:
        if path == STANDARD_STREAM:
            file = standard_stream(sys.stdout, "output")
            sys.stdout.flush()
        elif os.path.isdir(path) or path.endswith(os.sep):
            raise ValidationError(f"{path} is a directory, but {what} is a file")
        elif os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device.
            file = stack.enter_context(open(path, "wb"))
        else:
            file = stack.enter_context(_replacing(path))
        if path.lower().endswith(".gz"):
            # Without a name or a time in it, the same data gives the same bytes.
            packed = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0))
            file = stack.enter_context(io.BufferedWriter(packed, _BUFFER))
        yield file
        if path == STANDARD_STREAM:
            file.flush()


@contextmanager
def output_directory(path: str, what: str) -> Iterator[str]:
    """A directory to write in, whose entries move to `path` if the block succeeds.

    `path` is missing or empty. Files of an earlier export would be read along with the new ones.
    """
    if path == STANDARD_STREAM or (os.path.lexists(path) and not os.path.isdir(path)):
        raise ValidationError(f"{what} is several files, so name a directory, not {path}")
    target = os.path.realpath(path)
    with writing_to(path):
        in_place = os.path.isdir(target)
        if in_place and (entries := os.listdir(target)):
            # It may be hidden, as is the draft of an export that was killed.
            raise ValidationError(
                f"{path} is not empty (it has {min(entries)!r}); name a new directory, "
                "as nothing in it is overwritten"
            )
        home = target if in_place else os.path.dirname(target)
        draft = os.path.join(home, draft_name())
        os.makedirs(draft)
        try:
            yield draft
            if in_place:  # It may be a mount point, and its mode is the user's choice.
                for name in os.listdir(draft):
                    os.rename(os.path.join(draft, name), os.path.join(target, name))
            else:
                os.rename(draft, target)
        finally:
            remove_tree(draft, ignore_errors=True)


def standard_stream(stream: object, which: str) -> IO[bytes]:
    buffer = getattr(stream, "buffer", None)
    if buffer is None:
        raise ValidationError(f"standard {which} is closed, or carries only text; name a file")
    return cast("IO[bytes]", buffer)


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and not os.access(target, os.W_OK):
        raise StorageError(f"can't write {path}: the file is read-only")
    directory = os.path.dirname(target)
    draft = os.path.join(directory, draft_name())
    try:
        with open(draft, "xb", _BUFFER) as file:
            if exists:
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(target).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
        sync_directory(directory)
    finally:
        with suppress(OSError):
            os.unlink(draft)
