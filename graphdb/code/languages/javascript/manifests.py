"""What tsconfig.json, jsconfig.json and package.json say about where imports lead."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from graphdb.code.analysis import Tree
from graphdb.code.facts import Problem
from graphdb.code.languages.core.analyzer import as_utf8

Aliases = dict[str, list[str]]  # Patterns with at most one `*`, to paths in the repository.

_STRING = r'("(?:\\.|[^"\\])*+")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")
_BUILT = re.compile(r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm|cjs|es|types|src)/)?")


class Package(NamedTuple):
    directory: str
    exports: Aliases  # From `.` and `./name`.
    imports: Aliases  # From `#name`.
    name: str


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _read(tree: Tree, path: str) -> dict[str, Any]:
    """JSON with comments and trailing commas. One that is broken is reported, and says nothing."""
    text = as_utf8((tree.read(path) if path in tree.paths else None) or b"").decode()
    for pattern in _COMMENT, _LAST_COMMA:
        text = pattern.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    try:
        return _object(json.loads(text.rstrip() or "{}"))
    except (ValueError, RecursionError) as error:
        message = "not valid JSON, so the imports that rest on it are not resolved"
        tree.problems.append(Problem(path, getattr(error, "lineno", 0), message))
        return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    """All that are in it, under any condition."""
    found, stack = [], [value]
    while stack:
        one = stack.pop()
        if isinstance(one, str):
            found.append(one.encode(errors="replace").decode())
        elif isinstance(one, list | dict):
            stack += reversed(list(one.values() if isinstance(one, dict) else one))
    return found


def _targets(directory: str, value: object) -> list[str]:
    """What is built is seldom in a repository, so its usual source comes first."""
    paths = [re.sub(r"\.d(\.[cm]?ts)$", r"\1", one) for one in _strings(value)]
    sources = [_BUILT.sub("src/", one) for one in paths if _BUILT.match(one)]
    return [join(directory, one) for one in dict.fromkeys(paths + sources)]


def packages(tree: Tree) -> list[Package]:
    found = []
    for path in sorted(one for one in tree.paths if f"/{one}".endswith("/package.json")):
        manifest, directory = _read(tree, path), posixpath.dirname(path)
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in _object(exports)):
            entries = [manifest.get(key) for key in ("source", "module", "main", "types")]
            exports = {".": [exports, entries, "index", "src/index"], "./*": ["*", "src/*"]}
        exported, imported = (
            {_strings(key)[0]: _targets(directory, value) for key, value in _object(table).items()}
            for table in (exports, manifest.get("imports"))
        )
        found.append(
            Package(directory, exported, imported, "".join(_strings(manifest.get("name"))))
        )
    return found


class _Configs:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._nearest: dict[str, str] = {}
        self._packages = packages(tree)  # In every run, so that each reports those that are broken.

    def for_directory(self, directory: str) -> str:
        if directory not in self._nearest:
            paths = (join(directory, name) for name in ("tsconfig.json", "jsconfig.json"))
            config = next((path for path in paths if path in self._tree.paths), None)
            if config is not None:
                aliases = self._aliases(config)
                found = json.dumps(aliases) if aliases else ""
            else:
                found = self.for_directory(posixpath.dirname(directory)) if directory else ""
            self._nearest[directory] = found
        return self._nearest[directory]

    def _aliases(self, config: str) -> Aliases:
        options = self._options(config, set())
        # A solution file leaves its options to the projects that it refers to.
        for name in _strings(_read(self._tree, config).get("references")):
            referred = join(posixpath.dirname(config), name)
            if not options and posixpath.dirname(referred) == posixpath.dirname(config):
                options = self._options(referred, set())
        home, table = options.get("paths", ("", {}))
        bases = [join(options["baseUrl"][0], one) for one in _strings(options.get("baseUrl"))[1:2]]
        aliases = {
            pattern: [join(bases[0] if bases else home, one) for one in _strings(targets)]
            for pattern, targets in _object(table).items()
        }
        if bases:
            aliases.setdefault("*", []).append(join(bases[0], "*"))
        return aliases

    def _options(self, config: str, seen: set[str]) -> dict[str, list[Any]]:
        """`baseUrl` and `paths`, each after the directory of the file that set it."""
        seen.add(config)
        data, directory = _read(self._tree, config), posixpath.dirname(config)
        options: dict[str, list[Any]] = {}
        for name in _strings(data.get("extends")):
            base = self._extended(directory, name)
            if base is not None and base not in seen and len(seen) < 50:
                options |= self._options(base, seen)
        own = _object(data.get("compilerOptions"))
        return options | {key: [directory, own[key]] for key in ("baseUrl", "paths") if key in own}

    def _extended(self, directory: str, name: str) -> str | None:
        stems = [join(directory, name)]
        if not name.startswith("."):
            stems += [
                join(one.directory, name[len(one.name) + 1 :])
                for one in self._packages
                if one.name and f"{name}/".startswith(f"{one.name}/")
            ]
        paths = (stem + ending for stem in stems for ending in ("", ".json", "/tsconfig.json"))
        return next((path for path in paths if path in self._tree.paths), None)


def aliases_by_file(tree: Tree, paths: Collection[str]) -> dict[str, str]:
    """The `Aliases` of the nearest configuration, as JSON. Empty if there are none."""
    configs = _Configs(tree)
    return {path: configs.for_directory(posixpath.dirname(path)) for path in paths}


def expand(aliases: Aliases, name: str) -> list[str]:
    """The paths that a name may stand for, by the closest pattern first."""
    found = list(aliases.get(name, ()))
    for pattern in sorted(aliases, key=lambda one: (-one.find("*"), one)):
        before, star, after = pattern.partition("*")
        if star and name.startswith(before) and name[len(before) :].endswith(after):
            middle = name[len(before) : len(name) - len(after)]
            found += [join(one.replace("*", middle)) for one in aliases[pattern]]
    return found
