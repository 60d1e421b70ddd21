"""The cells that units share, with what each held after every round.

A unit that runs in round r sees the cells as round r - 1 left them, so the order of units within a
round can't matter. Each cell keeps what every unit gave it, by round. After an edit, the rounds are
played again with the stored gifts of all units that have no cause to run.
"""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator, MutableMapping
from typing import TypeVar

from msgspec import Raw, Struct, msgpack

from graphdb.code.python.ir import PARAMETER, Cell
from graphdb.code.python.linking.hierarchy import Hierarchy
from graphdb.code.python.linking.values import NOTHING, Values
from graphdb.code.python.linking.widening import sifted

# Sorts of cell besides those in `ir`. They are about classes, and are filled in round 0.
OVERRIDERS = "overriders"  # The classes that define a name for subclasses of the owner.
HEIRS = "heirs"  # All of its subclasses.
MIXERS = "mixers"  # The subclasses in whose order other classes follow it than in its own.
NAMESAKE = "namesake"  # The one method that has the owner for its name.

History = list[tuple[int, Values]]  # The rounds in which something changed, and to what.
# A cell's values, and the sorts that it has had too many of. They stay out, or cycles would swing.
Content = tuple[Values, frozenset[int]]
_EMPTY: Content = NOTHING, frozenset()
_UNLIMITED = frozenset({OVERRIDERS, HEIRS, MIXERS})
_SHARDS = 1024
T = TypeVar("T")


class _Record(Struct, array_like=True, gc=False):
    history: list[tuple[int, Content]]
    gifts: dict[str, History]  # By unit.


class _Live(Struct, gc=False):
    gifts: dict[str, History]
    before: list[tuple[int, Content]]  # As the last run left it.
    history: list[tuple[int, Content]]  # Up to the round being played.
    is_touched: bool = False  # A unit that ran has given to it, now or in the last run.


_shard = msgpack.Decoder(dict[Cell, Raw]).decode
_record = msgpack.Decoder(_Record).decode


def checksum(cell: Cell) -> int:
    return zlib.crc32(" ".join(cell).encode())


class Cells:
    def __init__(self, state: MutableMapping[str, bytes], *, is_fresh: bool) -> None:
        self.round = 0
        self._state = state
        self._is_fresh = is_fresh
        self._values: dict[Cell, Values] = {}
        self._live: dict[Cell, _Live] = {}
        self._shards: dict[str, dict[Cell, Raw]] = {}
        self._due: defaultdict[int, set[Cell]] = defaultdict(set)

    def read(self, cell: Cell) -> Values:
        if (values := self._values.get(cell)) is not None:
            return values
        if self._is_fresh:
            return NOTHING
        self._load(cell)
        return self._values[cell]

    def give(self, cell: Cell, unit: str, values: Values) -> None:
        """From this round on, this is what a unit gives a cell."""
        live = self._live.get(cell) or self._load(cell)
        if not live.is_touched:
            live.is_touched = True
            for gifts in live.gifts.values():
                self._schedule(cell, gifts)
        gifts = live.gifts.setdefault(unit, [])
        while gifts and gifts[-1][0] >= self.round:
            gifts.pop()
        if values != (gifts[-1][1] if gifts else NOTHING):
            gifts.append((self.round, values))
        self._due[self.round].add(cell)

    def finish_round(self, hierarchy: Hierarchy) -> Iterator[tuple[Cell, bool, bool]]:
        """Yields cells, with whether each has just changed, and whether it left its past."""
        now = self.round
        for cell in self._due.pop(now, ()):
            live = self._live[cell]
            last = _at(live.history, now, _EMPTY)
            content = before = _at(live.before, now, _EMPTY)
            if live.is_touched:
                gifts = [_at(given, now, NOTHING) for given in live.gifts.values()]
                content = _merged(cell, gifts, last[1], hierarchy)
            if content != last:
                self._values[cell] = content[0]
                live.history.append((now, content))
            yield cell, content[0] != last[0], content[0] != before[0]
        self.round += 1

    def save(self) -> None:
        changed = {}
        for cell, live in self._live.items():
            if live.is_touched:
                name = _shard_name(cell)
                shard = changed[name] = self._stored(name)
                if gifts := {unit: given for unit, given in live.gifts.items() if given}:
                    shard[cell] = Raw(msgpack.encode(_Record(live.history, gifts)))
                else:
                    shard.pop(cell, None)
        for name, shard in changed.items():
            self._state[name] = zlib.compress(msgpack.encode(shard), 1)

    def _load(self, cell: Cell) -> _Live:
        live = self._live[cell] = _Live({}, [], [])
        if not self._is_fresh and (encoded := self._stored(_shard_name(cell)).get(cell)):
            record = _record(encoded)
            live.gifts, live.before = record.gifts, record.history
            live.history = [change for change in record.history if change[0] < self.round]
            self._schedule(cell, record.history)
        self._values[cell] = _at(live.history, self.round, _EMPTY)[0]
        return live

    def _schedule(self, cell: Cell, history: list[tuple[int, T]]) -> None:
        for round_, _ in history:
            if round_ >= self.round:
                self._due[round_].add(cell)

    def _stored(self, name: str) -> dict[Cell, Raw]:
        if name not in self._shards:
            data = self._state.get(name)
            self._shards[name] = _shard(zlib.decompress(data)) if data else {}
        return self._shards[name]


def _shard_name(cell: Cell) -> str:
    # By file, as an edit mostly touches the cells of a few.
    home = cell[1].rpartition("\0")[2]
    return f"cells {zlib.crc32(home.encode()) % _SHARDS}"


def _at(history: list[tuple[int, T]], round_: int, default: T) -> T:
    for since, values in reversed(history):
        if since <= round_:
            return values
    return default


def _merged(
    cell: Cell, gifts: list[Values], dropped: frozenset[int], hierarchy: Hierarchy
) -> Content:
    values = gifts[0] if len(gifts) == 1 else NOTHING.union(*gifts)
    if cell[0] == NAMESAKE:
        return (values, dropped) if len(values) == 1 else _EMPTY
    if cell[0] in _UNLIMITED:
        return values, dropped
    return sifted(values, dropped, hierarchy, is_parameter=cell[0] == PARAMETER)
