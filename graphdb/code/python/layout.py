"""Which file is which module: import names, and where an import leads.

A *stem* is a module's path without its suffix or `/__init__`. It also names a namespace package,
which has no file.
"""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from functools import cached_property

from graphdb.code.analysis import Tree

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SUFFIXES = ("/__init__.py", ".py", ".pyw", "/__init__.pyi", ".pyi")  # The first one wins.
# Python has these before it looks at any directory.
_PRELOADED = frozenset(
    {"abc", "builtins", "codecs", "gc", "io", "itertools", "os", "site", "stat", "sys", "time"}
)


class Layout:
    def __init__(self, tree: Tree, paths: Collection[str]) -> None:
        self._paths = frozenset(paths)
        self._all_paths = frozenset(tree.paths)
        # A tree that is itself a package is seen from the directory above it.
        self._prefix = f"{tree.name}/" if "__init__.py" in self._paths else ""
        self._roots: dict[str, str] = {"": ""}
        # A project's own directory is searched, even if it has a stray `__init__.py`.
        is_project = not tree.name.isidentifier() or not self._all_paths.isdisjoint(
            (*_PROJECT_FILES, "manage.py", "requirements.txt")
        )
        self._project = tree.name if self._prefix and is_project else ""

    def context(self, path: str) -> str:
        """The import name of a file, and on a second line the directory that it starts from."""
        stem = self.stem(path)
        root = self._root(_parent(self._prefix + path))
        name = stem[len(root) :].strip("/") or stem.rpartition("/")[2]
        return f"{name.replace('/', '.')}\n{root}"

    def stem(self, path: str) -> str:
        return (self._prefix + path).rpartition(".")[0].removesuffix("/__init__")

    def file(self, stem: str) -> str | None:
        for suffix in _SUFFIXES:
            if (path := self._inside(stem + suffix)) in self._paths:
                return path
        return None

    def locate(self, importer: str, module: str) -> str | None:
        """The stem of the module that an import in the file `importer` names."""
        directory = _parent(self._prefix + importer)
        name = module.lstrip(".")
        tail = name.replace(".", "/")
        if level := len(module) - len(name):
            for _ in range(level - 1):
                if not directory:
                    return None
                directory = _parent(directory)
            stem = _join(directory, tail)
            return stem if self._exists(stem) else None
        top = name.partition(".")[0]
        namespace = None
        for root in self._search_path(directory, top, tail):
            stem = _join(root, tail)
            # A script called `celery.py` that imports celery means the library.
            if root and root == directory and self.file(_join(root, top)) == importer:
                continue
            if self.file(stem):
                return stem
            if namespace is None and stem in self._directories:
                namespace = stem
        return None if top in sys.stdlib_module_names else namespace

    def submodule(self, stem: str, name: str) -> str | None:
        if self._exists(child := _join(stem, name)):
            return child
        if self.file(stem):
            return None
        # The portions of a namespace package may lie under several roots.
        tail = child[len(self._root(stem)) :].lstrip("/")
        return next(filter(self._exists, (_join(root, tail) for root in self._all_roots)), None)

    def _search_path(self, directory: str, top: str, tail: str) -> Iterator[str]:
        own = self._root(directory)
        if top in sys.stdlib_module_names:
            if top not in _PRELOADED and not self._is_package(own):
                yield own
            return
        while directory:
            if directory == own or not self._is_package(directory):
                yield directory
            directory = _parent(directory)
        yield from ("", self._project)
        if sum(self.file(_join(root, tail)) is not None for root in self._all_roots) < 2:
            yield from self._all_roots
        if len(homes := self._homes.get(top, ())) == 1:
            yield from homes

    def _root(self, directory: str) -> str:
        """Where the import names of a directory's files start."""
        if (root := self._roots.get(directory)) is None:
            root = directory if self._is_root(directory) else self._root(_parent(directory))
            self._roots[directory] = root
        return root

    def _is_root(self, directory: str) -> bool:
        parent, _, name = directory.rpartition("/")
        if name == "src" and self._root(parent) == parent and not self._is_package(parent):
            return True
        if self._is_package(directory) or self._is_package(parent):
            return False
        inside = f"{directory}/".removeprefix(self._prefix)
        return name == "src" or any(inside + file in self._all_paths for file in _PROJECT_FILES)

    def _is_package(self, directory: str) -> bool:
        inside = self._inside(f"{directory}/__init__.py")
        return inside in self._paths or f"{inside}i" in self._paths

    def _inside(self, path: str) -> str:
        """A path as the tree has it. Empty for one that lies beside a tree that is a package."""
        return path[len(self._prefix) :] if path.startswith(self._prefix) else ""

    def _exists(self, stem: str) -> bool:
        return stem in self._directories or self.file(stem) is not None

    @cached_property
    def _parents(self) -> set[str]:
        return {_parent(self._prefix + path) for path in self._paths}

    @cached_property
    def _directories(self) -> set[str]:
        found = {""}
        for directory in self._parents:
            while directory not in found:
                found.add(directory)
                directory = _parent(directory)
        return found

    @cached_property
    def _all_roots(self) -> list[str]:
        return sorted(set(map(self._root, self._parents)), key=lambda root: (root.count("/"), root))

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """The directories that hold a top-level package, by its name."""
        homes: dict[str, list[str]] = {}
        for directory in filter(self._is_package, self._parents):
            parent, _, name = directory.rpartition("/")
            if not self._is_package(parent):
                homes.setdefault(name, []).append(parent)
        return homes

    def signature(self) -> bytes:
        """Differs whenever an import may lead elsewhere."""
        parts = [self._prefix, self._project, *self._all_roots, *sorted(self._paths)]
        return "\0".join(parts).encode()


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _join(directory: str, tail: str) -> str:
    return f"{directory}/{tail}" if directory and tail else directory or tail
