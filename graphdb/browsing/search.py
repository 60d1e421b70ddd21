"""Finding nodes by text in any project, within a time limit."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from msgspec import Struct, structs

from graphdb import Project, code
from graphdb.browsing.elements import label, one_line, shortened, summary
from graphdb.browsing.queries import Limits
from graphdb.browsing.reading import check_count, frozen, is_bookkeeping, reading
from graphdb.errors import LimitError, ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.storage import paging, text_indexes, translations
from graphdb.storage.keys import Count
from graphdb.values.budget import Budget
from graphdb.values.types import TYPE_CODES, brief, check_text

MAX_LIMIT = 1000
MAX_TEXT_LENGTH = 1000
SECONDS = 3.0

# Scores. A value other than the name gets a share of what a name would.
_EXACT, _CODE, _CLASS, _PREFIX, _INDEXED, _INSIDE = 1.0, 0.95, 0.9, 0.7, 0.6, 0.5
_OTHER_VALUE = 0.8
_LONGEST_DETAIL = 160
_MOST_MARKS = 2
_LONGEST_MARK = 70


class Item(Struct, frozen=True):
    """`detail` says where the node is, which of its values matched, or how namesakes differ."""

    id: str
    label: str
    classes: list[str]
    detail: str | None
    score: float


class Found(Struct, frozen=True):
    """The best is first. `truncated` says that there may be more: past the limit, or the time."""

    items: list[Item]
    truncated: bool


def search(db: Project, text: str, limit: int = 20, *, seconds: float = SECONDS) -> Found:
    """Search names and other text, whatever their case; also full-text indexes, and code."""
    check_count("limit", limit, MAX_LIMIT)
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT_LENGTH:
        raise ValidationError(
            f"expected 1 to {MAX_TEXT_LENGTH:,} characters to search for, got {brief(text)}"
        )
    check_text(text)
    limits = Limits(seconds)
    with frozen(db) as view, reading(view) as graph:
        hunt = _Search(graph, text.strip(), limit + 1, Budget(limits.seconds, limits.memory))
        try:
            hunt.run(view)
            is_cut = len(hunt.hits) > limit
        except LimitError:
            is_cut = True
        items = {node: hunt.item(node) for node in hunt.ranked()[:limit]}
        return Found(_told_apart(graph, items), is_cut)


def _told_apart(graph: Graph, items: dict[int, Item]) -> list[Item]:
    """Hits that would look the same get the values in which they differ, or else their ids."""
    alike = defaultdict(list)
    for node, item in items.items():
        alike[item.label, item.detail, *item.classes].append(node)
    details = {}
    for nodes in alike.values():
        if len(nodes) > 1:
            marks = _differences(graph, nodes)
            counts = Counter(marks)
            for node, mark in zip(nodes, marks, strict=True):
                number = f"#{items[node].id}" if not mark or counts[mark] > 1 else None
                details[node] = ", ".join(filter(None, [items[node].detail, mark, number]))
    return [structs.replace(item, detail=details.get(n, item.detail)) for n, item in items.items()]


def _differences(graph: Graph, nodes: list[int]) -> list[str]:
    """For each node, the values of its own that the fewest of the others share."""
    held = [
        [
            shortened(f"{key}: {text}", _LONGEST_MARK)
            for key, value in graph.by_name(graph.record(node).values).items()
            if not is_bookkeeping(key) and (text := one_line(value))
        ]
        for node in nodes
    ]
    holders = Counter(mark for marks in held for mark in set(marks))
    rarest = (sorted(marks, key=holders.__getitem__)[:_MOST_MARKS] for marks in held)
    return [", ".join(mark for mark in marks if holders[mark] < len(nodes)) for marks in rarest]


class _Hit(NamedTuple):
    score: float
    detail: str | None


_NO_HIT = _Hit(0, None)


class _Search:
    """The cheap ways go first, so that a search that runs out of time has the best hits."""

    def __init__(self, graph: Graph, text: str, wanted: int, budget: Budget) -> None:
        self.hits: dict[int, _Hit] = {}
        self._as_code: dict[int, _Hit] = {}
        self._graph, self._text, self._wanted, self._budget = graph, text, wanted, budget
        self._folded = text.casefold()
        self._words = self._folded.split()
        names = graph.ontology.names
        repository = names["class"].get("Repository")
        self._has_code = bool(
            repository
            and graph.tx.count(Count.MEMBERS, repository)
            and "SourceFile" in names["class"]
        )
        self._stale = names["property"].get("stale") if self._has_code else None

    def run(self, db: Project) -> None:
        graph, text = self._graph, self._text
        attributes = self._text_attributes()
        spellings = dict.fromkeys(
            [text, text.lower(), text.capitalize(), text.title(), text.upper()]
        )
        self._classes()
        for spelling in spellings:
            for node in islice(translations.holders(graph.tx, spelling), self._wanted):
                self._add(node, _CODE, f"also named {spelling}")
        for attribute in attributes:
            for spelling in spellings:
                self._try(attribute, graph.tx.holders_starting_with(attribute, spelling))
        if self._has_code:
            self._code(db)
        self._full_text()
        for attribute in attributes:
            if attribute == scaffold.NAME or self._count_from(_INSIDE) < self._wanted:
                self._scan(attribute)

    def ranked(self) -> list[int]:
        """Code search tells apart the many things of one name."""
        as_code = self._as_code.get
        return sorted(self.hits, key=lambda n: (-self.hits[n].score, -as_code(n, _NO_HIT).score, n))

    def item(self, node: int) -> Item:
        graph, (score, detail) = self._graph, self.hits[node]
        detail = self._as_code.get(node, _NO_HIT).detail or detail
        if not detail and (whole := graph.parent(node)):
            detail = f"in {label(graph, whole)}"
        shown = summary(graph, node)
        line = shortened(" ".join(detail.split()), _LONGEST_DETAIL) if detail else None
        return Item(shown.id, shown.label, shown.classes, line, round(score, 4))

    def _text_attributes(self) -> list[int]:
        """The name is first, as its nref is the lowest."""
        tx, name = self._graph.tx, self._graph.ontology.name
        keys = (key for key in tx.counted(Count.VALUES) if key[2] == TYPE_CODES[str])
        return sorted(key[1] for key in keys if not is_bookkeeping(name(key[1])))

    def _count_from(self, least: float) -> int:
        return sum(score >= least for score, _ in self.hits.values())

    def _add(self, node: int, score: float, detail: str | None) -> bool:
        if self._stale and self._graph.local(node, self._stale) is not None:
            return False
        if node not in self.hits or score > self.hits[node].score:
            self.hits[node] = _Hit(score, detail)
        return True

    def _score(self, value: object) -> float:
        """Among matches of one kind, the shorter value wins."""
        folded = value.casefold() if isinstance(value, str) else ""
        if folded == self._folded:
            return _EXACT
        if not all(word in folded for word in self._words):
            return 0
        kind = _PREFIX if folded.startswith(self._folded) else _INSIDE
        return kind + 0.1 * min(1, len(self._folded) / len(folded))

    def _try(self, attribute: int, nodes: Iterable[int]) -> None:
        found = 0
        for node in nodes:
            self._budget.check()
            value = self._graph.local(node, attribute)
            if score := self._score(value) * _weight(attribute):
                found += self._add(node, score, self._detail(attribute, value))
                if found == self._wanted:
                    return

    def _detail(self, attribute: int, value: str) -> str | None:
        if attribute == scaffold.NAME:
            return None
        start = max(0, value.casefold().find(self._words[0]) - _LONGEST_DETAIL // 4)
        excerpt = "…" * bool(start) + value[start : start + _LONGEST_DETAIL]
        return f"{self._graph.ontology.name(attribute)}: {excerpt}"

    def _scan(self, attribute: int) -> None:
        """Reads only the index, and passes over most batches with one test.

        Once there are hits enough, only a value that equals the text in another case can matter.
        """
        for texts, holders in paging.texts(self._graph.tx, attribute):
            self._budget.check()
            is_full = self._count_from(_INSIDE * _weight(attribute)) >= self._wanted
            parts = [f"\n{self._folded}\0"] if is_full else self._words
            if _has_all(b"\n".join(texts), parts):
                lists = (h for text, h in zip(texts, holders, strict=True) if _has_all(text, parts))
                self._try(attribute, (n for each in lists for n in memoryview(each).cast("q")))

    def _classes(self) -> None:
        ontology = self._graph.ontology
        for name, cls in ontology.names["class"].items():
            score = 0 if is_bookkeeping(name) else self._score(name)
            if score and self._graph.populated(ontology.family(cls)):
                self._add(-cls, _CLASS * score, "class")

    def _code(self, db: Project) -> None:
        with self._budget.applied():
            matches = code.search(db, self._text, limit=self._wanted).matches
        for each in matches:
            place = f"{each.file}:{each.line}" if each.file and each.line else each.file
            detail = " in ".join(filter(None, [each.qualified_name, place]))
            self._as_code[each.nref] = _Hit(each.score, detail)
            self._add(each.nref, _CODE * each.score, detail)

    def _full_text(self) -> None:
        graph = self._graph
        indexed = text_indexes.attributes(graph.tx.txn)
        if attributes := sorted(a for a in indexed if not is_bookkeeping(graph.ontology.name(a))):
            from graphdb.instances.search import bm25

            ranked = bm25.search(
                graph, self._text, attributes, None, self._wanted, self._budget.check
            )
            for node, score in ranked:
                if node not in self._as_code:
                    self._add(node, _INDEXED * score / ranked[0][1], self._match(node, attributes))

    def _match(self, node: int, attributes: list[int]) -> str | None:
        for attribute in attributes:
            value = self._graph.local(node, attribute)
            if isinstance(value, str) and any(map(value.casefold().__contains__, self._words)):
                return self._detail(attribute, value)
        return None


def _weight(attribute: int) -> float:
    return 1 if attribute == scaffold.NAME else _OTHER_VALUE


def _has_all(indexed: bytes, parts: list[str]) -> bool:
    """The index ends a string with a zero, and may cut a long one within a character."""
    return all(map(f"\n{indexed.decode(errors='ignore').casefold()}".__contains__, parts))
