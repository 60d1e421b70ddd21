"""What a linker sees of a repository: the readers' notes, and the facts so far."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property

from graphdb.code.facts import STATEMENTS, Entity, Facts, Key, Link

DEFINITIONS = frozenset({"Class", "Function", "Method", "Variable", "Script"})


class Application:
    """`name` is that of its directory. `paths` are of its code and documents, in order."""

    def __init__(
        self,
        name: str,
        paths: Collection[str],
        *,
        facts: Callable[[str], Facts],
        notes: Callable[[str], Mapping[str, bytes]],
        referenced: Callable[[str, str], bytes | None],
        read: Callable[[str], bytes | None],
    ) -> None:
        self.name, self.paths = name, paths
        self._load, self._notes, self._referenced, self._read = facts, notes, referenced, read
        self._analysed: dict[str, Facts] = {}
        self.linked: dict[str, Facts] = {}  # What the linkers have added.

    def notes(self, reader: str) -> Mapping[str, bytes]:
        """By path, in order."""
        return self._notes(reader)

    def referenced(self, reader: str, path: str) -> bytes | None:
        """The notes on a file that another refers to, marked or not. None if there is no file.

        It is parsed with the context "referenced", and becomes one of the documents.
        """
        return self._referenced(reader, path)

    def read(self, path: str) -> bytes:
        """Of one of `paths`: a change to any other file would go unnoticed."""
        return (self._read(path) if path in self.paths else None) or b""

    def facts(self, path: str) -> Facts:
        """What the analyzers have found in one file. This is cheap, unlike `graph`."""
        if path not in self._analysed:
            self._analysed[path] = self._load(path)
        return self._analysed[path]

    def symbol_at(self, path: str, line: int) -> Entity | None:
        """The innermost class, function or variable that spans the line, or else the script."""
        found = None
        for each in self.facts(path).entities:
            if each.cls in DEFINITIONS:
                first, last = each.values.get("line", 0), each.values.get("end_line", 0)
                if first <= line <= last and (found is None or first >= found.values["line"]):
                    found = each
        return found

    @cached_property
    def graph(self) -> Graph:
        """It loads every file's facts."""
        graph = Graph()
        for path in self.paths:
            graph.add(path, self.facts(path))
        for path, facts in self.linked.items():
            graph.add(path, facts)
        return graph

    def add(self, path: str, facts: Facts) -> None:
        self.linked.setdefault(path, Facts()).extend(facts)
        if "graph" in self.__dict__:
            self.graph.add(path, facts)


class Graph:
    """Facts by key, without statements, layout, externals' nodes or roll-ups."""

    def __init__(self) -> None:
        self.entities: dict[Key, Entity] = {}
        self.paths: dict[Key, str] = {}  # Of the file that declares each.
        self._parts: dict[Key, list[Entity]] = {}
        self._outgoing: dict[Key, list[Link]] = {}
        self._incoming: dict[Key, list[Link]] = {}

    def add(self, path: str, facts: Facts) -> None:
        for entity in facts.entities:
            if entity.cls not in STATEMENTS and entity.key not in self.entities:
                self.entities[entity.key], self.paths[entity.key] = entity, path
                self._parts.setdefault(entity.parent, []).append(entity)
        for link in facts.links:
            self._outgoing.setdefault(link.start, []).append(link)
            self._incoming.setdefault(link.end, []).append(link)

    def of_class(self, *classes: str) -> list[Entity]:
        """Subclasses must be named too."""
        return [each for each in self.entities.values() if each.cls in classes]

    def parts(self, key: Key) -> list[Entity]:
        return self._parts.get(key, [])

    def descendants(self, key: Key) -> Iterator[Entity]:
        waiting = self.parts(key)[::-1]
        while waiting:
            yield (part := waiting.pop())
            waiting += self.parts(part.key)[::-1]

    def outgoing(self, key: Key, *types: str) -> list[Link]:
        return [link for link in self._outgoing.get(key, ()) if link.type in types]

    def incoming(self, key: Key, *types: str) -> list[Link]:
        return [link for link in self._incoming.get(key, ()) if link.type in types]
