"""The config map of a procedure: its keys checked, and its names looked up."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from graphdb.errors import QueryError, did_you_mean
from graphdb.instances.routes import Direction, Lane, Route
from graphdb.ontology import lookup
from graphdb.ontology.lexicon import Namespace
from graphdb.query.runtime.failures import argument_error, type_name
from graphdb.values.types import brief

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

_SHARED_KEYS = ("label", "relationships", "direction", "weight", "defaultWeight")
_DIRECTIONS: dict[str, Direction] = {
    "out": "out",
    "outgoing": "out",
    "in": "in",
    "incoming": "in",
    "both": "both",
}


class Weighting(NamedTuple):
    name: str
    attribute: int | None  # None if the ontology has no such property.
    default: float | None


class Selection(NamedTuple):
    """The part of the graph that an algorithm runs on."""

    classes: frozenset[int] | None  # None is every instance.
    lanes: tuple[Lane, ...]
    weighting: Weighting | None


class Options:
    """A key whose value is null counts as left out."""

    def __init__(
        self, context: Context, procedure: str, given: dict[str, Any] | None, *known: str
    ) -> None:
        self._context = context
        self._procedure = procedure
        self._given = given or {}
        for key in self._given:
            if key not in known:
                hint = did_you_mean(key, known) or f"; it takes {', '.join(known)}"
                raise argument_error(f"{procedure}() has no setting {brief(key)}{hint}")

    def number(self, key: str, most: float = math.inf) -> float | None:
        value = self._given.get(key)
        if value is None:
            return None
        if type(value) not in (int, float) or not 0 <= value <= most or math.isinf(value):
            span = "finite number of 0 or more" if most == math.inf else f"number from 0 to {most}"
            raise self._refusal(key, f"a {span}", value)
        return float(value)

    def count(self, key: str) -> int | None:
        value = self._given.get(key)
        if value is None or (type(value) is int and value > 0):
            return value
        raise self._refusal(key, "an integer of 1 or more", value)

    def text(self, key: str) -> str | None:
        value = self._given.get(key)
        if value is None or type(value) is str:
            return value
        raise self._refusal(key, "a string", value)

    def find(self, namespace: Namespace, name: str) -> int | None:
        ontology = self._context.graph.ontology
        nref = ontology.names[namespace].get(name)
        if nref is None:
            self.warn(lookup.unknown_notice(ontology, namespace, name))
        else:
            self.warn(lookup.alias_notice(ontology, nref, name))
        return nref

    def warn(self, notice: str | None) -> None:
        # A procedure is called once for each row that reaches it.
        if notice and notice not in self._context.warnings:
            self._context.warnings.append(notice)

    def _refusal(self, key: str, wanted: str, value: object, hint: str = "") -> QueryError:
        message = f"the {key!r} of {self._procedure}() must be {wanted}, not {shown(value)}"
        return argument_error(message + hint)


class Config(Options):
    """The options of an algorithm, which choose its part of the graph."""

    def __init__(
        self, context: Context, procedure: str, given: dict[str, Any] | None, *own_keys: str
    ) -> None:
        super().__init__(context, procedure, given, *_SHARED_KEYS, *own_keys)

    def selection(self, *, weighted: bool) -> Selection:
        weighting = self._weighting()
        return Selection(self._classes(), self._lanes(), weighting if weighted else None)

    def _classes(self) -> frozenset[int] | None:
        label = self.text("label")
        if label is None:
            return None
        cls = self.find("class", label)
        return frozenset() if cls is None else self._context.graph.ontology.family(cls)

    def _lanes(self) -> tuple[Lane, ...]:
        graph, ontology = self._context.graph, self._context.graph.ontology
        given, direction = self._given.get("relationships"), self._direction()
        route = Route(None, direction)
        if given is not None:
            nrefs = []
            for name in given if type(given) is list else [given]:
                if type(name) is not str:
                    raise self._refusal("relationships", "a name or a list of names", name)
                if nref := self.find("relationship", name):
                    nrefs.append(nref)
                    labels = ontology.labels_named_by(nref)
                    if labels and not any(map(ontology.joins_instances, labels)):
                        self.warn(f"{name!r} does not join two instances, so it is not followed")
            route = Route.named(ontology, nrefs, direction)
        return tuple(lane for lane in graph.lanes(route) if ontology.joins_instances(lane.label))

    def _direction(self) -> Direction:
        given = self.text("direction")
        if given is None:
            return "out"
        if given.lower() not in _DIRECTIONS:
            hint = did_you_mean(given, _DIRECTIONS)
            raise self._refusal("direction", "'out', 'in' or 'both'", given, hint)
        return _DIRECTIONS[given.lower()]

    def _weighting(self) -> Weighting | None:
        name, default = self.text("weight"), self.number("defaultWeight")
        if name is not None:
            return Weighting(name, self.find("property", name), default)
        if default is not None:
            raise argument_error(f"{self._procedure}() takes 'defaultWeight' only with 'weight'")
        return None


def shown(value: object) -> str:
    """A value as an error names it: a number or string itself, and any other by its type."""
    return brief(value) if type(value) in (int, float, str) else type_name(value)
