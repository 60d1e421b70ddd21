"""The keys of declarations, which only their analyzers know."""

from __future__ import annotations

from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, Key

_DECLARED = ("Class", "Function", "Method", "Variable")


class Symbols:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._named: dict[str, dict[str, list[Entity]]] = {}  # By path.

    def find(self, path: str, name: str, line: int) -> Key | None:
        """The innermost one of that name around the line."""
        if path not in self._named:
            named = self._named[path] = {}
            for each in self._application.facts(path).entities:
                if each.cls in _DECLARED:
                    named.setdefault(each.name, []).append(each)
        found = self._named[path].get(name, [])
        spanning = [e for e in found if e.values["line"] <= line <= e.values["end_line"]]
        return spanning[-1].key if spanning else None
