"""The statements that change the environment. Each runs in one of its transactions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from graphdb.api.commands import rules, templates
from graphdb.api.commands.names import Names
from graphdb.errors import ValidationError
from graphdb.ontology import attributes, classes, languages, lookup, nodes, projects, scaffold
from graphdb.ontology.editor import Editor
from graphdb.query.syntax import commands
from graphdb.query.syntax.tree import Command
from graphdb.storage.records import encode_value
from graphdb.values.languages import assigned
from graphdb.values.types import brief

_DECLARES: dict[type[commands.Declaration], commands.Subject] = {
    commands.CreateClass: "class",
    commands.CreateAttribute: "attribute",
    commands.CreateNameAttribute: "attribute",
    commands.CreateGroup: "relationship",
    commands.CreateRelationship: "relationship",
    commands.CreateProject: "project",
    commands.CreateRule: "rule",
}


def apply(
    editor: Editor,
    names: Names,
    command: Command,
    text: str,
    values: dict[str, Any],
    create_files: Callable[[int], None],
) -> None:
    match command:
        case commands.CreateTemplate() | commands.AlterTemplate() | commands.DropTemplate():
            templates.apply(editor, names, command)
        case commands.Declaration(if_not_exists=True) if _is_declared(editor, names, command):
            pass
        case commands.CreateClass():
            _create_class(editor, names, command, values)
        case commands.CreateAttribute():
            name = names.current("attribute", command.name)
            attributes.declare_literal(
                editor, name, command.type, command.inherit, command.for_relationships
            )
        case commands.CreateNameAttribute():
            attributes.declare_name(editor, names.current("attribute", command.name))
        case commands.CreateGroup():
            attributes.declare_group(editor, names.current("relationship", command.name))
        case commands.CreateRelationship():
            attributes.declare_pair(
                editor,
                names.current("relationship", command.name),
                names.current("relationship", command.reciprocal),
                command.target_kind,
                None if command.group is None else names.group(command.group),
            )
        case commands.CreateProject():
            name = lookup.checked_name(command.name, "project")
            lookup.redeclared(editor.ontology, "project", name)
            projects.declare(editor, name, command.strict or None, create_files)
        case commands.CreateRule():
            rules.create(editor, names, command, text)
        case commands.AlterEnforced():
            rules.alter(editor, names, command)
        case commands.Drop(subject="rule"):
            rules.drop(editor, names, command)
        case commands.SetValues():
            _set_values(editor, names, names.get(command.subject, command.name), values)
        case commands.Rename():
            nodes.rename(editor, names.get(command.subject, command.name), command.new_name)
        case commands.SetName(subject, name, tag):
            nref = names.get(subject, name)
            old = editor.ontology.translations.get(nref, {})
            languages.set_names(editor, nref, tag, assigned(old, tag, values["name"]))
        case commands.AlterMembers():
            _alter_members(editor, names, command)
        case commands.AlterAbstract():
            classes.set_abstract(editor, names.get("class", command.name), command.abstract)
        case commands.AlterType():
            attributes.set_type(editor, names.get("attribute", command.name), command.type)
        case commands.AlterInherit():
            attributes.set_inherit(editor, names.get("attribute", command.name), command.inherit)
        case commands.AlterGroup():
            label = names.get("relationship", command.name)
            group = names.group(command.group)
            attributes.set_group(editor, label, group, inside=command.inside)
        case commands.AlterStrict():
            editor.set_traits(names.get("project", command.name), strict=command.strict)
        case commands.Drop(subject="class" | "attribute" | "relationship" as subject):
            if not command.if_exists or names.find(subject, command.name):
                nodes.delete(editor, names.get(subject, command.name), detach=False, parts=False)
        case _:
            raise AssertionError(command)


def _is_declared(editor: Editor, names: Names, command: commands.Declaration) -> bool:
    known = names.find(_DECLARES[type(command)], command.name)
    return known is not None and not editor.ontology.trait(known, "implicit")


def _create_class(
    editor: Editor, names: Names, command: commands.CreateClass, values: dict[str, Any]
) -> None:
    ontology = editor.ontology
    name = names.current("class", command.name)
    known = names.find("class", name)
    repeated = known is not None and not ontology.trait(known, "implicit")
    # Values come before parents, as they may be what satisfies a constraint of a parent's.
    if known is not None:
        before = ontology.user_values(known)
        _set_values(editor, names, known, values)
        after = ontology.user_values(known)
        for attribute, old in before.items() if repeated else ():
            if attribute not in after or encode_value(after[attribute]) != encode_value(old):
                raise ValidationError(
                    f"{ontology.describe(known)} is already declared with "
                    f"{ontology.name(attribute)} = {brief(old)}; ALTER CLASS changes that"
                )
    parents = [names.get("class", each) for each in command.parents]
    cls = classes.declare(editor, name, parents, command.abstract)
    for each in command.attributes:
        classes.add_characteristic(editor, cls, _mention(editor, names, each))
    if known is None:
        _set_values(editor, names, cls, values)


def _set_values(editor: Editor, names: Names, nref: int, values: dict[str, Any]) -> None:
    for name, value in values.items():
        attribute = names.find("attribute", name)
        if attribute == scaffold.NAME:
            raise ValidationError("a name is not inherited, and is changed with RENAME TO")
        nodes.set_value(editor, nref, attribute or name, value)


def _alter_members(editor: Editor, names: Names, command: commands.AlterMembers) -> None:
    cls = names.get("class", command.name)
    for name in command.names:
        if command.members == "superclass":
            change = classes.add_superclass if command.add else classes.remove_superclass
            change(editor, cls, names.get("class", name))
        elif command.add:
            classes.add_characteristic(editor, cls, _mention(editor, names, name))
        else:
            classes.remove_characteristic(editor, cls, names.get("attribute", name))


def _mention(editor: Editor, names: Names, name: str) -> int:
    return names.find("attribute", name) or attributes.add_implicit(editor, "property", name)
