"""CREATE FULLTEXT INDEX and DROP INDEX, which are writes to a project."""

from __future__ import annotations

from graphdb.api.commands.constraints import mention
from graphdb.instances.search import indexes
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup
from graphdb.query.syntax.commands import CreateTextIndex


def create(writer: GraphWriter, command: CreateTextIndex, warnings: list[str]) -> None:
    name = None if command.name is None else lookup.checked_name(command.name, "index")
    if command.has_options:
        warnings.append("a full-text index has no options, so these are ignored")
    if command.if_not_exists and name in indexes.by_name(writer):
        return
    cls = None if command.label is None else mention(writer, "class", command.label, warnings)
    attributes = [mention(writer, "attribute", key, warnings) for key in command.keys]
    indexes.declare(writer, name, attributes, cls)


def drop(writer: GraphWriter, name: str) -> bool:
    """False if there is none. That is no error, as `CREATE INDEX` leaves nothing to drop."""
    if found := name in indexes.by_name(writer):
        indexes.drop(writer, name)
    return found
