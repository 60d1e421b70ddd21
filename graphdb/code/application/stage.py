"""Running the readers on what has changed, and then the linkers, after the analyzers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from msgspec import Struct, field, msgpack

from graphdb.code import parsing, workers
from graphdb.code.application import registry
from graphdb.code.application.registry import Reader
from graphdb.code.application.view import Application
from graphdb.code.cache import Cache, CacheError, Shelf
from graphdb.code.decoding import as_unicode
from graphdb.code.discovery import FileTree, Status
from graphdb.code.facts import Facts
from graphdb.code.ledger import Ledger
from graphdb.code.parsing import Parsed, Task

REFERENCED = "referenced"
_LINKED = "application"  # The part of a file's facts that the linkers give.


class _Seen(Struct, array_like=True, gc=False):
    """A file as a reader last saw it. While its `status` holds it is not read."""

    status: Status
    content_hash: str
    is_taken: bool = False


class _State(Struct):
    name: str = ""
    seen: dict[tuple[str, str], dict[str, _Seen]] = field(default_factory=dict)  # By `_Use`.
    missing: set[str] = field(default_factory=set)  # Files that are referred to in vain.
    linked: set[str] = field(default_factory=set)


_Use = tuple[str, str]  # A reader's module, and the context that it parses with.


class Stage:
    """After `run`, the ledger has the application's facts, and `documents` their files."""

    def __init__(self, tree: FileTree, cache: Cache, ledger: Ledger) -> None:
        self._tree, self._cache, self._ledger = tree, cache, ledger
        self._meta = cache.shelf("application")
        self._state = msgpack.decode(self._meta.get("state", b"\x80"), type=_State)
        self._readers = {reader.module: reader for reader in registry.READERS}
        self._wanted: set[tuple[str, str]] = set()  # Each reader and file referred to in this run.
        self.parsed: set[str] = set()  # Of the documents.

    @property
    def documents(self) -> set[str]:
        return self._documents(self._state.seen)

    def run(self, jobs: int, code: Collection[str]) -> None:
        """`code` are the files that the analyzers have."""
        state, paths = self._state, self._tree.paths
        readers = self._readers.values()
        tasks = [task for each in readers if not each.needs for task in self._claimed(each)]
        for use in [use for use in state.seen if use[1] == REFERENCED]:
            tasks += self._tasks(use, [path for path in state.seen[use] if path in paths])
        workers.parse_all(tasks, jobs, self._take)
        tasks = [task for each in readers if each.needs for task in self._claimed(each)]
        workers.parse_all(tasks, jobs, self._take)
        has_come = any(path in paths for path in state.missing)
        if has_come or state.name != self._tree.name or self._ledger.is_touched():
            state.name = self._tree.name
            self._link(code)
        self._meta["state"] = msgpack.encode(state)

    def _documents(self, uses: Iterable[_Use]) -> set[str]:
        return {
            path
            for use in uses
            if self._readers[use[0]].language
            for path, seen in self._state.seen[use].items()
            if seen.is_taken
        }

    def _notes(self, use: _Use) -> Shelf:
        return self._cache.shelf(_part(use))

    def _has_notes(self, readers: Iterable[str]) -> bool:
        return any(self._notes((reader, "")) for reader in readers)

    # Reading

    def _claimed(self, reader: Reader) -> list[Task]:
        paths = []
        if not reader.needs or self._has_notes(reader.needs):
            paths = [path for path in self._tree.paths if path.lower().endswith(reader.suffixes)]
        return self._tasks((reader.module, ""), paths, reader.marker)

    def _tasks(self, use: _Use, paths: list[str], marker: str = "") -> list[Task]:
        """For those of the files that have changed. The reader's other files are forgotten."""
        for path in self._state.seen.setdefault(use, {}).keys() - paths:
            self._forget(use, path)
        return [task for path in paths if (task := self._task(use, path, marker))]

    def _task(self, use: _Use, path: str, marker: str = "") -> Task | None:
        tree, files = self._tree, self._state.seen.setdefault(use, {})
        status, seen = tree.status(path), files.get(path)
        if seen and seen.content_hash and status and status == seen.status:
            return None
        data = tree.read(path)
        content_hash = "" if data is None else parsing.digest(data)
        if seen and content_hash and content_hash == seen.content_hash:
            seen.status = status
            return None
        self._forget(use, path)
        files[path] = _Seen(status, content_hash)
        if data is None:  # Its beginning may tell that it is one to report.
            with suppress(OSError):
                data = next(tree.blocks(path), b"")
        by_path = self._readers[use[0]].path_marker
        if not (
            (by_path and re.search(by_path, path)) or re.search(marker, as_unicode(data or b""))
        ):
            return None
        return Task(path, tree.location(path), f"application.{use[0]}", use[1], len(data or b""))

    def _forget(self, use: _Use, path: str) -> None:
        if (seen := self._state.seen[use].pop(path, None)) and seen.is_taken:
            self._notes(use).pop(path, None)
            self._ledger.put(path, _part(use), None)

    def _take(self, task: Task, parsed: Parsed) -> None:
        use, path = (task.analyzer.removeprefix("application."), task.context), task.path
        facts, notes = msgpack.decode(parsed.facts, type=Facts), parsed.summaries.get(task.analyzer)
        seen = self._state.seen[use][path]
        seen.content_hash = parsed.content_hash
        if not notes and not facts.problems:
            return
        if language := self._readers[use[0]].language:
            facts.entities[0].values["language"] = language
            self.parsed.add(path)
        else:
            del facts.entities[0]  # Its analyzer has declared the file.
        seen.is_taken = True
        self._ledger.put(path, _part(use), facts)
        if notes:
            self._notes(use)[path] = notes

    def _referenced(self, reader: str, path: str) -> bytes | None:
        if path not in self._tree.paths:
            self._state.missing.add(path)
            return None
        use = reader, REFERENCED
        self._wanted.add((reader, path))
        if path not in self._state.seen.get(use, ()) and (task := self._task(use, path)):
            self._take(task, parsing.parse(task))
        return self._notes(use).get(path, b"")

    # Linking

    def _link(self, code: Collection[str]) -> None:
        state, linked = self._state, {}
        state.missing.clear()
        if linkers := [each for each in registry.LINKERS if self._has_notes(each.needs)]:
            documents = self._documents(use for use in state.seen if not use[1])
            application = Application(
                self._tree.name,
                dict.fromkeys(sorted({*code, *documents})).keys(),
                facts=lambda path: self._ledger.facts(path, without=_LINKED),
                notes=lambda reader: self._notes((reader, "")),
                referenced=self._referenced,
                read=self._tree.read,
            )
            for linker in linkers:
                for path, facts in _linked(linker.module, application).items():
                    application.add(path, facts)
            linked = application.linked
        for use, files in state.seen.items():
            for path in [p for p in files if use[1] and (use[0], p) not in self._wanted]:
                self._forget(use, path)
        for path in sorted(state.linked | linked.keys()):
            self._ledger.put(path, _LINKED, linked.get(path))
        state.linked = set(linked)


def _linked(linker: str, application: Application) -> dict[str, Facts]:
    """A linker that fails costs only its own facts."""
    try:
        return dict(parsing.load(f"application.{linker}").link(application))
    except CacheError:
        raise
    except Exception as error:
        return {"": Facts(problems=[parsing.problem_of("", error)])}


def _part(use: _Use) -> str:
    return f"notes {use[0]} {use[1]}"
