"""Each file's facts from run to run, and what their changes may affect in the graph."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from typing import TypeVar

from msgspec import Struct, msgpack

from graphdb.code.cache import Cache
from graphdb.code.facts import EXTERNAL, Facts, Key, Problem
from graphdb.code.layout import layout
from graphdb.code.parsing import digest, problem_of
from graphdb.code.sheets import Sheet, Totals, external, included, merged, sheet_of, totals_of
from graphdb.code.stored import Numbers

K = TypeVar("K")
V = TypeVar("V")

PARSED = ""  # The part of a file's facts that parsing gives. Each analyzer's `link` gives another.
_LAYOUT = "/"  # No file has this path.

_decode_facts = msgpack.Decoder(Facts).decode
_decode_parts = msgpack.Decoder(dict[str, bytes]).decode
_NOTHING = msgpack.encode(Facts())


class _Entry(Struct, array_like=True, gc=False):
    """Enough of a sheet to tell whether it must be read. The keys are packed numbers."""

    declared: bytes  # Without externals, which many files declare alike.
    externals: bytes
    starts: bytes  # Of relationships, where another file declares them.
    used: bytes  # Ends and parents that other files declare.
    included: list[Key]
    totals: Totals
    problems: list[Problem]


class Ledger:
    def __init__(self, cache: Cache, numbers: Numbers) -> None:
        self._stored, self._meta = cache.shelf("facts"), cache.shelf("ledger")
        self._numbers = numbers
        self._entries: dict[str, _Entry] = {}
        if data := self._meta.get("entries"):
            self._entries = msgpack.decode(data, type=dict[str, _Entry])
        self._before: dict[str, dict[str, bytes]] = {}  # The parts of the files that are touched.
        self._after: dict[str, dict[str, bytes]] = {}
        self._decoded: dict[tuple[str, str], Facts] = {}
        self._sheets: dict[str, Sheet] = {}
        self._is_fresh = not self._entries
        self.changed: set[str] = set()  # The files whose facts `settle` has found changed.

    def put(self, path: str, part: str, facts: Facts | bytes | None) -> None:
        """None removes the part."""
        if path not in self._after:
            self._before[path] = {} if self._is_fresh else self._parts(path)
            self._after[path] = dict(self._before[path])
        self._decoded.pop((path, part), None)
        if isinstance(facts, Facts):
            try:
                encoded = msgpack.encode(facts)
                self._decoded[path, part] = facts
            except (TypeError, ValueError, OverflowError) as error:
                encoded = msgpack.encode(Facts(problems=[problem_of(path, error)]))
            facts = encoded
        if facts is None or facts == _NOTHING:
            self._after[path].pop(part, None)
        else:
            self._after[path][part] = facts

    def put_parsed(self, path: str, facts: bytes) -> None:
        """It is decoded now, while this process only waits for the workers."""
        self.put(path, PARSED, facts)
        self._decoded[path, PARSED] = decoded = _decode_facts(facts)
        for entity in decoded.entities:
            self._numbers[entity.key]

    def remove_everywhere(self, part: str) -> None:
        for path in {*self._entries, *self._after}:
            self.put(path, part, None)

    def is_touched(self) -> bool:
        """Whether any facts differ from those of the last run. To be asked before `settle`."""
        return self._after != self._before

    def facts(self, path: str, *, without: str) -> Facts:
        """What a file has so far, less one part. They are the ledger's own: don't change them."""
        parts = self._after[path] if path in self._after else self._parts(path)
        return _joined(path, {p: parts[p] for p in parts if p != without}, self._decoded)

    def settle(self, repository: str, paths: Collection[str]) -> set[Key] | None:
        """Take in the changes, and return the entities that they may affect; None for all."""
        scope: set[Key] = set()
        flipped: set[Key] = set()  # Those that may have come or gone.
        self._take_in(scope, flipped)
        usage = Counter(key for entry in self._entries.values() for key in entry.included)
        shape = digest(msgpack.encode([sorted(paths), sorted(usage.items())])).encode()
        if self._meta.get("shape") != shape:
            self._meta["shape"] = shape
            self.put(_LAYOUT, PARSED, layout(repository, paths, usage))
            self._take_in(scope, flipped)
        self._meta["entries"] = msgpack.encode(self._entries)
        if self._is_fresh:
            return None

        # What leads to nothing is looked at in every run, so that it is always reported.
        declared = _union(entry.declared for entry in self._entries.values())
        doubtful = _union(entry.used for entry in self._entries.values()) - declared
        doubtful.update(self._numbers[key] for key in flipped if not key.startswith(EXTERNAL))
        for path, entry in self._entries.items() if doubtful else ():
            if not doubtful.isdisjoint(_unpacked(entry.used)):
                sheet = self._sheet(path)
                keys = {key for key in sheet.undeclared() if self._numbers[key] in doubtful}
                scope.update(start for _, start, end in sheet.edges if start in keys or end in keys)
                scope.update(key for key, entity in sheet.nodes.items() if entity.parent in keys)
        return scope

    def sheet(self, scope: set[Key] | None) -> Sheet:
        """What the graph should hold of these entities, or of all."""
        paths = sorted(self._entries, key=lambda path: (path != _LAYOUT, path))
        if scope is None:
            return merged(map(self._sheet, paths))
        wanted = {self._numbers[key] for key in scope}
        sheets = (
            self._sheet(path)
            for path in paths
            if not wanted.isdisjoint(
                _unpacked(self._entries[path].declared + self._entries[path].starts)
            )
        )
        total = merged(sheets, scope)
        if externals := sorted(key for key in scope if key.startswith(EXTERNAL)):
            alive = _union(entry.externals for entry in self._entries.values())
            for key in externals:
                if self._numbers[key] in alive:
                    total.declare(external(key))
        return total

    def sheet_at(self, path: str) -> Sheet:
        """One file's share."""
        return self._sheet(path) if path in self._entries else Sheet()

    def totals(self) -> Totals:
        return sum((entry.totals for entry in self._entries.values()), Totals())

    def problems(self) -> list[Problem]:
        return [problem for entry in self._entries.values() for problem in entry.problems]

    def _take_in(self, scope: set[Key], flipped: set[Key]) -> None:
        for path, parts in self._after.items():
            if parts == self._before[path]:
                continue
            self.changed.add(path)
            new = self._sheets[path] = self._made(path, parts, self._decoded)
            if parts:
                self._stored[path] = msgpack.encode(parts)
                self._entries[path] = self._entry(new)
            else:
                del self._stored[path], self._entries[path]
            if not self._is_fresh:
                old = self._made(path, self._before[path], {})
                scope.update(_differing(old.nodes, new.nodes))
                scope.update(start for _, start, _ in _differing(old.edges, new.edges))
                flipped.update(old.nodes.keys() ^ new.nodes.keys())
        self._before, self._after, self._decoded = {}, {}, {}

    def _entry(self, sheet: Sheet) -> _Entry:
        nodes = sheet.nodes.keys()
        externals = {key for key, entity in sheet.nodes.items() if entity.cls == "External"}
        externals = {key for key in externals if sheet.nodes[key] == external(key)}
        starts = {start for _, start, _ in sheet.edges}
        groups = nodes - externals, externals, starts - (nodes - externals), sheet.undeclared()
        a, b, c, d = (array("q", map(self._numbers.__getitem__, keys)).tobytes() for keys in groups)
        return _Entry(a, b, c, d, included(sheet), totals_of(sheet), sheet.problems)

    def _parts(self, path: str) -> dict[str, bytes]:
        return _decode_parts(self._stored[path]) if path in self._entries else {}

    def _sheet(self, path: str) -> Sheet:
        if path not in self._sheets:
            self._sheets[path] = self._made(path, self._parts(path), {})
        return self._sheets[path]

    def _made(
        self, path: str, parts: dict[str, bytes], decoded: dict[tuple[str, str], Facts]
    ) -> Sheet:
        return sheet_of("" if path == _LAYOUT else path, _joined(path, parts, decoded))


def _joined(path: str, parts: dict[str, bytes], decoded: dict[tuple[str, str], Facts]) -> Facts:
    facts = Facts()
    for part in sorted(parts):
        facts.extend(decoded.get((path, part)) or _decode_facts(parts[part]))
    return facts


def _differing(old: dict[K, V], new: dict[K, V]) -> list[K]:
    return [*(old.keys() - new.keys()), *(key for key in new if old.get(key) != new[key])]


def _unpacked(data: bytes) -> Iterable[int]:
    return memoryview(data).cast("q")


def _union(packed: Iterable[bytes]) -> set[int]:
    return set(_unpacked(b"".join(packed)))
