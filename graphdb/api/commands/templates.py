"""The statements that declare, change and drop templates."""

from __future__ import annotations

from graphdb.api.commands.names import Names
from graphdb.ontology import templates
from graphdb.ontology.editor import Editor
from graphdb.query.syntax.commands import AlterTemplate, CreateTemplate, DropTemplate


def apply(
    editor: Editor, names: Names, command: CreateTemplate | AlterTemplate | DropTemplate
) -> None:
    known = names.find("template", command.name)
    cls = None if command.cls is None else names.get("class", command.cls)
    exists = known and (cls is None or cls in templates.selections(editor.ontology, known))
    if isinstance(command, DropTemplate):
        if exists or not command.if_exists:
            templates.drop(editor, names.get("template", command.name), cls)
        return
    name = command.name
    if isinstance(command, AlterTemplate):
        name = editor.ontology.name(names.get("template", name))
    elif exists and command.if_not_exists:
        return
    assert cls is not None
    attributes = [names.get("attribute", each) for each in command.attributes]
    templates.declare(editor, name, cls, attributes, isinstance(command, AlterTemplate))
