"""Telling which of the entities that a run lost have become which of those that it made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from graphdb.code import staleness, writes
from graphdb.code.discovery import FileTree
from graphdb.code.facts import STATEMENTS
from graphdb.code.history import archiving, chunks, records, similarity
from graphdb.code.history.similarity import THRESHOLD, Piece
from graphdb.code.reports import Rename
from graphdb.code.sheets import SYMBOLS
from graphdb.code.writer import Writer
from graphdb.errors import StorageError

_FILES = ("SourceFile", "IncludeFile")
_FOLDERS = ("Directory", "Module")
_BY_TEXT = (*_FILES, "Class", "Function", "Method", "Variable")  # Wholes before their members.
_KINDS = SYMBOLS.union(_FILES, _FOLDERS, STATEMENTS)
_LONGEST_LINE = 1000  # On average. The lines of minified code are not any one symbol's.


class _Entity(NamedTuple):
    cls: str
    name: str
    qualified_name: str
    path: str
    parent: int | None
    span: tuple[int, int]


class _Side:
    """The entities that vanished, or those that appeared, by nref."""

    def __init__(self, writer: Writer, nrefs: Collection[int]) -> None:
        rows = records.query(
            writer.db,
            "UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref OPTIONAL MATCH (n)-[:Parent]->(p) "
            "RETURN nref, labels(n)[0], n.name, n.qualified_name, resolve(n, 'path'), id(p), "
            "n {.line, .end_line} ORDER BY n.qualified_name, nref",
            nrefs=list(nrefs),
        )
        self.entities = {
            nref: _Entity(cls, str(name), str(full), str(path), parent, records.span(lines))
            for nref, cls, name, full, path, parent, lines in rows
        }
        self.parts: dict[int | None, list[int]] = {}
        for nref, entity in self.entities.items():
            self.parts.setdefault(entity.parent, []).append(nref)
        self.taken: set[int] = set()
        self.contents: dict[str, bytes] = {}
        self._starts: dict[str, list[int]] = {}

    def free(self, cls: str) -> list[int]:
        return [n for n, each in self.entities.items() if each.cls == cls and n not in self.taken]

    def paths(self) -> set[str]:
        return {each.path for each in self.entities.values() if each.cls in _BY_TEXT}

    def members(self, whole: int) -> dict[tuple[str, str], int]:
        """By class and name, without namesakes."""
        found: dict[tuple[str, str], list[int]] = {}
        for nref in self.parts.get(whole, ()):
            cls, name, *_ = self.entities[nref]
            # A script is named after its file, and an entry after its function's header.
            if cls == "Script" or (cls in STATEMENTS and name.startswith("entry#")):
                found.setdefault((cls, ""), []).append(nref)
            found.setdefault((cls, name), []).append(nref)
        return {key: nrefs[0] for key, nrefs in found.items() if len(nrefs) == 1}

    def piece(self, nref: int, places: dict[int, int]) -> Piece:
        entity = self.entities[nref]
        text = self.contents.get(entity.path, b"")
        if entity.cls not in _FILES:
            if entity.path not in self._starts:
                self._starts[entity.path] = [0, *accumulate(map(len, text.splitlines(True)))]
            starts, (first, last) = self._starts[entity.path], entity.span
            start, end = (starts[min(max(at, 0), len(starts) - 1)] for at in (first - 1, last))
            text = text[start:end] if end - start <= _LONGEST_LINE * (last - first + 1) else b""
        return Piece(nref, entity.name, places.get(entity.parent or 0, entity.parent), text)


def settle(writer: Writer, tree: FileTree, sync_id: int) -> list[Rename]:
    """Find and carry out the renames. The history must still be that of the run before."""
    lost = {node.nref: node.labels[0] for node in writer.lost if node.labels}
    kinds = _KINDS.intersection(lost.values())
    if not kinds.intersection(writer.made.values(), _BY_TEXT):
        return []
    kinds = kinds.union(_FOLDERS)  # A module may become a directory, or the reverse.
    db, repository = writer.db, writer.numbers.repository
    old, new = (
        _Side(writer, [nref for nref, cls in side.items() if cls in kinds])
        for side in (lost, writer.made)
    )
    with suppress(StorageError):  # A history that users have spoilt doesn't stop a run.
        for version in records.versions_at(db, repository, old.paths(), sync_id):
            with suppress(StorageError):
                old.contents[version.file_path] = chunks.read(db, version)
    new.contents = {path: tree.read(path) or b"" for path in new.paths()}
    matching = _Matching(old, new)
    if not matching.successors:
        return []
    callers = {
        (each.cls, each.qualified_name, each.path): each.callers
        for each in staleness.report(db, writer.producer)
    }
    renames, notes = [], {}
    for nref, successor in matching.successors.items():
        before, after = old.entities[nref], new.entities[successor]
        if before.cls in STATEMENTS:
            continue
        notes[nref] = {"path": before.path, "renamed_to": after.qualified_name, "sync_id": sync_id}
        if before.cls not in ("Parameter", "Script"):
            names = before.qualified_name, after.qualified_name
            score = round(matching.scores[nref], 3)
            left = callers.get((before.cls, before.qualified_name, before.path), [])
            renames.append(Rename(before.cls, *names, before.path, after.path, score, left))
    archiving.hand_over(writer, matching.successors, notes)
    spent = [
        n for n, each in old.entities.items() if each.cls in STATEMENTS and each.parent in notes
    ]
    writes.delete_nodes(db, spent)
    writer.stats["nodes_updated"] -= len(spent)
    writer.stats["nodes_deleted"] += len(spent)
    return sorted(renames, key=lambda each: (each.old_path, each.old_name, each.cls))


class _Matching:
    """`successors` and `scores` are by the old nref."""

    def __init__(self, old: _Side, new: _Side) -> None:
        self._old, self._new = old, new
        self.successors: dict[int, int] = {}
        self.scores: dict[int, float] = {}
        for cls in _BY_TEXT:
            self._by_text(cls)
            if cls == _FILES[-1]:
                self._folders()

    def _by_text(self, cls: str) -> None:
        old, new = self._old, self._new
        if (before := old.free(cls)) and (after := new.free(cls)):
            found = similarity.pairs(
                [old.piece(nref, self.successors) for nref in before],
                [new.piece(nref, {}) for nref in after],
            )
            # The outermost first, as its members go with it.
            for a, b, score in sorted(found, key=lambda p: old.entities[p[0]].qualified_name):
                self._pair(a, b, score)

    def _folders(self) -> None:
        """A folder goes where its contents went, if the two are alike in what they hold."""
        old, new = self._old, self._new
        folders = [nref for cls in _FOLDERS for nref in old.free(cls)]
        for nref in sorted(folders, key=lambda nref: -old.entities[nref].path.count("/")):
            parts = old.parts.get(nref, [])
            homes = [new.entities[self.successors[p]].parent for p in parts if p in old.taken]
            for home, moved in Counter(homes).most_common(1):
                whole = new.entities.get(home or 0)
                if home and whole and whole.cls in _FOLDERS:
                    shared = moved + len(self._namesakes(nref, home))
                    if (score := 2 * shared / (len(parts) + len(new.parts[home]))) >= THRESHOLD:
                        self._pair(nref, home, score)

    def _pair(self, before: int, after: int, score: float) -> None:
        """Their members of the same name follow, however those have changed."""
        old, new, waiting = self._old, self._new, [(before, after, score)]
        while waiting:
            before, after, score = waiting.pop()
            if before in old.taken or after in new.taken:
                continue
            self.successors[before], self.scores[before] = after, score
            old.taken.add(before)
            new.taken.add(after)
            for a, b in self._namesakes(before, after):
                if old.entities[a].cls in _BY_TEXT:
                    waiting.append(
                        (a, b, similarity.similarity(old.piece(a, {}), new.piece(b, {})))
                    )
                else:
                    waiting.append((a, b, score))

    def _namesakes(self, before: int, after: int) -> list[tuple[int, int]]:
        old, new = self._old.members(before), self._new.members(after)
        return [
            (nref, new[key])
            for key, nref in old.items()
            if key in new and nref not in self._old.taken and new[key] not in self._new.taken
        ]
