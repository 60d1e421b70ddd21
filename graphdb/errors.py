"""Every error that graphdb raises."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, Self

Phase = Literal["compile time", "runtime"]

_LONGEST_COMPARED = 1000  # Characters.


class GraphDBError(Exception):
    """The base of all of graphdb's errors."""


class NotFoundError(GraphDBError):
    """A node, name, project or database does not exist."""


class ImmutableError(GraphDBError):
    """A write to a category or to the scaffold."""


class ValidationError(GraphDBError):
    """A value, argument or change that the model does not allow."""


class ConstraintError(ValidationError):
    """A change that existing data stands against."""


class ViolationError(ConstraintError):
    """A write that breaks one of a project's constraints."""


class BootstrapError(GraphDBError):
    """A `.terms` file that can't be loaded."""


class LimitError(GraphDBError):
    """A limit on time, size or nesting was reached."""


class BusyError(GraphDBError):
    """Another writer held the database for longer than the timeout."""


class StorageError(GraphDBError):
    """The files can't be opened, read or written."""


class QueryError(GraphDBError):
    """A query that is wrong, or that failed while it ran.

    `kind`, `detail` and `phase` are openCypher's terms, such as `SyntaxError`,
    `UndefinedVariable` and `compile time`. `line` and `column` count from 1.
    """

    def __init__(
        self,
        message: str,
        kind: str = "SyntaxError",
        detail: str | None = None,
        phase: Phase = "compile time",
    ) -> None:
        super().__init__(message)
        self.message = message
        self.kind = kind
        self.detail = detail
        self.phase = phase
        self.line: int | None = None
        self.column: int | None = None
        self._excerpt = ""

    def at(self, text: str, offset: int) -> Self:
        """Point the error at a character of the query."""
        start = text.rfind("\n", 0, offset) + 1
        self.line = text.count("\n", 0, offset) + 1
        self.column = offset - start + 1
        start = max(start, offset - 60)
        shown = text[start : offset + 40].split("\n")[0].rstrip("\r").replace("\t", " ")
        self._excerpt = f"\n  {shown}\n  {' ' * (offset - start)}^"
        return self

    def __str__(self) -> str:
        if self.line is None:
            return self.message
        return f"line {self.line}, column {self.column}: {self.message}{self._excerpt}"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message that offers the nearest known name, or "" if none is near."""
    import difflib

    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name[:_LONGEST_COMPARED].casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
