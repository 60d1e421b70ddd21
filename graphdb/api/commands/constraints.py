"""CREATE CONSTRAINT and DROP CONSTRAINT, which are writes to a project."""

from __future__ import annotations

from graphdb.api.commands.names import NAMESPACES, Names
from graphdb.instances import constraints
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup
from graphdb.query.syntax.commands import CreateConstraint, Drop, Subject


def create(writer: GraphWriter, command: CreateConstraint, warnings: list[str]) -> None:
    name = None if command.name is None else lookup.checked_name(command.name, "constraint")
    if command.if_not_exists and _exists(writer, name):
        return
    on: Subject = "relationship" if command.on_relationship else "class"
    subject = mention(writer, on, command.label, warnings)
    attributes = [mention(writer, "attribute", key, warnings) for key in command.keys]
    made = constraints.declare(writer.tx, writer.ontology, name, command.kind, subject, attributes)
    if name not in (None, made.name):
        warnings.append(f"constraint {made.name!r} says the same, so {name!r} was not created")


def drop(writer: GraphWriter, command: Drop) -> None:
    if not command.if_exists or _exists(writer, command.name):
        constraints.drop(writer.tx, command.name)


def mention(writer: GraphWriter, subject: Subject, given: str, warnings: list[str]) -> int:
    known = Names(writer.ontology, warnings).find(subject, given)
    return writer.mention(NAMESPACES[subject], known or given)


def _exists(writer: GraphWriter, name: str | None) -> bool:
    return any(each.name == name for each in writer.tx.constraints)
