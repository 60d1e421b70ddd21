"""A project's constraints: what they name, the index of unique pairs, and the data under them."""

from __future__ import annotations

from functools import partial

import numpy as np
from msgspec.structs import replace

from graphdb.integrity import references
from graphdb.integrity.audit import Audit
from graphdb.integrity.pairs import all_rows
from graphdb.integrity.tuples import among, differences, stacked
from graphdb.ontology.violations import Inspector, identity
from graphdb.storage import rebuild, salvage
from graphdb.storage.arrays import Ints
from graphdb.storage.constraints import Constraint
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.refs import EdgeRef

# With any of these, reading through the engine could fail or mislead.
_UNSAFE = frozenset(
    {"keys", "records", "blocks", "pairs", "membership", "relationship values", "references"}
)


def check_constraints(audit: Audit, *, trust_ontology: bool) -> None:
    txn = audit.tx.txn
    declared = salvage.declared_constraints(txn, audit.damage.add)
    if declared is None:
        audit.repairable = False  # A write transaction starts by reading them.
        return
    for constraint in declared:
        _check_names(audit, constraint)
    if declared and not _UNSAFE.isdisjoint(audit.damage.totals):
        audit.postponed = True
        return
    entries = []
    for constraint in declared:
        inspector = None
        if audit.ontology and trust_ontology:
            inspector = Inspector(audit.tx, audit.ontology, constraint)
        if constraint.on_relationship:
            entries.append(_check_pairs(audit, constraint, inspector))
        elif inspector:
            _check_instances(audit, inspector)
    _check_index(audit, stacked(entries, 5))


def _check_names(audit: Audit, constraint: Constraint) -> None:
    kind, role = ("attribute", "label") if constraint.on_relationship else ("class", None)
    named = [(constraint.subject, kind, role)]
    for nref, kind, role in named + [(a, "attribute", "property") for a in constraint.attributes]:
        if why := references.flaw(audit, nref, kind, role):
            name = audit.name(kind, nref)
            audit.damage.add(
                "references", f"constraint {constraint.name!r} names {name}, which {why}"
            )


def _check_instances(audit: Audit, inspector: Inspector) -> None:
    constraint = inspector.constraint
    if audit.tx.dirty:  # An open transaction has until its commit to supply required values.
        if not constraint.unique:
            return
        inspector.constraint = replace(constraint, kind="unique")
    for cause in inspector.all_violations():
        audit.damage.add("constraints", _violated(constraint, cause))


def _check_pairs(audit: Audit, constraint: Constraint, inspector: Inspector | None) -> Ints:
    """Returns the entries that the constraint needs in the index."""
    pairs = all_rows(audit, constraint.subject, FIRST_ROW)
    pairs = pairs[np.argsort(pairs[:, 2])]
    hashed = salvage.hashed_pairs(audit.tx.txn, constraint)
    if inspector and constraint.required and not audit.tx.dirty:
        lacking = pairs[~among(pairs[:, 2], np.sort(hashed[:, 1]))]
        audit.damage.add_each("constraints", lacking, partial(_lack, inspector))
    if not constraint.unique:
        return np.empty((0, 5), np.int64)
    hashed = hashed[np.argsort(hashed[:, 0], kind="stable")]
    complete = pairs[np.searchsorted(pairs[:, 2], hashed[:, 1])]
    if inspector:
        hashes = hashed[:, 0]
        _check_twins(
            audit, inspector, complete[among(hashes, hashes[1:][hashes[1:] == hashes[:-1]])]
        )
    return np.column_stack((np.full(len(hashed), constraint.number), hashed, complete[:, :2]))


def _check_twins(audit: Audit, inspector: Inspector, suspects: Ints) -> None:
    """Pairs that share a hash may still differ."""
    seen: dict[object, EdgeRef] = {}
    for start, end, pair in suspects.tolist():
        edge = EdgeRef(pair, inspector.constraint.subject, start, end)
        values = inspector.values(edge) or []
        if (first := seen.setdefault(identity(values), edge)) != edge:
            cause = inspector.clash(first, edge, values)
            audit.damage.add("constraints", _violated(inspector.constraint, cause))


def _check_index(audit: Audit, needed: Ints) -> None:
    watch = audit.watch()
    missing, stray = differences(needed, salvage.unique_pairs(audit.tx.txn, watch))
    audit.damage.add_each(
        "unique pairs", missing, lambda row: f"constraint {row[0]} doesn't list pair {row[2]}"
    )
    audit.damage.add_each(
        "unique pairs", stray, lambda row: f"constraint {row[0]} wrongly lists pair {row[2]}"
    )
    if watch.tripped or len(missing) or len(stray):
        audit.remedies.append(partial(rebuild.unique_pairs, entries=needed))


def _lack(inspector: Inspector, pair: list[int]) -> str:
    edge = EdgeRef(pair[2], inspector.constraint.subject, pair[0], pair[1])
    return _violated(inspector.constraint, inspector.lack(edge, inspector.values(edge) or []))


def _violated(constraint: Constraint, cause: str) -> str:
    return f"constraint {constraint.name!r} is violated: {cause}"
