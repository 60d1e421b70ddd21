"""The procedures of full-text and vector search. NumPy is imported only when one is called."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from graphdb.errors import LimitError, NotFoundError, ValidationError
from graphdb.query.procedures.config import Options, shown
from graphdb.query.runtime.failures import argument_error
from graphdb.query.runtime.signatures import Field, Type, procedure
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.budget import MAX_SEARCH_LENGTH
from graphdb.values.refs import NodeRef

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

Settings = dict[str, Any] | None
Hits = Iterable[tuple[NodeRef, float]]

LIMIT = 10

_TEXT, _CONFIG = Field("text", Type.STRING), Field("config", Type.MAP)
_HITS = Field("node", Type.NODE), Field("score", Type.FLOAT)


@procedure(
    "db.searchText",
    *(_TEXT, Field("properties", Type.STRING | Type.LIST), _CONFIG),
    outputs=_HITS,
    optional=1,
)
def search_text(context: Context, text: str | None, names: Any, given: Settings = None) -> Hits:
    options = Options(context, "db.searchText", given, "label", "limit")
    label, limit, attributes = options.text("label"), options.count("limit") or LIMIT, []
    for name in [names] if names is None or type(names) is str else names:
        if type(name) is not str:
            raise argument_error(f"db.searchText() takes names of properties, not {shown(name)}")
        if attribute := options.find("property", name):
            attributes.append(attribute)
    cls = None if label is None else options.find("class", label)
    if label is not None and cls is None:
        return []
    return _by_text(context, text, attributes, cls, limit)


@procedure(
    "db.index.fulltext.queryNodes",
    *(Field("indexName", Type.STRING), _TEXT, _CONFIG),
    outputs=_HITS,
    optional=1,
)
def query_nodes(
    context: Context, name: str | None, text: str | None, given: Settings = None
) -> Hits:
    from graphdb.instances.search import indexes

    limit = Options(context, "db.index.fulltext.queryNodes", given, "limit").count("limit")
    if name is None:
        raise argument_error("db.index.fulltext.queryNodes() takes an index's name, not null")
    try:
        index = indexes.named(context.graph, name)
    except NotFoundError as error:
        raise argument_error(str(error)) from None
    return _by_text(context, text, index.attributes, index.cls, limit)


@procedure(
    "db.searchVectors",
    *(Field("vector", Type.LIST), Field("property", Type.STRING), _CONFIG),
    outputs=_HITS,
    optional=1,
)
def search_vectors(context: Context, vector: Any, name: str | None, given: Settings = None) -> Hits:
    require_room_for_numpy()
    from graphdb.instances.search import cosine

    options = Options(context, "db.searchVectors", given, "label", "limit")
    label, limit = options.text("label"), options.count("limit") or LIMIT
    if name is None:
        raise argument_error("db.searchVectors() takes the name of a property, not null")
    attribute = options.find("property", name)
    cls = None if label is None else options.find("class", label)
    if vector is None or attribute is None or (label is not None and cls is None):
        return []
    try:
        unit = cosine.direction(vector)
        return _hits(
            context, cosine.search(context.graph, unit, attribute, cls, limit, context.tick)
        )
    except ValidationError as error:
        raise argument_error(f"db.searchVectors(): {error}") from None


def _by_text(
    context: Context,
    text: str | None,
    attributes: Iterable[int],
    cls: int | None,
    limit: int | None,
) -> Hits:
    if context.budget and text and len(text) > MAX_SEARCH_LENGTH:
        raise LimitError(f"the text to search for has more than {MAX_SEARCH_LENGTH:,} characters")
    require_room_for_numpy()
    from graphdb.instances.search import bm25

    ranked = bm25.search(context.graph, text or "", attributes, cls, limit, context.tick)
    return _hits(context, ranked)


def _hits(context: Context, ranked: list[tuple[int, float]]) -> Hits:
    return context.paced((NodeRef(node), score) for node, score in ranked)
