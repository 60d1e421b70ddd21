"""What `ask` gives."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from msgspec import Struct


class Attempt(NamedTuple):
    """A query that a model wrote, or its reply if that held none. `problem` is None if it ran."""

    query: str
    problem: str | None


class Answer(Struct):
    """Rows of JSON values, and where they came from.

    A `source` of "built-in" has that question's name in `built_in`, with its `parameters`, and one
    of "model" has the `query` that ran. Rows from "search" only share words with the question.
    `truncated_by` is "rows", "size" or "time" if a limit cut them short.
    """

    source: Literal["built-in", "model", "search"]
    columns: list[str]
    rows: list[list[Any]]
    truncated_by: str | None = None
    built_in: str | None = None
    parameters: dict[str, Any] = {}
    query: str | None = None
    attempts: list[Attempt] = []
    explanation: str | None = None
    warnings: list[str] = []

    def __repr__(self) -> str:
        return f"<Answer from {self.source}: rows={len(self.rows)}>"

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]
