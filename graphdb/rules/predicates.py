"""A rule's Cypher predicate, as a query that keeps the instances of which it is true."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from graphdb.errors import LimitError, QueryError, ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology import lookup
from graphdb.ontology.model import Ontology
from graphdb.query import ParsedQuery, engine, names
from graphdb.query.planning.predicates import is_deterministic
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse
from graphdb.values.rules import Predicate
from graphdb.values.types import brief

Remaining = Callable[[], float | None]  # The seconds until the caller's timeout, if it has one.

_CLOCKS = ("date", "time", "localtime", "datetime", "localdatetime")


@functools.lru_cache(maxsize=1024)
def query_for(predicate: Predicate) -> ParsedQuery:
    """Raises `QueryError`, with a place in the predicate's own text."""
    n = "`" + predicate.variable.replace("`", "``") + "`"
    before = f"MATCH ({n}) WHERE id({n}) IN $instances WITH {n} WHERE\n"
    text = f"{before}{predicate.expression}\nRETURN id({n})"
    try:
        _refuse_more_than_an_expression(parse(text), predicate)
        return ParsedQuery(text)
    except QueryError as error:
        lines = text.split("\n")[: (error.line or 1) - 1]
        offset = sum(map(len, lines)) + len(lines) + (error.column or 1) - 1 - len(before)
        if offset > len(predicate.expression):
            error.message = "the predicate ends too soon"
        raise error.at(
            predicate.expression, min(max(0, offset), len(predicate.expression))
        ) from None


def condition(predicate: Predicate) -> tree.Expression:
    """The expression as the checks leave it, so each variable has a name of its own."""
    query = query_for(predicate)._checked.query
    assert isinstance(query, tree.Query)
    clause = query.clauses[1]
    assert isinstance(clause, tree.Projection) and clause.where
    return clause.where


def mentions(ontology: Ontology, predicate: Predicate) -> list[int]:
    """The classes, attributes and relationships that it names. Each must exist."""
    found = []
    for namespace, name in names.named(query_for(predicate)._checked):
        if name not in ontology.names[namespace]:
            lookup.named(ontology, namespace, name)
        found.append(ontology.names[namespace][name])
    return found


def unsteady_part(predicate: Predicate) -> str | None:
    """What may change its answer without a write, or reads the graph in ways that can't be told."""
    for part in tree.walk(condition(predicate)):
        if isinstance(part, tree.ProcedureCall):
            return f"CALL {part.name}"
        if isinstance(part, tree.Call) and _is_unsteady(part):
            return f"{part.name}()"
    return None


def failures(
    graph: Graph, predicate: Predicate, nodes: Sequence[int], remaining: Remaining
) -> Iterator[tuple[int, str | None]]:
    """The instances of which it isn't true, each with the error that it met, if any."""
    try:
        given = {"instances": list(nodes)}
        rows = engine.run(graph, query_for(predicate), given, remaining(), BUILT_IN)
    except QueryError as error:
        if isinstance(error, LimitError):
            raise
        if len(nodes) == 1:
            yield nodes[0], error.message
        else:
            yield from failures(graph, predicate, nodes[: len(nodes) // 2], remaining)
            yield from failures(graph, predicate, nodes[len(nodes) // 2 :], remaining)
        return
    if len(rows) < len(nodes):
        kept = {row[0] for row in rows}
        yield from ((node, None) for node in nodes if node not in kept)


def values_read(graph: Graph, predicate: Predicate, node: int) -> str | None:
    """The instance's own values that it names, as in `age = -3`."""
    subject, ontology, shown = tree.Variable(predicate.variable), graph.ontology, {}
    for part in tree.walk(condition(predicate)):
        if isinstance(part, tree.Property) and part.subject == subject:
            attribute = ontology.names["property"][part.key]
            value = graph.inheritance.read(node, attribute, ontology.read_depth(attribute))
            shown[part.key] = f"{part.key} = {'null' if value is None else brief(value)}"
    return ", ".join(shown.values()) or None


def _refuse_more_than_an_expression(statement: tree.Statement, predicate: Predicate) -> None:
    query = statement.query
    if not isinstance(query, tree.Query) or len(query.clauses) != 3:
        raise ValidationError(f"{brief(predicate.expression)} is more than one expression")
    for part in tree.walk(query.clauses[1]):
        if isinstance(part, tree.Parameter | tree.LoadCsv):
            what = "a parameter" if isinstance(part, tree.Parameter) else "LOAD CSV"
            raise ValidationError(f"a predicate can't use {what}: {brief(predicate.expression)}")
        if isinstance(part, tree.ProcedureCall) and part.name.startswith("rules."):
            raise ValidationError(f"a predicate can't call {part.name}(), which may check it again")


def _is_unsteady(call: tree.Call) -> bool:
    kind, _, method = call.name.partition(".")
    if kind not in _CLOCKS:
        return call.name in ("timestamp", "view") or not is_deterministic(tree.Call(call.name, ()))
    match method, call.arguments:
        case "statement" | "transaction" | "realtime", _:
            return True
        case ("", ()) | ("truncate", (_,)):
            return True
        case "", (tree.MapOf(((key, _),)),):
            return key.lower() == "timezone"
    return False
