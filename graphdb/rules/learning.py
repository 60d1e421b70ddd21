"""Proposing rules from the patterns that recur in a project."""

from __future__ import annotations

from itertools import count

from msgspec.structs import replace

from graphdb.errors import LimitError
from graphdb.instances.graph import Graph
from graphdb.ontology import rules
from graphdb.ontology.model import Ontology
from graphdb.rules import class_patterns, path_patterns, wording
from graphdb.rules.census import Thresholds
from graphdb.rules.defining import checked_count, checked_share
from graphdb.rules.survey import Survey
from graphdb.values.rules import Implied, Rule


def learn(
    graph: Graph, min_support: int, min_confidence: float, cls: int | None
) -> list[Rule[str]]:
    """Proposals, best first: for any class, or for `cls` and its subclasses."""
    least = Thresholds(
        max(1, checked_count(min_support, "min_support", 0)),
        checked_share(min_confidence, "min_confidence"),
    )
    if not graph.tx.fits_arrays():
        raise LimitError("this project's nrefs are too large for learning, which indexes by them")
    survey = Survey(graph, least, cls)
    found, arrows = path_patterns.implications(survey)
    for arrow in arrows:
        found += class_patterns.cardinalities(survey, arrow)
    found += class_patterns.required_values(survey)
    proposals = _named(graph.ontology, found)
    return sorted(proposals, key=lambda p: (-(p.confidence or 0), -(p.support or 0), p.name))


def _named(ontology: Ontology, found: list[Rule[int]]) -> list[Rule[str]]:
    """Each under a name that it can be stored by."""
    stored = rules.all_rules(ontology)
    taken = {rule.name: (rule.cls, *rule.pattern) for rule in stored}
    # One that was learned before keeps its name, though what it mentions has been renamed.
    former = {repr(taken[rule.name]): rule.name for rule in stored if rule.support is not None}
    proposals = []
    for rule in found:
        proposal, meaning = rules.by_name(ontology, rule), (rule.cls, *rule.pattern)
        title = former.get(repr(meaning)) or _title(proposal)
        names = (title if number == 1 else f"{title} ({number})" for number in count(1))
        name = next(name for name in names if taken.setdefault(name, meaning) == meaning)
        proposals.append(replace(proposal, name=name))
    return proposals


def _title(rule: Rule[str]) -> str:
    [constraint] = rule.pattern
    if not isinstance(constraint, Implied):
        return f"{rule.cls} has {wording.expectation(constraint)}"
    often = f" in {constraint.min_paths} or more ways" if constraint.min_paths > 1 else ""
    path = wording.path(rules.steps(constraint))
    return f"{rule.cls} has {constraint.relationship} to x if {path}{often}"
