"""What implements a requirement: by explicit mention, then by search, then through the graph."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from graphdb.code.application.documents import ranking
from graphdb.code.application.documents.notes import Mention, Requirement
from graphdb.code.application.view import Graph
from graphdb.code.conventions import is_test_path
from graphdb.code.facts import Entity, Key

_CODE = frozenset({"Class", "Function", "Method", "Variable", "Script", "Screen"})
ID, FLAG = 1.0, 0.7
_QUALIFIED, _BARE, _CLIENT, _FILE = 1.0, 0.9, 0.8, 0.8
_SEARCH, _SEARCH_RANGE = 0.5, 0.25  # A perfect match still ranks below all that is named.
_BESIDE_EXPLICIT = 0.5  # What a match needs if something is named.
_OWN_SCREEN, _CALLING_SCREEN, _CALLEE = 0.9, 0.7, 0.6
_LEAST = 0.3
_FEW = 3


class Match(NamedTuple):
    score: float
    via: str
    line: int
    path: str = ""  # Of the code, if the evidence is there and not in the document.


class Mapper:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def _index(self) -> ranking.Index:
        return ranking.Index(self._graph)

    def matches(
        self,
        requirement: Requirement,
        named: list[tuple[Mention, Entity]],
        cited: list[tuple[Key, Match]],
    ) -> dict[Key, Match]:
        found: dict[Key, Match] = {}
        said = set[str]().union(*ranking.terms_of(requirement))

        def offer(key: Key, match: Match) -> None:
            is_better = key not in found or match.score > found[key].score
            if is_better and match.score >= _LEAST and self._is_code(key):
                found[key] = match

        for key, match in cited:
            offer(key, match)
        for mention, entity in named:
            for key, score, via in self._meant(mention, entity, said):
                offer(key, Match(score, via, mention.line))
        least = _BESIDE_EXPLICIT if found else 0
        is_section = requirement.parts and not (
            requirement.paragraphs or requirement.stories or requirement.criteria
        )
        for key, score in () if is_section else self._index.search(requirement).items():
            if score >= least and key not in found:
                offer(key, Match(_SEARCH + _SEARCH_RANGE * score, "search", requirement.line))
        direct = dict(found)
        for key, match in direct.items():
            for other, share, via in (*self._screens(key), *self._callees(key, said)):
                if other not in direct:
                    offer(other, Match(match.score * share, via, requirement.line))
        return found

    def _is_code(self, key: Key) -> bool:
        entity = self._graph.entities.get(key)
        return (
            entity is not None and entity.cls in _CODE and not is_test_path(self._graph.paths[key])
        )

    def _meant(
        self, mention: Mention, entity: Entity, said: set[str]
    ) -> Iterator[tuple[Key, float, str]]:
        graph = self._graph
        if entity.cls == "Endpoint":
            for link in graph.incoming(entity.key, "SERVES"):
                yield link.start, _QUALIFIED, "endpoint"
            clients = {link.start for link in graph.incoming(entity.key, "CALLS_ENDPOINT")}
            for key in sorted(clients):
                if len(clients) <= 2 * _FEW or self._shares_a_word(key, said):
                    yield key, _CLIENT, "endpoint"
        elif entity.cls == "SourceFile":
            path = graph.paths[entity.key]
            if not mention.text.endswith(path.rpartition("/")[2]):
                return  # A whole folder says too little.
            tops = [each for each in graph.parts(entity.key) if each.cls in ("Class", "Function")]
            tops = [each for each in tops if not each.name.startswith("_")]
            if len(tops) > _FEW:
                said = said.difference(ranking.terms(path))
                tops = [each for each in tops if self._shares_a_word(each.key, said)]
            for each in tops or [each for each in graph.parts(entity.key) if each.cls == "Script"]:
                yield each.key, _FILE, "path"
        else:
            yield entity.key, _QUALIFIED if "." in mention.text else _BARE, "mention"

    def _shares_a_word(self, key: Key, said: set[str]) -> bool:
        entity = self._graph.entities.get(key)
        return entity is not None and not said.isdisjoint(ranking.terms(entity.name))

    def _is_mostly_said(self, key: Key, said: set[str]) -> bool:
        entity = self._graph.entities.get(key)
        name = set(ranking.terms(entity.name)) if entity and entity.cls != "Class" else set()
        return 2 * len(name & said) > len(name)

    def _screens(self, key: Key) -> Iterator[tuple[Key, float, str]]:
        """Those that it is the code of, or else the few whose code is within two calls of it."""
        if own := self._drawn(key):
            yield from ((screen, _OWN_SCREEN, "screen") for screen in own)
            return
        callers = self._callers(key)
        if len(callers) <= 2 * _FEW:
            callers |= {each for caller in callers for each in self._callers(caller)}
            screens = {screen for caller in callers for screen in self._drawn(caller)}
            if len(screens) <= _FEW:
                yield from ((screen, _CALLING_SCREEN, "screen") for screen in sorted(screens))

    def _drawn(self, key: Key) -> list[Key]:
        graph = self._graph
        while key.startswith("symbol:") and key in graph.entities:
            if links := graph.outgoing(key, "DRAWS"):
                return [link.end for link in links]
            key = graph.entities[key].parent
        return []

    def _callers(self, key: Key) -> set[Key]:
        links = self._graph.incoming(key, "CALLS")
        return {link.start for link in links if link.start != key and self._is_code(link.start)}

    def _callees(self, key: Key, said: set[str]) -> Iterator[tuple[Key, float, str]]:
        """Within two calls, those that few others call and whose names the text mostly has."""
        graph, level, share = self._graph, [key], 1.0
        for _ in range(2):
            share *= _CALLEE
            ends = {
                link.end
                for each in level
                for link in graph.outgoing(each, "CALLS")
                if link.confidence == "compiler" and "dispatch" not in link.values
            }
            level = [
                end
                for end in sorted(ends)
                if self._is_mostly_said(end, said) and len(self._callers(end)) <= _FEW
            ]
            yield from ((end, share, "callee") for end in level)
