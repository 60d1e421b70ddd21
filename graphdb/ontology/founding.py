"""Writing a new environment from a bootstrap file that has been read and validated."""

from __future__ import annotations

from typing import Any

from graphdb.ontology import languages, links, projects, scaffold
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.ontology.terms import Blueprint, NodeSpec
from graphdb.ontology.terms.keys import KEYS, Key
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.storage.records import Record
from graphdb.storage.writing import WriteTransaction
from graphdb.values.refs import EdgeRef


def found(tx: WriteTransaction, blueprint: Blueprint) -> Editor:
    tx.nrefs().set_floor(blueprint.floor)
    editor = Editor(tx, Ontology.load(tx), lambda _: iter(()))
    ids = {
        node.nref: node.nref if node.kind == "instance" else -node.nref for node in blueprint.nodes
    }
    for node in blueprint.nodes:
        values = {scaffold.NAME_ATTRIBUTES[node.kind]: node.name, **node.values}
        parents = tuple(ids[parent] for parent in node.parents)
        traits = _traits(node, is_declared=node.nref in blueprint.declarations)
        editor.put(node.nref, Record(values, node.classes, parents, node.kind, traits))
        if namespace := editor.ontology.namespace(node.nref):
            editor.add_name(namespace, editor.ontology.name(node.nref), node.nref)
    _add_engine_attributes(editor, blueprint)
    _pair_labels(editor, blueprint)
    for node in blueprint.nodes:
        if node.nref > scaffold.LAST:
            _declare(editor, node.nref, blueprint.declarations.get(node.nref, {}))

    for nref, entries in blueprint.declarations.items():
        for tag, names in entries.get("names", {}).items():
            languages.set_names(editor, nref, tag, names)

    for pair in blueprint.relationships:
        edge = tx.link(pair.label, ids[pair.source], ids[pair.target])
        _write_values(tx, edge, pair.values, pair.reciprocal_values)
    for (upper, lower), (downward, upward) in blueprint.structure_values.items():
        record = editor.ontology.records[lower]
        label = scaffold.INSTANCE if upper in record.classes else scaffold.CHILD_LABELS[record.kind]
        for _, pair_id in list(tx.rows_to(label, FIRST_ROW, ids[upper], ids[lower])):
            _write_values(tx, EdgeRef(pair_id, label, ids[upper], ids[lower]), downward, upward)
    return editor


def implied(ontology: Ontology, nref: int) -> dict[str, Any]:
    """What holds for a file's node, by the keys of a `declare` term, unless that says otherwise."""
    record = ontology.records[nref]
    if record.kind == "class" and not ontology.trait(nref, "implicit"):
        return {"declared_parents": sorted({-node for node in record.parents} - {scaffold.CLASSES})}
    if ontology.trait(nref, "role") == "label":
        return {"target_kind": "instance"}
    if ontology.trait(nref, "role") == "property" and ontology.is_name_attribute(nref):
        return {"inherit": "none"}
    if tag := languages.implied_tag(ontology, nref):
        return {"tag": tag}
    return {}


def stored(ontology: Ontology, nref: int, key: Key) -> Any:
    """The trait, engine's value or link that a key of a `declare` term stands for."""
    if key.engine_attribute:
        return ontology.engine_value(nref, key.engine_attribute)
    if key.link:
        targets = list(ontology.linked(nref, key.link))
        return next(iter(targets), None) if key.form == "node" else targets or None
    assert key.trait
    return ontology.trait(nref, key.trait)


def _traits(node: NodeSpec, *, is_declared: bool) -> dict[str, Any]:
    if node.nref == scaffold.NAME:
        return {"role": "property"}
    if node.nref in (scaffold.PARENT, scaffold.CHILD):
        return {"role": "label"}
    if node.role == "label":
        return {"role": "label", "implicit": True}  # Until a pair shows its reciprocal.
    if node.role in ("property", "group"):
        return {"role": node.role} if is_declared else {"role": node.role, "loaded": True}
    if node.role in scaffold.INSTANCE_ROLES:
        return {"role": node.role}
    return (
        projects.new_traits()
        if node.parents == (scaffold.PROJECTS,) and node.kind == "instance"
        else {}
    )


def _add_engine_attributes(editor: Editor, blueprint: Blueprint) -> None:
    given = {node.name: node.nref for node in blueprint.nodes if node.role == "engine"}
    for name in scaffold.ENGINE_ATTRIBUTES:
        nref = given.get(name) or editor.create("attribute", name, [scaffold.LITERALS])
        editor.add_name("engine", name, nref)
    for name in scaffold.LINK_NAMES:
        if name in given:
            editor.add_name("engine", name, given[name])
    for link, (reciprocal, _) in scaffold.LINKS.items():
        if link in given or reciprocal in given:
            links.declare(editor, link)


def _pair_labels(editor: Editor, blueprint: Blueprint) -> None:
    own = [
        (each.first, each.second, each.target_kind, each.source_kind) for each in blueprint.labels
    ]
    for first, second, target_kind, source_kind in (*scaffold.STRUCTURE, *own):
        editor.set_traits(second, implicit=False, reciprocal=first, second=first != second)
        editor.set_traits(first, implicit=False, reciprocal=second)
        editor.set_engine_value(second, scaffold.TARGET_KIND, source_kind)
        editor.set_engine_value(first, scaffold.TARGET_KIND, target_kind)


def _declare(editor: Editor, nref: int, entries: dict[str, Any]) -> None:
    ontology = editor.ontology
    for name, value in entries.items():
        _store(
            editor,
            nref,
            KEYS[name],
            sorted(value) if value and name == "declared_parents" else value,
        )
    for name, value in implied(ontology, nref).items():
        # A connection may have shown a label's target kind.
        if name not in entries and stored(ontology, nref, KEYS[name]) is None:
            _store(editor, nref, KEYS[name], value)
    if namespace := ontology.namespace(nref):
        for alias in entries.get("aliases", ()):
            editor.add_name(namespace, alias, nref)


def _store(editor: Editor, nref: int, key: Key, value: Any) -> None:
    if key.trait:
        editor.set_traits(nref, **{key.trait: value})
    elif key.engine_attribute:
        editor.set_engine_value(nref, key.engine_attribute, value or None)
    elif key.link:
        links.put(editor, nref, key.link, [value] if key.form == "node" else value)


def _write_values(
    tx: WriteTransaction, edge: EdgeRef, first: dict[int, Any], second: dict[int, Any]
) -> None:
    for row, values in (FIRST_ROW, first), (SECOND_ROW, second):
        for attribute, value in values.items():
            tx.set_edge_value(edge, attribute, row, value)
