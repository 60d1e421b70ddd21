"""What routes take from a request: its caller, its parameters and its body."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Path, Query, Request
from pydantic import BeforeValidator
from starlette.requests import ClientDisconnect

from graphdb.errors import did_you_mean
from graphdb.server.service import Caller, Service
from graphdb.server.tokens import Token


class QueryRequest(msgspec.Struct, forbid_unknown_fields=True):
    """`params` are the values of each `$name`. `elements` asks for the rows' graph as well."""

    query: Annotated[str, msgspec.Meta(examples=["MATCH (n) RETURN n LIMIT 5"])]
    params: dict[str, Any] | None = None
    project: str | None = None
    elements: bool = False


async def _caller(request: Request) -> Caller:
    service: Service = request.app.state.service
    token: Token | None = request.scope["graphdb.token"]
    if service.needs_token and token is None:
        wanted = "send a right token, as `Authorization: Bearer TOKEN`"
        raise HTTPException(401, wanted, {"WWW-Authenticate": "Bearer"})
    _check_names(request)
    return Caller(service, token.project if token else None)


def _check_names(request: Request) -> None:
    """FastAPI passes over an unknown parameter, and `?sync_id=1` would give another sync."""
    known = {"project", *(each.alias for each in request.scope["route"].dependant.query_params)}
    for given in sorted(request.query_params.keys() - known):
        hint = did_you_mean(given, known) or f"; it takes {', '.join(sorted(known))}"
        raise HTTPException(422, f"this route has no parameter {given!r:.60}{hint}")


def _split(given: list[str]) -> list[str]:
    return [part for each in given for part in str(each).split(",")]


Admitted = Annotated[Caller, Depends(_caller)]
ProjectName = Annotated[
    str | None, Query(description="By default the token's, or else the server's own.")
]
NodeId = Annotated[str, Path(description="An id from any other answer.", examples=["11"])]
Cursor = Annotated[str | None, Query(description="The `next_cursor` of the page before.")]
PageSize = Annotated[int, Query(ge=1, le=1000, description="The most to give.")]
SyncIds = Annotated[
    tuple[int, ...],
    Query(
        max_length=100,
        description="Repeat it, or use commas. By default each repository's latest.",
    ),
    BeforeValidator(_split),
]


async def read_query(request: Request, most_bytes: int) -> QueryRequest:
    # A form can send any other type, and a browser asks no leave for that.
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind != "application/json":
        raise HTTPException(415, "send the body with `Content-Type: application/json`")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise HTTPException(413, f"a request may have at most {most_bytes:,} bytes")
        return msgspec.json.decode(body, type=QueryRequest)
    except ClientDisconnect:
        raise HTTPException(400, "the request ended early") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(422, f"the body is not a query in JSON: {error!s:.200}") from None
