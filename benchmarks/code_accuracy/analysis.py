"""Runs the Python analyzer on files in memory, without a database."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from graphdb.code import python
from graphdb.code.analysis import Linking, Outline
from graphdb.code.facts import Entity, Facts, Key, Link, Problem


class Files:
    def __init__(self, name: str, contents: Mapping[str, bytes]) -> None:
        self.name = name
        self.paths: Collection[str] = contents.keys()
        self.problems: list[Problem] = []
        self._contents = contents

    def read(self, path: str) -> bytes | None:
        return self._contents.get(path)


class Analysis:
    """Keeps the analyzer's state from one `update` to the next, as a run does."""

    def __init__(self, name: str = "repo") -> None:
        self.name = name
        self.outlines: dict[str, Outline] = {}
        self.linked: dict[str, Facts] = {}
        self.state: dict[str, bytes] = {}
        self._parsed: dict[str, tuple[str, bytes]] = {}

    def update(self, contents: Mapping[str, bytes]) -> Analysis:
        self.link(self.parse(contents))
        return self

    def parse(self, contents: Mapping[str, bytes]) -> Linking:
        tree = Files(self.name, contents)
        paths = [path for path in contents if path.endswith((".py", ".pyi"))]
        now = {path: (name, contents[path]) for path, name in python.contexts(tree, paths).items()}
        changed = [path for path in now if now[path] != self._parsed.get(path)]
        removed = [path for path in self._parsed if path not in now]
        self._parsed = now
        for path in removed:
            del self.outlines[path], self.linked[path]
        self.outlines |= {path: python.parse(path, *now[path]) for path in changed}
        summaries = {path: outline.summary for path, outline in self.outlines.items()}
        return Linking(tree, summaries, changed, removed, self.state)

    def link(self, job: Linking) -> None:
        if job.changed or job.removed:
            self.linked |= python.link(job)

    def entities(self) -> dict[Key, Entity]:
        return {e.key: e for outline in self.outlines.values() for e in outline.facts.entities}

    def links(self, type_: str) -> list[Link]:
        return [
            link for facts in self.linked.values() for link in facts.links if link.type == type_
        ]


def read_files(directory: Path) -> dict[str, bytes]:
    paths = sorted([*directory.rglob("*.py"), *directory.rglob("pyproject.toml")])
    return {p.relative_to(directory).as_posix(): p.read_bytes() for p in paths if p.is_file()}
