"""Examples of the data that uses a part of the ontology, to refuse a change that breaks it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from graphdb.errors import ConstraintError
from graphdb.ontology import scaffold
from graphdb.ontology.editor import Editor
from graphdb.ontology.violations import Inspector, describe_instance
from graphdb.storage import constraints, edge_values, text_indexes
from graphdb.storage.constraints import Constraint
from graphdb.storage.keys import TEMPLATE_ROW, Count
from graphdb.storage.transaction import Transaction
from graphdb.values.types import TYPE_CODES, brief

EXAMPLES = 3

Examples = Generator[str, None, None]


def refuse_if_any(examples: Examples, change: str) -> None:
    # A search that is cut short holds a snapshot, which would live as long as the error.
    with closing(examples):
        # A project is surveyed as committed and as this thread is changing it, so examples repeat.
        some = list(dict.fromkeys(islice(examples, EXAMPLES)))
    if some:
        raise ConstraintError(f"can't {change}: {'; '.join(some)}")


def members(editor: Editor, cls: int) -> Examples:
    for where, tx in editor.databases():
        for node in tx.members(cls):
            yield f"{describe_instance(tx, node)} of {where} is a {editor.ontology.name(cls)}"


def pairs(editor: Editor, label: int) -> Examples:
    name = editor.ontology.name(label)
    for where, tx in editor.databases():
        for edge in tx.edges(label):
            yield f"{where} has a {name} from {abs(edge.start)} to {abs(edge.end)}"


def pairs_under(editor: Editor, template: int) -> Examples:
    for where, tx in editor.databases():
        for key in _in_use(tx, Count.EDGE_VALUES):
            if key[2:4] == (template, TEMPLATE_ROW):
                yield f"{where} has {tx.count(*key):,} {editor.ontology.name(key[1])} under it"


def connections_from_projects(editor: Editor, nref: int) -> Examples:
    for where, tx in editor.databases():
        if tx is not editor.tx:
            for edge in tx.edges_at(-nref, connection_labels(tx)):
                instance = describe_instance(tx, max(edge.start, edge.end))
                yield f"{instance} of {where} has a {editor.ontology.name(edge.label)} to it"


def values(editor: Editor, attribute: int, except_types: set[type]) -> Examples:
    """The attribute's values on nodes and on relationships, but for those of some types."""
    ontology, skipped = editor.ontology, {TYPE_CODES[type_] for type_ in except_types}

    def counts(value: Any) -> bool:
        return value is not None and type(value) not in except_types

    for nref, record in ontology.records.items():
        if record.kind != "instance" and counts(value := record.values.get(attribute)):
            yield f"{ontology.describe(nref)} has the value {brief(value)}"
    for where, tx in editor.databases():
        if any(key[-1] not in skipped for key in _in_use(tx, Count.VALUES, attribute)):
            for node in tx.holders(attribute):
                record = tx.record(node) or ontology.records[node]
                if counts(value := record.values[attribute]):
                    yield f"{describe_instance(tx, node)} of {where} has the value {brief(value)}"
        for _, label, used, row, code in _in_use(tx, Count.EDGE_VALUES):
            if used == attribute and code not in skipped:
                for value in _edge_values(tx, (label, attribute, row), counts):
                    yield f"a {ontology.name(label)} of {where} has the value {brief(value)}"


def constraints_naming(editor: Editor, nref: int, *, only_unique: bool = False) -> Examples:
    for project, tx in editor.projects():
        for each in constraints.read(tx.txn):
            if nref in (each.subject, *each.attributes) and (each.unique or not only_unique):
                yield f"constraint {each.name!r} of project {project!r} names it"


def text_indexes_naming(editor: Editor, nref: int) -> Examples:
    for project, tx in editor.projects():
        for each in text_indexes.read(tx.txn):
            if nref in (each.cls, *each.attributes):
                yield f"full-text index {each.name!r} of project {project!r} names it"


def violations(editor: Editor, affected: Callable[[Constraint], bool]) -> Examples:
    """What breaks a constraint on a class, under the ontology as it has just been changed."""
    for project, tx in editor.projects():
        for each in constraints.read(tx.txn):
            if not each.on_relationship and affected(each):
                for cause in Inspector(tx, editor.ontology, each).all_violations():
                    yield f"under constraint {each.name!r} of project {project!r}, {cause}"


def lacking(editor: Editor, attributes: Collection[int]) -> Examples:
    """The instances that must have one of the attributes, and no longer get it from a class."""
    return violations(
        editor, lambda each: not each.unique and any(a in attributes for a in each.attributes)
    )


def undeclared(editor: Editor, cls: int, attribute: int) -> Examples:
    """The class's members in strict projects that hold a value which no class declares."""
    ontology = editor.ontology
    for project, tx in editor.projects():
        if ontology.trait(ontology.names["project"][project], "strict"):
            for node in tx.holders(attribute):
                record = tx.record(node)
                assert record is not None
                is_member = cls in ontology.lineage(record.classes)
                if is_member and attribute not in ontology.characteristics(record.classes):
                    instance = describe_instance(tx, node)
                    yield f"{instance} of the strict project {project!r} has a value for it"


def claims(editor: Editor, label: int) -> Examples:
    """What depends on the label's being a relationship's first name."""
    yield from pairs(editor, label)
    yield from constraints_naming(editor, label)


def connection_labels(tx: Transaction) -> list[int]:
    """The first labels that the database uses, other than those of hierarchy."""
    return [label for _, label in tx.counted(Count.PAIRS) if label > scaffold.LAST]


def _in_use(tx: Transaction, *prefix: int) -> list[tuple[int, ...]]:
    return [key for key in tx.counted(*prefix) if tx.count(*key)]


def _edge_values(
    tx: Transaction, column: edge_values.EdgeColumn, wanted: Callable[[Any], bool]
) -> Iterator[Any]:
    for _, chunk in edge_values.chunks(tx.txn, column):
        yield from filter(wanted, chunk.values())
