"""Proposing rules from the patterns that recur in a project."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from itertools import count

from msgspec.structs import replace

from graphdb.errors import LimitError
from graphdb.instances.graph import Graph
from graphdb.ontology import rules
from graphdb.ontology.model import Ontology
from graphdb.query.programs import Tick
from graphdb.rules import class_patterns, path_patterns, wording
from graphdb.rules.census import Thresholds
from graphdb.rules.checking import Way
from graphdb.rules.defining import checked_count, checked_share
from graphdb.rules.survey import Survey
from graphdb.rules.walks import Walker
from graphdb.values.rules import Constraint, Implied, Related, Rule, Step


def learn(
    graph: Graph, min_support: int, min_confidence: float, cls: int | None, tick: Tick | None = None
) -> list[Rule[str]]:
    """Proposals, best first: for any class, or for `cls` and its subclasses."""
    least = Thresholds(
        max(1, checked_count(min_support, "min_support", 0)),
        checked_share(min_confidence, "min_confidence"),
    )
    if not graph.tx.fits_arrays():
        raise LimitError("this project's nrefs are too large for learning, which indexes by them")
    survey = Survey(Walker(graph, tick), least, cls)
    found, arrows = path_patterns.implications(survey)
    for arrow in arrows:
        found += class_patterns.cardinalities(survey, arrow)
    found += class_patterns.required_values(survey)
    proposals = _named(graph.ontology, found)
    return sorted(proposals, key=lambda p: (-(p.confidence or 0), -(p.support or 0), p.name))


def _named(ontology: Ontology, found: list[Rule[int]]) -> list[Rule[str]]:
    """Each under a name that it can be stored by, less those that would repeat a stored rule."""
    stored = rules.all_rules(ontology)
    taken: dict[str, object] = {word: None for kind, word in ontology.translated if kind == "rule"}
    taken |= {rule.name: (rule.cls, *rule.pattern) for rule in stored}
    # One that was learned before keeps its name, though what it mentions has been renamed.
    former = {repr(taken[rule.name]): rule.name for rule in stored if rule.support is not None}
    stated: defaultdict[Hashable, set[int]] = defaultdict(set)
    for rule in stored:
        for each in rule.pattern:
            stated[_sense(ontology, each)] |= ontology.family(rule.cls)
    proposals = []
    for rule in found:
        proposal, meaning = rules.by_name(ontology, rule), (rule.cls, *rule.pattern)
        title = former.get(repr(meaning)) or _title(proposal)
        if taken.get(title) != meaning and rule.cls in stated[_sense(ontology, rule.pattern[0])]:
            continue
        names = (title if number == 1 else f"{title} ({number})" for number in count(1))
        name = next(name for name in names if taken.setdefault(name, meaning) == meaning)
        proposals.append(replace(proposal, name=name))
    return proposals


def _sense(ontology: Ontology, constraint: Constraint[int]) -> Hashable:
    """Equal for constraints that check the same, by whichever name of a reciprocal pair."""
    match constraint:
        case Related():
            return Way.of(ontology, constraint), constraint.min, constraint.max
        case Implied(relationship, _, min_paths):
            steps = Step(relationship), *rules.steps(constraint)
            return tuple(Way.of(ontology, step) for step in steps), min_paths
    return constraint


def _title(rule: Rule[str]) -> str:
    [constraint] = rule.pattern
    if not isinstance(constraint, Implied):
        return f"{rule.cls} has {wording.expectation(constraint)}"
    often = f" in {constraint.min_paths} or more ways" if constraint.min_paths > 1 else ""
    path = wording.path(rules.steps(constraint))
    return f"{rule.cls} has {constraint.relationship} to x if {path}{often}"
