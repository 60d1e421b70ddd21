"""The entities that can be found, and what is read of each."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from graphdb.code.answers.question import within
from graphdb.code.answers.scope import Scope
from graphdb.code.facts import PROSE

FILES = frozenset({"SourceFile", "IncludeFile"})
FINDABLE = (
    "(n:Function OR n:Class OR n:Variable OR n:Script OR n:SourceFile OR n:Table OR n:Field "
    "OR n:Screen OR n:Endpoint OR n:DataModel OR n:Requirement) AND n.stale IS NULL"
)
IN_SCOPE = f"{FINDABLE} AND {within('n')}"
PROSE_OF_N = f"[{', '.join(f'n.{each}' for each in PROSE)}]"

_ENTITIES = f"""UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref AND {IN_SCOPE}
OPTIONAL MATCH (n)-[:Parent*0..]->(file:SourceFile)
RETURN nref, id(file), labels(n)[0], n.name, n.qualified_name, n.signature,
  {PROSE_OF_N}, n.line, n.end_line"""
_FILES = """UNWIND $nrefs AS nref MATCH (file) WHERE id(file) = nref
OPTIONAL MATCH (file)-[:Parent*]->(r:Repository)
RETURN nref, r.name, r.root, file.path, file.language, file.content_hash"""


class File(NamedTuple):
    repository: str
    root: str
    path: str
    language: str
    content_hash: str


class Entity(NamedTuple):
    nref: int
    file: File | None
    kind: str
    name: str
    qualified_name: str
    signature: str
    docstring: str
    line: int | None
    end_line: int | None


class Entities:
    """Reads each once. Types are checked, as users may have put any value anywhere."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.has_several_repositories = scope.repository is None and len(scope.repositories) > 1
        self._known: dict[int, Entity | None] = {}
        self._files: dict[int, File] = {}

    def __getitem__(self, nref: int) -> Entity:
        entity = self._known[nref]
        assert entity is not None
        return entity

    def files(self, nrefs: Iterable[int]) -> dict[int, File]:
        nrefs = list(nrefs)
        new = sorted({*nrefs} - self._files.keys())
        for nref, *values in self.scope.query(_FILES, nrefs=new):
            self._files[nref] = File(*map(text_of, values))
        return {nref: self._files[nref] for nref in nrefs}

    def read(self, nrefs: Iterable[int]) -> list[Entity]:
        """Those of them that are findable, live and in scope."""
        nrefs = list(dict.fromkeys(nrefs))
        if new := [nref for nref in nrefs if nref not in self._known]:
            self._known.update(dict.fromkeys(new))
            rows = self.scope.query(_ENTITIES, nrefs=new)
            files = self.files(row[1] for row in rows if row[1] is not None)
            for nref, file, *texts, line, end_line in rows:
                kind, name, qualified_name, signature, docstring = map(text_of, texts)
                self._known[nref] = Entity(
                    *(nref, files.get(file), kind, name, qualified_name),
                    *(signature, docstring, _line(line), _line(end_line)),
                )
        return [entity for nref in nrefs if (entity := self._known[nref])]


def text_of(value: object) -> str:
    """A list gives a line for each of its texts."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


def _line(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
