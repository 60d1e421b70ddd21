"""Links the files that a change reaches, and no others.

The schema is built again only when a file's declarations change. All else goes by a table's name
in lower case: what was known under a name is compared with what is now, and the files that hold or
use a part that differs are linked again.

State, by key:
    index           an `_Index`
    model:PATH      the summary of a file's models and their use
    names:PATH      the names that a file uses
    declared:NAME   the `Namesakes` of the schema
    users:NAME      the claims on them, by path
"""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field, msgpack

from graphdb.code.analysis import Linking
from graphdb.code.facts import REPOSITORY, Entity, Facts
from graphdb.code.layout import language_of
from graphdb.code.sql.access import Claim, Resolver, add_undeclared, claims_of
from graphdb.code.sql.catalog import Catalog
from graphdb.code.sql.schema import Namesakes, Piece, database_key, pieces
from graphdb.code.sql.state import put
from graphdb.code.sql.summary import Change, Summary, decode

_NAMESAKES = msgpack.Decoder(Namesakes)
_USERS = msgpack.Decoder(dict[str, list[Claim]])


class _Index(Struct):
    default: str = ""  # The database of the files that name none.
    digests: dict[str, bytes] = field(default_factory=dict)  # Of each file's declarations.
    named: dict[str, list[str]] = field(default_factory=dict)  # The databases that each names.
    declared: list[str] = field(default_factory=list)
    held: dict[str, list[str]] = field(default_factory=dict)  # Names that a file has parts of.
    counts: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)
    """Of entities, by database, then path, then class."""

    def databases(self) -> dict[str, str]:
        names = [name for path in sorted(self.named) for name in self.named[path]]
        return {name.lower(): name for name in reversed(names)}


class _View:
    """What is known under one name."""

    def __init__(
        self, declared: bytes, users: bytes, default: str, databases: dict[str, str]
    ) -> None:
        self.namesakes = _NAMESAKES.decode(declared) if declared else Namesakes()
        self.users = _USERS.decode(users) if users else {}
        add_undeclared(self.namesakes, self.users, default, databases)
        self.pieces: dict[str, list[Piece]] = {}
        for piece in pieces(self.namesakes):
            self.pieces.setdefault(piece[0], []).append(piece)

    def shape(self) -> object:
        """All that the links of its users depend on."""
        tables = self.namesakes.tables
        fields = [{part.name for part in table.fields.values()} for table in tables]
        return self.namesakes.former, [(table.name, table.declared) for table in tables], fields

    def counts(self) -> Counter[tuple[str, str, str]]:
        found: Counter[tuple[str, str, str]] = Counter()
        for each in self.namesakes.sequences:
            found[each.name.database, each.path, "Sequence"] += 1
        for each in self.namesakes.tables:
            found[each.name.database, each.path, "Table"] += 1
            found[each.name.database, each.path, "Field"] += len(each.fields)
        return found


class Linker:
    def __init__(self, job: Linking) -> None:
        self._job = job
        self._state = job.state
        self._index = msgpack.decode(job.state.get("index", b"\x80"), type=_Index)
        self._databases = self._index.databases()
        self._summaries: dict[str, tuple[Summary, Summary]] = {}
        self._views: dict[str, _View] = {}
        self._pending: dict[str, bytes] = {}  # Held back while the old is compared with the new.

    def link(self, models: Mapping[str, bytes]) -> dict[str, Facts]:
        job, index = self._job, self._index
        changed = {*job.changed, *job.removed}
        for path, data in models.items():
            if put(self._state, f"model:{path}", data):
                changed.add(path)
        if not changed:
            return {}
        before = self._database_entities()
        old = index.default, self._databases
        rebuild = [self._note_declarations(path) for path in sorted(changed)]
        self._databases = index.databases()
        only = list(self._databases.values())
        index.default = only[0] if len(only) == 1 else job.tree.name
        names = self._note_uses(changed)
        if (index.default, self._databases) != old:  # Any name may now mean something else.
            rebuild.append(True)
            kinds = ("declared:", "users:")
            names |= {key.partition(":")[2] for key in self._state if key.startswith(kinds)}
        if any(rebuild):
            names |= self._build()
        dirty = changed.union(*(self._compare(name, *old) for name in sorted(names)))
        after = self._database_entities()
        dirty |= {p for p in before.keys() | after.keys() if before.get(p) != after.get(p)}
        for key, data in self._pending.items():
            put(self._state, key, data)
        put(self._state, "index", msgpack.encode(index))

        resolver = Resolver(lambda name: self._view(name).namesakes, index.default)
        found = {}
        for path in sorted(dirty):
            facts = found[path] = Facts(after.get(path, []))
            for name in sorted(index.held.get(path, ())):
                for _, entity, link in self._view(name).pieces[path]:
                    facts.entities += [entity] if entity else []
                    facts.links.append(link)
            for summary in self._read(path):
                facts.links += resolver.links(path, summary.uses)
            job.tick()
        return {path: facts for path, facts in found.items() if path in job.tree.paths}

    def _get(self, key: str) -> bytes:
        return self._pending[key] if key in self._pending else self._state.get(key, b"")

    def _read(self, path: str) -> tuple[Summary, Summary]:
        """What its SQL says, and what its models do."""
        if path not in self._summaries:
            own, derived = self._job.summaries.get(path, b""), self._get(f"model:{path}")
            self._summaries[path] = decode(own), decode(derived)
        return self._summaries[path]

    def _view(self, name: str) -> _View:
        if name not in self._views:
            known = self._get(f"declared:{name}"), self._get(f"users:{name}")
            self._views[name] = _View(*known, self._index.default, self._databases)
        return self._views[name]

    def _note_declarations(self, path: str) -> bool:
        """Returns whether they have changed."""
        own, derived = self._read(path)
        digest = b""
        if own.changes or derived.changes:
            digest = hashlib.blake2b(msgpack.encode([own.changes, derived.changes])).digest()[:16]
        _set(self._index.named, path, own.databases)
        was = self._index.digests.get(path, b"")
        _set(self._index.digests, path, digest)
        return digest != was

    def _note_uses(self, paths: set[str]) -> set[str]:
        """Returns the names whose users or claims have changed."""
        updates: dict[str, dict[str, list[Claim] | None]] = defaultdict(dict)
        for path in paths:
            claims = claims_of([use for summary in self._read(path) for use in summary.uses])
            was = self._get(f"names:{path}")
            for name in {*claims, *(msgpack.decode(was) if was else ())}:
                updates[name][path] = claims.get(name)
            self._pending[f"names:{path}"] = msgpack.encode(sorted(claims)) if claims else b""
        names = set()
        for name, update in updates.items():
            was = self._get(f"users:{name}")
            users = (_USERS.decode(was) if was else {}) | update
            kept = {path: users[path] for path in sorted(users) if users[path] is not None}
            if (data := msgpack.encode(kept) if kept else b"") != was:
                self._pending[f"users:{name}"] = data
                names.add(name)
        return names

    def _build(self) -> set[str]:
        """Returns the names under which the schema has changed."""
        index = self._index
        scripts: dict[str, list[Change]] = {}
        strings: dict[str, list[Change]] = {}
        models = {}
        for path in index.digests:
            own, derived = self._read(path)
            language = language_of(path)
            (scripts if language and language.name == "sql" else strings)[path] = own.changes
            models[path] = derived.changes
        schema = Catalog(index.default, self._databases).build(scripts, models, strings)
        names = set()
        for name in {*index.declared, *schema}:
            data = msgpack.encode(schema[name]) if name in schema else b""
            if data != self._get(f"declared:{name}"):
                self._pending[f"declared:{name}"] = data
                names.add(name)
        index.declared = sorted(schema)
        return names

    def _compare(self, name: str, default: str, databases: dict[str, str]) -> set[str]:
        """Returns the files that the change under a name reaches, and brings the index up to it."""
        index, state = self._index, self._state
        known = state.get(f"declared:{name}", b""), state.get(f"users:{name}", b"")
        old, new = _View(*known, default, databases), self._view(name)
        dirty = {p for p in {*old.pieces, *new.pieces} if old.pieces.get(p) != new.pieces.get(p)}
        for path in old.pieces.keys() - new.pieces.keys():
            _set(index.held, path, [each for each in index.held[path] if each != name])
        for path in new.pieces.keys() - old.pieces.keys():
            index.held.setdefault(path, []).append(name)
        counts = new.counts()
        counts.subtract(old.counts())
        for (database, path, cls), more in counts.items():
            files = index.counts.setdefault(database, {})
            classes = files.setdefault(path, {})
            _set(classes, cls, classes.get(cls, 0) + more)
            _set(files, path, classes)
            _set(index.counts, database, files)
        if old.shape() != new.shape() or default != index.default:
            dirty.update(new.users)
        return dirty

    def _database_entities(self) -> dict[str, list[Entity]]:
        """Each belongs to the first file that names it, or has something in it."""
        index = self._index
        paths = {name: set(files) for name, files in index.counts.items()}
        for path, names in index.named.items():
            for name in names:
                paths.setdefault(self._databases[name.lower()], set()).add(path)
        found: dict[str, list[Entity]] = {}
        for name in sorted(paths):
            counts = index.counts.get(name, {}).values()
            values = {
                f"{cls.lower()}_count": sum(each.get(cls, 0) for each in counts)
                for cls in ("Table", "Field")
            }
            entity = Entity(database_key(name), "Database", name, name, REPOSITORY, values)
            found.setdefault(min(paths[name]), []).append(entity)
        return found


def _set(mapping: dict[str, Any], key: str, value: object) -> None:
    """An empty value is not kept."""
    if value:
        mapping[key] = value
    else:
        mapping.pop(key, None)
