"""Finding a requirement's code by its words.

BM25 only ranks, and the best of a bad lot must not be taken. So each sum is divided by what a
perfect match would get, in which a word that the code lacks counts as the rarest of all.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from graphdb.code.application.documents.names import screen_words
from graphdb.code.application.documents.notes import Requirement
from graphdb.code.application.view import Graph
from graphdb.code.conventions import is_test_path
from graphdb.code.facts import Entity, Key
from graphdb.code.retrieval import words

# Of BM25F: each field's weight, and how far its length counts against it.
_K1 = 0.5
_FIELDS = {"name": (4.0, 0.0), "owner": (1.0, 0.0), "summary": (1.5, 0.3), "rest": (0.4, 0.75)}
_FULL = 4.0 / (4.0 + _K1)
_TITLE, _BODY, _NAME = 0.55, 0.2, 0.25
_TITLE_WORDS, _BODY_WORDS = 4, 6  # No code repeats more of a sentence, or of a whole text.
_LEAST_OF_TITLE = 0.55
_LEAST = 0.6
_NEAR_BEST = 0.85
_MOST = 5
_FILLER = frozenset(
    words.terms(
        """a an and are as at be been but by can do does for from has have how if in into is it its
        may not of on or should so such than that the their them then there these this to was we
        were what when where which will with would you your I my me our they must shall want need
        able allow let given system app application support provide ability feature requirement
        all any each every also only no own"""
    )
)
_SHORT = {  # Programmers' abbreviations.
    words.terms(long)[0]: words.terms(short)[0]
    for long, short in re.findall(
        r"(\w+)=(\w+)",
        """authentication=auth authenticate=auth configuration=config configure=config
        environment=env environ=env certificate=cert administrator=admin database=db message=msg
        information=info directory=dir parameter=param argument=arg variable=var command=cmd
        synchronize=sync synchronise=sync preference=pref quantity=qty statistics=stats""",
    )
}
_WISH = re.compile(r"\bI (?:want|need|would like|can)\b(.*?)(?:\bso that\b|\bso I\b|$)")
_ACTORS = frozenset(words.terms("user customer shopper developer"))


def terms(text: str) -> list[str]:
    return [term for word in words.identifiers(text) for term in _terms(word)]


@lru_cache(maxsize=1 << 14)
def _terms(word: str) -> list[str]:
    """OAuth is no kind of `auth`, nor iPhone of `phone`."""
    parts = [word.lower()] if re.fullmatch("[A-Za-z][A-Z][a-z]+", word) else words.parts(word)
    found = (_SHORT.get(term, term) for term in words.terms(" ".join(parts)))
    return [term for term in found if term not in _FILLER and len(term) > 1 and not term.isdigit()]


def terms_of(requirement: Requirement) -> tuple[set[str], set[str]]:
    """Of its name, and the others of its text. "Requirement 3" goes by what its story wants."""
    name = requirement.name
    if requirement.stories and (name == requirement.id or not terms(name)):
        name = requirement.stories[0]
    title = set(terms(wish[1] if (wish := _WISH.search(name)) else name))
    body = " ".join([*requirement.paragraphs, *requirement.stories, *requirement.criteria])
    return (title - _ACTORS if len(title) > 2 else title), set(terms(body)) - title - _ACTORS


class Index:
    def __init__(self, graph: Graph) -> None:
        entities = [each for each in graph.entities.values() if _is_candidate(graph, each)]
        texts = [[terms(text) for text in _fields(graph, each)] for each in entities]
        means = [
            sum(map(len, field)) / (sum(map(bool, field)) or 1)
            for field in zip(*texts, strict=True)
        ]
        self._count = len(entities)
        self._names = {each.key: set(text[0]) for each, text in zip(entities, texts, strict=True)}
        self._postings: dict[str, dict[Key, float]] = defaultdict(dict)
        for entity, fields in zip(entities, texts, strict=True):
            counts: dict[str, float] = defaultdict(float)
            for found, mean, (weight, b) in zip(fields, means, _FIELDS.values(), strict=True):
                for term in found:
                    counts[term] += weight / (1 - b + b * len(found) / mean)
            for term, count in counts.items():
                self._postings[term][entity.key] = min(1, count / (count + _K1) / _FULL)

    def search(self, requirement: Requirement) -> dict[Key, float]:
        """The few best, if they are good enough. Each is from 0, barely, to 1."""
        title, body = terms_of(requirement)
        in_title, in_body = self._shares(title, _TITLE_WORDS), self._shares(body, _BODY_WORDS)
        found, said = {}, title | body
        for key, share in in_title.items():
            name = self._names[key]
            if share < _LEAST_OF_TITLE or name.isdisjoint(said):
                continue
            if len(title) == 1 and name != title:
                continue  # "Search" is not `search_path`.
            if len(title) > 1 and sum(key in self._postings.get(term, ()) for term in title) < 2:
                continue
            of_name = self._worth(name & said) / self._worth(name)
            of_body = min(1, 2 * in_body.get(key, 0)) if body else share * of_name
            found[key] = _TITLE * share + _BODY * of_body + _NAME * of_name
        least = max(_LEAST, _NEAR_BEST * max(found.values(), default=0))
        best = sorted((-score, key) for key, score in found.items() if score >= least)
        return {key: (-score - _LEAST) / (1 - _LEAST) for score, key in best[:_MOST]}

    def _shares(self, wanted: set[str], enough: int) -> dict[Key, float]:
        ideal = sum(sorted(map(self._rarity, wanted))[-enough:])
        sums: dict[Key, float] = defaultdict(float)
        for term in sorted(wanted):
            worth = self._rarity(term) / ideal
            for key, saturation in self._postings.get(term, {}).items():
                sums[key] += worth * saturation
        return {key: min(1, share) for key, share in sums.items()}

    def _rarity(self, term: str) -> float:
        holders = len(self._postings.get(term, ()))
        return math.log(1 + (self._count - holders + 0.5) / (holders + 0.5))

    def _worth(self, found: Iterable[str]) -> float:
        return math.fsum(map(self._rarity, found))


def _is_candidate(graph: Graph, entity: Entity) -> bool:
    if entity.cls not in ("Class", "Function", "Method", "Screen"):
        return False
    return not is_test_path(graph.paths[entity.key])


def _fields(graph: Graph, entity: Entity) -> tuple[str, str, str, str]:
    """A handler is also described by its endpoint, and a screen by its labels."""
    if entity.cls == "Screen":
        labels = {
            str(part.values.get(each, ""))
            for part in graph.descendants(entity.key)
            for each in ("label", "accessibility_label")
        }
        return " ".join(screen_words(entity.name)), "", " ".join(sorted(labels)), ""
    summary, _, rest = entity.values.get("docstring", "").partition("\n\n")
    for link in graph.outgoing(entity.key, "SERVES"):
        if endpoint := graph.entities.get(link.end):
            summary += " " + endpoint.values.get("docstring", "").partition("\n\n")[0]
    whole = graph.entities.get(entity.parent)
    file = graph.paths[entity.key].rpartition("/")[2].partition(".")[0]
    owner = whole.name if whole and whole.cls == "Class" else file
    return entity.name, owner, summary, rest
