"""Where a dump comes from: a file, plain or gzipped, a pipe, or standard input."""

from __future__ import annotations

import gzip
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple, cast

from graphdb.errors import NotFoundError, ValidationError
from graphdb.formats.outputs import STANDARD_STREAM, standard_stream

_GZIP_START = b"\x1f"  # No JSON starts so, and a pipe may not show a second byte yet.


class Input(NamedTuple):
    name: str
    file: IO[bytes]
    size: int  # 0 for a pipe.
    position: Callable[[], int]  # Within that size.


@contextmanager
def input_at(path: str) -> Iterator[Input]:
    """A dump's bytes. Whether they are gzipped shows in them, whatever the name."""
    name = "standard input" if path == STANDARD_STREAM else path
    raw: io.BufferedReader[Any]
    with ExitStack() as stack:
        try:
            if path == STANDARD_STREAM:
                raw, size = io.BufferedReader(cast("Any", standard_stream(sys.stdin, "input"))), 0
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
