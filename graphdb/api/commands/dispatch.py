"""Which transaction, if any, each statement runs in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from graphdb.api.commands import changes, constraints, describe, indexes, show
from graphdb.api.commands.names import Names
from graphdb.api.retries import retried
from graphdb.api.sessions import Frozen
from graphdb.errors import ImmutableError, ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology.translated import TranslatedOntology
from graphdb.query.results import Result, row_type
from graphdb.query.syntax import commands
from graphdb.query.syntax.tree import Command

if TYPE_CHECKING:
    from graphdb.api.common import Common
    from graphdb.api.environment import Environment
    from graphdb.api.project import Project

_INDEXED = "every value of an instance is already indexed, so only full-text indexes are managed"
_BY_COLUMN = (
    "values of instances are already indexed, and those of relationships are stored by column, "
    "so only full-text indexes are managed"
)


def needs_project(command: Command) -> bool:
    """Whether the statement is about constraints or indexes, which the environment has none of."""
    match command:
        case commands.Drop(subject="constraint" | "index") | commands.Show(what="constraints"):
            return True
    return isinstance(command, commands.CreateConstraint | commands.CreateTextIndex)


def run(target: Common, command: Command, text: str, values: dict[str, Any]) -> Result:
    """Run a statement on an environment or project. `values` is its evaluated map, if any."""
    warnings: list[str] = []
    with target._reading() as graph:
        if needs_project(command) and not graph.home.project:
            raise ValidationError(
                "indexes and constraints belong to a project; run this on one, from env.project()"
            )
        if isinstance(command, commands.Show | commands.Describe):
            return listing(graph, command, None)
    if isinstance(command, commands.CreateIndex):
        warnings.append(_BY_COLUMN if command.on_relationship else _INDEXED)
    else:
        _write(cast("Environment | Project", target), command, text, values, warnings)
    return Result([], [], warnings, None)


def listing(graph: Graph, command: commands.Show | commands.Describe, tag: str | None) -> Result:
    """With a tag, its names are in that language."""
    warnings: list[str] = []
    names = Names(graph.ontology, warnings)
    if tag:
        graph = Graph(graph.tx, TranslatedOntology(graph.ontology, tag), graph.home)
    if isinstance(command, commands.Describe):
        nref = names.get(command.subject, command.name)
        return _result(*describe.table(graph, command.subject, nref), warnings)
    columns, rows = show.table(graph, command.what)
    if command.what == "indexes" and not rows:
        warnings.append(_INDEXED)
    return _result(columns, rows, warnings)


@retried
def _write(
    target: Environment | Project,
    command: Command,
    text: str,
    values: dict[str, Any],
    warnings: list[str],
) -> None:
    handle, database = target._handle, target._handle.database
    handle.check_writable()
    if isinstance(getattr(target, "_access", None), Frozen):
        raise ImmutableError("this view of the project is read-only")
    match command:
        case commands.CreateTextIndex():
            with target._writing() as writer:
                indexes.create(writer, command, warnings)
        case commands.Drop(subject="index"):
            with target._writing() as writer:
                if not indexes.drop(writer, command.name):
                    warnings.append(f"there is no full-text index {command.name!r}; {_INDEXED}")
        case commands.CreateConstraint():
            with target._writing() as writer:
                constraints.create(writer, command, warnings)
        case commands.Drop(subject="constraint"):
            with target._writing() as writer:
                constraints.drop(writer, command)
        case commands.Drop(subject="project"):
            if not command.if_exists or database.catalog.current().holder("project", command.name):
                database.drop_project(command.name, handle.timeout)
        case _:
            database.catalog.change(
                handle.timeout,
                lambda editor: changes.apply(
                    editor,
                    Names(editor.ontology, warnings),
                    command,
                    text,
                    values,
                    database.create_files,
                ),
            )


def _result(columns: tuple[str, ...], rows: Sequence[Sequence[Any]], warnings: list[str]) -> Result:
    return Result(list(columns), list(map(row_type(columns), rows)), warnings, None)
