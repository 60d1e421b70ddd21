"""The routes. A docstring here is the route's description in OpenAPI."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from msgspec import Struct

from graphdb import Project, code
from graphdb.assistant import Summary, summarise
from graphdb.browsing import nodes, queries, schema, search
from graphdb.server import overview, sources
from graphdb.server.openapi import answers
from graphdb.server.paging import Page, page
from graphdb.server.requests import (
    Admitted,
    Cursor,
    NodeId,
    PageSize,
    ProjectName,
    QueryRequest,
    SyncIds,
    read_query,
)
from graphdb.server.service import as_response

router = APIRouter(generate_unique_id_function=lambda route: route.name)


class Health(Struct):
    status: Literal["ok"]


class Projects(Page[str]):
    """`default` is the project of a request that names none."""

    default: str


class QueryResult(Struct, omit_defaults=True):
    """The first rows, each whole. `truncated_by` names the limit that ended them."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    truncated_by: queries.Cut | None
    warnings: list[str]
    elements: overview.Elements | None = None


@router.head("/health", include_in_schema=False)
@router.get("/health", summary="Whether the server is up", **answers(Health, 403, 421, usual=False))
async def health() -> Response:
    """It needs no token, and never waits behind a query."""
    return as_response(Health("ok"))


@router.get("/api/projects", summary="The names of the projects", **answers(Projects))
async def projects(caller: Admitted, cursor: Cursor = None, limit: PageSize = 1000) -> Response:
    """Those that the token opens, in order."""

    def work() -> Response:
        names = page("projects", caller.projects(), lambda name: (name, 0), cursor, limit)
        default = caller.only or caller.service.project
        return as_response(Projects(names.items, names.next_cursor, default))

    return await caller.service.turns.run(work)


@router.post(
    "/api/query", summary="The rows of a query", **answers(QueryResult, 413, 415, body=QueryRequest)
)
async def query(caller: Admitted, request: Request, project: ProjectName = None) -> Response:
    """Runs openCypher that only reads, within the server's limits on time, rows and size."""
    asked = await read_query(request, caller.service.max_request_bytes)
    if None not in (project, asked.project) and project != asked.project:
        raise HTTPException(400, "the address and the body name different projects")

    def read(db: Project) -> QueryResult:
        limits = caller.service.limits
        got = queries.run(db, asked.query, asked.params, limits, elements=asked.elements)
        elements = msgspec.convert(got.elements, overview.Elements) if got.elements else None
        return QueryResult(
            got.columns, got.rows, got.truncated, got.truncated_by, got.warnings, elements
        )

    return await caller.answer(project if asked.project is None else asked.project, read)


@router.get("/api/ontology", summary="The ontology", **answers(schema.Schema))
async def ontology(caller: Admitted, project: ProjectName = None) -> Response:
    """The classes, attributes and relationships, with the project's counts."""
    return await caller.answer(project, schema.describe)


@router.get("/api/graph", summary="Syncs merged, as elements", **answers(overview.Graph))
async def graph(
    caller: Admitted,
    project: ProjectName = None,
    sync_ids: SyncIds = (),
    limit: Annotated[int, Query(ge=1, le=20_000, description="The most nodes to give.")] = 1000,
) -> Response:
    """The files of those syncs and their dependencies. With no code, the first instances."""

    def read(db: Project) -> overview.Graph:
        with queries.within(caller.service.limits, "choose fewer syncs with `sync_ids`"):
            return overview.graph(db, sync_ids, limit)

    return await caller.answer(project, read)


@router.get("/api/graph/stats", summary="Counts", **answers(overview.Stats))
async def stats(caller: Admitted, project: ProjectName = None) -> Response:
    """How many instances and connections the project has, of each class and type."""
    return await caller.answer(project, overview.stats)


@router.get("/api/graph/search", summary="Nodes that match a text", **answers(search.Found))
async def search_nodes(
    caller: Admitted,
    q: Annotated[
        str, Query(min_length=1, max_length=search.MAX_TEXT_LENGTH, description="The text.")
    ],
    project: ProjectName = None,
    limit: PageSize = 20,
) -> Response:
    """Searches names, other text and code, whatever their case."""
    seconds = min(search.SECONDS, caller.service.limits.seconds)
    return await caller.answer(project, lambda db: search.search(db, q, limit, seconds=seconds))


@router.get("/api/graph/nodes/{id}", summary="A node", **answers(nodes.Details))
async def node(
    caller: Admitted,
    id: NodeId,
    project: ProjectName = None,
    limit: Annotated[
        int, Query(ge=0, le=nodes.MAX_PAGE, description="The most neighbours to give.")
    ] = nodes.PAGE,
) -> Response:
    """Its values with their origins, and its first neighbours under their real labels."""

    def read(db: Project) -> nodes.Details:
        has_file = sources.place_of(db, id) is not None  # History also has files that are gone.
        return msgspec.structs.replace(nodes.details(db, id, limit), has_file=has_file)

    return await caller.answer(project, read)


@router.get("/api/graph/nodes/{id}/neighbours", summary="Neighbours", **answers(nodes.Neighbours))
async def neighbours(
    caller: Admitted,
    id: NodeId,
    project: ProjectName = None,
    type: Annotated[str | None, Query(description="Only this one of the node's `groups`.")] = None,
    cursor: Cursor = None,
    limit: PageSize = nodes.PAGE,
) -> Response:
    """A page of a node's neighbours."""
    return await caller.answer(
        project, lambda db: nodes.neighbours(db, id, type, cursor or None, limit)
    )


@router.get("/api/graph/nodes/{id}/file", summary="A file's text", **answers(sources.File))
async def file(
    caller: Admitted,
    id: NodeId,
    project: ProjectName = None,
    sync_id: Annotated[int | None, Query(description="By default the last that has it.")] = None,
) -> Response:
    """The file that the node is, or is part of, from history. The disk is never read."""
    most = caller.service.limits.bytes
    return await caller.answer(project, lambda db: sources.file_of(db, id, sync_id, most))


@router.get(
    "/api/graph/nodes/{id}/summary", summary="A file's summary", **answers(Summary, 409, 502)
)
async def summary(
    caller: Admitted,
    id: NodeId,
    project: ProjectName = None,
    force: Annotated[bool, Query(description="Write it again, though it is cached.")] = False,
) -> Response:
    """What the node's file does, by the configured language model, or from the cache."""

    def work() -> Response:
        # `summarise` takes the snapshot itself, and closes it before it waits for the model.
        with caller.project(project) as db:
            place = sources.current_place(db, id)
            model, repository = caller.service.model, place.repository
            made = summarise(db, place.path, model=model, force=force, repository=repository)
            return as_response(made)

    return await caller.service.model_turns.run(work)


@router.get("/api/sources", summary="Indexed repositories", **answers(Page[sources.Source]))
async def list_sources(
    caller: Admitted, project: ProjectName = None, cursor: Cursor = None, limit: PageSize = 100
) -> Response:
    """In the order of their names."""
    return await caller.answer(
        project,
        lambda db: page("sources", sources.sources(db), lambda s: (s.name, 0), cursor, limit),
    )


@router.get("/api/syncs", summary="Indexing runs", **answers(Page[code.Sync]))
async def list_syncs(
    caller: Admitted,
    project: ProjectName = None,
    repository: Annotated[str | None, Query(description="Only this repository's.")] = None,
    cursor: Cursor = None,
    limit: PageSize = 100,
) -> Response:
    """The oldest first."""

    def read(db: Project) -> Page[code.Sync]:
        found = code.syncs(db, repository=repository)
        return page("syncs", found, lambda each: ("", each.sync_id), cursor, limit)

    return await caller.answer(project, read)


@router.get("/api/schedules", summary="Schedules of indexing", **answers(Page[code.Schedule]))
async def list_schedules(
    caller: Admitted, project: ProjectName = None, cursor: Cursor = None, limit: PageSize = 100
) -> Response:
    """In the order of their repositories' names."""
    return await caller.answer(
        project,
        lambda db: page(
            "schedules", code.schedules(db), lambda s: (s.repository, 0), cursor, limit
        ),
    )
