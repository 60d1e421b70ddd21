"""CREATE RULE, ALTER RULE and DROP RULE."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from graphdb.api.commands.names import Names
from graphdb.errors import GraphDBError, QueryError
from graphdb.ontology import links, rules
from graphdb.ontology.editor import Editor
from graphdb.query.failures import placed
from graphdb.query.syntax import commands
from graphdb.rules import defining
from graphdb.values.rules import Constraint, Implied, Predicate, Related, Required, Rule, Step


def create(editor: Editor, names: Names, command: commands.CreateRule, text: str) -> None:
    with _placing(text, command.cls.offset):
        cls = names.get("class", command.cls.name)
    pattern: list[Constraint[int]] = []
    # One at a time, so that an error points at its constraint.
    for each in command.requirements:
        with _placing(text, each.offset, each.constraint):
            alone = Rule("rule", cls, [_by_nref(names, each.constraint)], command.enforced)
            pattern += defining.resolved(editor.ontology, alone).pattern
    figures = command.support, command.confidence
    defining.declare(editor, Rule(command.name, cls, pattern, command.enforced, *figures))


def alter(editor: Editor, names: Names, command: commands.AlterEnforced) -> None:
    defining.set_enforced(editor, names.get("rule", command.name), command.enforced)


def drop(editor: Editor, names: Names, command: commands.Drop) -> None:
    if not command.if_exists or names.find("rule", command.name):
        links.remove_node(editor, names.get("rule", command.name))


def _by_nref(names: Names, constraint: Constraint[str]) -> Constraint[int]:
    def along(way: Any) -> Any:
        relationship = names.get("relationship", way.relationship)
        target = None if way.target is None else names.get("class", way.target)
        return replace(way, relationship=relationship, target=target)

    match constraint:
        case Related():
            found: Related[int] = along(constraint)
            return found
        case Required(attribute):
            return Required(names.get("attribute", attribute))
        case Implied(relationship, _, min_paths):
            path: list[Step[int]] = list(map(along, rules.steps(constraint)))
            return Implied(names.get("relationship", relationship), path, min_paths)
    return constraint


@contextmanager
def _placing(text: str, offset: int, constraint: object = None) -> Iterator[None]:
    try:
        yield
    except GraphDBError as error:
        if isinstance(error, QueryError) and isinstance(constraint, Predicate):
            # Its place is in the predicate's own text.
            before = constraint.expression.split("\n")[: (error.line or 1) - 1]
            within = sum(map(len, before)) + len(before) + (error.column or 1) - 1
            raise error.at(text, offset + within) from None
        raise placed(error, text, offset, detailed=False) from None
