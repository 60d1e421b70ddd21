"""Names in languages: `name()`, `names()`, and the procedure that finds instances by them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphdb.instances import naming
from graphdb.query.runtime.graph_functions import is_given
from graphdb.query.runtime.signatures import Field, Type, function, procedure
from graphdb.values.languages import checked_tag
from graphdb.values.refs import EdgeRef, NodeRef

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

_NAMED = Type.NODE | Type.RELATIONSHIP


@function("name", _NAMED, Type.STRING, returns=Type.ANY, optional=1, contextual=True, tracked=False)
def name(context: Context, subject: Any, language: Any = None) -> Any:
    tag = checked_tag(language) if is_given("name", language, "a language tag", str) else None
    node = _node("name", subject)
    return None if node is None else naming.name_of(context.graph, node, tag)


@function("names", _NAMED, returns=Type.MAP, contextual=True, tracked=False)
def names(context: Context, subject: Any) -> dict[str, list[str | None]] | None:
    if (node := _node("names", subject)) is None:
        return None
    found = naming.translations_of(context.graph, node)
    return {tag: [each.name, *each.aliases] for tag, each in found.items()}


@procedure(
    "db.nodesNamed",
    Field("name", Type.STRING),
    Field("language", Type.STRING),
    outputs=(Field("node", Type.NODE),),
    optional=1,
)
def nodes_named(context: Context, word: Any, language: Any = None) -> list[tuple[NodeRef]]:
    tag = None if language is None else checked_tag(language)
    found = [] if word is None else naming.instances_named(context.graph, word, tag)
    return [(NodeRef(node),) for node in found]


def _node(title: str, subject: Any) -> int | None:
    """A relationship stands for its type."""
    if not is_given(title, subject, "a node or a relationship", NodeRef, EdgeRef):
        return None
    return int(subject.id if type(subject) is NodeRef else -subject.label)
