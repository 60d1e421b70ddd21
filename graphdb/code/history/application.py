"""Pairing screens, requirements, endpoints and data models, once the code has been paired."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from graphdb.code import stored
from graphdb.code.history import records, similarity
from graphdb.code.history.matching import BY_TEXT, FILES, Matching, Side, Spell
from graphdb.code.history.respelling import Respelling
from graphdb.code.history.similarity import Piece
from graphdb.code.writer import Writer

_WHOLES = ("Screen", "Requirement", "DataModel", "Endpoint", "Frame", "Component")
_TELLING = (
    *("type", "label", "accessibility_label", "data_type", "format", "validation", "route"),
    *("docstring", "description", "user_stories", "acceptance_criteria"),
)
_MOST_COMPARED = 10_000
_CANDIDATES = 3
_LIKE_CONTENTS = 0.5


def extend(matching: Matching, writer: Writer) -> None:
    _Application(matching, writer).run()


class _Contents:
    """What the entities of one side hold, and the symbols that draw or serve them."""

    def __init__(self, side: Side, values: dict[int, dict[str, Any]]) -> None:
        self.side, self.values = side, values
        self.code: dict[int, list[int]] = {}

    def piece(self, nref: int, places: dict[int, int], spell: Spell = bytes) -> Piece:
        entity = self.side.entities[nref]
        place = places.get(entity.parent or 0, entity.parent)
        return Piece(nref, entity.name, place, spell(" ".join(self._words(nref)).encode()))

    def kind(self, nref: int) -> Hashable:
        """A rename changes none of these."""
        return tuple(str(self.values[nref].get(name)) for name in ("platform", "method"))

    def _words(self, nref: int) -> Iterator[str]:
        values, entities = self.values.get(nref, {}), self.side.entities
        for name in _TELLING:
            value = values.get(name, [])
            yield from map(str, value) if isinstance(value, list) else [str(value)]
        for part in sorted(self.side.parts.get(nref, ()), key=lambda each: entities[each].span):
            if entities[part].cls != "Frame":  # It is named after its screen.
                yield entities[part].name
            yield from self._words(part)


class _Application:
    def __init__(self, matching: Matching, writer: Writer) -> None:
        self._matching = matching
        old, new = matching.old, matching.new
        made = [nref for nref, each in new.entities.items() if each.cls in (*_WHOLES, "Field")]
        text = "UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref"
        rows = records.query(writer.db, f"{text} RETURN nref, properties(n)", nrefs=made)
        self._new = _Contents(new, {row[0]: row[1] for row in rows})
        self._old = _Contents(
            old,
            {
                node.nref: {
                    name: node.values.get(name)
                    for name in stored.owned(node.values, stored.NODE_VALUES)
                }
                for node in writer.lost
            },
        )
        for each in writer.dropped:
            if each.type in ("DRAWS", "SERVES"):
                self._old.code.setdefault(each.end, []).append(each.start)
        query = f"{text} MATCH (n)<-[:DRAWS|SERVES]-(symbol) RETURN nref, id(symbol)"
        for nref, symbol in records.query(writer.db, query, nrefs=made):
            self._new.code.setdefault(nref, []).append(int(symbol))

    def run(self) -> None:
        matching, old, new = self._matching, self._matching.old, self._matching.new
        self._drawing_symbols()
        self._by_code("Screen")
        self._by_contents("Screen")
        renames = [
            (old.entities[a].name, new.entities[b].name)
            for a, b in matching.successors.items()
            if old.entities[a].cls == "Screen" and old.entities[a].name != new.entities[b].name
        ]
        for cls in BY_TEXT if renames else ():  # Their tests, layouts and the like.
            matching.by_text(cls, Respelling(renames))
        self._by_value("Requirement", "requirement_id")
        self._by_value("Endpoint", "operation_id")
        self._by_code("Endpoint")
        for cls in _WHOLES[1:-1]:
            self._by_contents(cls)
        self._only_frames()
        self._by_contents("Component")

    def _drawing_symbols(self) -> None:
        """A small class is mostly its own name, so each pair is compared without the two names."""
        old, new = self._matching.old, self._matching.new
        before, after = (
            {
                symbol: screen
                for screen in each.side.free("Screen")
                for symbol in each.code.get(screen, ())
                if symbol in each.side.entities and symbol not in each.side.taken
            }
            for each in (self._old, self._new)
        )
        if len(before) * len(after) > _MOST_COMPARED:
            return
        pieces, ranked = {b: new.piece(b, {}) for b in after}, []
        for a, screen in before.items():
            piece = old.piece(a, {})
            near = {b: similarity.similarity(piece, other) for b, other in pieces.items()}
            for b in heapq.nlargest(_CANDIDATES, near, key=near.__getitem__):
                spell = Respelling([(old.entities[a].name, new.entities[b].name)])
                rank = similarity.rank_of(old.piece(a, {}, spell), new.piece(b, {}, spell))
                if rank and self._may_be(screen, after[b], spell):
                    ranked.append((rank, (a, b)))
        for a, b, score in similarity.best(ranked):
            self._matching.pair(a, b, score)
            files = old.entities[a].parent or 0, new.entities[b].parent or 0
            if all(
                file in side.entities and side.entities[file].cls in FILES
                for file, side in zip(files, (old, new), strict=True)
            ):
                self._matching.pair(*files, score)

    def _may_be(self, before: int, after: int, spell: Respelling) -> bool:
        """Two classes of boilerplate are alike, though their screens show other things."""
        if self._old.kind(before) != self._new.kind(after):
            return False
        if not (self._old.side.parts.get(before) and self._new.side.parts.get(after)):
            return True
        one, other = self._old.piece(before, {}, spell), self._new.piece(after, {}, spell)
        return similarity.similarity(one, other) >= _LIKE_CONTENTS

    def _by_code(self, cls: str) -> None:
        successors = self._matching.successors
        self._by_key(
            cls,
            lambda each, nref: frozenset(successors.get(s, s) for s in each.code.get(nref, ())),
        )

    def _by_value(self, cls: str, name: str) -> None:
        self._by_key(cls, lambda each, nref: each.values[nref].get(name))

    def _only_frames(self) -> None:
        """The one frame that a screen has lost is the one that it has gained."""
        successors = self._matching.successors

        def screen(each: _Contents, nref: int) -> int:
            whole = each.side.entities[nref].parent or 0
            return successors.get(whole, whole)

        self._by_key("Frame", screen)

    def _by_key(self, cls: str, key_of: Callable[[_Contents, int], Hashable]) -> None:
        """Those that alone on each side have some key."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = {}
        for at, each in enumerate((self._old, self._new)):
            for nref in each.side.free(cls):
                if key := key_of(each, nref):
                    groups.setdefault((key, each.kind(nref)), ([], []))[at].append(nref)
        for before, after in groups.values():
            if len(before) == len(after) == 1:
                one, other = self._old.piece(before[0], {}), self._new.piece(after[0], {})
                self._matching.pair(one.nref, other.nref, similarity.similarity(one, other))

    def _by_contents(self, cls: str) -> None:
        matching = self._matching
        groups: dict[Hashable, tuple[list[Piece], list[Piece]]] = {}
        for at, each in enumerate((self._old, self._new)):
            for nref in each.side.free(cls):
                # A screen that has code follows that, and a part stays in its whole.
                if cls != "Screen" or nref not in each.code:
                    piece = each.piece(nref, matching.successors)
                    place = piece.place if cls in ("Frame", "Component") else None
                    groups.setdefault((each.kind(nref), place), ([], []))[at].append(piece)
        found = [pair for pieces in groups.values() for pair in similarity.pairs(*pieces)]
        # Wholes begin before their parts, which go with them.
        for a, b, score in sorted(found, key=lambda pair: matching.old.entities[pair[0]].span):
            matching.pair(a, b, score)
