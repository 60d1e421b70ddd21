"""The environment's own rules: the scaffold, the traits of its nodes, and the vocabulary."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import partial

from graphdb.integrity import references
from graphdb.integrity.audit import Audit
from graphdb.integrity.census import Census
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import NAMESPACES, Namespace
from graphdb.ontology.model import Depth, Ontology
from graphdb.storage import layout, rebuild, salvage
from graphdb.storage.records import Record
from graphdb.storage.transaction import Transaction
from graphdb.values.nrefs import Home

_CHOICES = {
    "role": ("property", "label", "group", "link", *scaffold.INSTANCE_ROLES),
    "type": references.DECLARABLE_TYPES,
    "inherit": tuple(depth.name.lower() for depth in Depth),
}


def salvaged_ontology(tx: Transaction, records: Mapping[int, Record] | None = None) -> Ontology:
    """The ontology from the records that can be read. It has no aliases, as it trusts no more."""
    if records is None:
        records = {n: r for n, r in salvage.records(tx.txn, salvage.ignore) if r is not None}
    names: dict[Namespace, dict[str, int]] = {namespace: {} for namespace in NAMESPACES}
    by_nref = {abs(node): record for node, record in records.items()}
    ontology = Ontology(Home(tx.store.identity, 0), by_nref, names)
    for namespace, name, nref in _own_names(ontology):
        # The engine adds its attributes last, so they win over a bootstrap file's namesakes.
        if namespace == "engine" or name not in names[namespace]:
            names[namespace][name] = nref
    return ontology


def check_ontology(audit: Audit, census: Census) -> None:
    ontology, add = audit.ontology, partial(audit.damage.add, "ontology")
    assert ontology is not None
    for nref, expected in scaffold.SCAFFOLD.items():
        if why := references.flaw(audit, nref, expected.kind):
            add(f"the scaffold's node {nref} ({expected.name}) {why}")
        elif ontology.records[nref].parents != ((-expected.parent,) if expected.parent else ()):
            add(f"the scaffold's node {nref} ({expected.name}) has the wrong parent")
    engine = ontology.names["engine"]
    for name in scaffold.ENGINE_ATTRIBUTES:
        if name not in engine:
            add(f"the engine's attribute {name!r} is missing")
    for node, record in census.records.items():
        if node > 0 and -node in census.records:
            add(f"two nodes have the nref {node}")
        for flaw in _flaws(audit, abs(node), record, engine):
            add(f"{audit.name(record.kind, abs(node))} {flaw}")
        if node < 0:  # The instances' values are checked as those of a project are.
            _check_values(audit, -node, record)
    for namespace, name, nref in _own_names(ontology):
        if namespace != "engine" and (other := ontology.names[namespace][name]) != nref:
            add(f"nodes {other} and {nref} both have the {namespace} name {name!r}")


def check_vocabulary(audit: Audit, census: Census) -> None:
    ontology = audit.ontology
    assert ontology is not None
    unreadable = {abs(node) for node in census.unreadable.tolist()}
    for namespace in NAMESPACES:
        watch, own = audit.watch(), ontology.names[namespace]
        stored, kept = salvage.vocabulary(audit.tx.txn, namespace, watch), {}
        for name, nref in stored.items():
            if name in own:
                continue
            said = f"the {namespace} name {name!r} leads to node {nref}"
            live = ontology.live(nref)
            is_alias = (
                live
                and namespace not in ("project", "rule", "template")
                and ontology.namespace(nref) == namespace
            )
            if is_alias or nref in unreadable or (live and not _has_name(live)):
                kept[name] = nref
            elif namespace == "project" and nref not in own.values() and _has_files(audit, nref):
                # The name is what tells these files from those of a dropped project.
                audit.damage.add("ontology", f"{said}, which has files but is not a project")
                kept[name] = nref
            else:
                watch("vocabulary", f"{said}, which has no such name")
        for name, nref in own.items():
            if stored.get(name) != nref:
                watch("vocabulary", f"the {namespace} name {name!r} doesn't lead to node {nref}")
        if watch.tripped:
            audit.remedies.append(
                partial(rebuild.vocabulary, namespace=namespace, names=kept | own)
            )


def _own_names(ontology: Ontology) -> Iterator[tuple[Namespace, str, int]]:
    for nref, record in sorted(ontology.records.items()):
        if "dropped" not in record.traits and _has_name(record):
            name = ontology.name(nref)
            if namespace := ontology.namespace(nref):
                yield namespace, name, nref
            elif (
                record.parents == (-scaffold.LITERALS,) and name in scaffold.ENGINE_ATTRIBUTES
            ) or record.traits.get("role") == "link":
                yield "engine", name, nref


def _has_name(record: Record) -> bool:
    return type(record.values.get(scaffold.NAME_ATTRIBUTES.get(record.kind, 0))) is str


def _has_files(audit: Audit, project: int) -> bool:
    return os.path.lexists(layout.project_path(os.path.dirname(audit.tx.store.path), project))


def _flaws(audit: Audit, nref: int, record: Record, engine: dict[str, int]) -> Iterator[str]:
    assert audit.ontology is not None
    records, traits = audit.ontology.records, record.traits
    if not _has_name(record):
        yield "has no name"
    if "dropped" in traits:
        if record.parents:
            yield "was dropped, but still has a parent"
        return
    if not record.parents and record.kind != "instance" and nref != scaffold.ROOT:
        yield "has no parent"
    for parent in record.parents:
        if above := records.get(abs(parent)):
            if "dropped" in above.traits:
                yield f"is under {audit.name(above.kind, abs(parent))}, which was dropped"
            elif above.kind not in (record.kind, "category"):
                yield f"is under {audit.name(above.kind, abs(parent))}, of another kind"
    for trait, choices in _CHOICES.items():
        if trait in traits and traits[trait] not in choices:
            yield f"has the unknown {trait} {traits[trait]!r}"
    if "reciprocal" in traits:
        other = traits["reciprocal"]
        partner = audit.ontology.live(other) if type(other) is int else None
        if partner is None or partner.traits.get("reciprocal") != nref:
            yield f"has the reciprocal {other!r}, which is missing or has another"
        elif ("second" in traits) + ("second" in partner.traits) != (other != nref):
            yield "and its reciprocal disagree on which is the first name"
    elif "second" in traits:
        yield "is a second name without a first"
    kind = record.values.get(engine.get(scaffold.TARGET_KIND, 0), "instance")
    if kind not in scaffold.KINDS:
        yield f"has the unknown target kind {kind!r}"
    declared = record.values.get(engine.get(scaffold.QUALIFYING_CHARACTERISTIC, 0), [])
    if type(declared) is not list or any(type(each) is not int for each in declared):
        yield "has characteristics that are not a list of attributes"
        return
    for attribute in declared:
        if why := references.flaw(audit, attribute, "attribute"):
            yield f"declares {audit.name('attribute', attribute)}, which {why}"


def _check_values(audit: Audit, nref: int, record: Record) -> None:
    holder = audit.name(record.kind, nref)
    for attribute, value in record.values.items():
        references.check_attribute(audit, attribute, holder)
        if type(value) in references.misfit_types(audit, attribute):
            audit.damage.add("types", references.misfit(audit, holder, attribute, value))
