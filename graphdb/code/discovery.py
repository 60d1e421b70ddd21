"""Finding a repository's files, and reading them without leaving it."""

from __future__ import annotations

import errno
import os
import stat
import time
from collections.abc import Collection, Iterator
from typing import BinaryIO, Protocol

from graphdb.code.analysis import Tree
from graphdb.code.facts import Problem
from graphdb.code.ignoring import Rules, is_ignored

MAX_BYTES = 4 << 20
BLOCK = 64 << 10
# Closing an LMDB lock file would release the locks that this process holds on it.
SKIPPED = frozenset({".git", ".hg", ".svn", "__pycache__", "node_modules", "lock.mdb"})
VIRTUALENV = frozenset({"pyvenv.cfg", "conda-meta"})

# A file that changed this lately could change again within the same tick of the disk's clock.
_SETTLING_NS = 2 * 10**9

Status = tuple[int, ...] | None


class FileTree(Tree, Protocol):
    """What a run reads. `all_paths` also has what history remembers but no analyzer sees."""

    all_paths: Collection[str]

    def status(self, path: str) -> Status:
        """What changes whenever the file does, or None if that can't be relied on."""

    def location(self, path: str) -> str:
        """Where another process can read it."""

    def blocks(self, path: str) -> Iterator[bytes]:
        """All of it, `BLOCK` bytes at a time; of a link, its target's name. Raises `OSError`."""


def read_file(path: str) -> bytes:
    """Raises `OSError` for a link, a pipe or a device, and for a file that is too large."""
    with _regular(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise OSError(errno.EFBIG, f"it is larger than {MAX_BYTES >> 20} MiB")
        return file.read()


def _regular(path: str) -> BinaryIO:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "it is not a regular file")
    return open(descriptor, "rb")


def storable(path: str) -> str:
    """Bytes that are not UTF-8 become escapes, such as \\xe9."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


class WorkingTree:
    """The regular files under a directory that git would not ignore. No link is followed."""

    def __init__(self, root: str) -> None:
        self.name = storable(os.path.basename(root))
        self.problems: list[Problem] = []
        self.folders: list[str] = []  # On the disk: those that were listed.
        self._locations: dict[str, str] = {}  # On the disk, by path.
        self._links: set[str] = set()
        self._statuses: dict[str, Status] = {}
        self._settled = time.time_ns() - _SETTLING_NS
        top = root.rstrip("/") + "/"
        waiting = [(top, _rules_above(root))]
        while waiting:
            waiting += self._scan(*waiting.pop(), len(top))
        self.all_paths: Collection[str] = self._locations.keys()
        self.paths: Collection[str] = {
            p: None for p in self.all_paths if p not in self._links
        }.keys()

    def read(self, path: str) -> bytes | None:
        return _read(self._locations[path]) if path in self._locations else None

    def status(self, path: str) -> Status:
        """No one can set a ctime."""
        if path not in self._statuses:
            try:
                found = os.lstat(self._locations[path])
            except OSError:
                return None
            status = found.st_size, found.st_ino, hash(found.st_mtime_ns), found.st_ctime_ns
            self._statuses[path] = status if found.st_ctime_ns < self._settled else None
        return self._statuses[path]

    def location(self, path: str) -> str:
        return self._locations[path]

    def blocks(self, path: str) -> Iterator[bytes]:
        if path in self._links:
            yield os.readlink(os.fsencode(self._locations[path]))
            return
        with _regular(self._locations[path]) as file:
            while block := file.read(BLOCK):
                yield block

    def _scan(self, folder: str, rules: list[Rules], cut: int) -> list[tuple[str, list[Rules]]]:
        """Note the folder's files, and return its folders."""
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            if len(folder) == cut:
                raise
            path = storable(folder[cut:-1])
            self.problems.append(Problem(path, 0, f"not indexed: {error.strerror}"))
            return []
        if len(folder) > cut and not VIRTUALENV.isdisjoint(entries):
            return []
        self.folders.append(folder[:-1] or "/")
        if "environment" in entries and os.path.exists(f"{folder}environment/data.mdb"):
            del entries["environment"]
            entries.pop("projects", None)
        if ".git" in entries:
            rules = _excludes(folder)
        if ".gitignore" in entries:
            rules = _rules_in(folder, f"{folder}.gitignore") + rules
        folders = []
        for name in sorted(entries.keys() - SKIPPED):
            entry, location = entries[name], folder + name
            is_directory = entry.is_dir(follow_symlinks=False)
            if rules and is_ignored(rules, location, is_directory):
                continue
            if is_directory:
                folders.append((location + "/", rules))
            elif entry.is_file(follow_symlinks=False) or entry.is_symlink():
                path = storable(location[cut:])
                if self._locations.setdefault(path, location) != location:
                    self.problems.append(Problem(path, 0, "two files have this name when escaped"))
                elif entry.is_symlink():
                    self._links.add(path)
        return folders


def _read(location: str) -> bytes | None:
    try:
        return read_file(location)
    except OSError:
        return None


def _rules_in(folder: str, location: str) -> list[Rules]:
    data = _read(location)
    return [Rules(folder, data)] if data else []


def _excludes(folder: str) -> list[Rules]:
    git = f"{folder}.git"
    # In a worktree or a submodule, it is a file that says where the directory is.
    if pointer := _read(git):
        git = os.path.join(folder, os.fsdecode(pointer.removeprefix(b"gitdir:").strip()))
        if "\0" in git:
            return []
        if (common := _read(f"{git}/commondir")) and b"\0" not in common:
            git = os.path.join(git, os.fsdecode(common.strip()))
    return _rules_in(folder, f"{git}/info/exclude")


def _rules_above(root: str) -> list[Rules]:
    """Those from git's root down. None apply if they ignore the directory that is asked for."""
    chain = [root]
    while not os.path.lexists(os.path.join(chain[-1], ".git")):
        if (parent := os.path.dirname(chain[-1])) == chain[-1]:
            return []
        chain.append(parent)
    rules = _excludes(os.path.join(chain[-1], ""))
    while len(chain) > 1:
        folder = os.path.join(chain.pop(), "")
        rules = _rules_in(folder, f"{folder}.gitignore") + rules
        if is_ignored(rules, chain[-1], True):
            return []
    return rules
