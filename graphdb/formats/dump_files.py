"""Where a dump goes and comes from: a file, plain or gzipped, a pipe, or a standard stream."""

from __future__ import annotations

import gzip
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, NamedTuple, cast

from graphdb.errors import NotFoundError, StorageError, ValidationError
from graphdb.storage.drafts import draft_name, writing_to
from graphdb.storage.layout import sync_directory

STANDARD_STREAM = "-"
_GZIP_START = b"\x1f"  # No JSON starts so, and a pipe may not show a second byte yet.
_GZIP_LEVEL = 4  # On lists of numbers, higher levels take much longer and gain little.
_BUFFER = 1 << 16


class Input(NamedTuple):
    name: str
    file: IO[bytes]
    size: int  # 0 for a pipe.
    position: Callable[[], int]  # Within that size.


@contextmanager
def output(path: str) -> Iterator[Callable[[bytes], object]]:
    """A function that writes. A file is replaced only if the block succeeds."""
    with writing_to("standard output" if path == STANDARD_STREAM else path), ExitStack() as stack:
        if path == STANDARD_STREAM:
            file = _standard(sys.stdout, "output")
            sys.stdout.flush()
        elif os.path.isdir(path) or path.endswith(os.sep):
            raise ValidationError(f"{path} is a directory, but a dump is a file")
        elif os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device.
            file = stack.enter_context(open(path, "wb"))
        else:
            file = stack.enter_context(_replacing(path))
        if path.lower().endswith(".gz"):
            # Without a name or a time in it, the same data gives the same bytes.
            packed = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0))
            file = stack.enter_context(io.BufferedWriter(packed, _BUFFER))
        yield file.write
        if path == STANDARD_STREAM:
            file.flush()


@contextmanager
def input_at(path: str) -> Iterator[Input]:
    """A dump's bytes. Whether they are gzipped shows in them, whatever the name."""
    name = "standard input" if path == STANDARD_STREAM else path
    raw: io.BufferedReader[Any]
    with ExitStack() as stack:
        try:
            if path == STANDARD_STREAM:
                raw, size = io.BufferedReader(cast("Any", _standard(sys.stdin, "input"))), 0
                stack.callback(raw.detach)  # The stream is not ours to close.
            else:
                raw = stack.enter_context(open(path, "rb"))
                status = os.fstat(raw.fileno())
                size = status.st_size if stat.S_ISREG(status.st_mode) else 0
            is_packed = raw.peek(1).startswith(_GZIP_START)
        except FileNotFoundError:
            raise NotFoundError(f"{name}: there is no such file") from None
        except IsADirectoryError:
            raise ValidationError(
                f"{name}: this is a directory, but a dump is a file; "
                "a backup needs no restoring, as it is a database itself"
            ) from None
        except OSError as error:
            raise ValidationError(f"{name}: can't read it: {error.strerror or error}") from None
        file = stack.enter_context(gzip.GzipFile(fileobj=raw)) if is_packed else raw
        yield Input(name, cast("IO[bytes]", file), size, raw.tell)


def _standard(stream: object, which: str) -> IO[bytes]:
    buffer: IO[bytes] | None = getattr(stream, "buffer", None)
    if buffer is None:
        raise ValidationError(f"standard {which} is closed, or carries only text; name a file")
    return buffer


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
