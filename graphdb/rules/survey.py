"""The relationships that a project uses, each in each direction, and who has them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.model import Ontology
from graphdb.ontology.usage import connection_labels
from graphdb.rules.census import Census, Thresholds
from graphdb.rules.checking import Way
from graphdb.rules.walks import Walker, reverse
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import Count
from graphdb.values.rules import Step


def backwards(ontology: Ontology, label: int) -> Step[int]:
    """The step against a relationship: by its reciprocal, if that has a name."""
    other = ontology.reciprocal(label)
    return Step(other) if other else Step(label, incoming=True)


def steps_in_use(graph: Graph) -> dict[Step[int], Way]:
    """One step for each direction of each relationship that has pairs, part-of included."""
    ontology, tx = graph.ontology, graph.tx
    labels = [n for n in (scaffold.CHILD, *connection_labels(tx)) if tx.count(Count.PAIRS, n)]
    steps = (step for label in labels for step in (Step(label), backwards(ontology, label)))
    return {step: Way.of(ontology, step) for step in steps}


class Arrow(NamedTuple):
    """A relationship in one direction."""

    step: Step[int]
    way: Way
    holders: int  # How many instances it leads from.
    sources: frozenset[int]  # Their cohorts.
    ends: frozenset[int]  # None at all, if it leads into the ontology.
    target: int | None  # The narrowest class that takes in all of those.


class Survey:
    """What the search for each kind of pattern starts from."""

    def __init__(self, walker: Walker, least: Thresholds, scope: int | None) -> None:
        self.graph = graph = walker.graph
        self.least = least
        self.walker = walker
        self.census = census = Census(graph, scope)
        self._scope = census.in_scope[census.cohort_of].nonzero()[0]
        everyone, ways = np.arange(1, len(census.cohort_of)), steps_in_use(graph)
        holders = {
            way: census.per_cohort(everyone[self.walker.degrees(way, everyone) > 0])
            for way in ways.values()
        }
        cohorts = {way: frozenset(each.nonzero()[0].tolist()) for way, each in holders.items()}
        self.arrows = [
            Arrow(step, way, int(holders[way].sum()), cohorts[way], ends, census.covering(ends))
            for step, way in ways.items()
            for ends in [cohorts[reverse(way)]]
            if cohorts[way]
        ]

    def starts(self, arrow: Arrow, budget: int) -> tuple[Ints, Ints]:
        """Those in scope that the arrow leads from, or a sample with about so many rows.

        With each is the number of instances that it stands for.
        """
        if not self.census.in_scope[list(arrow.sources)].any():
            return self._scope[:0], np.ones(0)
        degrees = self.walker.degrees(arrow.way, self._scope)
        nodes = self._scope[degrees > 0]
        places, weights = self.census.sample(nodes, degrees[degrees > 0], budget)
        return nodes[places], weights
