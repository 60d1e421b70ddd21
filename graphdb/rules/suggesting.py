"""Applying the stored rules to an instance, to name the relationships that it may lack."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from graphdb.instances.copies import copy_node
from graphdb.instances.graph import Graph
from graphdb.ontology import rules, scaffold
from graphdb.query.programs import Tick
from graphdb.rules.checking import Way
from graphdb.rules.leads import Leads, Scout
from graphdb.rules.walks import Walker, reverse
from graphdb.storage.arrays import Ints
from graphdb.values.rules import Implied, Related, Rule, Step, Suggestion
from graphdb.values.types import checked_limit

GUESSES = 100  # For each relationship, where there is no limit.


class _Candidate(NamedTuple):
    """These sort best first."""

    doubt: float
    weakness: float
    incoming: bool
    target: int
    source: int  # Which leads it is from, and its place there.
    place: int


def suggest(
    graph: Graph, node: int, relationship: int | None, limit: int | None, tick: Tick | None = None
) -> list[Suggestion]:
    """Best first. `relationship` may be a group."""
    limit = checked_limit(limit)
    ontology, stored = graph.ontology, rules.all_rules(graph.ontology)

    def is_wanted(step: Step[int]) -> bool:
        if relationship is None or step.relationship == relationship:
            return True
        is_group = ontology.trait(relationship, "role") == "group"
        return is_group and (
            ontology.first_label(step.relationship) in ontology.labels_named_by(relationship)
        )

    walker = Walker(graph, tick)
    scout, leads = Scout(walker, node, is_wanted), list[Leads]()
    constraints = [(rule, each) for rule in stored for each in rule.pattern]
    for rule, each in constraints:
        leads += scout.implied(rule, each) if isinstance(each, Implied) else ()
    for rule, each in constraints:
        leads += scout.related(rule, each) if isinstance(each, Related) else ()
    ranked = _ranked(leads, _Room(walker, node, stored), GUESSES if limit is None else None)
    return list(islice(ranked, limit and min(limit, 1 << 62)))


def _ranked(leads: list[Leads], room: _Room, most_guesses: int | None) -> Iterator[Suggestion]:
    graph, seen, guesses = room.graph, set(), Counter[Step[int]]()

    def candidates(source: int, each: Leads) -> Iterator[_Candidate]:
        places = room.open_places(each)
        # Rounded, so that the order in which strengths were added up decides nothing.
        keys = -each.confidences[places].round(9), -each.strengths[places].round(9)
        for at in np.lexsort((each.targets[places], *keys[::-1])):
            if each.is_guess and guesses[each.step] == most_guesses:
                return
            place, doubt, weakness = int(places[at]), float(keys[0][at]), float(keys[1][at])
            target = int(each.targets[place])
            yield _Candidate(doubt, weakness, each.step.incoming, target, source, place)

    for best in heapq.merge(*(candidates(*each) for each in enumerate(leads))):
        room.walker.tick()
        each = leads[best.source]
        key = each.step.relationship, best.target
        is_spare = each.is_guess and guesses[each.step] == most_guesses
        if key in seen or is_spare or not room.can_join(each.step, best.target):
            continue
        seen.add(key)
        guesses[each.step] += each.is_guess
        yield Suggestion(
            graph.ontology.name(each.step.relationship),
            copy_node(graph, best.target),
            float(each.confidences[best.place]),
            f"By rule {each.rule.name!r}: {each.explain(best.place)}.",
            each.rule.name,
            each.step.incoming,
        )


class _Room:
    """Which relationships the instance could be given, within every stored maximum."""

    def __init__(self, walker: Walker, node: int, stored: list[Rule[int]]) -> None:
        self.graph, self.walker, self._node = walker.graph, walker, node
        ontology = self.graph.ontology
        self._maxima: list[tuple[frozenset[int] | None, Way, int]] = [
            (ontology.family(rule.cls), Way.of(ontology, each), each.max)
            for rule in stored
            for each in rule.pattern
            if isinstance(each, Related) and each.max is not None
        ]
        self._maxima.append((None, Way.of(ontology, Step(scaffold.PARENT)), 1))

    def open_places(self, leads: Leads) -> Ints:
        """Those of the targets that it has not got, and that both ends have room for."""
        walker, targets, own = self.walker, leads.targets, np.array([self._node])
        way = Way.of(self.graph.ontology, leads.step)
        is_open = ~np.isin(targets, np.append(walker.rows(way, own)[1], own))
        for family, counted, most in self._maxima:
            if _overlap(counted, way) and self._are_full(own, family, counted, most)[0]:
                is_open &= counted.targets is not None and ~walker.among(targets, counted.targets)
            if _overlap(counted, reverse(way)) and (
                counted.targets is None or self.graph.is_a(self._node, counted.targets)
            ):
                is_open &= ~self._are_full(targets, family, counted, most)
        return is_open.nonzero()[0]

    def can_join(self, step: Step[int], target: int) -> bool:
        """Whether the target is of the right kind, and would make no cycle of parts."""
        graph, node, ontology = self.graph, self._node, self.graph.ontology
        label = ontology.reciprocal(step.relationship) if step.incoming else step.relationship
        kind = "instance" if target > 0 else ontology.records[-target].kind
        if kind != ontology.target_kind(label):
            return False
        if label == scaffold.CHILD:
            return not graph.contains(target, node)
        return label != scaffold.PARENT or not graph.contains(node, target)

    def _are_full(self, nodes: Ints, family: frozenset[int] | None, way: Way, most: int) -> Ints:
        is_full: Ints = (nodes > 0) & (family is None or self.walker.among(nodes, family))
        places, _ = self.walker.rows(way, nodes[is_full])
        is_full[is_full.nonzero()] = np.bincount(places, minlength=is_full.sum()) >= most
        return is_full


def _overlap(one: Way, other: Way) -> bool:
    rows = {(lane.label, lane.row) for lane in one.route.lanes or ()}
    return any((lane.label, lane.row) in rows for lane in other.route.lanes or ())
