"""The `algo.*` procedures. Each imports its algorithm, and so NumPy, only when it is called."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from graphdb.query.procedures.config import Config, Selection
from graphdb.query.runtime.signatures import Field, Type, procedure
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.refs import NodeRef, PathRef

if TYPE_CHECKING:
    from graphdb.query.procedures.subgraph import Subgraph
    from graphdb.query.runtime.context import Context
    from graphdb.storage.arrays import Ints

Settings = dict[str, Any] | None
NodeRows = Iterable[tuple[NodeRef, Any]]

DAMPING = 0.85
TOLERANCE = 1e-6
MAX_ITERATIONS = 100

_CONFIG = Field("config", Type.MAP)
_NODE = Field("node", Type.NODE)
_COMPONENTS = _NODE, Field("component", Type.INTEGER)


@procedure(
    "algo.shortestPath",
    *(Field("start", Type.NODE), Field("end", Type.NODE), _CONFIG),
    outputs=(Field("path", Type.PATH), Field("cost", Type.FLOAT)),
    optional=1,
)
def shortest_path(
    context: Context, start: NodeRef | None, end: NodeRef | None, given: Settings = None
) -> list[tuple[PathRef, float]]:
    from graphdb.query.procedures.dijkstra import cheapest_path

    selection = Config(context, "algo.shortestPath", given).selection(weighted=True)
    if start is None or end is None:
        return []
    subgraph = _subgraph(context, selection)
    source, target = subgraph.position(start.id), subgraph.position(end.id)
    if source is None or target is None:
        return []
    found = cheapest_path(subgraph, source, target, context.tick)
    return [] if found is None else [found]


@procedure("algo.connectedComponents", _CONFIG, outputs=_COMPONENTS, optional=1)
def connected_components(context: Context, given: Settings = None) -> NodeRows:
    from graphdb.query.procedures.components import weak

    return _components(context, Config(context, "algo.connectedComponents", given), weak)


@procedure("algo.stronglyConnectedComponents", _CONFIG, outputs=_COMPONENTS, optional=1)
def strongly_connected_components(context: Context, given: Settings = None) -> NodeRows:
    from graphdb.query.procedures.components import strong

    return _components(context, Config(context, "algo.stronglyConnectedComponents", given), strong)


@procedure("algo.pageRank", _CONFIG, outputs=(_NODE, Field("score", Type.FLOAT)), optional=1)
def page_rank(context: Context, given: Settings = None) -> NodeRows:
    from graphdb.query.procedures.pagerank import iterate

    config = Config(context, "algo.pageRank", given, "damping", "tolerance", "maxIterations")
    damping, tolerance = config.number("damping", most=1), config.number("tolerance")
    damping = DAMPING if damping is None else damping
    tolerance = TOLERANCE if tolerance is None else tolerance
    iterations = config.count("maxIterations") or MAX_ITERATIONS
    subgraph = _subgraph(context, config.selection(weighted=True))
    scores, settled = iterate(subgraph, damping, tolerance, iterations, context.tick)
    if not settled:
        config.warn(
            f"algo.pageRank() stopped at its 'maxIterations' of {iterations}, "
            f"before the scores had settled to within {tolerance:g}"
        )
    return _by_node(context, subgraph, scores.tolist())


def _components(
    context: Context, config: Config, find: Callable[[Subgraph, Callable[[], None]], Ints]
) -> NodeRows:
    subgraph = _subgraph(context, config.selection(weighted=False))
    return _by_node(context, subgraph, subgraph.nodes[find(subgraph, context.tick)].tolist())


def _subgraph(context: Context, selection: Selection) -> Subgraph:
    require_room_for_numpy()
    from graphdb.query.procedures.subgraph import selected

    return selected(context.graph, selection, context.tick)


def _by_node(context: Context, subgraph: Subgraph, values: list[Any]) -> NodeRows:
    return context.paced(zip(map(NodeRef, subgraph.nodes.tolist()), values, strict=True))
