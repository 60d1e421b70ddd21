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
    (ConstraintError, QueryConstraintError, "ConstraintVerificationFailed", "DeleteConnectedNode"),
    (ValidationError, QueryValidationError, "ConstraintValidationFailed", None),
    (ImmutableError, QueryImmutableError, "ConstraintValidationFailed", None),
    (NotFoundError, QueryNotFoundError, "EntityNotFound", "DeletedEntityAccess"),
)


def placed(error: GraphDBError, text: str, offset: int, phase: Phase = "runtime") -> GraphDBError:
    """The error with its place. One that no part of the query caused comes back as it is."""
    if isinstance(error, QueryError):
        return error if error.line is not None else error.at(text, offset)
    for cause, counterpart, kind, detail in _COUNTERPARTS:
        if isinstance(error, cause):
            return counterpart(str(error), kind, detail, phase).at(text, offset)
    return error
