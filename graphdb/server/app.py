"""The ASGI application, put together."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles

from graphdb.browsing.queries import Limits
from graphdb.errors import ValidationError
from graphdb.server import failures, hosts, openapi, reference, routes
from graphdb.server.database import Database
from graphdb.server.guard import Guard
from graphdb.server.service import Service, Turns
from graphdb.server.tokens import Keyring, Token

if TYPE_CHECKING:
    from graphdb.assistant import ChatModel

_EXPLORER = Path(__file__).with_name("explorer")
_MODEL_CALLS = 2  # At once.


def create_app(
    path: str | os.PathLike[str],
    *,
    project: str = "default",
    tokens: Iterable[Token] = (),
    allowed_hosts: Iterable[str] = (),
    limits: Limits | None = None,
    max_request_bytes: int = 1 << 20,
    concurrency: int = 4,
    model: ChatModel | None = None,
) -> FastAPI:
    """The read-only service on a database, which must exist. Any ASGI server can run it.

    `project` is that of a request that names none. Without `tokens` it answers only this machine.
    `allowed_hosts` are other names that it is known by. `concurrency` requests read at once, and
    others wait for as long as a query may take. `model` writes the summaries; by default it is the
    one that the environment's variables name. The database closes when the application shuts down.
    """
    keyring, limits = Keyring(tokens), Limits() if limits is None else limits
    names = _host_names(allowed_hosts)
    if names and not keyring:
        raise ValidationError("other machines could use another host name, so it needs a token")
    if not isinstance(limits, Limits):
        raise ValidationError(f"limits must be a graphdb.server.Limits, not {limits!r:.60}")
    if not isinstance(project, str):
        raise ValidationError(f"project must be a name, not {project!r:.60}")
    for name, count in ("max_request_bytes", max_request_bytes), ("concurrency", concurrency):
        if type(count) is not int or count < 1:
            raise ValidationError(f"{name} must be a whole number above zero, not {count!r:.60}")
    database = Database(path)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            database.close()

    # FastAPI's own pages load their scripts from another host.
    app = FastAPI(lifespan=lifespan, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.service = Service(
        database=database,
        project=project,
        limits=limits,
        max_request_bytes=max_request_bytes,
        needs_token=bool(keyring),
        model=model,
        turns=Turns(concurrency, limits.seconds),
        model_turns=Turns(_MODEL_CALLS, limits.seconds),
    )
    app.add_middleware(Guard, keyring=keyring, allowed_hosts=names)
    failures.install(app)
    app.include_router(routes.router)
    openapi.install(app, needs_token=bool(keyring))
    _add_pages(app)
    return app


def _add_pages(app: FastAPI) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def explorer() -> Response:
        return FileResponse(_EXPLORER / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(reference.page(app.openapi()))

    @app.get("/docs.css", include_in_schema=False)
    async def style() -> Response:
        return FileResponse(Path(__file__).with_name("reference.css"))

    app.mount("/static", StaticFiles(directory=_EXPLORER, check_dir=False))


def _host_names(given: Iterable[str]) -> frozenset[str]:
    if isinstance(given, str):
        raise ValidationError("allowed_hosts must be a list of names, not one string")
    names = set()
    for each in given:
        if not isinstance(each, str) or (name := hosts.name_in(each)) is None:
            raise ValidationError(f"{each!r:.80} is not a host name, such as graph.example.org")
        names.add(name)
    return frozenset(names)
