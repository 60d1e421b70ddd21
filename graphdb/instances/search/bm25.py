"""Okapi BM25, with Lucene's inverse document frequency, from postings or from a scan."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.instances.search.ranking import Ranked, among, best, members
from graphdb.storage import postings, text_indexes
from graphdb.storage.arrays import Ints
from graphdb.storage.transaction import ENTRY, Transaction
from graphdb.values.words import term_counts

K1 = 1.2
B = 0.75
_DENSE = 16  # With an entry for every so many ids, adding up by id beats sorting.

# How many instances have text, the sum of their lengths, and each term's entries.
Lists = tuple[int, int, Iterable[bytes | bytearray]]


def search(
    graph: Graph,
    text: str,
    attributes: Iterable[int],
    cls: int | None,
    limit: int | None,
    tick: Callable[[], None],
) -> Ranked:
    """Each attribute is scored by itself, and a node's scores are added."""
    tx, terms = graph.tx, sorted(term_counts(text))
    indexed, scored = text_indexes.attributes(tx.txn), list[tuple[Ints, Ints]]()
    for attribute in sorted(set(attributes)) if terms else ():
        if attribute in indexed:
            lists = _indexed(tx, attribute, terms)
        else:
            lists = _scanned(tx, attribute, terms, tick)
        scored += _scored(lists, tick)
    if not scored:
        return []
    nodes, scores = _summed(*map(np.concatenate, zip(*scored, strict=True)))
    if cls is not None:
        kept = among(nodes, members(graph, cls))
        nodes, scores = nodes[kept], scores[kept]
    return best(nodes, scores, limit)


def _indexed(tx: Transaction, attribute: int, terms: list[str]) -> Lists:
    lists = (postings.read(tx.txn, attribute, term) for term in terms)
    return *postings.totals(tx.txn, attribute), lists


def _scanned(tx: Transaction, attribute: int, terms: list[str], tick: Callable[[], None]) -> Lists:
    texts, total, lists = 0, 0, {term: bytearray() for term in terms}
    for node, value in tx.held_values(attribute):
        tick()
        numbers, length = postings.measured(value)
        texts += length > 0
        total += length
        for term in lists.keys() & numbers.keys():
            lists[term] += ENTRY.pack(node, numbers[term])
    return texts, total, lists.values()


def _scored(lists: Lists, tick: Callable[[], None]) -> Iterator[tuple[Ints, Ints]]:
    texts, total, by_term = lists
    for entries in by_term:
        tick()
        if entries:
            nodes, numbers = np.frombuffer(entries, np.int64).reshape(-1, 2).T
            frequencies = numbers >> postings.LENGTH_BITS
            lengths = numbers & ((1 << postings.LENGTH_BITS) - 1)
            rarity = math.log(1 + (texts - len(nodes) + 0.5) / (len(nodes) + 0.5))
            damping = K1 * (1 - B) + K1 * B * texts / total * lengths
            yield nodes, rarity * (K1 + 1) * frequencies / (frequencies + damping)


def _summed(nodes: Ints, scores: Ints) -> tuple[Ints, Ints]:
    if nodes.max() < _DENSE * len(nodes):
        sums = np.bincount(nodes, scores)
        distinct = np.flatnonzero(sums)  # Every score is above zero.
        return distinct, sums[distinct]
    distinct, places = np.unique(nodes, return_inverse=True)
    return distinct, np.bincount(places, scores)
