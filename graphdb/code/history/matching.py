"""Pairing the code that a run lost with the code that it made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from itertools import accumulate
from typing import NamedTuple

from graphdb.code.facts import STATEMENTS
from graphdb.code.history import records, similarity
from graphdb.code.history.similarity import THRESHOLD, Piece
from graphdb.code.writer import Writer

FILES = ("SourceFile", "IncludeFile")
FOLDERS = ("Directory", "Module")
BY_TEXT = (*FILES, "Class", "Function", "Method", "Variable")  # Wholes before their members.
_LONGEST_LINE = 1000  # On average. The lines of minified code are not any one symbol's.

Spell = Callable[[bytes], bytes]


class Entity(NamedTuple):
    cls: str
    name: str
    qualified_name: str
    path: str
    parent: int | None
    span: tuple[int, int]


class Side:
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
            nref: Entity(cls, str(name), str(full), str(path), parent, records.span(lines))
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
        return {each.path for each in self.entities.values() if each.cls in BY_TEXT}

    def members(self, whole: int) -> dict[tuple[str, str], int]:
        """By class and name, without namesakes."""
        found: dict[tuple[str, str], list[int]] = {}
        for nref in self.parts.get(whole, ()):
            cls, name, full, *_ = self.entities[nref]
            if cls in ("Component", "Field"):  # Their qualified names tell namesakes apart.
                own = full.removeprefix(self.entities[whole].qualified_name)
                name = name if own == full else own
            # A script is named after its file, and an entry after its function's header.
            if cls == "Script" or (cls in STATEMENTS and name.startswith("entry#")):
                found.setdefault((cls, ""), []).append(nref)
            found.setdefault((cls, name), []).append(nref)
        return {key: nrefs[0] for key, nrefs in found.items() if len(nrefs) == 1}

    def piece(self, nref: int, places: dict[int, int], spell: Spell = bytes) -> Piece:
        entity = self.entities[nref]
        place = places.get(entity.parent or 0, entity.parent)
        name = spell(entity.name.encode()).decode()
        return Piece(nref, name, place, spell(self.text(nref)))

    def text(self, nref: int) -> bytes:
        entity = self.entities[nref]
        text = self.contents.get(entity.path, b"")
        if entity.cls not in FILES:
            if entity.path not in self._starts:
                self._starts[entity.path] = [0, *accumulate(map(len, text.splitlines(True)))]
            starts, (first, last) = self._starts[entity.path], entity.span
            start, end = (starts[min(max(at, 0), len(starts) - 1)] for at in (first - 1, last))
            text = text[start:end] if end - start <= _LONGEST_LINE * (last - first + 1) else b""
        return text


class Matching:
    """`successors` and `scores` are by the old nref."""

    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.successors: dict[int, int] = {}
        self.scores: dict[int, float] = {}
        for cls in BY_TEXT:
            self.by_text(cls)
            if cls == FILES[-1]:
                self._folders()

    def by_text(self, cls: str, spell: Spell = bytes) -> None:
        old, new = self.old, self.new
        if (before := old.free(cls)) and (after := new.free(cls)):
            found = similarity.pairs(
                [old.piece(nref, self.successors, spell) for nref in before],
                [new.piece(nref, {}, spell) for nref in after],
            )
            # The outermost first, as its members go with it.
            for a, b, score in sorted(found, key=lambda p: old.entities[p[0]].qualified_name):
                self.pair(a, b, score)

    def _folders(self) -> None:
        """A folder goes where its contents went, if the two are alike in what they hold."""
        old, new = self.old, self.new
        folders = [nref for cls in FOLDERS for nref in old.free(cls)]
        for nref in sorted(folders, key=lambda nref: -old.entities[nref].path.count("/")):
            parts = old.parts.get(nref, [])
            homes = [new.entities[self.successors[p]].parent for p in parts if p in old.taken]
            for home, moved in Counter(homes).most_common(1):
                whole = new.entities.get(home or 0)
                if home and whole and whole.cls in FOLDERS:
                    shared = moved + len(self._namesakes(nref, home))
                    if (score := 2 * shared / (len(parts) + len(new.parts[home]))) >= THRESHOLD:
                        self.pair(nref, home, score)

    def pair(self, before: int, after: int, score: float) -> None:
        """Their members of the same name follow, however those have changed."""
        old, new, waiting = self.old, self.new, [(before, after, score)]
        while waiting:
            before, after, score = waiting.pop()
            if before in old.taken or after in new.taken:
                continue
            self.successors[before], self.scores[before] = after, score
            old.taken.add(before)
            new.taken.add(after)
            for a, b in self._namesakes(before, after):
                if old.entities[a].cls in BY_TEXT:
                    waiting.append(
                        (a, b, similarity.similarity(old.piece(a, {}), new.piece(b, {})))
                    )
                else:
                    waiting.append((a, b, score))

    def _namesakes(self, before: int, after: int) -> list[tuple[int, int]]:
        old, new = self.old.members(before), self.new.members(after)
        return [
            (nref, new[key])
            for key, nref in old.items()
            if key in new and nref not in self.old.taken and new[key] not in self.new.taken
        ]
