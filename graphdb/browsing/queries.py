"""Queries that only read, keep to one project, and stop at limits on time, rows and size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from msgspec import Struct

from graphdb import ParsedQuery, Project, Row
from graphdb.browsing.elements import Element, elements_in
from graphdb.browsing.reading import check_count, frozen, reading
from graphdb.browsing.sizes import Full, Room
from graphdb.errors import ImmutableError, LimitError, ValidationError
from graphdb.query import prepare
from graphdb.query.failures import placed
from graphdb.query.syntax import commands, tree
from graphdb.values import budget
from graphdb.values.types import INT64_MAX, check_text, flag, seconds

# Parsing can't be interrupted, and the engine keeps the last 512 queries that it parsed.
MAX_QUERY_LENGTH = 20_000
MAX_PARAMETER_ITEMS = 200_000

Cut = Literal["rows", "size", "time"]


class Limits(Struct, frozen=True):
    """`bytes` is the size of the rows and elements as JSON.

    `memory` is how many bytes the process may grow by while the query runs.
    """

    seconds: float = 10.0
    rows: int = 1000
    bytes: int = 4 << 20
    memory: int = 1 << 30

    def __post_init__(self) -> None:
        seconds(self.seconds)
        for name in "rows", "bytes", "memory":
            check_count(f"the limit on {name}", getattr(self, name), INT64_MAX)


class Rows(Struct):
    """The first rows of a result, each whole. `truncated_by` names the limit that ended them."""

    columns: list[str]
    rows: list[list[Any]]
    truncated_by: Cut | None
    warnings: list[str]
    elements: dict[str, list[Element]] | None = None

    @property
    def truncated(self) -> bool:
        return self.truncated_by is not None


_DEFAULTS = Limits()


def run(
    db: Project,
    text: str,
    params: Mapping[str, Any] | None = None,
    limits: Limits = _DEFAULTS,
    *,
    elements: bool = False,
) -> Rows:
    """Run a query on one snapshot. `elements` adds the rows' nodes and edges, for Cytoscape.

    Raises `QueryError` for a query that is wrong or not allowed, and `LimitError` for one that is
    too long, or needs too large a value or too much memory.
    """
    allowed = budget.Budget(limits.seconds, limits.memory)
    with frozen(db) as view:
        query = checked(view, text)
        _check_size(params)
        result = Rows(list(query.columns), [], None, [])
        if flag(elements, "elements"):
            result.elements = {"nodes": [], "edges": []}
        try:
            with allowed.applied():
                _fill(result, view, query, params, limits, allowed)
        except LimitError as error:
            if allowed.remaining() and not isinstance(error, budget.OutOfTime):
                raise
            result.truncated_by = "time"
        except Full:
            result.truncated_by = "size"
        except RecursionError:
            raise LimitError("a value of the result is nested too deeply") from None
    return result


@contextmanager
def within(limits: Limits, remedy: str) -> Iterator[None]:
    """For an answer of which a part would mislead, so that it fails at the limits instead."""
    try:
        with budget.Budget(limits.seconds, limits.memory).applied():
            yield
    except budget.OutOfTime:
        raise LimitError(f"it took more than {limits.seconds:g} s; {remedy}") from None


def checked(db: Project, text: str) -> ParsedQuery:
    """The parsed query, if it may run here."""
    if isinstance(text, str):
        if len(text) > MAX_QUERY_LENGTH:
            raise LimitError(
                f"the query has more than {MAX_QUERY_LENGTH:,} characters; "
                "pass large values as parameters"
            )
        check_text(text)
    query = prepare(text, db._handle.library)
    statement = query._checked
    if statement.writes or isinstance(statement.command, commands.CreateIndex):
        refusal = ImmutableError("this query writes, but only reading is allowed here")
        raise placed(refusal, query.text, query._first_write, "compile time")
    if isinstance(statement.command, commands.Show) and statement.command.what == "projects":
        raise _refusal(query, statement.command, "SHOW PROJECTS", "a query sees only its project")
    for part in tree.walk(statement.query):
        if isinstance(part, tree.LoadCsv):
            raise _refusal(query, part, "LOAD CSV", "no query may read a file")
    return query


def _refusal(query: ParsedQuery, part: tree.Syntax, what: str, why: str) -> Exception:
    refusal = ValidationError(f"{what} is not allowed here: {why}")
    return placed(refusal, query.text, part.offset, "compile time")


def _names_project(columns: list[str], row: Row) -> bool:
    """SHOW NAMES lists the translations of the environment's nodes."""
    return columns[:2] == ["node", "kind"] and row["kind"] == "project"


def _check_size(params: object) -> None:
    items = characters = 0
    pending = [params]
    while pending:
        value = pending.pop()
        if isinstance(value, str | bytes):
            characters += len(value)
        elif isinstance(value, list | tuple | Mapping):
            items += len(value)
            if items <= MAX_PARAMETER_ITEMS:
                pending += [*value, *value.values()] if isinstance(value, Mapping) else value
        if items > MAX_PARAMETER_ITEMS or characters > budget.MAX_STRING_LENGTH:
            raise LimitError(
                f"the parameters have more than {MAX_PARAMETER_ITEMS:,} items or "
                f"{budget.MAX_STRING_LENGTH:,} characters"
            )


def _fill(
    result: Rows,
    db: Project,
    query: ParsedQuery,
    params: Mapping[str, Any] | None,
    limits: Limits,
    allowed: budget.Budget,
) -> None:
    room, seen = Room(limits.bytes), set[str]()
    with db.stream(query, params, timeout=allowed.remaining()) as stream, reading(db) as graph:
        result.columns, result.warnings = stream.columns, stream.warnings
        for row in stream:
            if query._checked.command and _names_project(stream.columns, row):
                continue
            if len(result.rows) == limits.rows:
                result.truncated_by = "rows"
                return
            room.spend(1)
            data = room.take(row)
            if result.elements is not None:
                new = [(kind, room.take(each)) for kind, each in elements_in(graph, row, seen)]
                for kind, each in new:
                    result.elements[kind].append(each)
            result.rows.append(data)
