"""Learning what the members of a class have: values, and so many relationships to a class."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from graphdb.instances.array_access import ArrayAccess
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.model import Depth
from graphdb.rules.census import Census, Tally
from graphdb.rules.survey import Arrow, Survey
from graphdb.rules.walks import runs
from graphdb.storage.arrays import Ints, ranges
from graphdb.storage.keys import Count
from graphdb.values.rules import Related, Required, Rule
from graphdb.values.special import UNKNOWN

MOST_ROWS = 1 << 22  # Of one relationship in one direction. Beyond that, a sample is read.
# A maximum forbids suggestions. So however low the threshold, it must suit this share of the
# instances that have the relationship at all.
_FIRM = 0.9
_SOME = 0  # In place of an exact number.

Counts = dict[int, Ints]  # For some numbers of relationships, each cohort's members with so many.


def required_values(survey: Survey) -> Iterator[Rule[int]]:
    graph, census = survey.graph, survey.census
    ontology = graph.ontology
    held = {key[1] for key in graph.tx.counted(Count.VALUES)} | ontology.bindings().keys()
    for attribute in sorted(held.intersection(ontology.names["property"].values())):
        survey.walker.tick()
        is_bound = _bound(census, attribute)
        tally = Tally(census.per_cohort(_holders(graph, census, attribute)), census.sizes)
        # It goes without saying where classes give every one of the values.
        eligible = census.per_class(tally.hits * ~is_bound) > 0
        for cls, support, confidence in census.credited(tally, survey.least, eligible):
            yield Rule("", cls, [Required(attribute)], False, support, confidence)


def _bound(census: Census, attribute: int) -> Ints:
    """Whether each cohort's classes give its members a value."""
    if not census.ontology.read_depth(attribute):
        return np.zeros(census.count, bool)
    values = (census.ontology.bound_values(each).get(attribute, UNKNOWN) for each in census.direct)
    return np.array([value is not UNKNOWN for value in values])


def _holders(graph: Graph, census: Census, attribute: int) -> Ints:
    """The instances for which `n.attribute` is not null."""
    tx, depth = graph.tx, graph.ontology.read_depth(attribute)
    if depth >= Depth.PARENT:
        nodes = census.cohort_of.nonzero()[0]
        if not tx.dirty and (column := ArrayAccess(graph, eager=True).column(attribute, 0)):
            return nodes[column.codes[nodes] > 0]
        read = graph.inheritance.read
        return np.array([n for n in nodes.tolist() if read(n, attribute, depth) is not None], int)
    has = _bound(census, attribute)[census.cohort_of]
    has[np.fromiter(tx.holders(attribute), np.int64)] = True
    has[np.asarray(tx.holders_of(attribute, UNKNOWN), np.int64)] = False
    return has.nonzero()[0]


def cardinalities(survey: Survey, arrow: Arrow) -> Iterator[Rule[int]]:
    """Exactly so many to a class; or else at least one; or else at most one."""
    census, least, step = survey.census, survey.least, arrow.step
    targets = _targets(census, arrow)
    counts = dict(_counts(survey, arrow, targets))
    totals = {t: {k: census.per_class(n) for k, n in each.items()} for t, each in counts.items()}

    def is_best(target: int | None, number: int) -> Ints:
        """Whether no wider target suits each class better, and no narrower one as well."""
        own, best = totals[target][number], np.ones(len(census.classes), bool)
        for other, theirs in totals.items():
            if number in theirs and targets[other] > targets[target]:
                best &= own >= theirs[number]
            elif number in theirs and targets[other] < targets[target]:
                best &= own > theirs[number]
        return best

    counted: dict[int, frozenset[int]] = {}  # By class, the cohorts that it has exact rules for.
    for target, each in counts.items():
        survey.walker.tick()
        some, holders = each[_SOME], totals[target][_SOME]
        settled: list[int] = []
        shapes = [(k, k, k) for k in each if k != _SOME] + [(_SOME, 1, None)]
        if 1 in each and step.relationship != scaffold.PARENT:  # Nothing has two.
            shapes.append((1, 0, 1))
        for number, low, high in shapes:
            fitting = totals[target][number]
            eligible = fitting.round() >= least.support
            if high:
                eligible &= fitting >= max(_FIRM, least.confidence * (not low)) * holders
            if not low:
                eligible &= _beyond_chance(fitting, holders, census.per_class(census.sizes))
            if not eligible.any():
                continue
            eligible &= is_best(target, number)
            # Those with none fit a maximum, but are no reason to credit their class with it.
            tally = Tally(each[number], census.sizes if low else some)
            for cls, support, confidence in list(census.credited(tally, least, eligible, settled)):
                if not low:
                    cohorts = list(census.cohorts[cls])
                    members = int(census.sizes[cohorts].sum())
                    fits = members - round((some - each[1])[cohorts].sum())
                    support, confidence = fits, fits / members
                settled.append(cls)
                if low == high:
                    known = counted.get(cls, frozenset())
                    if targets[target] <= known:
                        continue  # It is the sum of rules for narrower targets.
                    counted[cls] = known | targets[target]
                related = Related(
                    step.relationship, target, min=low, max=high, incoming=step.incoming
                )
                yield Rule("", cls, [related], False, support, confidence)


def _beyond_chance(singles: Ints, holders: Ints, members: Ints) -> Ints:
    """Whether far fewer have several than if they fell at random, as few do of anything rare."""
    none = (1 - holders / members).clip(min=1e-12)
    expected = holders + members * none * np.log(none)  # By Poisson's distribution.
    return (expected >= 3) & (holders - singles <= expected / 4)  # type: ignore[no-any-return]


def _targets(census: Census, arrow: Arrow) -> dict[int | None, frozenset[int]]:
    """The cohorts at the far end, for the narrowest class that has just those."""
    narrowest: dict[frozenset[int], int | None] = {}
    for cls in census.classes_of(arrow.ends):
        narrowest.setdefault(census.cohorts[cls] & arrow.ends, cls)
    narrowest.setdefault(arrow.ends or frozenset({0}), None)
    return {cls: cohorts for cohorts, cls in narrowest.items()}


def _counts(
    survey: Survey, arrow: Arrow, targets: dict[int | None, frozenset[int]]
) -> Iterator[tuple[int | None, Counts]]:
    census = survey.census
    nodes, weights = survey.starts(arrow, MOST_ROWS)
    places, ends = survey.walker.rows(arrow.way, nodes)
    far = census.cohort_of[ends.clip(min=0)]
    places, sizes = places[far.argsort(kind="stable")], np.bincount(far, minlength=census.count)
    offsets = sizes.cumsum() - sizes
    for target, cohorts in targets.items():
        chosen = sorted(cohorts)
        near = np.sort(places.take(ranges(offsets[chosen], sizes[chosen])))
        firsts, numbers = runs(near)
        holders, weight = nodes[near[firsts]], weights[near[firsts]]
        if round(weight.sum()) < survey.least.support:
            continue
        counts = {_SOME: census.per_cohort(holders, weight)}
        for number in _usual(census.cohort_of[holders], numbers):
            exact = numbers == number
            if round(weight[exact].sum()) >= survey.least.support:
                counts[number] = census.per_cohort(holders[exact], weight[exact])
        yield target, counts


def _usual(cohorts: Ints, numbers: Ints) -> list[int]:
    """The numbers that are firm in some cohort, as one must be to be firm in a class."""
    keys, times = np.unique(numbers << 32 | cohorts, return_counts=True)
    is_firm = times >= _FIRM * np.bincount(cohorts)[keys & 0xFFFFFFFF]
    return np.unique(keys[is_firm] >> 32).tolist()  # type: ignore[no-any-return]
