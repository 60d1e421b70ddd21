"""The methods that an environment and a project both have."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Literal, TypeVar

from graphdb.api.handle import Handle
from graphdb.api.retries import retried
from graphdb.errors import GraphDBError, ValidationError
from graphdb.instances import connections
from graphdb.instances.copies import copy_row, rows_from
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.ontology.editor import Editor
from graphdb.ontology.lookup import Named
from graphdb.ontology.templates import TemplateArgument
from graphdb.query import ParsedQuery, Result, engine, prepare
from graphdb.query.failures import placed
from graphdb.values.entities import Relationship
from graphdb.values.types import brief, flag

R = TypeVar("R")

_FLIPS = {"outgoing": (0,), "incoming": (1,), "both": (0, 1)}


class Common(abc.ABC):
    _handle: Handle

    @abc.abstractmethod
    def _reading(self) -> AbstractContextManager[Graph]: ...

    @abc.abstractmethod
    def _writing(self) -> AbstractContextManager[GraphWriter]: ...

    @abc.abstractmethod
    def _node(self, graph: Graph, given: Any) -> int:
        """The id of the node that an argument names."""

    @abc.abstractmethod
    def update_node_avps(self, node: Any, mapping: Mapping[Any, Any]) -> None: ...

    def set_value(self, node: Named, attribute: Named, value: Any) -> None:
        """Set one local value, or remove it with None."""
        if not isinstance(attribute, Named):
            raise ValidationError(f"expected an attribute, got {brief(attribute)}")
        self.update_node_avps(node, {attribute: value})

    def get_relationships(
        self,
        nref: Named,
        direction: Literal["outgoing", "incoming", "both"] = "outgoing",
        *,
        template: TemplateArgument | None = None,
    ) -> list[Relationship]:
        """The rows that start at the node, end at it, or both.

        A pair has a row each way, and hierarchy and membership are pairs too. `template` keeps just
        the connections made under that one.
        """
        flips = _FLIPS.get(direction) if isinstance(direction, str) else None
        if flips is None:
            raise ValidationError(
                f"direction must be outgoing, incoming or both, not {brief(direction)}"
            )
        with self._reading() as graph:
            own = list(rows_from(graph, self._node(graph, nref)))
            if is_under := connections.under(graph, template):
                own = [(edge, row) for edge, row in own if is_under(edge)]
            # Both rows of a self-loop are outgoing, and incoming too.
            rows = {(edge, row ^ flip): None for flip in flips for edge, row in own}
            return [copy_row(graph, edge, row) for edge, row in rows]

    def query(
        self,
        text: str | ParsedQuery,
        params: Mapping[str, Any] | None = None,
        *,
        timeout: float | None = None,
        readonly: bool = False,
    ) -> Result:
        """Run one Cypher statement. If it fails, it has changed nothing.

        Raises `QueryError` for a query that is wrong, or that writes when `readonly` is set, and
        `LimitError` after `timeout` seconds.
        """
        library = self._handle.library
        query = prepare(text, library)
        if readonly is not False and flag(readonly, "readonly") and query.writes:
            raise engine.refuse_to_write(query)
        command = query._checked.command
        if query.writes and command is None:
            return self._write(query, params, timeout)
        with self._reading() as graph:
            result = engine.run(graph, query, params, timeout, library)
        if command is None:
            return result
        from graphdb.api import commands

        try:
            return commands.run(self, command, query.text, result.scalar())
        except GraphDBError as error:
            raise placed(error, query.text, command.offset, detailed=False) from None

    @retried
    def _write(
        self, query: ParsedQuery, params: Mapping[str, Any] | None, timeout: float | None
    ) -> Result:
        with self._writing() as writer:
            return engine.run(writer, query, params, timeout, self._handle.library)


class Editing(Common):
    """The base of the environment's groups of methods."""

    @abc.abstractmethod
    def _change(self, apply: Callable[[Editor], R]) -> R: ...


def as_mapping(given: Mapping[Any, Any] | None, argument: str) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise ValidationError(f"{argument} must be a mapping, not {brief(given)}")
    return given or {}


def as_list(given: Any) -> list[Any]:
    """An argument that takes none, one or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
