"""Indexed repositories, and the text of a node's file. It comes from history, never the disk."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct

from graphdb import Node, Project, code
from graphdb.browsing.elements import find
from graphdb.browsing.reading import frozen, reading
from graphdb.code.history.records import COMPLETE, query
from graphdb.code.retrieval.sources import decoded
from graphdb.errors import NotFoundError


class Source(Struct):
    """A repository. The latest sync and the count of files are of complete syncs."""

    id: str
    name: str
    root: str | None
    sync_count: int
    latest_sync_id: int | None
    file_count: int


class File(Struct):
    """A file as a sync saw it. `line` and `end_line` are the node's, if it is part of the file.

    A `binary` one has no `content`. If it is `truncated`, the hash and the count are of it all.
    """

    repository: str
    path: str
    sync_id: int
    content: str
    binary: bool
    truncated: bool
    content_hash: str
    byte_count: int
    line: int | None
    end_line: int | None


class Place(NamedTuple):
    repository: str
    path: str
    sync_id: int  # The last one that has the file.
    node: Node


def sources(db: Project) -> list[Source]:
    syncs, found = code.syncs(db), []
    text = "MATCH (r:Repository) WHERE r._key IS NOT NULL RETURN id(r), r.name, r.root"
    for nref, name, root in query(db, text):
        own = [each for each in syncs if each.repository == name]
        last = next((each for each in reversed(own) if each.status == COMPLETE), None)
        latest, files = (last.sync_id, last.file_count) if last else (None, 0)
        root = root if isinstance(root, str) else None
        found.append(Source(str(int(nref)), str(name), root, len(own), latest, files))
    return found


def place_of(db: Project, id: str) -> Place | None:
    """The file that a node is, is a version of, or is part of, if any sync has it."""
    with reading(db) as graph:
        nref = find(graph, id)
    if nref < 0:
        return None
    node = db.get_instance(nref)
    is_version = "FileVersion" in node.labels
    path, repository = node["file_path" if is_version else "path"], node["repository"]
    if not isinstance(path, str):
        return None
    if not is_version and "ArchivedEntity" not in node.labels:
        wholes = db.compositional_ancestors(node)
        repository = next((each.name for each in wholes if "Repository" in each.labels), None)
    sync_id = query(
        db,
        "MATCH (v:FileVersion {file_path: $path}) "
        "WHERE v['repository'] = $repository AND coalesce(id(v) = $version, true) "
        "MATCH (s:Sync {repository: $repository, status: $complete}) "
        "WHERE v.first_sync_id <= s.sync_id <= coalesce(v.last_sync_id, s.sync_id) "
        "RETURN max(s.sync_id)",
        path=path,
        repository=repository,
        version=int(node.nref) if is_version else None,
        complete=COMPLETE,
    ).scalar()
    return None if sync_id is None else Place(repository, path, sync_id, node)


def known_place(db: Project, id: str) -> Place:
    if place := place_of(db, id):
        return place
    raise NotFoundError(f"node {id} is neither a file that a sync has, nor part of one")


def current_place(db: Project, id: str) -> Place:
    with frozen(db) as view:
        place = known_place(view, id)
        syncs = code.syncs(view, repository=place.repository)
    if any(each.sync_id > place.sync_id and each.status == COMPLETE for each in syncs):
        raise NotFoundError(f"the latest sync no longer has this version of {place.path}")
    return place


def file_of(db: Project, id: str, sync_id: int | None, most_bytes: int) -> File:
    place = known_place(db, id)
    node = place.node
    at = place.sync_id if sync_id is None else sync_id
    stored = code.cat(db, place.path, sync=at, repository=place.repository)
    text = decoded(stored.data[:most_bytes], "python" if place.path.endswith(".py") else "")
    binary = "\0" in text
    # The lines are where the node is now, which says nothing of another version.
    is_current = at == place.sync_id and not node["stale"]
    line, end_line = (
        node[name] if is_current and type(node[name]) is int else None
        for name in ("line", "end_line")
    )
    return File(
        repository=place.repository,
        path=place.path,
        sync_id=at,
        content="" if binary else text.encode(errors="replace").decode(),
        binary=binary,
        truncated=stored.truncated or len(stored.data) > most_bytes,
        content_hash=stored.content_hash,
        byte_count=stored.byte_count,
        line=line,
        end_line=end_line,
    )
