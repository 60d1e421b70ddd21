"""What the data says about the ontology: classes, attributes, labels, ends and declared types."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from graphdb.integrity.audit import Audit, node_name
from graphdb.integrity.census import Census
from graphdb.ontology import scaffold
from graphdb.storage.arrays import Ints
from graphdb.values.types import TYPE_CODES, TYPE_NAMES, brief, fitting_types

DECLARABLE_TYPES = tuple(name for name in TYPE_NAMES.values() if name != "unknown")


def flaw(audit: Audit, nref: int, kind: str, role: str | None = None) -> str | None:
    """Why a node of the ontology can't be used as one of a kind, as the end of a message."""
    if audit.ontology is None:
        return None
    record = audit.ontology.records.get(nref)
    if record is None:
        return "is missing"
    if "dropped" in record.traits:
        return "was dropped"
    if record.kind != kind:
        return f"is of kind {record.kind}"
    actual = record.traits.get("role")
    if actual == "link" and audit.is_environment:
        actual = "label"
    return None if role in (None, actual) else f"is not a {role}"


def check_instances(audit: Audit, census: Census) -> None:
    if audit.ontology is None:
        return
    for classes, members in census.members.items():
        for cls in classes:
            why = flaw(audit, cls, "class")
            if why or audit.ontology.trait(cls, "abstract"):
                what = f"is a member of {audit.name('class', cls)}, which {why or 'is abstract'}"
                audit.damage.add_each("references", members, partial(_of_instance, what))
    for attribute in census.postings:
        holders = census.holders(attribute)
        if held := _bad_attribute(audit, attribute):
            audit.damage.add_each("references", holders, partial(_of_instance, held))
        if codes := [TYPE_CODES[type_] for type_ in misfit_types(audit, attribute)]:
            misfits = holders[np.isin(census.types[attribute], codes)]
            audit.damage.add_each("types", misfits, partial(_misfit_of, audit, attribute))


def check_attribute(audit: Audit, attribute: int, holder: str) -> None:
    if what := _bad_attribute(audit, attribute):
        audit.damage.add("references", f"{holder} {what}")


def check_template(audit: Audit, template: int, holder: str) -> None:
    if why := flaw(audit, template, "instance", "template"):
        audit.damage.add("references", f"{holder} has the template {template}, which {why}")


def misfit_types(audit: Audit, attribute: int) -> frozenset[type]:
    """The types that the attribute's declaration refuses."""
    record = audit.ontology.live(attribute) if audit.ontology else None
    declared = record.traits.get("type") if record else None
    if declared not in DECLARABLE_TYPES:
        return frozenset()
    return frozenset(TYPE_CODES) - fitting_types(declared)


def misfit(audit: Audit, holder: str, attribute: int, value: Any) -> str:
    assert audit.ontology
    return (
        f"{holder} has the {TYPE_NAMES[type(value)]} {brief(value)} for "
        f"{audit.name('attribute', attribute)}, which is declared "
        f"{audit.ontology.trait(attribute, 'type')}"
    )


def check_label(audit: Audit, label: int) -> None:
    why = flaw(audit, label, "attribute", "label")
    if not why and audit.ontology and audit.ontology.trait(label, "second"):
        why = "is a relationship's second name"
    if why:
        name = audit.name("label", label)
        audit.damage.add("references", f"pairs are filed under {name}, which {why}")


def check_ends(audit: Audit, census: Census, label: int, pairs: Ints) -> None:
    """Each end exists, and is of the kind that the label leads to."""

    def report(kind: str, wrong: Ints, what: str) -> None:
        audit.damage.add_each(kind, wrong, lambda pair: f"{pair_name(audit, label, pair)} {what}")

    for side, verb, kind in zip((0, 1), ("starts", "ends"), _end_kinds(audit, label), strict=True):
        ends = pairs[:, side]
        is_instance = ends >= 0
        if len(lost := pairs[is_instance & ~census.has(ends)]):
            report("ends", lost, f"{verb} at an instance that is missing")
            for node in np.unique(lost[:, side]).tolist():
                audit.note_number("nref", node, dangling=True)
        if kind not in (None, "instance"):
            report("references", pairs[is_instance], f"{verb} at an instance, not at a {kind}")
        if audit.ontology and not is_instance.all():
            for node in np.unique(ends[~is_instance]).tolist():
                record = audit.ontology.records.get(-node)
                if why := flaw(audit, -node, kind or (record.kind if record else "")):
                    report("references", pairs[ends == node], f"{verb} at a node that {why}")
    if not audit.is_environment:
        report("ends", pairs[(pairs[:, 0] < 0) & (pairs[:, 1] < 0)], "joins no instance")


def pair_name(audit: Audit, label: int, pair: Sequence[int]) -> str:
    start, end, number = pair
    return f"pair {number} ({audit.name('label', label)}, {node_name(start)} to {node_name(end)})"


def _end_kinds(audit: Audit, label: int) -> tuple[str | None, str | None]:
    """None where the ontology can't say."""
    ontology = audit.ontology
    if ontology is None or flaw(audit, label, "attribute", "label"):
        return None, None
    reciprocal = ontology.reciprocal(label)
    if scaffold.TARGET_KIND not in ontology.names["engine"] or (
        reciprocal is not None and (type(reciprocal) is not int or not ontology.live(reciprocal))
    ):
        return None, None
    return ontology.target_kind(reciprocal), ontology.target_kind(label)


def _bad_attribute(audit: Audit, attribute: int) -> str | None:
    # A bootstrap file may give values of any attribute, and the engine has its own.
    why = flaw(audit, attribute, "attribute", None if audit.is_environment else "property")
    return why and f"has a value of {audit.name('attribute', attribute)}, which {why}"


def _of_instance(what: str, node: int) -> str:
    return f"instance {node} {what}"


def _misfit_of(audit: Audit, attribute: int, node: int) -> str:
    record = audit.tx.record(node)
    assert record is not None
    return misfit(audit, f"instance {node}", attribute, record.values[attribute])
