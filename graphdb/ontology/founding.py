"""Writing a new environment from a bootstrap file that has been read and validated."""

from __future__ import annotations

from typing import Any

from graphdb.ontology import projects, scaffold
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.ontology.terms import Blueprint, NodeSpec
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.storage.records import Record
from graphdb.storage.writing import WriteTransaction
from graphdb.values.refs import EdgeRef


def found(tx: WriteTransaction, blueprint: Blueprint) -> None:
    tx.nrefs().set_floor(blueprint.floor)
    editor = Editor(tx, Ontology.load(tx), lambda _: iter(()))
    ids = {
        node.nref: node.nref if node.kind == "instance" else -node.nref for node in blueprint.nodes
    }
    for node in blueprint.nodes:
        values = {scaffold.NAME_ATTRIBUTES[node.kind]: node.name, **node.values}
        parents = tuple(ids[parent] for parent in node.parents)
        editor.put(node.nref, Record(values, node.classes, parents, node.kind, _traits(node)))
        if namespace := editor.ontology.namespace(node.nref):
            editor.add_name(namespace, editor.ontology.name(node.nref), node.nref)
    for name in scaffold.ENGINE_ATTRIBUTES:
        editor.add_name("engine", name, editor.create("attribute", name, [scaffold.LITERALS]))
    _pair_labels(editor, blueprint)
    _keep_names_local(editor)

    for pair in blueprint.relationships:
        edge = tx.link(pair.label, ids[pair.source], ids[pair.target])
        _write_values(tx, edge, pair.values, pair.reciprocal_values)
    for (upper, lower), (downward, upward) in blueprint.structure_values.items():
        record = editor.ontology.records[lower]
        label = scaffold.INSTANCE if upper in record.classes else scaffold.CHILD_LABELS[record.kind]
        for _, pair_id in list(tx.rows_to(label, FIRST_ROW, ids[upper], ids[lower])):
            _write_values(tx, EdgeRef(pair_id, label, ids[upper], ids[lower]), downward, upward)


def _traits(node: NodeSpec) -> dict[str, Any]:
    if node.nref == scaffold.NAME:
        return {"role": "property"}
    if node.nref in (scaffold.PARENT, scaffold.CHILD):
        return {"role": "label"}
    if node.role == "label":
        return {"role": "label", "implicit": True}  # Until a pair shows its reciprocal.
    if node.role is not None:
        return {"role": node.role, "loaded": True}
    if node.kind == "class":
        return {"declared": sorted(set(node.parents) - {scaffold.CLASSES})}
    return (
        projects.new_traits()
        if node.parents == (scaffold.PROJECTS,) and node.kind == "instance"
        else {}
    )


def _pair_labels(editor: Editor, blueprint: Blueprint) -> None:
    for node in blueprint.nodes:
        if node.role == "label":
            editor.set_engine_value(node.nref, scaffold.TARGET_KIND, "instance")
    own = [
        (each.first, each.second, each.target_kind, each.source_kind) for each in blueprint.labels
    ]
    for first, second, target_kind, source_kind in (*scaffold.STRUCTURE, *own):
        editor.set_traits(second, implicit=False, reciprocal=first, second=first != second)
        editor.set_traits(first, implicit=False, reciprocal=second)
        editor.set_engine_value(second, scaffold.TARGET_KIND, source_kind)
        editor.set_engine_value(first, scaffold.TARGET_KIND, target_kind)


def _keep_names_local(editor: Editor) -> None:
    ontology = editor.ontology
    for nref in sorted(ontology.family(scaffold.NAMES)):
        if nref > scaffold.LAST and ontology.namespace(nref) == "property":
            editor.set_traits(nref, inherit="none")


def _write_values(
    tx: WriteTransaction, edge: EdgeRef, first: dict[int, Any], second: dict[int, Any]
) -> None:
    for row, values in (FIRST_ROW, first), (SECOND_ROW, second):
        for attribute, value in values.items():
            tx.set_edge_value(edge, attribute, row, value)
