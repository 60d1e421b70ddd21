"""A project's instances by their classes, and which class a pattern should be credited to.

Instances with the same direct classes are one *cohort*. A pattern is tallied for each cohort, and a
class's figures are the sum of its cohorts'. Cohort 0 has no class.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.storage.arrays import Ints
from graphdb.storage.extents import members_of
from graphdb.storage.keys import Count

_FEWEST_SAMPLED = 256  # Shared among the cohorts, whatever they cost.
_MOST = 0.9


class Thresholds(NamedTuple):
    support: int
    confidence: float


class Tally(NamedTuple):
    """For each cohort, or each class: the cases that bear a pattern out, and all of them."""

    hits: Ints
    cases: Ints


class Census:
    def __init__(self, graph: Graph, scope: int | None) -> None:
        """Only `scope` and its subclasses are credited, if it is given."""
        self.ontology = ontology = graph.ontology
        self.cohort_of, direct = _cohorts(graph)
        self.direct, self.count = direct, len(direct)
        self.sizes = np.bincount(self.cohort_of, minlength=self.count)
        self.sizes[0] = 0
        cohorts: defaultdict[int, set[int]] = defaultdict(set)
        for cohort in self.sizes.nonzero()[0].tolist():
            for cls in ontology.lineage(direct[cohort]):
                cohorts[cls].add(cohort)
        self.cohorts = {cls: frozenset(each) for cls, each in cohorts.items()}
        self._lineages = [ontology.lineage(classes) for classes in direct]
        self._members = {cls: int(self.sizes[list(each)].sum()) for cls, each in cohorts.items()}
        allowed = cohorts.keys() if scope is None else ontology.family(scope)
        self.classes = sorted(cohorts.keys() & allowed)  # A class's figures are at its place here.
        pairs = [(place, c) for place, cls in enumerate(self.classes) for c in cohorts[cls]]
        self._places, self._cohorts = np.array(pairs, np.int64).reshape(-1, 2).T
        self.in_scope = np.zeros(self.count, bool)
        self.in_scope[self._cohorts] = True

    def per_cohort(self, nodes: Ints, weights: Ints | None = None) -> Ints:
        return np.bincount(self.cohort_of[nodes], weights, self.count)

    def per_class(self, per_cohort: Ints) -> Ints:
        return np.bincount(self._places, per_cohort[self._cohorts], len(self.classes))

    def classes_of(self, cohorts: Iterable[int]) -> list[int]:
        """The classes with members in any of the cohorts, narrowest first."""
        return sorted({c for cohort in cohorts for c in self._lineages[cohort]}, key=self._breadth)

    def covering(self, cohorts: frozenset[int]) -> int | None:
        """The narrowest class that has all of the cohorts, if any has."""
        return next((c for c in self.classes_of(cohorts) if cohorts <= self.cohorts[c]), None)

    def sample(self, nodes: Ints, costs: Ints, budget: int) -> tuple[Ints, Ints]:
        """The places of nodes that cost about the budget, and how many nodes each stands for.

        Cheap cohorts are taken whole, so that a small class is not lost beside a large one.
        """
        if costs.sum() <= budget:
            return np.arange(len(nodes)), np.ones(len(nodes))
        cohorts, sizes = self.cohort_of[nodes], self.per_cohort(nodes)
        totals = self.per_cohort(nodes, costs)
        ascending = np.sort(totals[sizes > 0])
        shares = (budget - ascending.cumsum() + ascending) / np.arange(len(ascending), 0, -1)
        wanted = sizes * shares.max() / totals.clip(min=1)
        fewest = max(1, min(16, _FEWEST_SAMPLED // len(ascending)))
        taken = np.minimum(sizes, wanted.clip(min=fewest).astype(np.int64))
        order = np.random.default_rng(0).permutation(len(nodes))
        order = order[cohorts[order].argsort(kind="stable")]
        ranks = np.arange(len(nodes)) - (sizes.cumsum() - sizes).repeat(sizes)
        places = np.sort(order[ranks < taken.repeat(sizes)])
        return places, (sizes / taken.clip(min=1))[cohorts[places]]

    def credited(
        self,
        tally: Tally,
        least: Thresholds,
        eligible: Ints | bool = True,
        settled: Collection[int] = (),
    ) -> Iterator[tuple[int, int, float]]:
        """The most general classes that a pattern holds for, with its support and confidence.

        Of classes with the same cases, the narrowest is taken. So is none whose cases all belong
        to one that is taken, or `settled` by a stronger pattern.
        """
        hits, cases = totals = Tally(*map(self.per_class, tally))
        shares = hits / cases.clip(min=1)
        passing = eligible & (hits.round() >= least.support) & (shares >= least.confidence)
        places = sorted(
            passing.nonzero()[0].tolist(),
            key=lambda place: (-cases[place].round(), self._breadth(self.classes[place])),
        )
        if not places:
            return
        sound = {place for place in places if not self._has_dissent(place, tally, totals, least)}
        explained = np.zeros(self.count, bool)
        explained[[c for place in sound for c in self.cohorts[self.classes[place]]]] = True
        elsewhere = self.per_class(tally.hits * explained)
        active = frozenset(tally.cases.nonzero()[0].tolist())
        taken = [self.cohorts[cls] for cls in settled]
        for place in places:
            cls = self.classes[place]
            # A class that part of it contradicts gives way, if narrower ones can say it instead.
            if place in sound or elsewhere[place] < _MOST * hits[place]:
                own = self.cohorts[cls] & active
                if not any(own <= other for other in taken):
                    taken.append(self.cohorts[cls])
                    yield cls, round(float(hits[place])), min(1.0, float(shares[place]))

    def _breadth(self, cls: int) -> tuple[int, int, int]:
        return self._members[cls], -len(self.ontology.lineage((cls,))), cls

    def _has_dissent(self, place: int, tally: Tally, totals: Tally, least: Thresholds) -> bool:
        """Whether a subclass or a cohort falls short, by more than chance would have it."""
        cls, overall = self.classes[place], totals.hits[place] / totals.cases[place]
        if overall >= 1:
            return False
        cohorts = list(self.cohorts[cls])
        below = np.isin(self.classes, list(self.ontology.family(cls)))
        hits, cases = (np.append(a[cohorts], b[below]) for a, b in zip(tally, totals, strict=True))
        shares = (hits / cases.clip(min=1)).clip(1e-12, 1 - 1e-12)
        # Chernoff's bound on the chance of such a share, against 5% over all the groups.
        divergence = shares * np.log(shares / overall)
        divergence += (1 - shares) * np.log((1 - shares) / (1 - overall))
        is_surprise = cases * divergence > math.log(20 * len(cases))
        return bool((is_surprise & (shares < least.confidence)).any())


def _cohorts(graph: Graph) -> tuple[Ints, list[tuple[int, ...]]]:
    """The cohort of each nref, and the direct classes of each cohort."""
    cohort_of = np.zeros(graph.tx.last_nref() + 1, np.int32)
    direct: list[tuple[int, ...]] = [()]
    for cls in graph.populated(cls for _, cls in graph.tx.counted(Count.MEMBERS)):
        members = members_of(graph.tx, cls)
        former, which = np.unique(cohort_of[members], return_inverse=True)
        cohort_of[members] = len(direct) + which
        direct += [(*direct[cohort], cls) for cohort in former.tolist()]
    return cohort_of, direct
