"""Reading two texts as if a rename had not happened.

A screen's name is in those of its layout, its binding and its tests, each spelt in its own way.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

_IDENTIFIER = re.compile(rb"[\w\x80-\xff]+")
_WORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z\x80-\xff]+|\d+")

_Words = tuple[bytes, ...]


class Respelling:
    """Gives the words in which two names differ, such as Cart and Basket, one spelling."""

    def __init__(self, renames: Iterable[tuple[str, str]]) -> None:
        self._marks: dict[_Words, bytes] = {}
        for before, after in renames:
            old, new = _difference(_words(before.encode()), _words(after.encode()))
            mark = self._marks.get(old) or self._marks.get(new) or b"0x%d" % len(self._marks)
            self._marks.update({each: mark for each in (old, new) if each})
        self._longest = max(map(len, self._marks), default=0)
        self._spelt = cache(self._spell)

    def __call__(self, text: bytes) -> bytes:
        return _IDENTIFIER.sub(lambda found: self._spelt(found[0]), text)

    def _spell(self, identifier: bytes) -> bytes:
        words, spelt, at = _words(identifier), [], 0
        while at < len(words):
            sizes = range(min(self._longest, len(words) - at), 0, -1)
            size = next((n for n in sizes if words[at : at + n] in self._marks), 0)
            spelt.append(self._marks[words[at : at + size]] if size else words[at])
            at += size or 1
        return identifier if tuple(spelt) == words else b"_".join(spelt)


def _words(name: bytes) -> _Words:
    return tuple(each.lower() for each in _WORD.findall(name))


def _difference(old: _Words, new: _Words) -> tuple[_Words, _Words]:
    """Without the words that both end or begin with, but never without any."""
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    while min(len(old), len(new)) > 1 and old[0] == new[0]:
        old, new = old[1:], new[1:]
    return old, new
