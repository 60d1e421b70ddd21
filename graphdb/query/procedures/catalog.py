"""The `db.*` procedures: the names that a project uses, and what a query may call."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.query.runtime.aggregates import AGGREGATES
from graphdb.query.runtime.signatures import Field, Function, Procedure, Type, procedure
from graphdb.storage.keys import TEMPLATE_ROW, Count
from graphdb.values.special import UNKNOWN, Unknown
from graphdb.values.types import TYPE_CODES

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

_SIGNED = Field("name", Type.STRING), Field("signature", Type.STRING)


@procedure("db.labels", outputs=(Field("label", Type.STRING),))
def labels(context: Context) -> list[tuple[str]]:
    graph = context.graph
    return _names(graph, graph.ontology.lineage(_populated(graph)))


@procedure("db.relationshipTypes", outputs=(Field("relationshipType", Type.STRING),))
def relationship_types(context: Context) -> list[tuple[str]]:
    graph = context.graph
    used = (label for _, label in _in_use(graph, Count.PAIRS))
    return _names(graph, (n for n in used if n > scaffold.LAST or n == scaffold.CHILD))


@procedure("db.propertyKeys", outputs=(Field("propertyKey", Type.STRING),))
def property_keys(context: Context) -> list[tuple[str]]:
    graph, ontology, unknown = context.graph, context.graph.ontology, TYPE_CODES[Unknown]
    used = {key[1] for key in _in_use(graph, Count.VALUES) if key[-1] != unknown}
    used |= {key[2] for key in _in_use(graph, Count.EDGE_VALUES) if key[3] != TEMPLATE_ROW}
    for cls in _populated(graph):
        used |= {a for a, value in ontology.bound_values((cls,)).items() if value is not UNKNOWN}
    return _names(graph, (a for a in used if a == scaffold.NAME or not ontology.is_builtin(a)))


@procedure("db.procedures", outputs=_SIGNED)
def procedures(context: Context) -> list[tuple[str, str]]:
    known = sorted(context.library.procedures.items())
    return [(each.name, _procedure_signature(each)) for _, each in known]


@procedure("db.functions", outputs=(*_SIGNED, Field("aggregating", Type.BOOLEAN)))
def functions(context: Context) -> list[tuple[str, str, bool]]:
    known = sorted({**context.library.functions, **AGGREGATES}.items())
    return [(each.name, _function_signature(each), key in AGGREGATES) for key, each in known]


def _in_use(graph: Graph, count: Count) -> list[tuple[int, ...]]:
    return [key for key in graph.tx.counted(count) if graph.tx.count(*key)]


def _populated(graph: Graph) -> tuple[int, ...]:
    return tuple(cls for _, cls in _in_use(graph, Count.MEMBERS))


def _names(graph: Graph, nrefs: Iterable[int]) -> list[tuple[str]]:
    return [(name,) for name in sorted(map(graph.ontology.name, nrefs))]


def _procedure_signature(called: Procedure) -> str:
    inputs, outputs = (
        [f"{name} :: {_type_text(kinds)}" for name, kinds in fields]
        for fields in (called.inputs, called.outputs)
    )
    return f"{called.name}({_listed(inputs, called.optional)}) :: ({', '.join(outputs)})"


def _function_signature(called: Function) -> str:
    inputs = _listed(list(map(_type_text, called.parameters)), called.optional)
    return f"{called.name}({inputs}{', ...' * called.variadic}) :: {_type_text(called.returns)}"


def _listed(inputs: list[str], optional: int) -> str:
    required = len(inputs) - optional
    return ", ".join([*inputs[:required], *(f"[{each}]" for each in inputs[required:])])


def _type_text(kinds: Type) -> str:
    return "ANY" if kinds == Type.ANY else " | ".join(str(kind.name) for kind in kinds)
