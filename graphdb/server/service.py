"""The open database, and how a request gets its turn and its snapshot."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
from fastapi import HTTPException, Response

from graphdb import Environment, Project
from graphdb.browsing.queries import Limits
from graphdb.errors import NotFoundError, did_you_mean
from graphdb.server.database import Database

if TYPE_CHECKING:
    from graphdb.assistant import ChatModel

REVISION = "Graphdb-Revision"


class Turns:
    """Lets so many requests work at once. The others wait without a thread, up to `patience`."""

    def __init__(self, count: int, patience: float) -> None:
        self._free = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(count)  # Its own, so that static files never wait.
        self._patience = patience

    async def run(self, work: Callable[[], Response]) -> Response:
        try:
            async with asyncio.timeout(self._patience):
                await self._free.acquire()
        except TimeoutError:
            busy = "the server is busy with other requests; try again"
            raise HTTPException(429, busy, {"Retry-After": "1"}) from None
        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self._free.release()


@dataclass(frozen=True)
class Service:
    database: Database
    project: str
    limits: Limits
    max_request_bytes: int
    needs_token: bool
    model: ChatModel | None
    turns: Turns
    model_turns: Turns  # Apart from the others, as a model may take minutes.


@dataclass(frozen=True)
class Caller:
    """A request that has been let in. `only` is the project that its token is limited to."""

    service: Service
    only: str | None

    def projects(self) -> list[str]:
        with self.service.database.opened() as env:
            return self._visible(env)

    async def answer(self, project: str | None, read: Callable[[Project], object]) -> Response:
        """All that `read` sees is one snapshot, which is closed before the answer is sent."""

        def work() -> Response:
            with self.project(project) as live, live.snapshot() as db:
                response = as_response(read(db))
                response.headers[REVISION] = str(db.revision)
                return response

        return await self.service.turns.run(work)

    @contextmanager
    def project(self, name: str | None) -> Iterator[Project]:
        with self.service.database.opened() as env:
            yield self._project(env, name)

    def _visible(self, env: Environment) -> list[str]:
        return [name for name in env.projects() if self.only in (None, name)]

    def _project(self, env: Environment, name: str | None) -> Project:
        name = (self.only or self.service.project) if name is None else name
        visible = self._visible(env)
        if name in visible or (name == "default" and self.only in (None, name)):
            try:
                return env.project(name)
            except NotFoundError:
                visible = []  # It has just been dropped, and the engine's hint may name another.
        raise NotFoundError(f"there is no project {name!r:.80}{did_you_mean(name, visible)}")


def as_response(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
