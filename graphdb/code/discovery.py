"""Finding a repository's files, and reading them without leaving it."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Collection

from graphdb.code.facts import Problem
from graphdb.code.ignoring import Rules, is_ignored

MAX_BYTES = 4 << 20

_SKIPPED = frozenset({".git", ".hg", ".svn", "__pycache__", "node_modules"})
_VIRTUALENV = frozenset({"pyvenv.cfg", "conda-meta"})


def read_file(path: str) -> bytes:
    """Raises `OSError` for a link, a pipe or a device, and for a file that is too large."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        if status.st_size > MAX_BYTES:
            raise OSError(errno.EFBIG, f"it is larger than {MAX_BYTES >> 20} MiB")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def storable(path: str) -> str:
    """Bytes that are not UTF-8 become escapes, such as \\xe9."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


class WorkingTree:
    """The regular files under a directory that git would not ignore. No link is followed."""

    def __init__(self, root: str) -> None:
        self.name = storable(os.path.basename(root))
        self.problems: list[Problem] = []
        self.locations: dict[str, str] = {}  # On the disk, by path.
        self.paths: Collection[str] = self.locations.keys()
        top = root.rstrip("/") + "/"
        waiting = [(top, _rules_above(root))]
        while waiting:
            waiting += self._scan(*waiting.pop(), len(top))

    def read(self, path: str) -> bytes | None:
        return _read(self.locations[path]) if path in self.locations else None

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
        if len(folder) > cut and not _VIRTUALENV.isdisjoint(entries):
            return []
        if "environment" in entries and os.path.exists(f"{folder}environment/data.mdb"):
            del entries["environment"]
            entries.pop("projects", None)
        if ".git" in entries:
            rules = _excludes(folder)
        if ".gitignore" in entries:
            rules = _rules_in(folder, f"{folder}.gitignore") + rules
        folders = []
        for name in sorted(entries.keys() - _SKIPPED):
            entry, location = entries[name], folder + name
            is_directory = entry.is_dir(follow_symlinks=False)
            if rules and is_ignored(rules, location, is_directory):
                continue
            if is_directory:
                folders.append((location + "/", rules))
            elif entry.is_file(follow_symlinks=False):
                path = storable(location[cut:])
                if self.locations.setdefault(path, location) != location:
                    self.problems.append(Problem(path, 0, "two files have this name when escaped"))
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
