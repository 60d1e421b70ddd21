"""All the units of one analyzer, with an index of what each provides and what each looked up.

A *topic* is something that can be looked up, such as a name in a package. A file's facts depend
only on its own unit and on the topics that it read, so those alone say when to link it again.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator, MutableMapping

from msgspec import msgpack

from graphdb.code.analysis import Linking
from graphdb.code.languages.core.model import SCRIPT, Unit

_BUCKETS = 1024
_decode_unit = msgpack.Decoder(Unit).decode
_decode_bucket = msgpack.Decoder(dict[str, set[str]]).decode


class _Relation:
    """Paths and their topics, both ways round, read from the state as they are needed."""

    def __init__(self, state: MutableMapping[str, bytes], name: str) -> None:
        self._state = state
        self._name = name
        self._buckets: dict[str, dict[str, set[str]]] = {}
        self._dirty: set[str] = set()

    def _bucket(self, topic: str, *, write: bool = False) -> dict[str, set[str]]:
        key = f"{self._name} {zlib.crc32(topic.encode()) % _BUCKETS}"
        if key not in self._buckets:
            stored = self._state.get(key)
            self._buckets[key] = _decode_bucket(stored) if stored else {}
        if write:
            self._dirty.add(key)
        return self._buckets[key]

    def paths(self, topic: str) -> set[str]:
        return self._bucket(topic).get(topic) or set()

    def replace(self, path: str, topics: set[str]) -> set[str]:
        """Gives the topics that came or went."""
        key = f"{self._name}:{path}"
        stored = self._state.get(key)
        changed = topics.symmetric_difference(msgpack.decode(stored) if stored else ())
        for topic in changed:
            bucket = self._bucket(topic, write=True)
            if topic in topics:
                bucket.setdefault(topic, set()).add(path)
            else:
                bucket[topic].discard(path)
                if not bucket[topic]:
                    del bucket[topic]
        if changed and topics:
            self._state[key] = msgpack.encode(sorted(topics))
        elif changed:
            del self._state[key]
        return changed

    def save(self) -> None:
        for key in self._dirty:
            self._state[key] = msgpack.encode(self._buckets[key], order="deterministic")


class Program:
    def __init__(self, job: Linking) -> None:
        self._job = job
        self._provided = _Relation(job.state, "provides")
        self._read = _Relation(job.state, "reads")
        self._units: dict[str, Unit] = {}
        self._members: dict[str, dict[tuple[int, str], list[int]]] = {}
        self._reading: set[str] = set()

    def unit(self, path: str) -> Unit:
        self._reading.add(path)
        unit = self._units.get(path)
        if unit is None:
            summary = self._job.summaries[path]
            unit = self._units[path] = _decode_unit(summary) if summary else Unit()
        return unit

    def members(self, path: str, parent: int, name: str) -> list[int]:
        """The declarations of that name in a type, or at the top of the file. All, for ""."""
        unit = self.unit(path)
        table = self._members.get(path)
        if table is None:
            table = self._members[path] = {}
            for number, one in enumerate(unit.declarations):
                if one.member and number != SCRIPT:
                    table.setdefault((one.parent, one.name), []).append(number)
                    table.setdefault((one.parent, ""), []).append(number)
        return table.get((parent, name), [])

    def providers(self, topic: str) -> list[str]:
        self._reading.add("/" + topic)  # No path starts so.
        return sorted(self._provided.paths(topic))

    def has(self, path: str) -> bool:
        return bool(self.providers(f"file {path}"))

    def update(
        self, topics: Callable[[str, Unit], Iterable[str]], settings: bytes
    ) -> Iterator[str]:
        """Gives each file that must be linked, and notes what is looked up until the next."""
        job = self._job
        touched: set[str] = set()
        for path in job.removed:
            touched |= {path, *("/" + topic for topic in self._provided.replace(path, set()))}
            self._read.replace(path, set())
            job.state.pop(f"fingerprint:{path}", None)
        for path in job.changed:
            unit = self.unit(path)
            if job.state.get(f"fingerprint:{path}") != unit.fingerprint:
                job.state[f"fingerprint:{path}"] = unit.fingerprint
                changed = self._provided.replace(path, {f"file {path}", *topics(path, unit)})
                touched |= {path, *("/" + topic for topic in changed)}
        stale = set(job.changed)
        if job.state.get("settings", b"") != settings:
            job.state["settings"] = settings
            stale.update(job.summaries)
        for topic in touched:
            stale |= self._read.paths(topic)
        for path in sorted(stale):
            self._reading = set()
            yield path
            self._read.replace(path, self._reading - {path})
            job.tick()
        self._provided.save()
        self._read.save()
