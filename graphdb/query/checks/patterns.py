"""Checks the patterns of MATCH, CREATE and MERGE, and binds their variables."""

from __future__ import annotations

from typing import Literal, TypeVar

from msgspec.structs import replace

from graphdb.query.checks.expressions import ExpressionChecker
from graphdb.query.checks.inference import Static, describe, fits, list_of, of
from graphdb.query.checks.labels import label_condition
from graphdb.query.checks.scope import Scope
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression, Match, NodePattern, Pattern, RelationshipPattern

Element = TypeVar("Element", NodePattern, RelationshipPattern)

_NODE = of(Type.NODE)
_RELATIONSHIP = of(Type.RELATIONSHIP)


def check_match(clause: Match, scope: Scope) -> Match:
    """The property maps and conditions in its patterns see all the variables of the clause."""
    relationships: set[str] = set()
    bound = [_bind_matched(pattern, scope, relationships) for pattern in clause.patterns]
    conditions: list[Expression] = []
    for written, pattern in zip(clause.patterns, bound, strict=True):
        elements = zip(_elements(written), _elements(pattern), strict=True)
        for source, element in elements:
            if element.label_test or element.where:
                conditions += _inline_conditions(element, source.variable, scope)
    patterns = tuple(_check_filters(pattern, scope) for pattern in bound)
    if clause.where:
        conditions.append(ExpressionChecker(scope).condition(clause.where, "WHERE"))
    return replace(clause, patterns=patterns, where=_all_of(conditions) if conditions else None)


def _elements(pattern: Pattern) -> tuple[NodePattern | RelationshipPattern, ...]:
    return (*pattern.nodes, *pattern.relationships)


def _all_of(conditions: list[Expression]) -> Expression:
    if len(conditions) == 1:
        return conditions[0]
    operands: list[Expression] = []
    for each in conditions:
        operands += (
            each.operands if isinstance(each, tree.Logical) and each.operator == "AND" else [each]
        )
    return tree.Logical("AND", tuple(operands), offset=conditions[0].offset)


def _inline_conditions(
    element: NodePattern | RelationshipPattern, name: str | None, scope: Scope
) -> list[Expression]:
    """What a bound element's label expression and WHERE ask. `name` is as it was written."""
    assert element.variable is not None
    whole = subject = tree.Variable(element.variable, offset=element.offset)
    if isinstance(element, RelationshipPattern) and element.length:
        # Inside its own brackets, the name stands for each relationship in turn.
        scope = scope.nested()
        subject = replace(whole, name=scope.declare(name, _RELATIONSHIP))
    conditions = []
    if element.label_test:
        known = _NODE if isinstance(element, NodePattern) else _RELATIONSHIP
        conditions.append(label_condition(subject, known, element.label_test, scope.analysis))
    if element.where:
        conditions.append(ExpressionChecker(scope).condition(element.where, "WHERE"))
    if subject is whole:
        return conditions
    return [tree.Quantifier("all", subject.name, whole, _all_of(conditions), offset=whole.offset)]


def _bind_matched(pattern: Pattern, scope: Scope, used: set[str]) -> Pattern:
    if pattern.shortest:
        pattern = _check_shortest(pattern, scope)
    nodes = [_bind(pattern.nodes[0], scope, _NODE)]
    relationships = []
    for relationship, node in zip(pattern.relationships, pattern.nodes[1:], strict=True):
        known = list_of(Type.RELATIONSHIP) if relationship.length else _RELATIONSHIP
        relationships.append(_bind(relationship, scope, known))
        if relationship.variable in used:
            message = f"the relationship {relationship.variable!r} is used twice in one MATCH"
            raise scope.analysis.error(relationship, message, "RelationshipUniquenessViolation")
        if relationship.variable is not None:
            used.add(relationship.variable)
        nodes.append(_bind(node, scope, _NODE))
    return _bind_path(pattern, nodes, relationships, scope)


def _check_shortest(pattern: Pattern, scope: Scope) -> Pattern:
    title = "shortestPath()" if pattern.shortest == "one" else "allShortestPaths()"
    if len(pattern.relationships) != 1:
        message = f"{title} needs a pattern with exactly one relationship"
        raise scope.analysis.error(pattern, message, "InvalidRelationshipPattern")
    (relationship,) = pattern.relationships
    length = relationship.length or (1, 1)
    if length[0] > 1:
        message = f"{title} needs a least length of 0 or 1"
        raise scope.analysis.error(relationship, message, "InvalidRelationshipPattern")
    if scope.find(relationship.variable):
        raise scope.already_bound(relationship, relationship.variable)
    return replace(pattern, relationships=(replace(relationship, length=length),))


def _check_filters(pattern: Pattern, scope: Scope) -> Pattern:
    nodes = tuple(_check_properties(each, scope, "MATCH") for each in pattern.nodes)
    relationships = tuple(_check_properties(each, scope, "MATCH") for each in pattern.relationships)
    for each in relationships:
        # The map decides each step, so it can't wait for the path that the steps make.
        if each.length and each.properties:
            own = (each.variable, pattern.variable)
            for part in tree.walk(each.properties):
                if isinstance(part, tree.Variable) and part.name in own:
                    message = "a variable-length relationship's properties can't use its own path"
                    raise scope.analysis.error(part, message, "UndefinedVariable")
    return replace(pattern, nodes=nodes, relationships=relationships)


def check_written(pattern: Pattern, scope: Scope, clause: Literal["CREATE", "MERGE"]) -> Pattern:
    """A pattern to create: its nodes from the left, then its relationships.

    A property map sees only what has been made before its own node or relationship.
    """
    if pattern.shortest:
        message = f"{clause} can't be given a shortest path"
        raise scope.analysis.error(pattern, message, "UnexpectedSyntax")
    for element in _elements(pattern):
        if extra := element.label_test or element.where:
            message = f"{clause} takes only plain labels and types, and no WHERE"
            raise scope.analysis.error(extra, message, "UnexpectedSyntax")
    nodes = []
    for node in pattern.nodes:
        if scope.find(node.variable):
            if node.labels or node.properties:
                advice = f", so {clause} can't give it labels or properties; use SET"
                raise scope.already_bound(node, node.variable, advice)
            if not pattern.relationships:
                raise scope.already_bound(node, node.variable)
        nodes.append(_bind(_check_properties(node, scope, clause), scope, _NODE))
    relationships = []
    for relationship in pattern.relationships:
        _check_creatable(relationship, scope, clause)
        checked = _check_properties(relationship, scope, clause)
        relationships.append(_bind(checked, scope, _RELATIONSHIP))
    return _bind_path(pattern, nodes, relationships, scope)


def _check_creatable(relationship: RelationshipPattern, scope: Scope, clause: str) -> None:
    error = scope.analysis.error
    if scope.find(relationship.variable):
        raise scope.already_bound(relationship, relationship.variable)
    if relationship.length:
        message = f"{clause} can't make a variable-length relationship"
        raise error(relationship, message, "CreatingVarLength")
    if len(relationship.types) != 1:
        message = f"{clause} needs exactly one type for a relationship, as in -[:KNOWS]->"
        raise error(relationship, message, "NoSingleRelationshipType")
    if relationship.direction == "both" and clause == "CREATE":
        message = "CREATE needs one direction for a relationship: -[]-> or <-[]-"
        raise error(relationship, message, "RequiresDirectedRelationship")


def _bind(element: Element, scope: Scope, known: Static) -> Element:
    """Give the element the variable that its name is bound to, or else a new one."""
    variable = scope.find(element.variable)
    if variable is None:
        return replace(element, variable=scope.declare(element.variable, known))
    actual = scope.analysis.types[variable]
    if not fits(actual.type, known.type):
        found, wanted = describe(actual.type), describe(known.type)
    elif known.element and not fits(actual.element, known.element):
        found, wanted = f"a list that holds {describe(actual.element)}", "a list of relationships"
    else:
        return replace(element, variable=variable)
    message = f"the variable {element.variable!r} is {found}, so it can't be used as {wanted}"
    raise scope.analysis.error(element, message, "VariableTypeConflict")


def _bind_path(
    pattern: Pattern,
    nodes: list[NodePattern],
    relationships: list[RelationshipPattern],
    scope: Scope,
) -> Pattern:
    variable = pattern.variable
    if variable is not None:
        variable = scope.declare_new(pattern, variable, of(Type.PATH))
    return replace(
        pattern, variable=variable, nodes=tuple(nodes), relationships=tuple(relationships)
    )


def _check_properties(element: Element, scope: Scope, clause: str) -> Element:
    if element.label_test or element.where:
        element = replace(element, label_test=None, where=None)  # They are the MATCH's by now.
    if isinstance(element, RelationshipPattern) and element.template:
        ExpressionChecker(scope).check(element.template)
    if element.properties is None:
        return element
    if isinstance(element.properties, tree.Parameter) and clause != "CREATE":
        name = element.properties.name
        message = f"{clause} needs the properties spelled out, as in {{id: ${name}.id}}"
        raise scope.analysis.error(element.properties, message, "InvalidParameterUse")
    properties, _ = ExpressionChecker(scope).check(element.properties)
    assert isinstance(properties, tree.MapOf | tree.Parameter)
    return replace(element, properties=properties)
