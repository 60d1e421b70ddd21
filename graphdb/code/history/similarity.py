"""Pairing pieces of code that vanished with like ones that appeared, in time linear in their size.

Two are as similar as Dice's coefficient of their tokens and their pairs of adjacent tokens, with
each one's own name left out. Layout doesn't count.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

THRESHOLD = 0.8

_TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")
_WORD = re.compile(rb"[\w\x80-\xff]")
# A stub has these in common with any other.
_PLAIN = frozenset(
    b"""async def class self cls pass return raise NotImplementedError None True False function
    func fun const let var val export this null nil true false void int public private protected
    static final override abstract import from package""".split()
)
_TRIVIAL = 2  # With fewer distinct words than this, a piece is like nothing.
_SHORT = 6  # With fewer than this, it is like only what is the same, in its place or by its name.
_CLUES = 24  # A piece's rarest features, by which its candidates are found.
_COMMON = 50  # A feature of more pieces than this is no clue.
_CANDIDATES = 8


class Piece:
    """`place` is its whole, by the nref that this has after any rename."""

    def __init__(self, nref: int, name: str, place: int | None, text: bytes) -> None:
        self.nref, self.name, self.place = nref, name, place
        own = name.encode()
        tokens = [b"" if token == own else token for token in _TOKEN.findall(text)]
        self.features: Counter[Hashable] = Counter(tokens)
        self.words = sum(1 for token in set(tokens) - _PLAIN if _WORD.match(token))
        self.features.update(pairwise(tokens))
        self.size = self.features.total()


def similarity(one: Piece, other: Piece) -> float:
    size = one.size + other.size
    return 2 * (one.features & other.features).total() / size if size else 1.0


def pairs(old: Sequence[Piece], new: Sequence[Piece]) -> Iterator[tuple[int, int, float]]:
    """Old nref, new nref and similarity, one to one, the best first.

    Among equals, the same name wins, and then the same place. What is still a tie is left alone,
    as a guess might give one entity's values to another.
    """
    return best(_ranked(old, new))


def best(
    candidates: Iterable[tuple[tuple[float, bool, bool], tuple[int, int]]],
) -> Iterator[tuple[int, int, float]]:
    """Each is a rank, which starts with the similarity, and two nrefs."""
    ranked = sorted(candidates, reverse=True)
    taken: set[int] = set()
    for (score, *_), group in groupby(ranked, key=lambda each: each[0]):
        free = [ends for _, ends in group if taken.isdisjoint(ends)]
        claims = Counter(nref for ends in free for nref in ends)
        yield from ((a, b, score) for a, b in free if claims[a] == claims[b] == 1)
        taken.update(claims)


def _ranked(
    old: Sequence[Piece], new: Sequence[Piece]
) -> Iterator[tuple[tuple[float, bool, bool], tuple[int, int]]]:
    holders: dict[Hashable, list[Piece]] = {}
    for piece in new:
        for feature in (
            (*piece.features, piece.name, piece.place) if piece.words >= _TRIVIAL else ()
        ):
            holders.setdefault(feature, []).append(piece)
    for piece in old:
        for other in _candidates(piece, holders) if piece.words >= _TRIVIAL else ():
            if rank := rank_of(piece, other):
                yield rank, (piece.nref, other.nref)


def rank_of(one: Piece, other: Piece) -> tuple[float, bool, bool] | None:
    """None if they are not alike enough."""
    rank = similarity(one, other), one.name == other.name, one.place == other.place
    words = min(one.words, other.words)
    is_alike = (rank[0] == 1 and any(rank[1:])) if words < _SHORT else rank[0] >= THRESHOLD
    return rank if is_alike and words >= _TRIVIAL else None


def _candidates(piece: Piece, holders: dict[Hashable, list[Piece]]) -> list[Piece]:
    """Its name and its place are clues too, which tell copies apart."""
    clues = sorted(filter(None, map(holders.get, piece.features)), key=len)[:_CLUES]
    clues += filter(None, map(holders.get, (piece.name, piece.place)))
    votes = Counter(other for clue in clues if len(clue) <= _COMMON for other in clue)
    return [other for other, _ in votes.most_common(_CANDIDATES)]
