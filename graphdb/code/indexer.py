"""Indexing a directory."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable
from typing import Any

from graphdb import Environment, Project
from graphdb.code import runs
from graphdb.code.analysis import Linking
from graphdb.code.facts import Facts
from graphdb.code.layout import language_of
from graphdb.code.reports import IndexReport
from graphdb.code.stored import INDEXER


class _Tree:
    def __init__(self, root: str) -> None:
        self.root, self.name = root, os.path.basename(root)
        self.paths = {
            os.path.relpath(os.path.join(folder, name), root)
            for folder, _, names in os.walk(root)
            for name in names
        }

    def read(self, path: str) -> bytes | None:
        if path not in self.paths:
            return None
        with open(os.path.join(self.root, path), "rb") as file:
            return file.read()


def index(
    db: Project | Environment,
    directory: str | os.PathLike[str],
    *,
    repository: str | None = None,
    wipe: bool = False,
    prune: bool = False,
    force: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> IndexReport:
    """Bring the graph of a repository up to date with its files."""
    tree: Any = _Tree(os.path.realpath(directory))
    facts: dict[str, Facts] = {}
    shares: dict[str, list[str]] = {}
    summaries: dict[str, dict[str, bytes]] = {"sql": {}}
    for path in sorted(tree.paths):
        if language := language_of(path):
            shares.setdefault(language.analyzer, []).append(path)
    sql = _analyzer("sql")
    for name, paths in shares.items():
        if analyzer := _analyzer(name):
            contexts = analyzer.contexts(tree, paths)
            for path in paths:
                outline = analyzer.parse(path, contexts.get(path, ""), tree.read(path))
                facts[path] = outline.facts
                summaries.setdefault(name, {})[path] = outline.summary
                if outline.texts and sql and (summary := sql.summarise(path, outline.texts)):
                    summaries["sql"][path] = summary
    derived: dict[str, bytes] = {}
    for name, own in sorted(summaries.items(), key=lambda each: each[0] == "sql"):
        if own or (name == "sql" and derived):
            job = Linking(tree, own, set(own), (), {}, derived=derived)
            for path, more in _analyzer(name).link(job).items():
                for field in Facts.__struct_fields__:
                    getattr(facts.setdefault(path, Facts()), field).extend(getattr(more, field))
    name = repository or tree.name
    return runs.apply(db, facts, repository=name, producer=INDEXER, wipe=wipe, prune=prune)


def _analyzer(name: str) -> Any:
    try:
        module = importlib.import_module(f"graphdb.code.{name}")
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("graphdb.code."):
            raise
        return None
    return module if hasattr(module, "link") else None
