"""The terms of a text, for full-text search. They are stored: these rules are in the format."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

# The diacritics of Latin, Greek and Cyrillic, the optional vowels of Hebrew and Arabic, soft
# hyphens and variation selectors. Other marks, such as Hindi's vowels, make a different word.
_ACCENTS = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\ufe00-\ufe0f]"
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
# Thai, Lao, Myanmar, Khmer, Han, kana and Hangul, in which spaces don't set each word apart.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff]+)"
)
# On a word's shape: a plural acronym, an acronym, a word in lower or title case, and a number.
_PART = re.compile("A{2,}s(?![as])|A+(?![as])|A?[as]+|0+")
_LONGEST_CACHED = 64


class _Translation(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        self[code] = found = self._translate(chr(code))
        return found


def _shape(character: str) -> str:
    if character in "_s":
        return character
    category = unicodedata.category(character)
    if category in ("Lu", "Lt"):
        return "A"
    return {"L": "a", "M": "a", "N": "0"}.get(category[0], " ")


_SHAPES = _Translation(_shape)
_SPACED = _Translation(lambda character: " " if _shape(character) == " " else character)


def term_counts(value: object) -> Counter[str]:
    """How often each term is in a string, or in the strings of a list. Other values have none."""
    if type(value) is list:
        value = " ".join(item for item in value if type(item) is str)
    if not isinstance(value, str):
        return Counter()
    if not value.isascii():
        value = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", value)))
    terms = []
    for word in value.translate(_SPACED).split():
        if word.isascii() and word.isalpha() and word.islower():  # Most are, and need no work.
            terms.append(word)
        else:
            terms += _cached_terms(word) if len(word) <= _LONGEST_CACHED else _terms(word)
    return Counter(terms)


@lru_cache(maxsize=1 << 14)
def _cached_terms(word: str) -> tuple[str, ...]:
    return tuple(_terms(word))


def _terms(word: str) -> Iterator[str]:
    for place, run in enumerate(_UNSPACED.split(word)):
        if place % 2:
            yield from run
            yield from (run[at : at + 2] for at in range(len(run) - 1))
            continue
        parts = [
            run[found.start() : found.end()].casefold().translate(_PLAIN_LETTERS)
            for found in _PART.finditer(run.translate(_SHAPES))
        ]
        yield from parts
        if len(parts) > 1:  # Without underscores, so that `read_file` and `readFile` are one term.
            yield "".join(parts)
