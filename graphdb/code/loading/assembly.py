"""From lines, which use names, to the facts of each file, which use keys."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec.structs import replace

from graphdb.code.facts import (
    REPOSITORY,
    Entity,
    Facts,
    Key,
    Link,
    Problem,
    Unresolved,
    external_key,
    file_key,
    shared_key,
    symbol_key,
)
from graphdb.code.layout import layout
from graphdb.code.loading.directory import Directory, Known
from graphdb.code.loading.lines import (
    End,
    EntityLine,
    Fault,
    Line,
    Place,
    RelationshipLine,
    UnresolvedLine,
)
from graphdb.code.loading.vocabulary import Vocabulary

L = TypeVar("L", EntityLine, RelationshipLine, UnresolvedLine)

_LAST_PART = re.compile(r"(.*[^.:/#])[.:/#]+([^.:/#]+)", re.DOTALL)
_FOLDERS = ("Module", "Directory")
_COUNTED = ("program_count", "file_types", "usage_count")  # The run counts these itself.
_TARGETS = dict.fromkeys(("READS", "WRITES", "CREATES", "DELETES"), "Table") | {
    "REFERENCES_FIELD": "Field"
}
# What joins a whole to a part.
_HOLDS = {
    ("Class", "Method"): "HAS_METHOD",
    ("Database", "Table"): "HAS_TABLE",
    ("Database", "Sequence"): "HAS_SEQUENCE",
    ("Table", "Field"): "HAS_FIELD",
    ("Screen", "Field"): "HAS_FIELD",
    ("Endpoint", "Field"): "HAS_FIELD",
    ("DataModel", "Field"): "HAS_FIELD",
    ("Table", "Index"): "HAS_INDEX",
    ("Screen", "Frame"): "HAS_FRAME",
}


def names_in(lines: Iterable[Line]) -> set[str]:
    """Those that may be of entities that are in the repository already."""
    return {end.qualified_name for line in lines for end in _ends(line) if end.qualified_name}


def _ends(line: Line) -> tuple[End, ...]:
    if isinstance(line, EntityLine):
        return (line.parent or End(_split(line.qualified_name or "")[0]),)
    return (line.start, line.end) if isinstance(line, RelationshipLine) else (line.caller,)


def _split(name: str) -> tuple[str, str]:
    match = _LAST_PART.fullmatch(name)
    return (match[1], match[2]) if match else ("", name)


class Assembly:
    """`declare` the lines, tell the directory what is stored, and then `connect` them."""

    def __init__(
        self, repository: str, vocabulary: Vocabulary, broken: set[str], problems: list[Problem]
    ) -> None:
        self.facts: defaultdict[str, Facts] = defaultdict(Facts)
        self.directory = Directory(vocabulary, broken)
        self._repository = repository
        self._vocabulary = vocabulary
        self._broken = broken
        self._problems = problems
        self._layout: dict[Key, Entity] = {}
        self._declared: dict[Key, tuple[EntityLine, Entity]] = {}
        self._keys: dict[Place, Key] = {}

    def declare(self, lines: list[Line]) -> None:
        entities = [each for each in lines if isinstance(each, EntityLine)]
        paths = {e.file for each in lines for e in _ends(each) if e.file and not e.qualified_name}
        paths.update(each.file for each in entities if each.file and each.cls not in _FOLDERS)
        # A folder is laid out only on the way to a file.
        nameless = {f"{each.file}/" for each in entities if each.file and each.cls in _FOLDERS}
        for entity in layout(self._repository, paths | nameless, {}).entities:
            self._layout[entity.key] = entity
        self._each(entities, self._declare)
        for entity in self._layout.values():
            path = entity.values.get("path")
            known = Known(entity.key, entity.cls, path)
            self.directory.add(entity.qualified_name, known)
            if path in paths:
                self.directory.add(path, known)

    def connect(self, lines: list[Line]) -> None:
        self._each([line for line, _ in self._declared.values()], self._place)
        self._refuse_cycles()
        self._each([each for each in lines if isinstance(each, RelationshipLine)], self._link)
        self._each([each for each in lines if isinstance(each, UnresolvedLine)], self._unresolved)

    def _each(self, lines: list[L], take: Callable[[L], None]) -> None:
        for line in lines:
            try:
                take(line)
            except Fault as fault:
                if fault.args:
                    self._problems.append(Problem(*line.at, str(fault)))
                if isinstance(line, EntityLine):
                    self._broken.add(line.qualified_name or "")

    def _declare(self, line: EntityLine) -> None:
        self._vocabulary.check_class(line.cls)
        self._vocabulary.check_values(line.values, line.cls)
        family = self._vocabulary.family(line.cls)
        if "SourceFile" in family or line.cls in (*_FOLDERS, "Repository"):
            entity = self._of_layout(line)
        else:
            entity = self._of_name(line, "Symbol" in family)
        first, _ = self._declared.setdefault(entity.key, (line, entity))
        if first is not line and replace(line, at=first.at) != first:
            where = f"{first.at.path}, " * (first.at.path != line.at.path)
            raise Fault(
                f"{entity.qualified_name!r} is declared otherwise on {where}line {first.at.line}"
            )
        self._keys[first.at] = entity.key
        known = Known(entity.key, entity.cls, line.file)
        self.directory.add(line.qualified_name or entity.qualified_name, known)

    def _of_name(self, line: EntityLine, is_symbol: bool) -> Entity:
        if (name := line.qualified_name) is None:
            raise Fault("'qualified_name' is missing")
        if line.cls == "External":
            key = external_key(name)
        else:
            key = (
                symbol_key(line.file, name)
                if is_symbol and line.file
                else shared_key(line.cls, name)
            )
        return Entity(key, line.cls, line.name or _split(name)[1], name, "", dict(line.values))

    def _of_layout(self, line: EntityLine) -> Entity:
        if line.cls == "Repository":
            key = REPOSITORY
        elif line.file is None:
            raise Fault(f"a {line.cls} is named by its path, so 'file' is needed")
        else:
            key = f"directory:{line.file}" if line.cls in _FOLDERS else file_key(line.file)
        if line.parent or key not in self._layout:
            raise Fault(f"the place of a {line.cls} in the tree follows from its path")
        made = self._layout[key]
        if line.cls == "Module" != made.cls:
            raise Fault(f"a Module is a top-level folder, which {line.file!r} is not")
        cls = made.cls if line.cls in (*_FOLDERS, "SourceFile") else line.cls
        return replace(self._bare(made), cls=cls, values=self._bare(made).values | line.values)

    def _bare(self, entity: Entity) -> Entity:
        return replace(entity, values={k: v for k, v in entity.values.items() if k not in _COUNTED})

    def _place(self, line: EntityLine) -> None:
        entity = self._declared[self._keys[line.at]][1]
        if entity.key in self._layout:
            self._lay_out(entity, line.cls in _FOLDERS)
            return
        facts, family = self.facts[line.file or ""], self._vocabulary.family(line.cls)
        whole = self._whole(line)
        entity.parent = whole.key
        facts.entities.append(entity)
        if line.file and whole.file != line.file:
            entity.values["path"] = line.file
        lines = [line.values["line"]] if "line" in line.values else []
        if line.file and "Symbol" in family and "Parameter" not in family:
            facts.links.append(Link("DEFINES", file_key(line.file), entity.key, lines, "xref"))
        for (outer, inner), type_ in _HOLDS.items():
            if inner in family and outer in self._vocabulary.family(whole.cls):
                facts.links.append(Link(type_, whole.key, entity.key, lines, "xref"))

    def _lay_out(self, entity: Entity, with_folders: bool) -> None:
        facts = self.facts[""]
        facts.entities.append(entity)
        while with_folders and entity.key != REPOSITORY:
            facts.links.append(
                Link("CONTAINS", entity.parent, entity.key, [], "derived", "derived")
            )
            entity = self._bare(self._layout[entity.parent])
            if entity.key not in self._declared:
                facts.entities.append(entity)

    def _whole(self, line: EntityLine) -> Known:
        if line.parent:
            return self.directory.find(line.parent, line.file)
        is_symbol = "Symbol" in self._vocabulary.family(line.cls)
        around = [
            each
            for each in self.directory.named(_split(line.qualified_name or "")[0])
            if self._vocabulary.family(each.cls).isdisjoint(
                {"Script", "External", "Repository", *_FOLDERS}
            )
            and not (is_symbol and line.file and each.file != line.file)
        ]
        if len(around) == 1 and line.cls != "External":
            return around[0]
        return (
            self.directory.find(End(None, None, line.file))
            if line.file
            else Known(REPOSITORY, "Repository", None)
        )

    def _refuse_cycles(self) -> None:
        seen: dict[Key, Key] = {}  # From which each was first reached.
        for start in self._declared:
            key = start
            while key in self._declared and key not in seen:
                seen[key], key = start, self._declared[key][1].parent
            if seen.get(key) == start:
                line, entity = self._declared[key]
                cause = f"{entity.qualified_name!r} would be a part of itself"
                self._problems.append(Problem(*line.at, cause))

    def _link(self, line: RelationshipLine) -> None:
        type_, is_reversed = self._vocabulary.first_name(line.type)
        self._vocabulary.check_values(line.values)
        first, second = (line.end, line.start) if is_reversed else (line.start, line.end)
        start = self.directory.find(first, line.file)
        end = self.directory.find(second, line.file or start.file)
        family = self._vocabulary.family
        if type_ == "CALLS" and ("SourceFile" in family(start.cls)) != (
            "SourceFile" in family(end.cls)
        ):
            raise Fault("a file calls only files, and a symbol no file; top-level code is a Script")
        if type_ in _TARGETS and _TARGETS[type_] not in family(end.cls):
            raise Fault(f"{type_} leads to a {_TARGETS[type_]}, not to this {end.cls}")
        link = Link(
            type_, start.key, end.key, line.lines, line.source, line.confidence, line.values
        )
        self.facts[line.file or start.file or ""].links.append(link)

    def _unresolved(self, line: UnresolvedLine) -> None:
        caller = self.directory.find(line.caller)
        if caller.key not in self._declared or "Symbol" not in self._vocabulary.family(caller.cls):
            raise Fault("an unresolved call must be from a symbol that these facts declare")
        self.facts[caller.file or ""].unresolved.append(
            Unresolved(caller.key, line.name, line.line)
        )
