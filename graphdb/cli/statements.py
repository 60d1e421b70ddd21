"""What `query` and the shell share: where a statement runs, and what to say that it did."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager

from graphdb import Environment, ParsedQuery, Project
from graphdb.cli import databases
from graphdb.cli.settings import Settings
from graphdb.query.syntax.commands import CreateIndex


def target(
    settings: Settings, project: str, statement: ParsedQuery
) -> AbstractContextManager[Environment | Project]:
    """Open the database, and create no more than the statement needs."""
    # CREATE INDEX writes nothing, but a script that sets up a database may begin with it.
    if not (statement.writes or isinstance(statement._checked.command, CreateIndex)):
        return databases.reading(settings, project)
    if writes_project(statement):
        return databases.writing(settings, project)
    return databases.changing(settings)


def writes_project(statement: ParsedQuery) -> bool:
    """Whether it changes instances or constraints, and not only the ontology."""
    command = statement._checked.command
    if command is None or not statement.writes:
        return statement.writes
    from graphdb.api.commands import needs_project

    return needs_project(command)


def outcome(statement: ParsedQuery, stats: Mapping[str, int]) -> str:
    """What a statement that writes has changed."""
    if statement._checked.command:
        return "Done"
    changes = [f"{name.replace('_', ' ')}: {count:,}" for name, count in stats.items() if count]
    return ", ".join(changes).capitalize() or "No changes"
