"""The files of a git revision, read without checking it out."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from graphdb.code.discovery import BLOCK, MAX_BYTES, SKIPPED, VIRTUALENV, Status, storable
from graphdb.code.facts import Problem
from graphdb.code.history import git
from graphdb.code.ignoring import Rules, is_ignored
from graphdb.errors import NotFoundError, StorageError

_LINK = b"120000"


@contextmanager
def opened(root: str, commit: str) -> Iterator[RevisionTree]:
    listing = git.run(root, "ls-tree", "-r", "-z", commit)
    if not listing and git.run(root, "rev-parse", "--show-prefix").strip():
        raise NotFoundError(f"the commit {commit[:10]} has no files under {storable(root)}")
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="graphdb-"))
        process = stack.enter_context(git.start(root, "cat-file", "--batch", errors=False))
        stack.callback(_stop, process)
        assert process.stdin and process.stdout
        yield RevisionTree(root, listing, process.stdin, process.stdout, scratch)


class RevisionTree:
    """A commit's files under a directory. `paths` are those that a checkout of it would index."""

    def __init__(
        self, root: str, listing: bytes, requests: IO[bytes], replies: IO[bytes], scratch: str
    ) -> None:
        self.name = storable(os.path.basename(root))
        self.problems: list[Problem] = []
        self._requests, self._replies, self._scratch = requests, replies, scratch
        self._objects: dict[str, bytes] = {}
        regular: dict[str, str] = {}  # Each path, by its name before any escapes.
        for entry in listing.split(b"\0")[:-1]:
            about, _, raw = entry.partition(b"\t")
            mode, kind, object_id = about.split()
            if kind != b"blob":  # A submodule.
                continue
            if (path := storable(name := os.fsdecode(raw))) in self._objects:
                self.problems.append(Problem(path, 0, "two files have this name when escaped"))
                continue
            self._objects[path] = object_id
            if mode != _LINK:
                regular[name] = path
        self.all_paths: Collection[str] = self._objects.keys()
        self.paths: Collection[str] = dict.fromkeys(self._indexed(regular)).keys()

    def read(self, path: str) -> bytes | None:
        data = self._start_of(path) if path in self.paths else None
        return None if data is None or len(data) > MAX_BYTES else data

    def status(self, path: str) -> Status:
        return tuple(memoryview(bytes.fromhex(self._objects[path].decode())).cast("I"))

    def location(self, path: str) -> str:
        """A copy for the parsers. It is named by its hash, so no path can lead it elsewhere."""
        location = os.path.join(self._scratch, self._objects[path].decode())
        try:
            with suppress(FileExistsError), open(location, "xb") as file:
                file.write(self._start_of(path))
        except OSError as error:
            raise StorageError(f"can't copy {path} to {location}: {error.strerror}") from None
        return location

    def blocks(self, path: str) -> Iterator[bytes]:
        """It must be read to its end before the next is asked for."""
        with suppress(BrokenPipeError):  # Its reply tells that it has died.
            self._requests.write(self._objects[path] + b"\n")
            self._requests.flush()
        header = self._replies.readline().split()
        failure = StorageError(f"git can't read {path}: the clone is partial or damaged")
        if len(header) != 3:
            raise failure
        left = int(header[2])
        while left:
            if not (block := self._replies.read(min(left, BLOCK))):
                raise failure
            left -= len(block)
            yield block
        self._replies.read(1)

    def _start_of(self, path: str) -> bytes:
        """All of it, or enough to tell that it is too large."""
        return b"".join(b for at, b in enumerate(self.blocks(path)) if at * BLOCK <= MAX_BYTES)

    def _indexed(self, regular: dict[str, str]) -> Iterator[str]:
        folders: dict[str, dict[str, None]] = {"": {}}
        for name in regular:
            folder = ""
            for part in name.split("/"):
                folders.setdefault(folder, {})[part] = None
                folder += f"{part}/"
        waiting: list[tuple[str, list[Rules]]] = [("", [])]
        while waiting:
            folder, rules = waiting.pop()
            if folder and not VIRTUALENV.isdisjoint(folders[folder]):
                continue
            if patterns := regular.get(f"{folder}.gitignore"):
                rules = [Rules(folder, self._start_of(patterns)), *rules]
            for name in (folder + part for part in folders[folder] if part not in SKIPPED):
                if not is_ignored(rules, name, name not in regular):
                    if name in regular:
                        yield regular[name]
                    else:
                        waiting.append((f"{name}/", rules))


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(BrokenPipeError):  # A request may be left in its buffer.
        assert process.stdin
        process.stdin.close()
