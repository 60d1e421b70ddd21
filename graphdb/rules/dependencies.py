"""What a rule reads, and the way back from a change there to the instances that it may affect.

A rule reads outwards from its instance. If its verdict changes, then some fact that it reads has
changed, and so has a first such fact on the way out. The hops before that one still stand after the
write, so following them backwards from the changed node finds the instance.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphdb.instances.graph import Graph
from graphdb.instances.routes import ANY_CONNECTION, Route
from graphdb.ontology import rules, scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Depth, Ontology
from graphdb.storage.journal import EXISTENCE, MEMBERSHIP, VALUE, Key
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.values.rules import Implied, Related, Required, Step

ANY = 0  # In a key, stands for every class, attribute or connection.


class Hop(NamedTuple):
    """One step outwards, or if it `repeats`, any number up to `most`."""

    route: Route
    repeats: bool = False
    most: int | None = None
    lending: int | None = None  # It climbs only while this attribute has no value.


# The hops from the rule's instance to a node that it reads. None where nothing joins the two.
Place = tuple[Hop, ...] | None


def beyond(place: Place, hop: Hop) -> Place:
    return None if place is None else (*place, hop)


def back(graph: Graph, nodes: set[int], place: tuple[Hop, ...]) -> set[int]:
    """The nodes from which the hops may lead to any of these."""
    for hop in reversed(place):
        route = hop.route.reversed()
        if not hop.repeats:
            nodes = graph.neighbours(route, nodes)
            continue
        nodes, level, depth = set(nodes), nodes, 0
        while level and depth != hop.most:
            level, depth = graph.neighbours(route, level) - nodes, depth + 1
            if hop.lending:
                own = graph.lenders.own
                level = {n for n in level if own(graph.record(n), hop.lending) is None}
            nodes |= level
    return nodes


class Reads:
    """`triggers` are the changes to data that matter, and the rest what matters of the ontology."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.triggers: set[tuple[Key, Place]] = set()
        self.classes: set[int] = set()
        self.relationships: set[int] = set()
        self.attributes: set[int] = set()
        self.names: set[tuple[Namespace, str]] = set()  # As a predicate spells them.
        self.reads_names = False  # Those of the ontology's nodes, as values.

    def members(self, place: Place, cls: int | None) -> None:
        """Whether the node is of the class. None stands for which classes it has."""
        family: Iterable[int] = (ANY,)
        if cls is not None:
            self.classes.add(cls)
            family = self.ontology.family(cls)
        # Further out, a node comes and goes with its pairs.
        kinds = (MEMBERSHIP,) if place else (MEMBERSHIP, EXISTENCE)
        self.triggers.update(((kind, each), place) for kind in kinds for each in family)

    def rows(self, place: Place, route: Route) -> None:
        self.triggers.update((key, place) for key in _row_keys(route))

    def route(self, relationships: Iterable[int], direction: str) -> Route:
        self.relationships.update(named := list(relationships))
        return Route.named(self.ontology, named, direction)  # type: ignore[arg-type]

    def value(self, place: Place, attribute: int, depth: Depth, *, shadowed: bool = False) -> None:
        """`shadowed` is for a reader of the values that lose, too."""
        self.attributes.add(attribute)
        self.reads_names |= attribute == scaffold.NAME and self.ontology.reaches_ontology()
        holders = [place]
        if depth >= Depth.PARENT:
            up = self.route([scaffold.PARENT], "out")
            holders = [beyond(place, Hop(up, True, lending=None if shadowed else attribute))]
            self.rows(holders[0], up)
        if depth is Depth.CONNECTED:
            self.rows(place, ANY_CONNECTION)
            holders.append(beyond(place, Hop(ANY_CONNECTION)))
        for holder in holders:
            self.triggers.add(((VALUE, attribute), holder))
            for cls in self.ontology.bindings().get(attribute, ()) if depth else ():
                self.triggers.update(((MEMBERSHIP, c), holder) for c in self.ontology.family(cls))

    def constraint(self, constraint: Related[int] | Required[int] | Implied[int]) -> None:
        match constraint:
            case Related():
                self._step((), constraint)
            case Required(attribute):
                self.value((), attribute, self.ontology.read_depth(attribute))
            case Implied(relationship):
                self._step((), Step(relationship))
                place: Place = ()
                for step in rules.steps(constraint):
                    place = self._step(place, step)

    def _step(self, place: Place, step: Step[int] | Related[int]) -> Place:
        route = self.route([step.relationship], "in" if step.incoming else "out")
        self.rows(place, route)
        far = beyond(place, Hop(route))
        if step.target is not None:
            self.members(far, step.target)
        return far


def _row_keys(route: Route) -> Iterator[Key]:
    if route.lanes is not None:
        yield from ((lane.row, lane.label) for lane in route.lanes)
        return
    if route.direction != "in":
        yield FIRST_ROW, ANY
    if route.direction != "out":
        yield SECOND_ROW, ANY
