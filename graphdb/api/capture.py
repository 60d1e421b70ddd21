"""Snapshots of the environment and of all its projects that fit together.

A project's snapshot fits any later ontology, unless a change that is checked against the data came
between: a class may be dropped once its last member is deleted, which the snapshot still holds. So
the projects come first and the environment last, and no such change may commit meanwhile.

The first try takes no lock, and stands if the environment had no commit at all. That is always so
for a caller inside its own `env.transaction()`. The second try shares the schema gate.

An open snapshot costs file descriptors. If there are too many projects, the smaller ones are copied
aside one by one, and only the largest are held.
"""

from __future__ import annotations

import resource
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from graphdb.api.handle import Handle
from graphdb.errors import StorageError
from graphdb.storage import copies, store
from graphdb.storage.cache import ArrayCache
from graphdb.storage.failures import translated
from graphdb.storage.layout import project_path
from graphdb.storage.transaction import Transaction

MOST_HELD = 64
_DESCRIPTORS_PER_HELD = 16  # It takes three. The rest are for idle projects and for the program.
_ROUNDS = 200


class Capture:
    """`aside` gives the database directory into which the projects that aren't held are copied."""

    environment: Transaction
    projects: list[int]  # Those of that environment, ascending.

    def __init__(self, handle: Handle, aside: Callable[[], str]) -> None:
        self.held: dict[int, Transaction] = {}
        self._handle = handle
        self._database = handle.database
        self._aside = aside
        self._copied: set[int] = set()
        self._environment: Transaction | None = None

    def __enter__(self) -> Capture:
        self._handle.check_open()
        try:
            with translated(self._database.path):
                if not self._take(ontology_may_grow=False):
                    self._keep_only(set())
                    with closing(self._database.catalog.gate.share(self._handle.timeout)):
                        self._take(ontology_may_grow=True)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        while self.held:
            self.held.popitem()[1].close()
        self._release_environment()

    def size(self, project: int) -> int:
        """About how many bytes a project takes."""
        directory = self._database.path if project in self.held else self._aside()
        return copies.size(project_path(directory, project))

    @contextmanager
    def reading(self, project: int) -> Iterator[Transaction]:
        """A project's snapshot. It can be had once, and ends early so that writers reuse pages."""
        if project in self.held:
            with closing(self.held.pop(project)) as tx:
                yield tx
        else:
            copy = store.Store(project_path(self._aside(), project), ArrayCache(), sync=False)
            with closing(copy), closing(copy.read()) as tx:
                yield tx

    def _take(self, *, ontology_may_grow: bool) -> bool:
        before = self._read_environment()
        self._copy_smallest()
        for _ in range(_ROUNDS):
            for project in self._stale():
                self._hold(project)
            if self._read_environment() != before and not ontology_may_grow:
                return False
            # If each is still its project's newest, then all were so as the environment was read.
            if not self._stale():
                break
        self._keep_only(set(self.projects))
        for project in set(self.projects) - self.held.keys() - self._copied:
            # It was created a moment ago, and empty is a state that it had.
            store.create(project_path(self._aside(), project), sync=False)
            self._copied.add(project)
        return True

    def _read_environment(self) -> int:
        """Move on to its newest snapshot, and return that one's number."""
        self._release_environment()
        catalog = self._database.catalog
        self.environment = self._environment = catalog.store.read()
        self.projects = sorted(catalog.as_of(self.environment).names["project"].values())
        return self.environment.commit_number

    def _release_environment(self) -> None:
        if self._environment is not None:
            tx, self._environment = self._environment, None
            tx.close()

    def _copy_smallest(self) -> None:
        path = self._database.path
        by_size = sorted(self.projects, key=lambda each: copies.size(project_path(path, each)))
        for project in by_size[: -_most_held()]:
            self._copy_aside(project)

    def _stale(self) -> list[int]:
        """The projects that have no snapshot yet, or a newer commit than the one that is held."""
        return [
            project
            for project in self.projects
            if project not in self._copied and not self._holds_newest(project)
        ]

    def _holds_newest(self, project: int) -> bool:
        tx = self.held.get(project)
        try:
            return tx is not None and tx.commit_number == tx.store.last_commit()
        except StorageError:  # Taking it again shows whether it was dropped.
            return False

    def _hold(self, project: int) -> None:
        if project in self.held:
            self.held.pop(project).close()
        if len(self.held) >= _most_held():
            self._copy_aside(project)
        elif tx := self._read(project):
            self.held[project] = tx

    def _copy_aside(self, project: int) -> None:
        if tx := self._read(project):
            with closing(tx):
                copies.copy_snapshot(tx, project_path(self._aside(), project))
            self._copied.add(project)

    def _read(self, project: int) -> Transaction | None:
        """None if the project has been dropped."""
        try:
            return self._database.store_of(project).read()
        except StorageError:
            if project in self._database.catalog.committed().names["project"].values():
                raise
            return None

    def _keep_only(self, projects: set[int]) -> None:
        for project in self.held.keys() - projects:
            self.held.pop(project).close()
        for project in self._copied - projects:
            shutil.rmtree(project_path(self._aside(), project))
            self._copied.remove(project)


def _most_held() -> int:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if limit == resource.RLIM_INFINITY:
        return MOST_HELD
    return max(1, min(MOST_HELD, limit // _DESCRIPTORS_PER_HELD))
