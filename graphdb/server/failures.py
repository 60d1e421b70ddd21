"""Each failure as a status and a JSON body."""

from __future__ import annotations

import json
import logging
from collections.abc import Mapping

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from graphdb.assistant import ModelError, NoModelError
from graphdb.errors import (
    BusyError,
    GraphDBError,
    ImmutableError,
    NotFoundError,
    QueryError,
    StorageError,
)

logger = logging.getLogger("graphdb.server")

# The first that fits. A query's error may be of another class as well.
_STATUSES = (
    (ImmutableError, 403),
    (QueryError, 400),
    (NotFoundError, 404),
    (NoModelError, 409),
    (BusyError, 429),
    (ModelError, 502),
)


class Failure(msgspec.Struct, omit_defaults=True):
    """What went wrong. `line` and `column` are a place in the query, and count from 1."""

    detail: str
    line: int | None = None
    column: int | None = None


def refusal(
    status: int, failure: str | Failure, headers: Mapping[str, str] | None = None
) -> Response:
    failure = Failure(failure) if isinstance(failure, str) else failure
    # A message may quote a lone surrogate, which only an escape can carry.
    body = json.dumps(msgspec.to_builtins(failure))
    return Response(body, status, headers, "application/json")


def install(app: FastAPI) -> None:
    @app.exception_handler(GraphDBError)
    async def ours(request: Request, error: GraphDBError) -> Response:
        if isinstance(error, StorageError):
            # The message has paths of this machine, which are for its owner.
            logger.error("%s", error)
            return refusal(503, "the database can't be read; the server's log says why")
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 400)
        place = (error.line, error.column) if isinstance(error, QueryError) else ()
        return refusal(status, Failure(str(error), *place))

    @app.exception_handler(RequestValidationError)
    async def parameters(request: Request, error: RequestValidationError) -> Response:
        causes = (f"{each['loc'][1]}: {each['msg']}" for each in error.errors()[:5])
        return refusal(422, "; ".join(causes))

    @app.exception_handler(HTTPException)
    async def protocol(request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail, error.headers)
