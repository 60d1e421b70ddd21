"""What a predicate reads, worked out from its syntax tree. In doubt it takes more to be read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from graphdb.instances.routes import Route
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Depth
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree
from graphdb.rules import predicates
from graphdb.rules.dependencies import ANY, Hop, Place, Reads, beyond
from graphdb.storage.journal import EXISTENCE, VALUE
from graphdb.values.rules import Predicate

_OPPOSITE = {"out": "in", "in": "out", "both": "both"}


def add(reads: Reads, predicate: Predicate) -> None:
    _Reader(reads, predicate).read()


class _Reader:
    def __init__(self, reads: Reads, predicate: Predicate) -> None:
        self._reads = reads
        self._ontology = reads.ontology
        self._parts = list(tree.walk(predicates.condition(predicate)))
        self._types = predicates.query_for(predicate)._checked.types
        # Where each variable of a pattern is. Any other holds what some pattern has found.
        self._places: dict[str, Place] = {predicate.variable: ()}
        self._everywhere: set[Place] = {()}
        self._computed = {name for part in self._parts for name in _computed_by(part)}

    def read(self) -> None:
        for part in self._parts:
            if isinstance(part, tree.Match):
                self._match(list(part.patterns))
        for part in self._parts:
            self._expression(part)

    # Patterns

    def _match(self, pending: list[tree.Pattern]) -> None:
        while pending:
            anchors = ((p, at) for p in pending for at in range(len(p.nodes)) if self._at(p, at))
            pattern, start = next(anchors, (pending[0], 0))
            pending.remove(pattern)
            self._pattern(pattern, start)

    def _at(self, pattern: tree.Pattern, position: int) -> bool:
        return self._places.get(pattern.nodes[position].variable or "") is not None

    def _pattern(self, pattern: tree.Pattern, start: int) -> None:
        first = pattern.nodes[start]
        origin = self._places.get(first.variable or "")
        self._node(origin, first)
        if origin is None and not first.labels:
            self._reads.triggers.add(((EXISTENCE, ANY), None))
        place = origin
        for step, node in zip(
            pattern.relationships[start:], pattern.nodes[start + 1 :], strict=True
        ):
            self._node(place := self._step(place, step, step.direction), node)
        place = origin
        for position in reversed(range(start)):
            step = pattern.relationships[position]
            place = self._step(place, step, _OPPOSITE[step.direction])
            self._node(place, pattern.nodes[position])

    def _step(self, place: Place, step: tree.RelationshipPattern, direction: str) -> Place:
        route = Route(None, direction)  # type: ignore[arg-type]
        if step.types:
            route = self._reads.route(self._known("relationship", step.types), direction)
        self._reads.reads_names |= step.template is not None
        if step.length is None:
            self._reads.rows(place, route)
            return beyond(place, Hop(route))
        along = beyond(place, Hop(route, True, step.length[1]))
        self._reads.rows(along, route)
        return along

    def _node(self, place: Place, node: tree.NodePattern) -> None:
        self._everywhere.add(place)
        if node.variable and node.variable not in self._computed:
            self._places.setdefault(node.variable, place)
        for cls in self._known("class", node.labels):
            self._reads.members(place, cls)
        if isinstance(node.properties, tree.MapOf):
            for key, _ in node.properties.entries:
                self._values([place], key)

    # Expressions

    def _expression(self, part: tree.Syntax) -> None:
        match part:
            case tree.Property(subject, key) | tree.Subscript(subject, tree.Literal(str(key))):
                self._values(self._where(subject), key)
            case tree.Subscript(_, tree.Literal()):
                pass
            case tree.Subscript(subject) | tree.MapProjection(subject, True):
                self._values(self._where(subject), None)
            case tree.Call("properties" | "keys", (subject,)):
                self._values(self._where(subject), None)
            case tree.Call("resolve" | "origin", (subject, name)):
                given = str(name.value) if isinstance(name, tree.Literal) else None
                self._values(self._where(subject), given, part.name)
            case tree.HasLabels(subject, labels):
                self._reads.route(self._known("relationship", labels), "out")
                for cls in self._known("class", labels):
                    for place in self._where(subject):
                        self._reads.members(place, cls)
            case tree.Call("labels", (subject,)):
                self._reads.reads_names = True
                for place in self._where(subject):
                    self._reads.members(place, None)
            case tree.Call("type" | "reciprocal" | "template" | "isunder"):
                self._reads.reads_names = True

    def _where(self, subject: tree.Expression) -> Iterable[Place]:
        """A relationship's values need no place: a change to one counts as one to its rows."""
        if isinstance(subject, tree.Variable):
            if subject.name in self._places:
                return [self._places[subject.name]]
            if not self._types.get(subject.name, Type.ANY) & Type.NODE:
                return []
        return self._everywhere

    def _values(self, places: Iterable[Place], key: str | None, function: str = "") -> None:
        """A key of None stands for any."""
        reads, ontology = self._reads, self._ontology
        if key is None:
            reads.reads_names = True
            reads.triggers.update(((VALUE, ANY), place) for place in places)
            attributes = list(ontology.names["property"].values())
        else:
            attributes = self._known("property", [key])
        for attribute in attributes:
            depth = ontology.read_depth(attribute)
            if function and ontology.declared_depth(attribute) is None:
                depth = Depth.CONNECTED
            for place in places:
                reads.value(place, attribute, depth, shadowed=function == "origin")

    def _known(self, namespace: Namespace, names: Iterable[str]) -> list[int]:
        self._reads.names.update((namespace, name) for name in names)
        return list(filter(None, map(self._ontology.names[namespace].get, names)))


def _computed_by(part: tree.Syntax) -> Iterator[str]:
    """The variables that something other than a pattern binds."""
    match part:
        case tree.Unwind() | tree.Comprehension() | tree.Quantifier():
            yield part.variable
        case tree.Reduce():
            yield from (part.accumulator, part.variable)
        case tree.Item() if part.expression != tree.Variable(part.variable):
            yield part.variable
        case tree.SubqueryCall():
            yield from part.variables
