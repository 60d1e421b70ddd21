"""Recording a run: its `Sync`, and a version of each file that has changed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct, field, msgpack
from msgspec.structs import asdict, replace

from graphdb import Project
from graphdb.code import writes
from graphdb.code.cache import Cache
from graphdb.code.discovery import FileTree, Status
from graphdb.code.facts import Problem, file_key
from graphdb.code.history import chunks, git, records
from graphdb.code.history.records import COMPLETE, Sync, Version, query, span
from graphdb.code.layout import language_of
from graphdb.code.ledger import Ledger
from graphdb.code.parsing import digest
from graphdb.code.reports import IndexReport, Rename, WipeRefused
from graphdb.code.sheets import SYMBOLS, Sheet
from graphdb.code.writer import Writer
from graphdb.errors import BusyError, GraphDBError

_LISTED = SYMBOLS - {"Parameter", "Script"}

_Outline = tuple[list[str], list[str], list[int], list[int], list[str]]


class Attempt(Struct):
    """What is known of a run before it has done anything."""

    repository: str
    git_revision: str | None
    git_ref: str | None
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    is_complete: bool = False

    @classmethod
    def begun(cls, repository: str, root: str, rev: str | None) -> Attempt:
        return cls(repository, git.head(root) if rev is None else git.resolve(root, rev), rev)

    def record(self, db: Project, sync_id: int, status: str, **more: Any) -> None:
        about = self.repository, self.started_at, status, self.git_revision, self.git_ref
        records.create(db, "Sync", [asdict(Sync(sync_id, *about, **more))])

    @contextmanager
    def watched(self, db: Project) -> Iterator[None]:
        """If the block fails, record that."""
        try:
            yield
        except (WipeRefused, BusyError):
            raise  # The first is a question, and the second would only keep us waiting again.
        except BaseException as error:
            status = "failed" if isinstance(error, Exception) else "interrupted"
            failure = f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
            failure = failure.encode(errors="backslashreplace").decode()
            if not self.is_complete:
                with suppress(GraphDBError), db.transaction() as tx:  # Tell the first error.
                    self.record(tx, records.next_sync_id(tx), status, failure=failure)
            raise


class _Current(Struct, array_like=True, gc=False):
    """A file's current version, as the cache knows it. While `status` holds it is not read."""

    nref: int
    content_hash: str
    outline: str
    status: Status = None


class Recorder:
    """One run's share of the history, in the caller's transaction."""

    def __init__(
        self, db: Project, attempt: Attempt, tree: FileTree, ledger: Ledger, *, is_untouched: bool
    ) -> None:
        """`is_untouched` says that nothing has been written since the cache was."""
        self._db, self._attempt, self._tree, self._ledger = db, attempt, tree, ledger
        self._is_untouched = is_untouched
        # Before a wipe, so that no id comes twice.
        self.sync_id = records.next_sync_id(db) if is_untouched else records.unused_sync_id(db)
        self.problems: list[Problem] = []

    def renames(self, writer: Writer) -> list[Rename]:
        """To be called before `record`."""
        from graphdb.code.history import renames

        return renames.settle(writer, self._tree, self.sync_id)

    def record(self, cache: Cache, report: IndexReport) -> IndexReport:
        """Returns the report with what history adds to it."""
        shelf = cache.shelf("history")
        current = msgpack.decode(shelf.get("files", b"\x80"), type=dict[str, _Current])
        ended: list[int] = []
        if not self._is_untouched:
            current = self._in_graph(current, ended)
        changed = self._update(current, ended)
        shelf["files"] = msgpack.encode(current)
        writes.update_nodes(self._db, {nref: {"last_sync_id": self.sync_id - 1} for nref in ended})
        self._attempt.record(
            self._db,
            self.sync_id,
            COMPLETE,
            file_count=len(current),
            changed_count=changed,
            source_file_count=report.files,
            symbol_count=report.symbols,
            relationship_count=report.relationships,
            problem_count=len(report.problems) + len(self.problems),
        )
        problems = sorted([*report.problems, *self.problems], key=lambda p: (p.path, p.line))
        return replace(report, sync_id=self.sync_id, problems=problems)

    def _in_graph(self, cached: dict[str, _Current], ended: list[int]) -> dict[str, _Current]:
        """The current versions. Only a sound one that the cache agrees with keeps its status."""
        rows = query(
            self._db,
            "MATCH (v:FileVersion {repository: $repository}) WHERE v.last_sync_id IS NULL "
            "RETURN id(v), v.file_path, v.content_hash, v._outline, v.chunk_hashes",
            repository=self._attempt.repository,
        )
        held, found = chunks.held(self._db) if rows else set(), {}
        for nref, path, content_hash, outline, hashes in rows:
            if not isinstance(path, str) or path in found or not isinstance(hashes, list):
                ended.append(int(nref))
                continue
            found[path] = version = _Current(int(nref), str(content_hash), str(outline))
            known = cached.get(path)
            is_known = known and (known.content_hash, known.outline) == (content_hash, outline)
            if known and is_known and held.issuperset(map(str, hashes)):
                version.status = known.status
        return found

    def _update(self, current: dict[str, _Current], ended: list[int]) -> int:
        """Write the new versions, and count the files that are added, changed or removed."""
        tree, store, new = self._tree, chunks.Store(self._db), []
        gone, changed = current.keys() - tree.all_paths, 0
        for path in tree.all_paths:
            known, status = current.get(path), tree.status(path)
            is_same = known is not None and status is not None and status == known.status
            if is_same and path not in self._ledger.changed:
                continue
            outline = _outline(path, self._ledger.sheet_at(path))
            mark = digest(msgpack.encode(outline))[:16]
            if known and is_same and known.outline == mark:
                continue
            try:
                content = store.put(tree.blocks(path))
            except OSError as error:
                gone.update({path} & current.keys())
                if not language_of(path):  # The parser has said so of the others.
                    self.problems.append(Problem(path, 0, f"not remembered: {error.strerror}"))
                continue
            if known and (known.content_hash, known.outline) == (content.content_hash, mark):
                known.status = status
                continue
            if known:
                ended.append(known.nref)
            changed += not known or known.content_hash != content.content_hash
            current[path] = _Current(0, content.content_hash, mark, status)
            repository = self._attempt.repository
            values = (repository, path, *content, *outline, self.sync_id)
            new.append(Version(*values, _outline=mark))
        store.flush()
        nrefs = records.create(self._db, "FileVersion", list(map(asdict, new)))
        for version, nref in zip(new, nrefs, strict=True):
            current[version.file_path].nref = nref
        ended += [current.pop(path).nref for path in gone]
        return changed + len(gone)


def _outline(path: str, sheet: Sheet) -> _Outline:
    """The names, classes, first and last lines of its symbols, and the files that it needs."""
    symbols: list[tuple[Any, ...]] = sorted(
        (*span(each.values), each.qualified_name, each.cls)
        for each in sheet.nodes.values()
        if each.cls in _LISTED
    )
    lines, ends, names, classes = ([each[at] for each in symbols] for at in range(4))
    file = file_key(path)
    needed = [end for type_, start, end in sheet.edges if type_ == "DEPENDS_ON" and start == file]
    return names, classes, lines, ends, sorted(end.removeprefix("file:") for end in needed)
