"""Turns sketches into summaries, for the files that a change reaches.

State, by key:
    orm           an `_Index`
    sketch:PATH   the file's sketch
    changes:PATH  what its models declare
    asked:PATH    the models and aliases that its uses were worked out from
    known:NAME    a model, or an alias
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, MutableMapping
from typing import Any

from msgspec import Struct, field, msgpack

from graphdb.code.facts import Key
from graphdb.code.sql.orm.alchemy import AlchemyModels
from graphdb.code.sql.orm.django import DjangoModels, contrib_model
from graphdb.code.sql.orm.models import Declared, Expression, File, Model, Registry
from graphdb.code.sql.orm.sketch import Sketch
from graphdb.code.sql.orm.usage import Usage
from graphdb.code.sql.state import put
from graphdb.code.sql.summary import Change, Summary

_SKETCH = msgpack.Decoder(Sketch)
_KNOWN = msgpack.Decoder(tuple[Model | None, list[Key]])


class _Index(Struct):
    declaring: dict[str, bytes] = field(default_factory=dict)  # A digest, by path.
    paths: set[str] = field(default_factory=set)


class ModelLinker:
    def __init__(self, state: MutableMapping[str, bytes], root: str) -> None:
        self._state = state
        self._root = root
        self._index = msgpack.decode(state.get("orm", b"\x80"), type=_Index)
        self._files: dict[str, File] = {}
        self._known: dict[str, tuple[Model | None, list[Key]]] = {}

    def link(self, sketches: Mapping[str, bytes]) -> dict[str, bytes]:
        state, index = self._state, self._index
        dirty = {path for path, data in sketches.items() if put(state, f"sketch:{path}", data)}
        before = dict(index.declaring)
        for path in dirty:
            index.declaring.pop(path, None)
            index.paths.discard(path)
            if sketches[path]:
                index.paths.add(path)
                if digest := _digest(self._file(path)):
                    index.declaring[path] = digest
        if index.declaring != before:
            dirty |= self._build({*before, *index.declaring}, dirty)
        if dirty:
            put(state, "orm", msgpack.encode(index, order="deterministic") if index.paths else b"")
        return {path: self._summary(path) for path in sorted(dirty)}

    def _file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(path, _SKETCH.decode(self._state[f"sketch:{path}"]))
        return self._files[path]

    def _build(self, declaring: set[str], dirty: set[str]) -> set[str]:
        """Returns the files whose tables have changed, and those that use a model that has."""
        state, registry = self._state, Registry()
        files = map(self._file, sorted(self._index.declaring))
        classes = {d.key: Declared(file, d) for file in files for d in file.declarations}
        django = DjangoModels(classes, registry, self._root).changes
        alchemy = AlchemyModels(classes, registry).changes
        reached = set()
        for path in declaring:
            changes = django[path] + alchemy[path]
            if put(state, f"changes:{path}", msgpack.encode(changes) if changes else b""):
                reached.add(path)
        names = {*registry.models, *registry.aliases} if classes else set()
        changed = set()
        for name in names.union(msgpack.decode(state.get("known", b"\x90"))):
            known = registry.models.get(name), registry.aliases.get(name, [])
            if put(state, f"known:{name}", msgpack.encode(known) if name in names else b""):
                changed.add(name)
        put(state, "known", msgpack.encode(sorted(names)) if names else b"")
        for path in self._index.paths - dirty if changed else ():
            if not changed.isdisjoint(msgpack.decode(state.get(f"asked:{path}", b"\x90"))):
                reached.add(path)
        return reached

    def _summary(self, path: str) -> bytes:
        asked: set[str] = set()

        def known(name: str) -> tuple[Model | None, list[Key]]:
            asked.add(name)
            if name not in self._known:
                data = self._state.get(f"known:{name}")
                self._known[name] = _KNOWN.decode(data) if data else (contrib_model(name), [])
            return self._known[name]

        summary = Summary()
        if path in self._index.paths:
            changes = self._state.get(f"changes:{path}", b"\x90")
            summary.changes = msgpack.decode(changes, type=list[Change])
            summary.uses = Usage(
                self._file(path), lambda n: known(n)[0], lambda n: known(n)[1]
            ).uses()
        put(self._state, f"asked:{path}", msgpack.encode(sorted(asked)) if asked else b"")
        return summary.encode()


def _digest(file: File) -> bytes:
    """Of its declarations. Their terms are the first, so editing a query leaves it the same."""
    declarations = file.declarations
    if not declarations:
        return b""
    parts = [part for d in declarations for part in (*d.attributes.values(), *d.meta.values())]
    last = max((max(part.value, part.annotated) for part in parts), default=0)
    terms: list[Any] = [(e.term, e.targets) for n in range(last + 1) for e in [Expression(file, n)]]
    data = msgpack.encode([declarations, terms, file.ancestors])
    return hashlib.blake2b(data, digest_size=16).digest()
