"""The `rules.*` procedures. Each imports what it needs only when it is called."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from graphdb.errors import LimitError, ValidationError
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup, rules
from graphdb.query.procedures.config import Options
from graphdb.query.runtime.exchange import imported
from graphdb.query.runtime.failures import argument_error
from graphdb.query.runtime.signatures import Field, Type, procedure
from graphdb.values.refs import NodeRef
from graphdb.values.rules import MIN_CONFIDENCE, MIN_SUPPORT, Rule

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

Rows = Iterable[tuple[Any, ...]]

_BATCH = 1024  # Instances between two looks at the timeout.

_RULE, _NODE, _CONFIG = (
    Field("rule", Type.STRING),
    Field("node", Type.NODE),
    Field("config", Type.MAP),
)
_CONFIDENCE = Field("confidence", Type.FLOAT)
_VIOLATION = _RULE, _NODE, Field("expected", Type.STRING), Field("found", Type.STRING)


@procedure("rules.validate", _NODE, outputs=_VIOLATION, optional=1)
def validate(context: Context, *nodes: NodeRef | None) -> Rows:
    return _violations(context, rules.all_rules(_project(context).ontology), nodes)


@procedure("rules.check", _RULE, _NODE, outputs=_VIOLATION, optional=1)
def check(context: Context, name: str | None, *nodes: NodeRef | None) -> Rows:
    ontology = _project(context).ontology
    if name is None:
        return []
    # No rows would say that the rule holds, so a wrong name is more than a warning.
    if (nref := ontology.holder("rule", name)) is None:
        raise argument_error(lookup.unknown_notice(ontology, "rule", name))
    return _violations(context, [rules.read(ontology, nref)], nodes)


@procedure(
    "rules.learn",
    _CONFIG,
    outputs=(
        *(Field(name, Type.STRING) for name in ("name", "class", "pattern")),
        *(Field("support", Type.INTEGER), _CONFIDENCE, Field("statement", Type.STRING)),
    ),
    optional=1,
)
def learn(context: Context, given: dict[str, Any] | None = None) -> Rows:
    from graphdb.rules import learning, spelling

    graph = _project(context)
    options = Options(context, "rules.learn", given, "minSupport", "minConfidence", "label")
    support, confidence = options.count("minSupport"), options.number("minConfidence", most=1)
    label = options.text("label")
    cls = None if label is None else options.find("class", label)
    if label is not None and cls is None:
        return []
    support = support or MIN_SUPPORT
    confidence = MIN_CONFIDENCE if confidence is None else confidence
    proposals = learning.learn(graph, support, confidence, cls, context.tick)
    return list(map(spelling.proposal_row, proposals))


@procedure(
    "rules.suggest",
    *(_NODE, _CONFIG),
    outputs=(
        *(Field("relationship", Type.STRING), Field("target", Type.NODE), _CONFIDENCE),
        *(Field("reason", Type.STRING), _RULE, Field("incoming", Type.BOOLEAN)),
    ),
    optional=1,
)
def suggest(context: Context, node: NodeRef | None, given: dict[str, Any] | None = None) -> Rows:
    from graphdb.rules import suggesting

    graph = _project(context)
    options = Options(context, "rules.suggest", given, "relationship", "limit")
    name, limit = options.text("relationship"), options.count("limit")
    relationship = None if name is None else options.find("relationship", name)
    if node is None or node.id < 0 or (name is not None and relationship is None):
        return []
    return [
        (s.relationship, imported(graph, s.target), s.confidence, s.reason, s.rule, s.incoming)
        for s in suggesting.suggest(
            graph, graph.instance(node.id), relationship, limit, context.tick
        )
    ]


def _project(context: Context) -> Graph:
    if not context.graph.home.project:
        raise ValidationError("rules apply to a project; run this on one, from env.project()")
    return context.graph


def _violations(context: Context, chosen: list[Rule[int]], nodes: Sequence[NodeRef | None]) -> Rows:
    """Of the nodes, or of every instance if none is given."""
    from graphdb.rules.checking import Inspector

    graph = context.graph
    instances = [node.id for node in nodes if node is not None and node.id > 0]

    def rows() -> Iterator[tuple[Any, ...]]:
        for rule in chosen:
            inspector = Inspector(graph.ontology, rule, context.remaining)
            members = iter(instances if nodes else graph.members(inspector.family))
            while batch := list(islice(members, _BATCH)):
                context.tick()
                try:
                    found = list(inspector.among(graph, batch))
                except LimitError:
                    context.tick()  # A predicate knows only of the time that it was left.
                    raise
                for each in found:
                    yield each.rule, NodeRef(int(each.instance.nref)), each.expected, each.found

    # A query that mends what it is told of must not change what is still to be checked.
    return list(rows()) if isinstance(graph, GraphWriter) else rows()
