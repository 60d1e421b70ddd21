"""The patterns of one MATCH as a graph of variables, with every condition on them in one list."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from msgspec import Struct, field

from graphdb.instances.graph import Graph
from graphdb.instances.routes import Route
from graphdb.ontology.model import Ontology
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import (
    Predicate,
    conjuncts,
    is_deterministic,
    length_bound,
    searches,
)
from graphdb.query.planning.scope import Scope
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression, Variable
from graphdb.storage.keys import FIRST_ROW


class Link(Struct, eq=False):
    """A relationship pattern. Its route leads from left to right."""

    left: str
    relationship: str
    right: str
    route: Route
    syntax: tree.RelationshipPattern
    chain: tree.Pattern
    bound: bool = False

    def route_from(self, node: str) -> Route:
        return self.route if node == self.left else self.route.reversed()

    def other_end(self, node: str) -> str:
        return self.right if node == self.left else self.left

    def length_bound(self, predicate: Predicate) -> tuple[str, Expression] | None:
        return length_bound(predicate.condition, self.relationship, self.chain.variable)

    def may_share_pairs(self, other: Link) -> bool:
        mine, theirs = self.route.labels(), other.route.labels()
        return mine is None or theirs is None or not mine.isdisjoint(theirs)


class PatternGraph(Struct):
    prelude: list[op.Operator] = field(default_factory=list)  # Readies the bound variables.
    nodes: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    paths: list[op.BuildPath] = field(default_factory=list)
    predicates: list[Predicate] = field(default_factory=list)
    new: dict[str, None] = field(default_factory=dict)  # The variables that matching binds.
    in_ontology: set[str] = field(default_factory=set)  # The nodes that may be classes.


def pattern_graph(
    patterns: tuple[tree.Pattern, ...],
    where: Expression | None,
    scope: Scope,
    data: Graph,
    prepare: Callable[[Expression, Scope], Expression],
) -> PatternGraph:
    graph, ontology = PatternGraph(), data.ontology
    conditions: list[Expression] = []
    stand_ins: dict[str, str] = {}

    def node(pattern: tree.NodePattern) -> str:
        given = str(pattern.variable)
        if given not in stand_ins:
            stand_ins[given] = given
            if given not in scope.bound:
                graph.new[given] = None
            elif given not in scope.nodes or given in scope.nullable:
                stand_ins[given] = scope.fresh(given)
                graph.prelude.append(
                    op.Narrow(stand_ins[given], Variable(given), offset=pattern.offset)
                )
            graph.nodes.append(stand_ins[given])
        subject = Variable(stand_ins[given], offset=pattern.offset)
        if pattern.labels:
            conditions.append(tree.HasLabels(subject, pattern.labels, offset=pattern.offset))
        conditions.extend(_property_tests(subject, pattern.properties))
        return subject.name

    for chain in patterns:
        ends = [node(each) for each in chain.nodes]
        links = [
            Link(left, str(each.variable), right, _route(ontology, each), each, chain)
            for left, each, right in zip(ends, chain.relationships, ends[1:], strict=False)
        ]
        for link in links:
            conditions.extend(_add_link(graph, link, scope, data))
        if chain.variable:
            graph.new[chain.variable] = None
            steps = tuple(link.relationship for link in links)
            graph.paths.append(op.BuildPath(chain.variable, ends[0], steps, offset=chain.offset))

    inside = scope.copy()
    inside.bind(graph.new)
    inside.bind(graph.nodes, node=True)
    for condition in (each for whole in (*conditions, where) for each in conjuncts(whole)):
        condition = prepare(condition, inside)
        # A random test is made once for each whole match.
        needs = op.variables(condition) if is_deterministic(condition) else graph.new.keys()
        predicate = Predicate(
            condition, frozenset(graph.new.keys() & needs), tuple(searches(condition))
        )
        graph.predicates.append(predicate)
    return graph


def _add_link(graph: PatternGraph, link: Link, scope: Scope, data: Graph) -> Iterator[Expression]:
    """Add a link to the graph, and give the conditions that come with it."""
    pattern, given = link.syntax, Variable(link.relationship, offset=link.syntax.offset)
    if pattern.length is None:
        link.bound = given.name in scope.bound
        yield from _pair_tests(given, pattern)
    else:
        pair = Variable(scope.fresh(), offset=pattern.offset)
        tests = list(_pair_tests(pair, pattern))
        if given.name in scope.bound:
            link.relationship = scope.fresh(given.name)
            tests.append(tree.Comparison("IN", pair, given, offset=pattern.offset))
            yield tree.Comparison("=", Variable(link.relationship), given, offset=pattern.offset)
        for test in tests:
            steps = Variable(link.relationship)
            yield tree.Quantifier("all", pair.name, steps, test, offset=pattern.offset)
    if not link.bound:
        graph.new[link.relationship] = None
    graph.links.append(link)
    for end in link.left, link.right:
        if _may_leave_instances(data, link.route_from(link.other_end(end))):
            graph.in_ontology.add(end)


def _pair_tests(pair: Variable, pattern: tree.RelationshipPattern) -> Iterator[Expression]:
    yield from _property_tests(pair, pattern.properties)
    if template := pattern.template:
        yield tree.Call("isunder", (pair, template), offset=template.offset)


def _property_tests(subject: Variable, properties: Expression | None) -> Iterator[Expression]:
    if isinstance(properties, tree.MapOf):
        for key, value in properties.entries:
            read = tree.Property(subject, key, offset=subject.offset)
            yield tree.Comparison("=", read, value, offset=value.offset)


def _route(ontology: Ontology, pattern: tree.RelationshipPattern) -> Route:
    if not pattern.types:
        return Route(None, pattern.direction)
    known = ontology.names["relationship"]
    return Route.named(ontology, [known[n] for n in pattern.types if n in known], pattern.direction)


def _may_leave_instances(data: Graph, route: Route) -> bool:
    ontology = data.ontology
    if route.lanes is None:
        return data.reaches_ontology()
    arriving = (
        label if row == FIRST_ROW else ontology.reciprocal(label) for label, row, _ in route.lanes
    )
    return any(ontology.target_kind(label) != "instance" for label in arriving)
