"""A project's schema, short enough for a model to read before each task."""

from __future__ import annotations

from typing import Any

from graphdb import Project
from graphdb.browsing import schema
from graphdb.errors import NotFoundError, did_you_mean
from graphdb.server.mcp import answers
from graphdb.server.mcp.answers import SchemaAnswer

_JOINS = 5
_REMEDY = "give `names` for the classes and relationships that you need"


def overview(db: Project, names: list[str] | None, most: int) -> SchemaAnswer:
    """All that has instances, in brief, or else what is named, in full."""
    found = schema.describe(db)
    pairs = [*found.relationships, found.part_of]
    answer = SchemaAnswer(db.name, found.instances, [], [], {}, [])
    if names:
        chosen = set(names)
        known = {c.name for c in found.classes} | {n for r in pairs for n in _names_of(r)}
        for name in sorted(chosen - known):
            hint = did_you_mean(name, known)
            raise NotFoundError(f"there is no class or relationship {name!r:.80}{hint}")
        answer.classes = [_class(each, True) for each in found.classes if each.name in chosen]
        answer.relationships = [_relationship(r, None) for r in pairs if chosen & _names_of(r)]
        return answers.fitted(answer, most, "give fewer names", *_lists(answer))

    classes = [each for each in found.classes if each.count]
    used = [each for each in pairs if each.count]
    answer.classes = [_class(each, False) for each in classes]
    answer.relationships = [_relationship(each, _JOINS) for each in used]
    answer.unclassified = _types(found.unclassified)
    answer.unused = [each.name for each in found.classes if not each.count]
    answer.unused += [each.name for each in found.relationships if not each.count]
    if answers.size(answer) > most:  # A name is worth more than another's properties.
        answer.classes = [answers.Class(each.name, each.count, each.parents) for each in classes]
        answer.relationships = [answers.Relationship(r.name, r.count, r.reciprocal) for r in used]
        answer.unclassified = {}
        answer.cut(f"Properties and joins are left out; {_REMEDY}.")
        answer.classes.sort(key=lambda each: -each.count)
        answer.relationships.sort(key=lambda each: -each.count)
    remedy = "the queries SHOW CLASSES and SHOW RELATIONSHIPS list more"
    return answers.fitted(answer, most, remedy, *_lists(answer))


def _lists(answer: SchemaAnswer) -> list[list[Any]]:
    return [answer.classes, answer.relationships, answer.unused]


def _names_of(pair: schema.Relationship) -> set[str]:
    return {name for name in (pair.name, pair.reciprocal, pair.group) if name}


def _types(properties: list[schema.Property]) -> dict[str, str]:
    return {each.name: " or ".join(each.types) for each in properties}


def _class(found: schema.Class, in_full: bool) -> answers.Class:
    shown = answers.Class(found.name, found.count, found.parents, _types(found.properties))
    if in_full:
        shown.examples = {each.name: each.examples for each in found.properties if each.examples}
        for name in found.attributes:
            shown.properties.setdefault(name, "declared, but no value seen")
    return shown


def _relationship(found: schema.Relationship, most_joins: int | None) -> answers.Relationship:
    joins = [f"({each.source or ''})->({each.target or ''})" for each in found.joins[:most_joins]]
    if more := len(found.joins) - len(joins):
        joins.append(f"and {more} more")
    return answers.Relationship(
        found.name, found.count, found.reciprocal, found.group, joins, _types(found.properties)
    )
