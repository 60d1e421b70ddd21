"""What every kind of table looks like to the importer: chunks of rows, as columns by name."""

from __future__ import annotations

import abc
import enum
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from graphdb.errors import StorageError, ValidationError, ViolationError
from graphdb.instances.bulk import RowError

Column = Sequence[Any]

CHUNK_ROWS = 1 << 15
CHUNK_CELLS = 1 << 18
CHUNK_BYTES = 1 << 21


class Strings(enum.Enum):
    """What a table's strings may stand for."""

    ANYTHING = enum.auto()  # People type numbers and dates into a CSV file or a sheet.
    DATES = enum.auto()  # JSON has no other way to write them.
    THEMSELVES = enum.auto()  # The source has types of its own.


class Text(str):
    """A cell that is text whatever it looks like. So, then, is its column."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A cell that stops the import, unless its column is skipped."""

    cause: str


@dataclass(frozen=True, slots=True)
class Chunk:
    """Consecutive rows. An empty cell is None, and a column of only those may be left out."""

    columns: dict[str, Column]
    lines: Sequence[int]
    done: int  # How much of the table's size has been read.

    def column(self, name: str) -> Column:
        return self.columns.get(name) or [None] * len(self.lines)


class Table(abc.ABC):
    """`size` is in bytes for a file, and otherwise in rows."""

    strings = Strings.THEMSELVES
    unit = "row"
    delimiter: str | None = None

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self.size = size
        self.header: list[str] = []  # The columns that are known before the rows are read.
        self.notes: dict[str, None] = {}

    @abc.abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """The rows. Every call gives the same chunks."""

    def close(self) -> None:  # noqa: B027
        """Let go of what it keeps between readings."""

    def note(self, text: str) -> None:
        self.notes[f"{self.name}: {text}"] = None

    def error(self, line: int | None, cause: object, column: str | None = None) -> ValidationError:
        place = self.name if line is None else f"{self.name}, {self.unit} {line}"
        if column is not None:
            place += f", column {column!r:.80}"
        is_violation = isinstance(cause, ViolationError) or (
            isinstance(cause, RowError) and cause.is_violation
        )
        return (ViolationError if is_violation else ValidationError)(f"{place}: {cause}")


class SpooledTable(Table):
    """One that is slow to read, or can be read only once. Its chunks wait in a temporary file."""

    _spool: IO[bytes] | None = None
    _count = 0

    @abc.abstractmethod
    def read(self) -> Iterator[Chunk]:
        """It is called once, and read to its end."""

    def chunks(self) -> Iterator[Chunk]:
        if self._spool is not None:
            self._spool.seek(0)
            for _ in range(self._count):
                yield pickle.load(self._spool)
            return
        self._spool = tempfile.SpooledTemporaryFile(CHUNK_BYTES, prefix="graphdb-")  # noqa: SIM115
        for chunk in self.read():
            try:
                pickle.dump(chunk, self._spool, pickle.HIGHEST_PROTOCOL)
                self._spool.flush()
            except OSError as error:
                cause = f"can't keep its rows in a temporary file: {error.strerror}"
                raise StorageError(f"{self.name}: {cause}; TMPDIR says where") from None
            self._count += 1
            yield chunk

    def close(self) -> None:
        if self._spool is not None:
            self._spool.close()


def rows_per_chunk(width: int) -> int:
    return max(1, min(CHUNK_ROWS, CHUNK_CELLS // max(width, 1)))
