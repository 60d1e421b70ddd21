"""Noticing that a repository's files have changed.

The indexer's own listing says which files count, so what it passes over sets nothing off. An event
at a listed file is a change. Any other is only a hint, which a new listing settles.
"""

from __future__ import annotations

import logging
import os
import sys
import time
from collections.abc import Generator
from contextlib import suppress

import watchfiles
from watchfiles import Change

from graphdb.code.discovery import WorkingTree

# Linux spends one of a few thousand watches on each folder, so those that are ignored get none.
# Elsewhere one watch covers a whole tree, and many are slow.
_BY_FOLDER = sys.platform == "linux"
_LISTING_SHARE = 0.1  # Of the time, at most, while hints keep coming.
_POLL_SECONDS = 2.0
_ATTEMPTS = 4

_Events = set[tuple[Change, str]]
_Identity = tuple[int, int]


class Follower:
    """`trouble` says why the system tells of no changes, in which case the files are polled."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.trouble: str | None = None
        self._events: Generator[_Events] | None = None
        self._identity: _Identity | None = None
        self._folders: set[str] = set()
        self._files: dict[str, tuple[int, int, int]] = {}
        self._has_hint = False
        self._rest = 0.0  # Seconds between two listings.
        self._listed_at = 0.0

    def reset(self, now: float) -> None:
        """Call this before a run reads the files: whatever happens later is then a change."""
        started = time.perf_counter()
        self._identity = _identity(self.root)
        # Listen first and list then, so that nothing falls between the two.
        for _ in range(_ATTEMPTS):
            heard = self._folders
            is_whole = self._listen()
            self._folders, self._files = self._listing()
            self._has_hint = not is_whole or heard != self._folders
            if not self._has_hint:
                break
        self._listed_at, self._rest = now, (time.perf_counter() - started) / _LISTING_SHARE

    def has_changed(self, now: float) -> bool:
        """Since this was last asked. It does not wait."""
        events = self._take()
        if any(path in self._files for _, path in events):
            return True
        self._has_hint |= _identity(self.root) != self._identity or any(
            self._is_hint(*event) for event in events
        )
        waited = now - self._listed_at
        is_poll_due = self.trouble is not None and waited >= _POLL_SECONDS
        if waited < self._rest or not (self._has_hint or is_poll_due):
            return False
        before = self._files
        self.reset(now)
        return self._files != before

    def close(self) -> None:
        if self._events is not None:
            self._events.close()
            self._events = None

    def _is_hint(self, change: Change, path: str) -> bool:
        folder, name = os.path.split(path)
        if path in self._folders:
            return True
        return folder in self._folders and (change != Change.modified or name == ".gitignore")

    def _listen(self) -> bool:
        """False if a folder has gone since it was listed."""
        self.close()
        self.trouble = None
        if not self._folders:
            return True
        self._events = watchfiles.watch(
            *(self._folders if _BY_FOLDER else [self.root]),
            recursive=not _BY_FOLDER,
            watch_filter=None,
            debounce=1,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            debug=False,
            ignore_permission_denied=False,
        )
        try:
            next(self._events)  # It begins to listen only now.
        except (OSError, RuntimeError, UnicodeError) as error:
            self.close()
            if not all(map(os.path.isdir, self._folders)):
                return False
            self.trouble = str(error)
        return True

    def _take(self) -> _Events:
        try:
            return set() if self._events is None else next(self._events)
        except (OSError, RuntimeError):  # Such as an event at a name that is not UTF-8.
            self.close()
            self._has_hint = True
            return set()

    def _listing(self) -> tuple[set[str], dict[str, tuple[int, int, int]]]:
        try:
            tree = WorkingTree(self.root)
        except OSError:
            return set(), {}
        own, files = _own_output(), {}
        for location in map(tree.location, tree.all_paths):
            with suppress(OSError):
                found = os.lstat(location)
                if (found.st_dev, found.st_ino) not in own:
                    files[location] = found.st_ino, found.st_size, found.st_ctime_ns
        return set(tree.folders), files


def _identity(file: str | int) -> _Identity | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_dev, found.st_ino


def _own_output() -> set[_Identity | None]:
    """If the report of one run counted as a change, it would set off the next, without end."""
    handlers = [*logging.getLogger().handlers, *logging.getLogger("graphdb").handlers]
    logs = [each.baseFilename for each in handlers if isinstance(each, logging.FileHandler)]
    return {_identity(1), _identity(2), *map(_identity, logs)}
