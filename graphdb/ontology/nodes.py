"""Giving values to the nodes of the environment, renaming them, and deleting them."""

from __future__ import annotations

from typing import Any

from graphdb.errors import ConstraintError, ImmutableError, ValidationError
from graphdb.ontology import attributes, languages, links, lookup, scaffold, templates, usage
from graphdb.ontology.editor import Editor
from graphdb.ontology.lookup import Named
from graphdb.ontology.model import Ontology
from graphdb.values.special import UNKNOWN
from graphdb.values.types import WrongValueError, conform, storable


def checked_value(ontology: Ontology, attribute: int, value: Any) -> Any:
    """The value as the attribute stores it."""
    try:
        value = storable(value)
        declared = ontology.records[attribute].traits.get("type")
        return value if declared is None else conform(value, declared)
    except ValidationError as error:
        raise WrongValueError(f"{ontology.describe(attribute)}: {error}") from None


def refuse_category(ontology: Ontology, nref: int) -> None:
    if ontology.records[nref].kind == "category":
        raise ImmutableError(f"{ontology.describe(nref)} can't be changed or deleted")


def set_value(editor: Editor, nref: int, given: Named, value: Any) -> None:
    ontology = editor.ontology
    refuse_category(ontology, nref)
    if isinstance(given, str):
        attribute = lookup.find(ontology, "property", given)
        if attribute is None and value is None:
            return
        attribute = attribute or attributes.add_implicit(editor, "property", given)
    else:
        attribute = lookup.existing(ontology, given)
    if attribute in (scaffold.NAME, scaffold.NAME_ATTRIBUTES[ontology.records[nref].kind]):
        rename(editor, nref, value)
    elif ontology.is_builtin(attribute):
        raise ImmutableError(f"the engine keeps {ontology.describe(attribute)} itself")
    else:
        attribute = lookup.named(ontology, "property", attribute)
        stored = None if value is None else checked_value(ontology, attribute, value)
        old = ontology.records[nref].values.get(attribute)
        editor.set_value(nref, attribute, stored)
        if ontology.records[nref].kind == "class" and stored is not old:
            _check_binding(editor, nref, attribute, removed=stored is None)


def _check_binding(editor: Editor, cls: int, attribute: int, *, removed: bool) -> None:
    """Members lose a value only if one is removed, or if a class's UNKNOWN comes to win."""
    ontology = editor.ontology
    bound = (ontology.records[c].values[attribute] for c in ontology.bindings().get(attribute, []))
    if removed or any(value is UNKNOWN for value in bound):
        verb = "remove" if removed else "set"
        change = f"{verb} {ontology.name(attribute)} of {ontology.describe(cls)}"
        usage.refuse_if_any(usage.lacking(editor, (attribute,)), change)


def rename(editor: Editor, nref: int, name: Any) -> None:
    """The old name of a class or attribute stays, as an alias."""
    ontology = editor.ontology
    if isinstance(name, str) and name == ontology.name(nref):
        return
    lookup.refuse_builtin(ontology, nref, "renamed")
    kind = ontology.records[nref].kind
    name = lookup.checked_name(name, kind)
    if namespace := ontology.namespace(nref):
        if holder := languages.rival(ontology, nref, name):
            raise ValidationError(ontology.why_taken(holder, name))
        if namespace in ("project", "rule", "template"):
            editor.remove_names(nref)
        if name not in ontology.names[namespace] or (namespace, name) in ontology.translated:
            editor.add_name(namespace, name, nref)
    editor.set_value(nref, scaffold.NAME_ATTRIBUTES[kind], name)


def delete(editor: Editor, nref: int, *, detach: bool, parts: bool) -> None:
    ontology = editor.ontology
    refuse_category(ontology, nref)
    lookup.refuse_builtin(ontology, nref, "deleted")
    if (role := ontology.trait(nref, "role")) in scaffold.PARTS:
        whole = ontology.describe(links.owner(ontology, nref))
        raise ImmutableError(f"node {nref} is a part of {whole}, which can only be deleted whole")
    if role == "template":
        templates.drop(editor, nref)
        return
    if role in scaffold.INSTANCE_ROLES:
        links.remove_node(editor, nref)
        return
    doomed = [nref]
    if ontology.records[nref].kind == "instance" and parts:
        for each in doomed:
            doomed += ontology.children(each)
    elif (reciprocal := ontology.reciprocal(nref)) not in (None, nref):
        doomed.append(reciprocal)
    for each in reversed(doomed):
        _check_unused(editor, each)
    for each in reversed(doomed):
        _disconnect(editor, each, detach)
        editor.remove(each)


def _check_unused(editor: Editor, nref: int) -> None:
    ontology = editor.ontology
    change, namespace = f"delete {ontology.describe(nref)}", ontology.namespace(nref)
    if namespace == "project":
        raise ValidationError(f"can't {change} as a node; drop_project deletes it with its data")
    if ontology.records[nref].kind == "instance":
        usage.refuse_if_any(languages.uses(editor, nref), change)
        return
    users = (f"{ontology.describe(each)} names it" for each in links.users_of(ontology, nref))
    usage.refuse_if_any(users, change)
    if namespace == "class":
        usage.refuse_if_any(usage.members(editor, nref), change)
    elif namespace == "relationship":
        usage.refuse_if_any(usage.pairs(editor, nref), change)
    else:
        declaring = (
            f"{ontology.describe(cls)} declares it"
            for cls in ontology.records
            if nref in ontology.own_characteristics(cls)
        )
        usage.refuse_if_any(declaring, change)
        usage.refuse_if_any(usage.values(editor, nref, except_types=set()), change)
    usage.refuse_if_any(usage.connections_from_projects(editor, nref), change)
    usage.refuse_if_any(usage.constraints_naming(editor, nref), change)
    usage.refuse_if_any(usage.text_indexes_naming(editor, nref), change)


def _disconnect(editor: Editor, nref: int, detach: bool) -> None:
    ontology, tx = editor.ontology, editor.tx
    below = (f"{ontology.describe(child)} is under it" for child in ontology.children(nref))
    usage.refuse_if_any(below, f"delete {ontology.describe(nref)}")
    edges = tx.edges_at(ontology.node_id(nref), usage.connection_labels(tx))
    if edges and not detach:
        raise ConstraintError(
            f"can't delete {ontology.describe(nref)}: it has a {ontology.name(edges[0].label)} "
            "connection; detach=True deletes that too"
        )
    editor.disconnect(nref)
