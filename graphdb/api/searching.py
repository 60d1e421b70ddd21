"""The methods of full-text and vector search."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from graphdb.api.common import Common, as_list
from graphdb.api.retries import retried
from graphdb.errors import LimitError, ValidationError
from graphdb.instances.copies import copy_node
from graphdb.instances.graph import Graph
from graphdb.ontology import lookup
from graphdb.ontology.lookup import Named
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.entities import Hit
from graphdb.values.types import brief, check_text, checked_limit, seconds, storable


class Searching(Common):
    @retried
    def create_text_index(
        self, name: str, attributes: Named | Sequence[Named], *, cls: Named | None = None
    ) -> None:
        """Index the attributes' text, now and at every write, so that searches needn't scan it.

        A query that searches by the index's name keeps to `cls`. Repeating this does nothing.
        """
        from graphdb.instances.search import indexes

        name, given = lookup.checked_name(name, "index"), _some(attributes)
        with self._writing() as writer:
            nrefs = [writer.mention("property", each) for each in given]
            scope = None if cls is None else writer.mention("class", cls)
            indexes.declare(writer, name, nrefs, scope)

    @retried
    def drop_text_index(self, name: str) -> None:
        from graphdb.instances.search import indexes

        with self._writing() as writer:
            indexes.drop(writer, lookup.checked_name(name, "index"))

    def search_text(
        self,
        text: str,
        attributes: Named | Sequence[Named],
        *,
        cls: Named | None = None,
        limit: int | None = 10,
        timeout: float | None = None,
    ) -> list[Hit]:
        """The instances whose local values have any of the text's terms, best first by BM25.

        An attribute without an index is scanned, and gives the same scores. `cls` keeps to a class
        and its subclasses, and changes no score. A `limit` of None gives every hit.
        """
        require_room_for_numpy()
        from graphdb.instances.search import bm25

        if not isinstance(text, str):
            raise ValidationError(f"the text to search for must be a string, not {brief(text)}")
        check_text(text)
        given, limit, tick = _some(attributes), checked_limit(limit), _timer(timeout)
        with self._reading() as graph:
            nrefs = [lookup.named(graph.ontology, "property", each) for each in given]
            return _hits(
                graph, bm25.search(graph, text, nrefs, _class(graph, cls), limit, tick), tick
            )

    def search_vectors(
        self,
        vector: Iterable[float],
        attribute: Named,
        *,
        cls: Named | None = None,
        limit: int | None = 10,
        timeout: float | None = None,
    ) -> list[Hit]:
        """The instances whose local vectors, or lists of numbers, are nearest by cosine.

        Scores run from 1 down to -1. A stored vector that is all zeros or not finite is never a
        hit, and one of another dimension raises `ValidationError`.
        """
        require_room_for_numpy()
        from graphdb.instances.search import cosine

        given = list(vector) if isinstance(vector, Iterator) else vector
        unit = cosine.direction(None if given is None else storable(given))
        limit, tick = checked_limit(limit), _timer(timeout)
        with self._reading() as graph:
            nref = lookup.named(graph.ontology, "property", attribute)
            ranked = cosine.search(graph, unit, nref, _class(graph, cls), limit, tick)
            return _hits(graph, ranked, tick)


def _some(attributes: Named | Sequence[Named]) -> list[Named]:
    if not (given := as_list(attributes)):
        raise ValidationError("expected at least one attribute")
    return given


def _class(graph: Graph, cls: Named | None) -> int | None:
    return None if cls is None else lookup.named(graph.ontology, "class", cls)


def _timer(timeout: float | None) -> Callable[[], None]:
    if timeout is None:
        return lambda: None
    allowed = seconds(timeout)
    deadline = time.monotonic() + allowed

    def tick() -> None:
        if time.monotonic() >= deadline:
            raise LimitError(f"the search was stopped at its timeout of {allowed:g} s")

    return tick


def _hits(graph: Graph, ranked: list[tuple[int, float]], tick: Callable[[], None]) -> list[Hit]:
    hits = []
    for node, score in ranked:
        tick()
        hits.append(Hit(copy_node(graph, node), score))
    return hits
