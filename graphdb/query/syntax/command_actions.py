"""Builds commands: one function for each `-> name` in their part of the grammar."""

from __future__ import annotations

from typing import Any, NamedTuple

from msgspec.structs import replace

from graphdb.errors import ValidationError
from graphdb.query.syntax import commands, tree
from graphdb.query.syntax.actions import Span
from graphdb.query.syntax.tree import Command, Expression, MapOf
from graphdb.values.languages import checked_tag

_PLURALS = {"constraint": "constraints", "index": "indexes"}


class Key(NamedTuple):
    """`variable.name` in a constraint or an index."""

    at: Span
    variable: str
    name: str


class NewName(NamedTuple):
    name: str
    if_not_exists: bool


def lower_case(at: Span, *words: str) -> str:
    return " ".join(words).lower()


# The ontology and projects


def new_name(at: Span, name: str, if_not_exists: bool = True) -> NewName:
    return NewName(name, if_not_exists)


def create_class(
    at: Span,
    abstract: bool,
    new: NewName,
    parents: list[str] | None,
    attributes: list[str] | None,
    values: MapOf | None,
) -> Command:
    return commands.CreateClass(
        new.name,
        abstract,
        tuple(parents or ()),
        tuple(attributes or ()),
        values,
        if_not_exists=new.if_not_exists,
        offset=at.start,
    )


def create_attribute(
    at: Span, new: NewName, type_name: str | None, inherit: str | None, for_relationships: bool
) -> Command:
    return commands.CreateAttribute(
        new.name,
        type_name,
        inherit,
        for_relationships,
        if_not_exists=new.if_not_exists,
        offset=at.start,
    )


def type_name(at: Span, *words: str) -> str | None:
    name = lower_case(at, *words)
    return None if name == "any" else name


def create_name_attribute(at: Span, new: NewName) -> Command:
    return commands.CreateNameAttribute(new.name, if_not_exists=new.if_not_exists, offset=at.start)


def create_group(at: Span, new: NewName) -> Command:
    return commands.CreateGroup(new.name, if_not_exists=new.if_not_exists, offset=at.start)


def create_relationship(
    at: Span, new: NewName, reciprocal: str, target_kind: str | None, group: str | None
) -> Command:
    kind = target_kind or "instance"
    return commands.CreateRelationship(
        new.name, reciprocal, kind, group, if_not_exists=new.if_not_exists, offset=at.start
    )


def create_project(at: Span, strict: bool, new: NewName) -> Command:
    return commands.CreateProject(
        new.name, strict, if_not_exists=new.if_not_exists, offset=at.start
    )


def alter(at: Span, subject: Any, name: str, change: Any) -> Command:
    """A change is built before it is known what it changes, which is filled in here."""
    if isinstance(change, commands.SetValues | commands.Rename | commands.SetName):
        change = replace(change, subject=subject.lower())
    command: Command = replace(change, name=name, offset=at.start)
    return command


def set_values(at: Span, entries: list[tuple[str, Expression]]) -> Command:
    return commands.SetValues("class", "", MapOf(tuple(entries), offset=at.start))


def remove_values(at: Span, keys: list[str]) -> Command:
    return set_values(at, [(key, tree.Literal(None, offset=at.start)) for key in keys])


def rename(at: Span, new_name: str) -> Command:
    return commands.Rename("class", "", new_name)


def set_name(at: Span, value: Expression, tag: str) -> Command:
    return commands.SetName("class", "", tag, MapOf((("name", value),), offset=at.start))


def remove_name(at: Span, tag: str) -> Command:
    return set_name(at, tree.Literal(None, offset=at.start), tag)


def rename_rule(at: Span, name: str, new_name: str) -> Command:
    return commands.Rename("rule", name, new_name, offset=at.start)


def name_rule(at: Span, name: str, change: Command) -> Command:
    return alter(at, "rule", name, change)


def name_template(at: Span, name: str, change: Command) -> Command:
    return alter(at, "template", name, change)


def subtags(at: Span, *parts: object) -> str:
    return "-".join(map(str, parts))


def language(at: Span, tag: str) -> str:
    try:
        return checked_tag(tag)
    except ValidationError as error:
        raise at.error(str(error)) from None


def alter_members(at: Span, add: bool, members: Any, names: list[str]) -> Command:
    return commands.AlterMembers("", add, members.lower(), tuple(names))


def alter_abstract(at: Span, abstract: bool) -> Command:
    return commands.AlterAbstract("", abstract)


def alter_type(at: Span, name: str | None) -> Command:
    return commands.AlterType("", name)


def alter_inherit(at: Span, inherit: str | None) -> Command:
    return commands.AlterInherit("", inherit)


def alter_group(at: Span, inside: bool, group: str) -> Command:
    return commands.AlterGroup("", group, inside)


def alter_strict(at: Span, strict: bool) -> Command:
    return commands.AlterStrict("", strict)


def drop(at: Span, subject: Any, name: str, if_exists: bool) -> Command:
    return commands.Drop(subject.split()[0], name, if_exists, offset=at.start)


def show(at: Span, word: str) -> Command:
    what: Any = _PLURALS.get(word.lower(), word.lower())
    return commands.Show(what, offset=at.start)


def show_callable(at: Span, word: str) -> tree.Query:
    call = tree.ProcedureCall(f"db.{word.lower()}", (), None, None, offset=at.start)
    return tree.Query((call,), offset=at.start)


def describe(at: Span, subject: Any, name: str) -> Command:
    return commands.Describe(subject.lower(), name, offset=at.start)


# Templates


def sure_name(at: Span, name: str) -> NewName:
    return NewName(name, if_not_exists=False)


def create_template(at: Span, new: NewName, cls: str, attributes: list[str] | None) -> Command:
    return commands.CreateTemplate(
        new.name, cls, tuple(attributes or ()), if_not_exists=new.if_not_exists, offset=at.start
    )


def alter_template(at: Span, name: str, cls: str, attributes: list[str] | None) -> Command:
    return commands.AlterTemplate(name, cls, tuple(attributes or ()), offset=at.start)


def rename_template(at: Span, name: str, new_name: str) -> Command:
    return commands.Rename("template", name, new_name, offset=at.start)


def drop_template(at: Span, name: str, cls: str | None, if_exists: bool) -> Command:
    return commands.DropTemplate(name, cls, if_exists, offset=at.start)


# Constraints and indexes


def key(at: Span, variable: str, name: str) -> Key:
    return Key(at, variable, name)


def unique_keys(at: Span, keys: list[Key], entity: str | None) -> tuple[Any, ...]:
    return "unique", keys, entity


def identifying_keys(at: Span, keys: list[Key], entity: str | None) -> tuple[Any, ...]:
    return "key", keys, entity


def required_keys(at: Span, keys: list[Key]) -> tuple[Any, ...]:
    if len(keys) > 1:
        raise at.error("IS NOT NULL takes one property; make a constraint for each")
    return "not null", keys, None


def create_constraint(
    at: Span,
    name: str | None,
    if_not_exists: bool,
    pattern: tree.Pattern,
    requirement: tuple[Any, ...],
    options: object,
) -> Command:
    kind, keys, entity = requirement
    label = _label(at, pattern, keys)
    on_relationship = bool(pattern.relationships)
    if entity and (entity.upper() != "NODE") != on_relationship:
        found = "a relationship" if on_relationship else "a node"
        raise keys[0].at.error(f"this is a {entity.upper()} constraint, but its pattern is {found}")
    names = tuple(each.name for each in keys)
    return commands.CreateConstraint(
        name, if_not_exists, on_relationship, label, names, kind, offset=at.start
    )


def create_index(
    at: Span,
    name: str | None,
    if_not_exists: bool,
    pattern: tree.Pattern,
    keys: list[Key],
    options: object,
) -> Command:
    _label(at, pattern, keys)
    return commands.CreateIndex(bool(pattern.relationships), offset=at.start)


def create_text_index(
    at: Span,
    name: str | None,
    if_not_exists: bool,
    pattern: tree.Pattern,
    keys: list[Key],
    options: object,
) -> Command:
    node = pattern.nodes[0]
    plain = tree.Pattern(None, (tree.NodePattern(node.variable, node.labels[:1], None),), ())
    if node.variable is None or pattern != plain:
        message = "a full-text index is on nodes, of one label or of all, as in (n:Car) or (n)"
        raise at._replace(start=pattern.offset).error(message)
    _check_keys(node.variable, keys)
    label, names = next(iter(node.labels), None), tuple(each.name for each in keys)
    return commands.CreateTextIndex(
        name, if_not_exists, label, names, options is not None, offset=at.start
    )


def create_label_index(at: Span, *parts: object) -> Command:
    return commands.CreateIndex(False, offset=at.start)


def _label(at: Span, pattern: tree.Pattern, keys: list[Key]) -> str:
    """The label or type of `(n:Car)` or `()-[r:MAKES]-()`, whose properties the keys must be."""
    variable = (pattern.relationships or pattern.nodes)[0].variable
    labels = pattern.relationships[0].types if pattern.relationships else pattern.nodes[0].labels
    plain = tree.Pattern(None, (tree.NodePattern(variable, labels, None),), ())
    if pattern.relationships:
        direction = pattern.relationships[0].direction
        link = tree.RelationshipPattern(variable, labels, direction, None, None)
        plain = tree.Pattern(None, (tree.NodePattern(None, (), None),) * 2, (link,))
    if variable is None or len(labels) != 1 or pattern != plain:
        message = "expected a variable with one label or type, as in (n:Car) or ()-[r:MAKES]-()"
        raise at._replace(start=pattern.offset).error(message)
    _check_keys(variable, keys)
    return labels[0]


def _check_keys(variable: str, keys: list[Key]) -> None:
    seen = set()
    for each in keys:
        if each.variable != variable:
            message = f"the variable {each.variable!r} is not defined; the pattern has {variable!r}"
            raise each.at.error(message, "UndefinedVariable")
        if each.name in seen:
            raise each.at.error(f"the property {each.name!r} is listed twice")
        seen.add(each.name)
