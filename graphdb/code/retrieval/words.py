"""English words in prose and in identifiers, so that `parses` finds `parse_header`."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain

_IDENTIFIER = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
# One is taken off at a time. `at` is that of `validate` and `validation`, and not of `format`.
_ENDING = re.compile(r"(?<=...)(?:ing|ion|er|or|ed|(?<![bp])ly|(?<=[au])s|[eiy]|(?<=.{5})at)$")
_PLURAL = re.compile(r"(?<=..[^s])s$")
_DOUBLED = re.compile(r"(?<=..)([^s])\1$")
_INFLECTIONS = (
    "",
    "e",
    "s",
    "es",
    "ed",
    "ing",
    "y",
    "ies",
    "ied",
    "er",
    "ers",
    "or",
    "ion",
    "ation",
)
_MOST_ROOTS = 8
_LONGEST_WORD = 30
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


def identifiers(text: str) -> list[str]:
    return _IDENTIFIER.findall(text)


def terms(text: str) -> list[str]:
    """The stem of each part of each identifier, and the identifier itself if it has several."""
    return list(chain.from_iterable(map(_terms, identifiers(text))))


def without_stop_words(text: str) -> str:
    """Unless there is nothing else."""
    kept = [word for word in text.split() if word.lower().strip(".,;:?") not in _STOP_WORDS]
    return " ".join(kept) or text


def with_inflections(text: str) -> str:
    """The text and other forms of its words, for an index that knows no stems."""
    forms = []
    for word in dict.fromkeys(parts(text)):
        if word.isascii() and word.isalpha() and 2 < len(word) <= _LONGEST_WORD:
            forms += _forms(word)
    return " ".join([text, *forms])


def _forms(word: str) -> list[str]:
    """What is left on the way to the stem has forms too: `validat` gives `validator`."""
    *roots, stem = _roots(word)
    forms = [stem + ending for ending in _INFLECTIONS]
    forms += [stem + stem[-1] + ending for ending in ("ed", "ing")]
    for root in roots:
        is_open = root.endswith(("at", "as", "us")) or root[-1] == root[-2]
        forms += [root + ending for ending in (_INFLECTIONS if is_open else ("", "s"))]
    return [*forms, f"{word}es"] if word.endswith(("as", "us")) else forms


@lru_cache(maxsize=1 << 14)
def _terms(word: str) -> tuple[str, ...]:
    found = parts(word)
    stems = tuple(map(_stem, found))
    return (*stems, "".join(found)) if len(found) > 1 else stems


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    """Crude, as it need only be the same for a word's forms."""
    return _roots(word)[-1]


def _roots(word: str) -> list[str]:
    """The singular, and what is left of it as each ending goes."""
    roots = [_PLURAL.sub("", word)]
    while len(roots) < _MOST_ROOTS:
        root = _ENDING.sub("", roots[-1])
        if root == roots[-1] and (root := _DOUBLED.sub(r"\1", root)) == roots[-1]:
            break
        roots.append(root)
    return roots
