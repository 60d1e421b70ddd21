"""Input files, which can be measured and read twice even if they were piped or gzipped."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from graphdb.errors import GraphDBError, NotFoundError, StorageError, ValidationError

_GZIP_START = b"\x1f\x8b"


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

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return self.read(file, size)

    def error(self, line: int, cause: object, column: str | None = None) -> ValidationError:
        place = f"line {line}" if column is None else f"line {line}, column {column!r:.80}"
        return ValidationError(f"{self.name}, {place}: {cause}")


def suffix_of(name: str) -> str:
    """What a name says of the format: `csv` for `people.CSV.gz`."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1][1:]


@contextmanager
def source_at(path: str | os.PathLike[str]) -> Iterator[Source]:
    """The file at a path. The bytes of a pipe, and what a gzipped file unpacks to, are in a
    temporary file that lasts as long as the block.
    """
    if not isinstance(path, str | os.PathLike):
        raise ValidationError(f"expected the path of a file, got {path!r:.60}")
    name = os.fsdecode(path)
    with _reading(name):
        status = os.stat(name)
    with ExitStack() as stack:
        if stat.S_ISREG(status.st_mode):
            source = Source(name, name, status.st_size)
        elif stat.S_ISFIFO(status.st_mode):
            with _reading(name), open(name, "rb") as pipe:
                source = _copied(stack, name, pipe)
        elif stat.S_ISDIR(status.st_mode):
            raise ValidationError(f"{name}: this is a directory; name the files in it")
        else:
            raise ValidationError(f"{name}: this is neither a file nor a pipe")
        if source.head(len(_GZIP_START)) == _GZIP_START:
            source = _unpacked(stack, source)
        yield source


def _unpacked(stack: ExitStack, source: Source) -> Source:
    try:
        with source.open() as file, gzip.GzipFile(fileobj=file) as packed:
            return _copied(stack, source.name, packed)
    except EOFError:
        cause = "the compressed file is cut short"
    except (gzip.BadGzipFile, zlib.error) as error:
        cause = f"the compressed file is damaged: {error}"
    raise ValidationError(f"{source.name}: {cause}")


def _copied(stack: ExitStack, name: str, file: io.BufferedIOBase) -> Source:
    try:
        copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="graphdb-"))  # noqa: SIM115
        # Through a file of its own, so that a write that failed isn't tried again at the end.
        with open(copy.fileno(), "wb", closefd=False) as writing:
            shutil.copyfileobj(file, writing)
            return Source(name, copy.name, writing.tell())
    except gzip.BadGzipFile:
        raise
    except OSError as error:
        cause = f"can't copy it to a temporary file: {error.strerror or error}"
        raise StorageError(f"{name}: {cause}; TMPDIR says where those go") from None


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
