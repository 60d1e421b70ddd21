"""The OpenAPI document. Bodies are described by the msgspec types that are sent and read."""

from __future__ import annotations

import functools
from importlib import metadata
from typing import Any

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from graphdb.server.failures import Failure

_DESCRIPTION = (
    "A read-only view of a graphdb database. Each answer comes from one snapshot of a project. "
    "Ids are strings. A server that has tokens needs `Authorization: Bearer TOKEN` under `/api`."
)
_FAILURES = {
    400: "The query, or an argument, is wrong.",
    401: "The token is missing or wrong.",
    403: "The request is not allowed.",
    404: "There is no such project, node, sync or file.",
    409: "No language model is configured.",
    413: "The request is too large.",
    415: "The body is not `application/json`.",
    421: "The `Host` header names another server.",
    422: "A parameter, or the body, has the wrong form.",
    429: "The server is busy.",
    502: "The language model failed.",
    503: "The database can't be read, or the server is stopping.",
}
_USUAL = (400, 401, 403, 404, 421, 422, 429, 503)
_schemas: dict[str, Any] = {}


def answers(kind: Any, *failures: int, body: Any = None, usual: bool = True) -> dict[str, Any]:
    """The arguments of a route that answers with a `kind`, or with those further statuses."""
    responses = {200: {"description": "The answer.", "content": _content(kind)}}
    for status in sorted({*failures, *(_USUAL if usual else ())}):
        responses[status] = {"description": _FAILURES[status], "content": _content(Failure)}
    extra = body and {"requestBody": {"required": True, "content": _content(body)}}
    return {"responses": responses, "openapi_extra": extra}


def install(app: FastAPI, *, needs_token: bool) -> None:
    @functools.cache
    def document() -> dict[str, Any]:
        made = get_openapi(
            title="graphdb", version=_version(), description=_DESCRIPTION, routes=app.routes
        )
        made["components"] = {"schemas": dict(sorted(_schemas.items()))}
        if needs_token:
            made["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            made["security"] = [{"token": []}]
            made["paths"]["/health"]["get"]["security"] = []
        return made

    app.openapi = document  # type: ignore[method-assign]


def _content(kind: Any) -> dict[str, Any]:
    (schema,), parts = msgspec.json.schema_components(
        [kind], ref_template="#/components/schemas/{name}"
    )
    for name, part in parts.items():
        if _schemas.setdefault(name, part) != part:
            raise TypeError(f"two types of the API are called {name}")
    return {"application/json": {"schema": schema}}


def _version() -> str:
    try:
        return metadata.version("graphdb-engine")
    except metadata.PackageNotFoundError:
        return "unknown"
