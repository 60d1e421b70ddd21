"""English words in prose and in identifiers, so that `parses` finds `parse_header`."""

from __future__ import annotations

import re
from functools import lru_cache

_IDENTIFIER = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_ENDING = re.compile(r"(?<=...)(?:ations?|ings?|ions?|ers?|ors?|ies|ied|ed|es|ly|(?<!s)s|e|y)$")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be been but by can do does for from has have how if in into is it its
        may not of on or should so such than that the their them then there these this to was we
        were what when where which will with would you your""",
    )
)


def parts(text: str) -> list[str]:
    return [part.lower() for part in _PART.findall(text)]


def terms(text: str) -> list[str]:
    """The stem of each part of each identifier, and the identifier itself if it has several."""
    return [term for word in _IDENTIFIER.findall(text) for term in _terms(word)]


def without_stop_words(text: str) -> str:
    """Unless there is nothing else."""
    kept = [word for word in text.split() if word.lower().strip(".,;:?") not in _STOP_WORDS]
    return " ".join(kept) or text


def with_inflections(text: str) -> str:
    """The text and other forms of its words, for an index that knows no stems."""
    forms = []
    for word in dict.fromkeys(parts(text)):
        if word.isascii() and word.isalpha() and len(word) > 2:
            root = _stem(word)
            forms += [root + ending for ending in ("", "e", "s", "es", "ed", "ing", "y", "er")]
    return " ".join([text, *forms])


@lru_cache(maxsize=1 << 14)
def _terms(word: str) -> tuple[str, ...]:
    found = parts(word)
    stems = tuple(map(_stem, found))
    return (*stems, "".join(found)) if len(found) > 1 else stems


def _stem(word: str) -> str:
    """Crude, as it need only be the same for a word's forms."""
    root = _ENDING.sub("", word)
    if root != word:
        root = _ENDING.sub("", root) if root.endswith(("er", "or")) else root
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root
