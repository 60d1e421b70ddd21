"""Holding instances against a rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from graphdb.instances.copies import copy_node
from graphdb.instances.graph import Graph
from graphdb.instances.routes import Route
from graphdb.ontology import rules
from graphdb.ontology.model import Ontology
from graphdb.rules import predicates, wording
from graphdb.rules.predicates import Remaining
from graphdb.values.rules import (
    Constraint,
    Implied,
    Predicate,
    Related,
    Required,
    Rule,
    Step,
    Violation,
)

_BATCH = 1024
_NAMED = 3  # How many instances a message names.


class Way(NamedTuple):
    """A relationship in one direction, and the classes that its far end must be one of."""

    route: Route
    targets: frozenset[int] | None

    @classmethod
    def of(cls, ontology: Ontology, step: Step[int] | Related[int]) -> Way:
        route = Route.named(ontology, [step.relationship], "in" if step.incoming else "out")
        return cls(route, None if step.target is None else ontology.family(step.target))

    def ends(self, graph: Graph, node: int) -> Iterator[int]:
        """The far end of each pair. A class's own node counts as one of that class."""
        targets, tx = self.targets, graph.tx
        for label, row, loops in self.route.lanes or ():
            for other, _ in tx.rows(label, row, node):
                if (loops or other != node) and (
                    targets is None
                    or (graph.is_a(other, targets) if other > 0 else -other in targets)
                ):
                    yield other


def reached(graph: Graph, ways: Sequence[Way], node: int) -> Counter[int]:
    """How many walks along the ways end at each other node. Parallel pairs count once."""
    counts = Counter({node: 1})
    for way in ways:
        before, counts = counts, Counter()
        for each, walks in before.items():
            for end in set(way.ends(graph, each)):
                counts[end] += walks
    counts.pop(node, None)
    return counts


class Inspector:
    """A rule that is ready to be checked, under one version of the ontology."""

    def __init__(
        self, ontology: Ontology, rule: Rule[int], remaining: Remaining = lambda: None
    ) -> None:
        self.rule = rule
        self.family = ontology.family(rule.cls)
        self._tests = [(each, _test(ontology, each, remaining)) for each in rule.pattern]

    def everywhere(self, graph: Graph) -> Iterator[Violation]:
        members = iter(graph.members(self.family))
        while batch := list(islice(members, _BATCH)):
            yield from self._violations(graph, batch)

    def among(self, graph: Graph, nodes: Iterable[int]) -> Iterator[Violation]:
        """Those that are not members, or don't exist, break nothing."""
        record_of, family = graph.tx.record, self.family
        members = [
            node
            for node in sorted(nodes)
            if (record := record_of(node)) and not family.isdisjoint(record.classes)
        ]
        for start in range(0, len(members), _BATCH):
            yield from self._violations(graph, members[start : start + _BATCH])

    def _violations(self, graph: Graph, nodes: list[int]) -> list[Violation]:
        found = []
        for constraint, test in self._tests:
            for node, instead in test.failures(graph, nodes):
                named = rules.renamed(constraint, graph.ontology.name)
                expected = wording.expectation(named)
                found.append(
                    Violation(self.rule.name, copy_node(graph, node), named, expected, instead)
                )
        return sorted(found, key=lambda each: each.instance.nref) if found else found


class _Test(Protocol):
    def failures(self, graph: Graph, nodes: Sequence[int]) -> Iterator[tuple[int, str]]:
        """Each instance that falls short, with what was found."""


def _test(ontology: Ontology, constraint: Constraint[int], remaining: Remaining) -> _Test:
    match constraint:
        case Related():
            return _Count(ontology, constraint)
        case Required():
            return _Value(constraint.attribute)
        case Predicate():
            return _Truth(constraint, remaining)
        case Implied():
            return _Closure(ontology, constraint)


class _Count:
    def __init__(self, ontology: Ontology, related: Related[int]) -> None:
        self._way = Way.of(ontology, related)
        self._least = related.min or 0
        self._most = related.max

    def failures(self, graph: Graph, nodes: Sequence[int]) -> Iterator[tuple[int, str]]:
        least, most, ends = self._least, self._most, self._way.ends
        enough = least if most is None else most + 1  # So a hub costs no more than another.
        for node in nodes:
            count = len(list(islice(ends(graph, node), enough)))
            if count < least or (most is not None and count > most):
                found = list(ends(graph, node))
                yield node, f"{len(found)}: {_some(graph, found)}" if found else "none"


class _Value(NamedTuple):
    attribute: int

    def failures(self, graph: Graph, nodes: Sequence[int]) -> Iterator[tuple[int, str]]:
        depth, read = graph.ontology.read_depth(self.attribute), graph.inheritance.read
        return ((node, "none") for node in nodes if read(node, self.attribute, depth) is None)


class _Truth(NamedTuple):
    predicate: Predicate
    remaining: Remaining

    def failures(self, graph: Graph, nodes: Sequence[int]) -> Iterator[tuple[int, str]]:
        for node, error in predicates.failures(graph, self.predicate, nodes, self.remaining):
            if error:
                yield node, f"an error: {error}"
            else:
                yield node, predicates.values_read(graph, self.predicate, node) or "it untrue"


class _Closure:
    def __init__(self, ontology: Ontology, implied: Implied[int]) -> None:
        self._path = [Way.of(ontology, step) for step in rules.steps(implied)]
        self._head = Way.of(ontology, Step(implied.relationship))
        self._min_paths = implied.min_paths

    def failures(self, graph: Graph, nodes: Sequence[int]) -> Iterator[tuple[int, str]]:
        for node in nodes:
            walks = reached(graph, self._path, node)
            due = {end for end, count in walks.items() if count >= self._min_paths}
            if due and (lacking := due.difference(self._head.ends(graph, node))):
                yield node, f"none to {_some(graph, sorted(lacking))}"


def _some(graph: Graph, nodes: Sequence[int]) -> str:
    more = f" and {len(nodes) - _NAMED:,} more" if len(nodes) > _NAMED else ""
    return ", ".join(map(graph.describe, nodes[:_NAMED])) + more
