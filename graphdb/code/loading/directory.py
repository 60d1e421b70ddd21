"""The entities that facts can name: their own, and those that are in the repository already."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from graphdb import Project
from graphdb.code.facts import REPOSITORY, Key, external_key, file_key, shared_key, symbol_key
from graphdb.code.loading.lines import End, Fault
from graphdb.code.loading.vocabulary import Vocabulary
from graphdb.code.stored import Numbers, stored_key
from graphdb.errors import did_you_mean

_MOST_HINTS = 20  # Each compares a name with all the others.
_STORED = """UNWIND $names AS name
CALL (name) {
  MATCH (n {qualified_name: name}) RETURN n UNION MATCH (n:SourceFile {path: name}) RETURN n
}
WITH name, n WHERE n.stale IS NULL AND n._key IS NOT NULL AND n._producer <> $producer
  AND EXISTS { (n)-[:Parent*0..]->(:Repository {name: $repository}) }
RETURN name, n._key, labels(n)[0], n.qualified_name, n.path"""


class Known(NamedTuple):
    key: Key
    cls: str
    file: str | None


class Directory:
    def __init__(self, vocabulary: Vocabulary, broken: set[str]) -> None:
        self._vocabulary = vocabulary
        self._broken = broken
        self._by_name: dict[str, dict[Key, Known]] = {}
        self._hints = 0

    def add(self, name: str, known: Known) -> None:
        self._by_name.setdefault(name, {}).setdefault(known.key, known)

    def add_stored(self, db: Project, repository: str, producer: str, names: Iterable[str]) -> None:
        """What this producer supplied before doesn't count, since this run replaces that."""
        numbers = Numbers(repository)
        given = {"repository": repository, "producer": numbers.of_producer(producer)}
        for name, number, cls, own, path in db.query(_STORED, given | {"names": list(names)}):
            # Only its hash is stored, but roll-ups need the key that tells a symbol's file.
            guesses = symbol_key(path, own), file_key(path), shared_key(cls, own), external_key(own)
            guesses_too = f"directory:{path}", REPOSITORY
            key = next((k for k in (*guesses, *guesses_too) if numbers[k] == number), None)
            self.add(name, Known(key or stored_key(number), cls, path))

    def named(self, name: str) -> list[Known]:
        return list(self._by_name.get(name, {}).values())

    def find(self, end: End, near: str | None = None) -> Known:
        """Of several, it is the one in the file `near`."""
        name = end.qualified_name
        if name is None:
            return Known(file_key(end.file or ""), "SourceFile", end.file)
        if end.cls == "External":
            return Known(external_key(name), "External", None)
        found = [
            each
            for each in self.named(name)
            if end.file in (None, each.file)
            and (end.cls is None or end.cls in self._vocabulary.family(each.cls))
        ]
        if len(found) > 1:
            found = [each for each in found if each.cls != "External"]
            found = [each for each in found if near and each.file == near] or found
        if len(found) == 1:
            return found[0]
        if name in self._broken:
            raise Fault
        if found:
            listed = ", ".join(f"{e.cls}{f' in {e.file}' if e.file else ''}" for e in found[:5])
            raise Fault(
                f"{name!r} is ambiguous ({listed}); "
                'give an object with its "qualified_name" and its "class" or "file"'
            )
        where = f"in {end.file}" if end.file else "in these facts or in the repository"
        raise Fault(f"there is no {end.cls or 'entity'} {name!r:.200} {where}{self._hint(name)}")

    def _hint(self, name: str) -> str:
        self._hints += 1
        if self._hints > _MOST_HINTS or name in self._by_name:
            return ""
        return did_you_mean(name, (each for each in self._by_name if each[:2] == name[:2]))
