"""The targets that one constraint points to for an instance, and why."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from graphdb.ontology import rules
from graphdb.rules import evidence, wording
from graphdb.rules.checking import Way
from graphdb.rules.evidence import Reach, Trail
from graphdb.rules.survey import backwards, steps_in_use
from graphdb.rules.walks import Walker, reverse, unpacked
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import Count
from graphdb.values.rules import Implied, Related, Rule, Step

_MOST_TRAILS = 48  # For one constraint: the shortest, and then the strongest.

Steps = tuple[Step[int], ...]


class Leads(NamedTuple):
    """Targets for one relationship, on one kind of evidence."""

    rule: Rule[int]
    step: Step[int]  # One relationship, by the name that it has from the instance.
    targets: Ints
    confidences: Ints
    strengths: Ints
    explain: Callable[[int], str]  # Given a place in those arrays.
    is_guess: bool = True


class Scout:
    """Looks about from one instance."""

    def __init__(self, walker: Walker, node: int, is_wanted: Callable[[Step[int]], bool]) -> None:
        self._walker, self._graph = walker, walker.graph
        self._ontology = walker.graph.ontology
        self._node, self._start = node, np.array([node])
        self._is_wanted = is_wanted
        # The targets that path rules have named, by relationship and path.
        self._named: dict[object, list[Ints]] = {}

    def implied(self, rule: Rule[int], implied: Implied[int]) -> Iterator[Leads]:
        """The missing ends; or, for one at the path's far end, the members that lack it."""
        ontology, steps = self._ontology, rules.steps(implied)
        family, head = ontology.family(rule.cls), Step(implied.relationship)
        way, is_member = Way.of(ontology, head), self._graph.is_a(self._node, family)
        if is_member:
            yield from self._missing(rule, head, steps, implied.min_paths, family)
        last = steps[-1].target
        if (not is_member or way == reverse(way)) and (
            last is None or self._graph.is_a(self._node, ontology.family(last))
        ):
            targets = [rule.cls, *(step.target for step in steps[:-1])]
            back = [
                replace(self._turned(step), target=target)
                for step, target in zip(steps, targets, strict=True)
            ]
            yield from self._missing(rule, self._turned(head), back[::-1], implied.min_paths, None)

    def related(self, rule: Rule[int], related: Related[int]) -> Iterator[Leads]:
        """Those that paths lead to and, while there are too few, the usual ones."""
        family = self._ontology.family(rule.cls)
        if not self._graph.is_a(self._node, family):
            return
        way = Way.of(self._ontology, related)
        count = len(self._walker.rows(way, self._start)[1])
        if related.max is not None and count >= related.max:
            return
        for step in filter(self._is_wanted, self._concrete(related)):
            head = Way(Way.of(self._ontology, step).route, way.targets)
            for steps, trail, reach in self._trails(step, head):
                rates = evidence.calibrate(self._walker, family, trail, head).at(reach)
                named = self._named.get((step, *(each.route for each in trail.ways)), [])
                kept = (rates > 0) & ~np.isin(reach.ends, np.concatenate([self._start, *named]))
                reach, rates = reach.only(kept), rates[kept]
                explain = partial(self._by_path, steps, reach, rates)
                yield Leads(rule, step, reach.ends, rates, reach.strengths, explain)
            if count < (related.min or 0):
                yield self._usual(rule, step, head)

    def _missing(
        self,
        rule: Rule[int],
        head: Step[int],
        steps: Sequence[Step[int]],
        min_paths: int,
        family: frozenset[int] | None,
    ) -> Iterator[Leads]:
        ontology, walker = self._ontology, self._walker
        way = Way.of(ontology, head)
        for step in list(filter(self._is_wanted, self._concrete(head)))[:1]:
            trail = Trail(tuple(Way.of(ontology, each) for each in steps), min_paths)
            reach = trail.follow(walker, self._start)
            kept = ~np.isin(reach.ends, walker.rows(way, self._start)[1])
            stated = 1.0 if rule.confidence is None else rule.confidence
            confidences, rates = np.full(kept.sum(), stated), None
            if family and rule.confidence is not None and len(steps) > 1 and kept.any():
                curve = evidence.calibrate(walker, family, trail, way)
                if len(curve.rates) > 1:
                    confidences = rates = curve.at(reach)[kept]
            reach = reach.only(kept)
            key = (step, *(each.route for each in trail.ways))
            self._named.setdefault(key, []).append(reach.ends)
            explain = partial(self._by_path, steps, reach, rates)
            yield Leads(rule, step, reach.ends, confidences, reach.strengths, explain, False)

    def _turned(self, step: Step[int]) -> Step[int]:
        if step.incoming:
            return Step(step.relationship)
        return backwards(self._ontology, step.relationship)

    def _concrete(self, given: Step[int] | Related[int]) -> list[Step[int]]:
        """A relationship; or those of a group that are in use, the commonest first."""
        labels = self._ontology.labels_named_by(given.relationship)
        pairs = partial(self._graph.tx.count, Count.PAIRS)
        labels = sorted(filter(pairs, labels), key=pairs, reverse=True) or labels
        return [backwards(self._ontology, n) if given.incoming else Step(n) for n in labels]

    @cached_property
    def _paths(self) -> dict[Steps, tuple[Way, ...]]:
        """Those of one or two steps that lead anywhere from the instance."""
        ways, walker = steps_in_use(self._graph), self._walker
        paths: dict[Steps, tuple[Way, ...]] = {}
        for first, way in ways.items():
            middles = walker.rows(way, self._start)[1][: evidence.MOST_WALKS]
            if len(middles):
                paths[first,] = (way,)
                for second, onward in ways.items():
                    if walker.degrees(onward, middles).any():
                        paths[first, second] = way, onward
        return paths

    def _trails(self, step: Step[int], head: Way) -> list[tuple[Steps, Trail, Reach]]:
        paths, plain = dict(self._paths), Way(head.route, None)
        is_held = paths.pop((step,), None) is not None
        # Where its ends have none of it in turn: what those with the same ends have besides.
        if is_held and (step, step) not in paths:
            paths[step, self._turned(step), step] = plain, reverse(plain), plain
        had, found = self._walker.rows(plain, self._start)[1], []
        for steps, (*ways, last) in paths.items():
            trail = Trail((*ways, Way(last.route, head.targets)))
            reach = trail.follow(self._walker, self._start)
            if not np.isin(reach.ends, had).all():
                found.append((steps, trail, reach))
        found.sort(key=lambda each: (len(each[0]) > 1, -each[2].strengths.max()))
        return found[:_MOST_TRAILS]

    def _usual(self, rule: Rule[int], step: Step[int], head: Way) -> Leads:
        """What other members have it to, and then any of the target class."""
        graph = self._graph
        others = evidence.peers(graph, self._ontology.family(rule.cls))
        others = others[others != self._node]
        others = others[self._walker.degrees(head, others).cumsum() <= evidence.MOST_WALKS]
        places, ends = unpacked(self._walker.pairs(head, others))
        holders, spare = len(np.unique(places)), ends[:0]
        chance = 0.0
        if head.targets and self._ontology.joins_instances(step.relationship):
            spare = evidence.peers(graph, head.targets)
            chance = 1 / max(1, sum(graph.tx.count(Count.MEMBERS, c) for c in head.targets))
        targets, times = np.unique(np.append(ends, spare), return_counts=True)
        times -= np.isin(targets, spare)

        def explain(place: int) -> str:
            target, cls = graph.describe(int(targets[place])), self._ontology.name(rule.cls)
            if not times[place]:
                return f"the instance has too few, and {target} is of the class that it asks for"
            return (
                f"the instance has too few, and {target} is the choice of {times[place]:,} of "
                f"{holders:,} other members of {cls} that were looked at"
            )

        confidences = (times + chance) / (holders + 1)
        return Leads(rule, step, targets, confidences, np.zeros(len(targets)), explain)

    def _by_path(
        self, steps: Sequence[Step[int]], reach: Reach, rates: Ints | None, place: int
    ) -> str:
        describe, name = self._graph.describe, self._ontology.name
        named = [
            Step(name(s.relationship), name(s.target) if s.target else None, incoming=s.incoming)
            for s in steps
        ]
        text = f"{wording.path(named)} leads to {describe(int(reach.ends[place]))}"
        if len(steps) > 1:
            walks = reach.walks[place]
            text += f" in {walks:,.0f} ways, one" if walks > 1 else ""
            text += f" through {describe(int(reach.via[place]))}"
        if rates is not None:
            text += f", and {rates[place]:.1%} of pairs that are joined as strongly have it"
        return text
