"""Running the analyzers on what has changed since the last run."""

from __future__ import annotations

import os
from collections.abc import Callable, KeysView, Mapping
from fnmatch import fnmatchcase

from msgspec import Struct, msgpack

from graphdb.code import parsing, workers
from graphdb.code.analysis import WITH_STATEMENTS, Linking
from graphdb.code.cache import Cache, CacheError
from graphdb.code.discovery import FileTree, Status
from graphdb.code.facts import Problem
from graphdb.code.layout import language_of
from graphdb.code.ledger import PARSED, Ledger
from graphdb.code.parsing import SQL, Parsed, Task
from graphdb.code.registry import LANGUAGES

Progress = Callable[[int, int], None]


class _Seen(Struct, array_like=True, gc=False):
    """A file as it was parsed. While its `status` holds it is not read."""

    status: Status
    content_hash: str
    analyzer: str
    context: str
    summarised: list[str]  # The analyzers that have a summary of it.


class Analysis:
    """After `run`, the ledger has the facts of the tree as it is now."""

    def __init__(self, tree: FileTree, cache: Cache, ledger: Ledger, progress: Progress) -> None:
        self._tree, self._cache, self._ledger, self._progress = tree, cache, ledger, progress
        self._meta = cache.shelf("analysis")
        self.files = msgpack.decode(self._meta.get("files", b"\x80"), type=dict[str, _Seen])
        self.problems: list[Problem] = tree.problems
        self.parsed = 0
        self._steps = 0
        self._endings: dict[str, str] = {}  # Of contexts, by analyzer.
        self._statuses: dict[str, Status] = {}
        self._changed: dict[str, set[str]] = {}  # By analyzer.
        self._removed: dict[str, set[str]] = {}
        self._derived: dict[str, bytes] = {}  # The changes to what the other analyzers tell `sql`.

    def run(self, jobs: int, *, statements: bool = False) -> None:
        self._endings = {"python": WITH_STATEMENTS} if statements else {}
        shares: dict[str, list[str]] = {}
        for path in sorted(self._tree.paths):
            if language := language_of(path):
                shares.setdefault(language.analyzer, []).append(path)
        for path in self.files.keys() - self._tree.paths:
            self._put_summaries(path, self.files.pop(path).summarised, {})
            self._ledger.put(path, PARSED, None)
        tasks = [task for name, paths in shares.items() for task in self._tasks(name, paths)]
        self.parsed = len(tasks)
        workers.parse_all(tasks, jobs, self._take)
        for name in [*sorted({language.analyzer for language in LANGUAGES} - {SQL}), SQL]:
            self._link(name)
        self._meta["files"] = msgpack.encode(self.files)

    def finish(self) -> None:
        self._progress(self._total(), self._total())

    def _total(self) -> int:
        """Each file is parsed, linked and written."""
        return 3 * self.parsed + 1

    def _tick(self) -> None:
        self._steps += 1
        self._progress(min(self._steps, 2 * self.parsed), self._total())

    # Parsing

    def _tasks(self, analyzer: str, paths: list[str]) -> list[Task]:
        contexts: Mapping[str, str] = {}
        try:
            contexts = parsing.load(analyzer).contexts(self._tree, paths)
        except Exception as error:
            self.problems.append(parsing.problem_of("", error))
            analyzer = ""
        tasks = []
        for path in paths:
            status, context = self._tree.status(path), contexts.get(path, "")
            context += self._endings.get(analyzer, "")
            seen = self.files.get(path)
            if seen and seen.content_hash and (seen.analyzer, seen.context) == (analyzer, context):
                if status and status == seen.status:
                    continue
                data = self._tree.read(path)
                if data is not None and parsing.digest(data) == seen.content_hash:
                    seen.status = status
                    continue
            self._statuses[path] = status
            location = self._tree.location(path)
            tasks.append(Task(path, location, analyzer, context, _size(location)))
        return tasks

    def _take(self, task: Task, parsed: Parsed) -> None:
        path, summaries = task.path, parsed.summaries
        before = self.files[path].summarised if path in self.files else []
        self._put_summaries(path, before, summaries, task.analyzer)
        self._ledger.put_parsed(path, parsed.facts)
        self.files[path] = _Seen(
            self._statuses[path], parsed.content_hash, task.analyzer, task.context, list(summaries)
        )
        self._tick()

    def _put_summaries(
        self, path: str, before: list[str], summaries: dict[str, bytes], own: str = ""
    ) -> None:
        for name in set(before) - summaries.keys():
            del self._cache.shelf(f"summaries {name}")[path]
            self._removed.setdefault(name, set()).add(path)
        for name, summary in summaries.items():
            shelf = self._cache.shelf(f"summaries {name}")
            if name == own or name not in before or shelf[path] != summary:
                shelf[path] = summary
                self._changed.setdefault(name, set()).add(path)

    # Linking

    def _link(self, name: str) -> None:
        summaries, state = (self._cache.shelf(f"{kind} {name}") for kind in ("summaries", "state"))
        changed, removed = self._changed.get(name, set()), self._removed.get(name, set())
        told = self._cache.shelf("derived")
        derived = self._derived if name == SQL else {}
        mark = f"watched {name}"  # It is there if the state is sound.
        if not summaries and not (name == SQL and told):
            self._forget(name, mark)
            return
        watched = self._watched(name)
        if mark not in self._meta:
            changed, removed, derived = set(summaries), set(), dict(told) if name == SQL else {}
        elif not changed and not removed and not derived and self._meta[mark] == watched:
            return
        failures: list[Exception] = []  # Those of the caller's `progress`, which end the run.

        def tick() -> None:
            try:
                self._tick()
            except Exception as error:
                failures.append(error)
                raise

        job = Linking(
            self._tree, summaries, _ordered(changed), _ordered(removed), state, tick, derived
        )
        try:
            linked = dict(parsing.load(name).link(job))
        except Exception as error:
            if failures or isinstance(error, CacheError):
                raise
            problem = parsing.problem_of("", error)
            if isinstance(error, RecursionError | MemoryError):
                problem = Problem("", 0, f"linking the {name} files failed: {type(error).__name__}")
            self.problems.append(problem)
            self._forget(name, mark)
            state.clear()
            return
        self._meta[mark] = watched
        gone = removed
        if name == SQL:
            gone = {
                path for path in (*removed, *derived) if path not in summaries and path not in told
            }
        else:
            self._tell(derived | dict.fromkeys(removed, b""))
        for path, facts in (linked | dict.fromkeys(gone)).items():
            self._ledger.put(path, name, facts)

    def _tell(self, derived: dict[str, bytes]) -> None:
        told = self._cache.shelf("derived")
        for path, summary in derived.items():
            if summary != told.get(path, b""):
                self._derived[path] = told[path] = summary
                if not summary:
                    del told[path]

    def _forget(self, name: str, mark: str) -> None:
        if self._meta.pop(mark, None) is not None:
            self._cache.shelf(f"state {name}").clear()
            self._ledger.remove_everywhere(name)
            told = self._cache.shelf("derived")
            self._tell({p: b"" for p in told if (it := language_of(p)) and it.analyzer == name})

    def _watched(self, name: str) -> bytes:
        """A hash of the files that configure the analyzer."""
        patterns = {each for it in LANGUAGES if it.analyzer == name for each in it.watches}
        endings = tuple(pattern.rpartition("*")[2] for pattern in patterns)
        found = [
            (path, self._tree.read(path))
            for path in sorted(path for path in self._tree.paths if path.endswith(endings))
            if any(fnmatchcase(path.rpartition("/")[2], pattern) for pattern in patterns)
        ]
        return parsing.digest(msgpack.encode(found)).encode()


def _ordered(paths: set[str]) -> KeysView[str]:
    """A set that is the same to go through in every process."""
    return dict.fromkeys(sorted(paths)).keys()


def _size(location: str) -> int:
    try:
        return os.lstat(location).st_size
    except OSError:
        return 0
