"""All the checks of one database's contents, in order, and its repair."""

from __future__ import annotations

from graphdb.integrity import derived, references
from graphdb.integrity.audit import Audit
from graphdb.integrity.census import Census
from graphdb.integrity.constraints import check_constraints
from graphdb.integrity.hierarchy import check_hierarchy
from graphdb.integrity.ontology import (
    check_ontology,
    check_vocabulary,
    salvaged_ontology,
)
from graphdb.integrity.pairs import check_pairs
from graphdb.integrity.report import ENVIRONMENT
from graphdb.integrity.rules import check_rules
from graphdb.integrity.text_indexes import check_text_indexes
from graphdb.integrity.ties import warn_of_ties
from graphdb.integrity.translations import check_translations
from graphdb.ontology.lexicon import NAMESPACES
from graphdb.ontology.model import Ontology
from graphdb.storage import rebuild, salvage
from graphdb.storage.transaction import Transaction
from graphdb.storage.writing import WriteTransaction

# With any of these in the environment, the ontology's own methods could fail or never return.
_UNTRUSTWORTHY = frozenset({"records", "parents", "cycles", "ontology", "references"})


def examine(
    tx: Transaction, where: str, ontology: Ontology | None = None, *, trust_ontology: bool = True
) -> Audit:
    """Check a snapshot, or an open transaction, whose pages are sound.

    A project is checked against the ontology, if one is given. The environment has its own.
    """
    audit = Audit(tx, where, ontology, is_environment=where == ENVIRONMENT)
    salvage.unknown_keys(tx.txn, NAMESPACES if audit.is_environment else (), audit.damage.add)
    census = Census(audit)
    if audit.is_environment:
        audit.ontology = salvaged_ontology(tx, census.records)
        check_ontology(audit, census)
        check_vocabulary(audit, census)
    check_translations(audit, census)
    check_hierarchy(audit, census)
    references.check_instances(audit, census)
    derived.check_index(audit, census)
    watch = audit.watch()
    counted = derived.stored_counts(audit, watch)
    check_pairs(audit, census, counted)
    derived.check_counts(audit, counted, watch)
    check_constraints(audit, trust_ontology=trust_ontology and not audit.is_environment)
    check_text_indexes(audit, trust_ontology=trust_ontology)
    derived.check_allocators(audit)
    derived.check_log(audit)
    if audit.ontology and trust_ontology and not audit.damage.totals:
        warn_of_ties(audit, census, audit.ontology)
        check_rules(audit)
    return audit


def is_trustworthy(environment: Audit) -> bool:
    return _UNTRUSTWORTHY.isdisjoint(environment.damage.totals)


def repair(tx: WriteTransaction, where: str) -> None:
    """Rebuild what is derived and wrong. The caller commits."""
    for _ in range(2):  # The index of unique pairs can be checked only once the rows are right.
        audit = examine(tx, where, trust_ontology=False)
        for remedy in audit.remedies:
            remedy(tx)
        if audit.remedies:
            rebuild.change_log(tx)
        if not (audit.remedies and audit.postponed):
            break
