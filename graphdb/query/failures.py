"""Errors of a running query, pointed at the part of its text that caused them."""

from __future__ import annotations

from graphdb.errors import (
    ConstraintError,
    GraphDBError,
    ImmutableError,
    NotFoundError,
    Phase,
    QueryError,
    ValidationError,
    ViolationError,
)
from graphdb.values.types import WrongValueError

# The model's refusals are both what the API would raise, and a QueryError with a place.


class QueryValidationError(QueryError, ValidationError):
    pass


class QueryConstraintError(QueryError, ConstraintError):
    pass


class QueryImmutableError(QueryError, ImmutableError):
    pass


class QueryNotFoundError(QueryError, NotFoundError):
    pass


_COUNTERPARTS: tuple[tuple[type[GraphDBError], type[QueryError], str, str | None], ...] = (
    (WrongValueError, QueryValidationError, "TypeError", "InvalidPropertyType"),
    (ViolationError, QueryConstraintError, "ConstraintValidationFailed", None),
    (ConstraintError, QueryConstraintError, "ConstraintVerificationFailed", "DeleteConnectedNode"),
    (ValidationError, QueryValidationError, "SemanticError", None),
    (ImmutableError, QueryImmutableError, "SemanticError", None),
    (NotFoundError, QueryNotFoundError, "EntityNotFound", "DeletedEntityAccess"),
)


def placed(
    error: GraphDBError, text: str, offset: int, phase: Phase = "runtime", *, detailed: bool = True
) -> GraphDBError:
    """The error with its place. One that no part of the query caused comes back as it is.

    openCypher's details speak of queries, so a statement of another kind is not `detailed`.
    """
    if isinstance(error, QueryError):
        return error if error.line is not None else error.at(text, offset)
    for cause, counterpart, kind, detail in _COUNTERPARTS:
        if isinstance(error, cause):
            both = counterpart(str(error), kind, detail if detailed else None, phase)
            return both.at(text, offset)
    return error
