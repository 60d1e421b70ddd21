"""Input files, which can be measured and read twice even if they came through a pipe."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from graphdb.errors import GraphDBError, NotFoundError, ValidationError


@dataclass(frozen=True, slots=True)
class Source:
    """`name` is the path as the user gave it, and `path` is where the bytes are."""

    name: str
    path: str
    size: int

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with _reading(self.name):
            file = open(self.path, "rb")  # noqa: SIM115
        with file:
            file.seek(0)  # On BSD and macOS, every opening of /dev/fd/N shares one position.
            yield file

    def read(self, file: BinaryIO, size: int) -> bytes:
        with _reading(self.name):
            return file.read(size)

    def error(self, line: int, cause: object, column: str | None = None) -> ValidationError:
        place = f"line {line}" if column is None else f"line {line}, column {column!r:.80}"
        return ValidationError(f"{self.name}, {place}: {cause}")


@contextmanager
def source_at(path: str | os.PathLike[str]) -> Iterator[Source]:
    """The file at a path. A pipe is copied to a temporary file that lasts as long as the block."""
    if not isinstance(path, str | os.PathLike):
        raise ValidationError(f"expected the path of a file, got {path!r:.60}")
    name = os.fsdecode(path)
    with _reading(name):
        status = os.stat(name)
    if stat.S_ISREG(status.st_mode):
        yield Source(name, name, status.st_size)
    elif stat.S_ISFIFO(status.st_mode):
        with tempfile.NamedTemporaryFile(prefix="graphdb-") as copy:
            with _reading(name), open(name, "rb") as pipe:
                shutil.copyfileobj(pipe, copy)
                copy.flush()
            yield Source(name, copy.name, copy.tell())
    elif stat.S_ISDIR(status.st_mode):
        raise ValidationError(f"{name}: this is a directory; name the files in it")
    else:
        raise ValidationError(f"{name}: this is neither a file nor a pipe")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    failure: GraphDBError
    try:
        yield
        return
    except FileNotFoundError:
        failure = NotFoundError(f"{name}: there is no such file")
    except OSError as error:
        failure = ValidationError(f"{name}: can't read it: {error.strerror or error}")
    except ValueError as error:
        failure = ValidationError(f"{name!r} is not a path: {error}")
    raise failure from None
