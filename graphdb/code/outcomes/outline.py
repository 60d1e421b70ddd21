"""The part of a repository's graph that tests are traced through, in memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct, field

from graphdb import Project
from graphdb.code.facts import REPOSITORY
from graphdb.code.history import chunks, records
from graphdb.code.history.records import query
from graphdb.code.stored import Numbers
from graphdb.errors import StorageError

_NODES = """
MATCH (:Repository {_key: $key})-[:Child*]->(n:Symbol|SourceFile|Screen|Endpoint)
WHERE n.stale IS NULL AND (NOT n:Parameter OR n.path ENDS WITH '.py')
MATCH (n)-[:Parent]->(whole)
RETURN id(n), CASE WHEN n:SourceFile THEN 'SourceFile' ELSE labels(n)[0] END, n.name,
  n.qualified_name, n.path, id(whole), n.signature, n.decorators, n.platform, n.line
"""
_EDGES = """
UNWIND $nrefs AS nref
MATCH (a)-[r:CALLS|REFERENCES|INHERITS|CALLS_ENDPOINT|SERVES|DRAWS|NAVIGATES_TO]->(b)
WHERE id(a) = nref
RETURN nref, type(r), id(b), r.confidence = 'regex', CASE WHEN a:Script THEN r.lines END
"""


class Use(NamedTuple):
    target: Item
    is_guess: bool
    lines: list[int]  # Only of a script's.


class Item(Struct, eq=False, repr_omit_defaults=True):
    """A symbol, file, screen or endpoint."""

    nref: int
    cls: str
    name: str
    qualified_name: str
    path: str
    header: str  # Its decorators and signature.
    platform: str
    line: int
    whole: Item | None = None
    parts: list[Item] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    bases: list[Item] = field(default_factory=list)
    code: list[Item] = field(default_factory=list)  # What draws a screen, or serves an endpoint.
    screens: list[Item] = field(default_factory=list)  # That it draws, or that a screen leads to.

    def __repr__(self) -> str:
        return f"<{self.cls} {self.qualified_name}>"

    def outwards(self) -> Iterator[Item]:
        """Itself, and what it is in, as far as its file."""
        item: Item | None = self
        while item:
            yield item
            item = item.whole

    def lineage(self) -> list[Item]:
        """A class and its bases, the nearest first."""
        found = [self]
        for each in found:
            found += [base for base in each.bases if base not in found]
        return found


class Former(NamedTuple):
    """What a renamed entity was."""

    name: str
    qualified_name: str
    path: str
    item: Item


class Outline:
    def __init__(self, db: Project, repository: str) -> None:
        self._db, self._repository = db, repository
        self.items: dict[int, Item] = {}
        items = self.items
        rows = list(query(db, _NODES, key=Numbers(repository)[REPOSITORY]))
        rows.sort(key=lambda row: (str(row[3]), str(row[4]), row[1]))
        for nref, cls, name, full, path, _, signature, decorators, platform, line in rows:
            marks = [f"@{each}" for each in decorators] if isinstance(decorators, list) else []
            header = " ".join([*marks, str(signature or "")])
            texts = str(name), str(full), str(path or ""), header, str(platform or "")
            items[int(nref)] = Item(int(nref), cls, *texts, line if type(line) is int else 0)
        for nref, _, _, _, _, parent, *_ in rows:
            if whole := items.get(parent):
                items[nref].whole = whole
                whole.parts.append(items[nref])
        starts = [n for n, each in items.items() if each.cls not in ("SourceFile", "Parameter")]
        for start, type_, end, is_guess, lines in query(db, _EDGES, nrefs=starts):
            if (target := items.get(end)) and target.cls not in ("SourceFile", "Parameter"):
                source = items[start]
                if type_ in ("DRAWS", "SERVES"):
                    target.code.append(source)
                if type_ in ("DRAWS", "NAVIGATES_TO"):
                    source.screens.append(target)
                elif type_ == "INHERITS":
                    source.bases.append(target)
                elif type_ != "SERVES" and target.cls != "Script":
                    source.uses.append(Use(target, bool(is_guess), lines or []))

    def of_class(self, *classes: str) -> list[Item]:
        return [each for each in self.items.values() if each.cls in classes]

    def formers(self, *classes: str) -> list[Former]:
        """Each with what it is now, after any number of renames."""
        now: dict[str, Item | None] = {}
        for each in self.of_class(*classes):
            now[each.qualified_name] = None if each.qualified_name in now else each
        found = []
        for name, full, path, successor in query(
            self._db,
            "MATCH (a:ArchivedEntity {repository: $repository}) WHERE a.former_class IN $classes "
            "RETURN a.name, a.qualified_name, a.path, a.renamed_to ORDER BY a.sync_id DESC",
            repository=self._repository,
            classes=list(classes),
        ):
            if item := now.get(str(successor)):
                now.setdefault(str(full), item)
                found.append(Former(str(name), str(full), str(path), item))
        return found

    def texts(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Files as the last run saw them."""
        db = self._db
        with suppress(StorageError):
            last = records.unused_sync_id(db)
            for version in records.versions_at(db, self._repository, paths, last):
                with suppress(StorageError):
                    yield version.file_path, chunks.read(db, version).decode(errors="replace")
