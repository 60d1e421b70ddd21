"""Learning which paths of one or two steps imply a relationship.

A case is an instance and another that the path leads it to, as `checking.reached` has them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, repeat
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from graphdb.rules.census import Tally
from graphdb.rules.survey import Arrow, Survey
from graphdb.rules.walks import batches, found_in, packed, reverse, runs, unpacked
from graphdb.storage.arrays import Ints
from graphdb.values.rules import Implied, Rule

# The walks that are counted for one path, and for all. Beyond that, a sample is.
MOST_WALKS, FEWEST_WALKS, ALL_WALKS = 1 << 23, 1 << 18, 1 << 26
_BATCH = 1 << 18
_MIN_PATHS = np.array([1, 2, 3, 5, 8, 12, 20, 30, 50, 80, 120])
_RUNG = _MIN_PATHS.searchsorted(np.arange(_MIN_PATHS[-1] + 1), "right") - 1
_SEEN = 20  # An estimate must rest on so many cases that bore it out, or on `min_support`.
_TWO_WAY = 0.8
_GAIN = 0.1

Path = tuple[Arrow, ...]


class _Head(NamedTuple):
    arrow: Arrow
    target: int | None  # The class that the path's end is narrowed to.


class _Outset(NamedTuple):
    """What the paths with one first step share: their starts, and that step's rows."""

    nodes: Ints
    weights: Ints
    degrees: Ints
    widest: Ints  # Each one's highest degree in any head.
    places: Ints
    middles: Ints


def implications(survey: Survey) -> tuple[list[Rule[int]], list[Arrow]]:
    """The rules, and the arrows that are not just another's way back."""
    arrows = [arrow for arrow in survey.arrows if arrow.ends]
    heads = _heads(survey, arrows)
    rules = _search(survey, [(arrow,) for arrow in arrows], heads)
    # What runs both ways would otherwise give each further pattern two or four times over.
    echoes = [arrow for arrow in arrows if _is_echo(survey, arrow, heads, rules)]
    arrows = [arrow for arrow in arrows if arrow not in echoes]
    paths: list[Path] = [(a, b) for a in arrows for b in arrows if a.ends & b.sources]
    rules += _search(survey, paths, heads)
    return rules, [arrow for arrow in survey.arrows if arrow not in echoes]


def _heads(survey: Survey, arrows: list[Arrow]) -> list[Arrow]:
    """One name of each relationship, as a rule for the other would count the same cases.

    It is the first, unless the second is had by far more instances, or alone is had in scope.
    """
    in_scope, ontology = survey.census.in_scope, survey.graph.ontology
    usable = [a for a in arrows if not a.step.incoming and in_scope[list(a.sources)].any()]
    best: dict[int, Arrow] = {}
    for arrow in usable:
        label = ontology.first_label(arrow.step.relationship)
        if label not in best or arrow.holders > 2 * best[label].holders:
            best[label] = arrow
    return list(best.values())


def _is_echo(survey: Survey, arrow: Arrow, heads: list[Arrow], rules: list[Rule[int]]) -> bool:
    """Whether the rules say, for all who have the arrow, that it implies its own reverse."""
    cohorts: set[int] = set()
    for head in heads:
        if head.way == reverse(arrow.way):
            pattern = [Implied(head.step.relationship, [arrow.step])]
            for rule in rules:
                if rule.pattern == pattern and (rule.confidence or 0) >= _TWO_WAY:
                    cohorts |= survey.census.cohorts[rule.cls]
    return bool(cohorts) and all(c in cohorts for c in arrow.sources if survey.census.in_scope[c])


def _search(survey: Survey, paths: list[Path], heads: list[Arrow]) -> list[Rule[int]]:
    rules: dict[object, Rule[int]] = {}
    for path, head, tallies in _tallied(survey, paths, heads):
        ways = tuple(arrow.way for arrow in path)
        # From its other end, a symmetric relationship has the same cases.
        is_symmetric = head.arrow.way == reverse(head.arrow.way)
        sides = frozenset({ways, tuple(map(reverse, ways[::-1]))} if is_symmetric else {ways})
        for rule, min_paths in _rules(survey, path, head, tallies):
            rules.setdefault((head.arrow.step, sides, rule.cls, min_paths), rule)
    return list(rules.values())


def _tallied(
    survey: Survey, paths: list[Path], heads: list[Arrow]
) -> Iterator[tuple[Path, _Head, Ints]]:
    """Each path with each relationship that joins the same classes."""
    in_scope, plans = survey.census.in_scope, []
    for first, group in groupby(paths, lambda path: path[0]):
        shared = [head for head in heads if in_scope[list(head.sources & first.sources)].any()]
        fitting = [(path, list(_possible(survey, path, shared))) for path in group]
        plans.append((first, shared, [each for each in fitting if each[1]]))
    share = ALL_WALKS // max(1, sum(len(fitting) for *_, fitting in plans))
    budget = min(MOST_WALKS, max(FEWEST_WALKS, share))
    for first, shared, fitting in plans:
        if fitting:
            outset = _outset(survey, first, shared, budget)
            for path, possible in fitting:
                tallies = _count(survey, path, outset, possible, budget)
                yield from zip(repeat(path), possible, tallies)


def _possible(survey: Survey, path: Path, heads: list[Arrow]) -> Iterator[_Head]:
    census, ends = survey.census, path[-1].ends
    for head in heads:
        if path != (head,) and not head.ends.isdisjoint(ends):
            is_narrower = head.target and not ends <= census.cohorts[head.target]
            yield _Head(head, head.target if is_narrower else None)


def _outset(survey: Survey, first: Arrow, heads: list[Arrow], budget: int) -> _Outset:
    walker = survey.walker
    nodes, weights = survey.starts(first, budget)
    places, middles = walker.rows(first.way, nodes)
    widest = np.zeros(len(nodes), np.int64)
    for head in heads:
        np.maximum(widest, walker.degrees(head.way, nodes), out=widest)
    return _Outset(
        nodes, weights, np.bincount(places, minlength=len(nodes)), widest, places, middles
    )


def _count(
    survey: Survey, path: Path, outset: _Outset, heads: Sequence[_Head], budget: int
) -> Ints:
    """By head: the hits, the cases and the hits seen, for each `min_paths` and cohort."""
    walker, census = survey.walker, survey.census
    costs, chosen = outset.degrees, np.arange(len(outset.nodes))
    if len(path) > 1:
        onward = np.bincount(outset.places, walker.degrees(path[1].way, outset.middles), len(costs))
        costs, chosen = costs + onward.astype(np.int64), onward.nonzero()[0]
    places, more = census.sample(outset.nodes[chosen], costs[chosen], budget)
    chosen = chosen[places]
    nodes, weights = outset.nodes[chosen], outset.weights[chosen] * more
    costs = costs[chosen] + outset.widest[chosen]
    size = len(_MIN_PATHS) * census.count
    tallies = np.zeros((len(heads), 3, size))
    for batch in batches(costs, _BATCH):
        starts = nodes[batch]
        keys, walks = _cases(survey, path, starts)
        places, ends = unpacked(keys)
        cells = _RUNG[walks.clip(max=len(_RUNG) - 1)] * census.count
        cells += census.cohort_of[starts][places]
        weight, cases = weights[batch][places], {}
        for head, tally in zip(heads, tallies, strict=True):
            if head.target not in cases:
                wanted = np.full(census.count, head.target is None)
                wanted[list(census.cohorts[head.target] if head.target else ())] = True
                kept = wanted[census.cohort_of[ends]] if head.target else 1
                cases[head.target] = np.bincount(cells, weight * kept, size)
            # The target takes in all of the head's ends, so it rules out no hit.
            hits = found_in(keys, walker.pairs(head.arrow.way, starts))
            tally[0] += np.bincount(cells[hits], weight[hits], size)
            tally[1] += cases[head.target]
            tally[2] += np.bincount(cells[hits], minlength=size)
    by_rung = tallies.reshape(len(heads), 3, len(_MIN_PATHS), census.count)
    for rung in reversed(range(len(_MIN_PATHS) - 1)):
        by_rung[:, :, rung] += by_rung[:, :, rung + 1]
    return by_rung


def _cases(survey: Survey, path: Path, starts: Ints) -> tuple[Ints, Ints]:
    """Each start's place and another instance, packed and sorted, and the walks between them."""
    places, ends = unpacked(survey.walker.pairs(path[0].way, starts))
    if len(path) > 1:
        degrees, ends = survey.walker.hop(path[1].way, ends)
        places = places.repeat(degrees)
    keys = packed(places, ends)
    keys.sort()
    firsts, walks = runs(keys)
    keys = keys[firsts]
    loops = found_in(keys, packed(np.arange(len(starts)), starts))
    return np.delete(keys, loops), np.delete(walks, loops)


def _rules(
    survey: Survey, path: Path, head: _Head, tallies: Ints
) -> Iterator[tuple[Rule[int], int]]:
    """The lowest `min_paths` that will do, and higher ones that halve the exceptions."""
    census, least = survey.census, survey.least
    steps = [arrow.step for arrow in path]
    steps[-1] = replace(steps[-1], target=head.target)
    known: dict[int, float] = {}
    for min_paths, hits, cases, seen in zip(_MIN_PATHS.tolist(), *tallies, strict=True):
        if round(hits.sum()) < least.support:
            return
        eligible = census.per_class(seen) >= min(_SEEN, least.support)
        for cls, support, confidence in census.credited(Tally(hits, cases), least, eligible):
            own = census.cohorts[cls]
            before = [share for other, share in known.items() if own <= census.cohorts[other]]
            if all(confidence >= share + max(_GAIN, (1 - share) / 2) for share in before):
                known[cls] = confidence
                implied = Implied(head.arrow.step.relationship, steps, min_paths)
                yield Rule("", cls, [implied], False, support, confidence), min_paths
