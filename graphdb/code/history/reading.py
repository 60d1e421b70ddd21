"""What syncs remember: a file, several syncs merged, and the difference between two."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from msgspec import Struct

from graphdb import Environment, Project, Snapshot
from graphdb.code.discovery import storable
from graphdb.code.history import chunks, records
from graphdb.code.history.records import COMPLETE, Sync, Version
from graphdb.errors import NotFoundError, ValidationError, did_you_mean


class FileContent(Struct, frozen=True):
    """If it is `truncated`, `data` is the first 5 MiB. The hash and the count are of it all."""

    path: str
    sync_id: int
    data: bytes
    content_hash: str
    byte_count: int
    truncated: bool


class MergedFile(Struct, frozen=True):
    """A file's latest version. It is `divergent` if the syncs that have it differ in its hash."""

    path: str
    content_hash: str
    byte_count: int
    loaded_sync_ids: list[int]
    latest_sync_id: int
    divergent: bool
    symbols: list[str]
    dependencies: list[str]  # In any of the syncs.


class MergedSyncs(Struct, frozen=True):
    """`files` are by path. `dependencies` are pairs of a file and one that it depends on."""

    repository: str
    loaded_sync_ids: list[int]
    latest_sync_id: int
    files: dict[str, MergedFile]
    dependencies: list[tuple[str, str]]


class Change(Struct, frozen=True):
    """`change` is `added`, `removed` or `modified`. `cls` is `File`, or a symbol's class."""

    change: str
    cls: str
    path: str
    qualified_name: str | None = None


def syncs(db: Project | Environment, *, repository: str | None = None) -> list[Sync]:
    """The indexing runs of one repository or of all, the oldest first."""
    with viewing(db) as view:
        return of_repository(records.all_syncs(view), repository)


def cat(
    db: Project | Environment,
    path: str | os.PathLike[str],
    *,
    sync: int | None = None,
    repository: str | None = None,
) -> FileContent:
    """A file as a sync saw it, by default the latest. `path` is relative to the repository."""
    given = os.fspath(path) if isinstance(path, os.PathLike) else path
    try:
        name = storable(posixpath.normpath(given))
    except (TypeError, ValueError):
        name = None
    if not isinstance(name, str):
        raise ValidationError("path must be the path of a file in the repository")
    with viewing(db) as view:
        known = of_repository(records.all_syncs(view), repository)
        chosen = _latest(known) if sync is None else _complete(known, [sync], repository)[0]
        at = chosen.sync_id
        for version in records.versions_at(view, chosen.repository, [name], at):
            data, size = chunks.read(view, version), version.byte_count
            return FileContent(name, at, data, version.content_hash, size, len(data) < size)
        paths = [each.file_path for each in records.versions(view, chosen.repository, at, at)]
        raise NotFoundError(
            f"sync {at} of {chosen.repository} has no file {name!r:.200}{_hint(name, paths)}"
        )


def snapshot(db: Project | Environment, *sync_ids: int) -> MergedSyncs:
    """Merge syncs of one repository. The latest is the one that ran last, in any order given."""
    if not sync_ids:
        raise ValidationError("give at least one sync")
    with viewing(db) as view:
        repository = _complete(records.all_syncs(view), sync_ids)[0].repository
        ids = sorted(set(sync_ids))
        found: dict[str, dict[int, Version]] = {}
        for version in records.versions(view, repository, ids[0], ids[-1]):
            for sync_id in filter(version.is_in, ids):
                found.setdefault(version.file_path, {})[sync_id] = version
    files = {path: _merged(found[path]) for path in sorted(found)}
    dependencies = [(path, other) for path in files for other in files[path].dependencies]
    return MergedSyncs(repository, ids, ids[-1], files, dependencies)


def diff(db: Project | Environment, before: int, after: int) -> list[Change]:
    """The files that differ between two syncs, by path, each followed by its symbols that do."""
    with viewing(db) as view:
        repository = _complete(records.all_syncs(view), [before, after])[0].repository
        found = records.versions(view, repository, min(before, after), max(before, after))
        old, new = ({v.file_path: v for v in found if v.is_in(at)} for at in (before, after))
        return [
            change
            for path in sorted(old.keys() | new.keys())
            for change in _changes(view, path, old.get(path), new.get(path))
        ]


def of_repository(known: list[Sync], repository: str | None) -> list[Sync]:
    if repository is None:
        return known
    if found := [each for each in known if each.repository == repository]:
        return found
    hint = did_you_mean(str(repository), {each.repository for each in known})
    raise NotFoundError(f"there is no sync of a repository {repository!r:.80}{hint}")


def by_ids(known: list[Sync], sync_ids: Iterable[int], repository: str | None) -> list[Sync]:
    by_id, found = {each.sync_id: each for each in known}, []
    for sync_id in sync_ids:
        if type(sync_id) is not int:
            raise ValidationError(f"a sync is given by its id, a number, not {sync_id!r:.60}")
        if sync_id not in by_id:
            of = f" of {repository}" if repository else ""
            raise NotFoundError(f"there is no sync {sync_id}{of}; `graphdb code syncs` lists them")
        found.append(by_id[sync_id])
    return found


@contextmanager
def viewing(db: Project | Environment) -> Iterator[Project]:
    db = db.project(create=False) if isinstance(db, Environment) else db
    if not isinstance(db, Project):
        raise ValidationError(f"expected a project or an environment, got {db!r:.60}")
    with nullcontext(db) if isinstance(db, Snapshot) else db.snapshot() as view:
        yield view


def _hint(given: str, paths: list[str]) -> str:
    """A path that has too few folders before it, or too many, is likelier than a misspelt one."""
    fitting = [p for p in sorted(paths) if p.endswith(f"/{given}") or given.endswith(f"/{p}")]
    if not fitting:
        return did_you_mean(given, paths)
    return f"; did you mean {min(fitting, key=lambda path: abs(len(path) - len(given)))!r}?"


def _complete(
    known: list[Sync], sync_ids: Iterable[int], repository: str | None = None
) -> list[Sync]:
    found = by_ids(known, sync_ids, repository)
    for each in found:
        if each.status != COMPLETE:
            raise ValidationError(f"sync {each.sync_id} has no files: its status is {each.status}")
        if each.repository != (first := found[0]).repository:
            raise ValidationError(
                f"sync {first.sync_id} is of {first.repository}, "
                f"but sync {each.sync_id} is of {each.repository}"
            )
    return found


def _latest(known: list[Sync]) -> Sync:
    latest = {each.repository: each for each in known if each.status == COMPLETE}
    if len(latest) > 1:
        raise ValidationError(
            f"name a sync, or one of the repositories {', '.join(map(repr, sorted(latest)))}"
        )
    if not latest:
        raise NotFoundError("no run has been completed; make one with `graphdb code index`")
    return latest.popitem()[1]


def _merged(by_sync: dict[int, Version]) -> MergedFile:
    latest = by_sync[max(by_sync)]
    return MergedFile(
        path=latest.file_path,
        content_hash=latest.content_hash,
        byte_count=latest.byte_count,
        loaded_sync_ids=sorted(by_sync),
        latest_sync_id=max(by_sync),
        divergent=any(each.content_hash != latest.content_hash for each in by_sync.values()),
        symbols=latest.symbol_names,
        dependencies=sorted({path for each in by_sync.values() for path in each.dependency_paths}),
    )


def _changes(db: Project, path: str, old: Version | None, new: Version | None) -> Iterator[Change]:
    if old is new:
        return
    is_modified = bool(old and new and old.content_hash != new.content_hash)
    if is_modified or not (old and new):
        yield Change("modified" if is_modified else "added" if new else "removed", "File", path)
    before, after = (_symbols(db, each, is_modified) if each else {} for each in (old, new))
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            change = "added" if key not in before else "modified" if key in after else "removed"
            yield Change(change, key[1], path, key[0])


def _symbols(db: Project, version: Version, with_text: bool) -> dict[tuple[str, str], list[bytes]]:
    """Each one's lines, by its name and class."""
    lines = chunks.read(db, version).splitlines() if with_text and version.symbol_names else []
    found: dict[tuple[str, str], list[bytes]] = {}
    spans = zip(version.symbol_lines, version.symbol_end_lines, strict=False)
    for name, cls, (first, last) in zip(
        version.symbol_names, version.symbol_classes, spans, strict=False
    ):
        found.setdefault((name, cls), []).extend(lines[_top(lines, first) : last])
    return found


def _top(lines: list[bytes], line: int) -> int:
    """The index of the line that a symbol's decorators begin on, or else of its own."""
    top = max(line - 1, 0)
    if top >= len(lines):
        return top
    depth = len(lines[top]) - len(lines[top].lstrip())
    for at in range(top - 1, -1, -1):
        text = lines[at].lstrip()
        indent = len(lines[at]) - len(text)
        if indent == depth and text.startswith(b"@"):
            top = at
        elif text and indent <= depth and not text.startswith((b")", b"]", b"#")):
            break
    return top
