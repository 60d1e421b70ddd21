"""The names in languages: their nodes, their languages, their clashes and their index."""

from __future__ import annotations

from functools import partial
from typing import Any

import msgspec
import numpy as np

from graphdb.errors import ValidationError
from graphdb.integrity.audit import Audit
from graphdb.integrity.census import Census
from graphdb.ontology.lexicon import NAMESPACES
from graphdb.ontology.model import Ontology
from graphdb.storage import rebuild, salvage, translations
from graphdb.storage.translations import BY_NAME, BY_NODE
from graphdb.values.languages import Translations, canonical_tag, checked_names, words_of
from graphdb.values.types import INT64_MAX


def check_translations(audit: Audit, census: Census) -> None:
    """A repair drops the rows that can't be read or have no node, and rebuilds the index."""
    watch, readable = audit.watch(), {}
    for term, stored in salvage.vocabulary(audit.tx.txn, BY_NODE, watch, dict).items():
        if entry := _entry(term, stored):
            readable[entry[0]] = entry[1]
        else:
            watch("vocabulary", f"the names in languages under {term!r:.40} are malformed")
    nrefs = np.fromiter(readable, np.int64, len(readable))
    present = census.has(nrefs) | census.has(-nrefs)
    kept = {}
    for (nref, names), is_present in zip(readable.items(), present.tolist(), strict=True):
        record = census.records.get(-nref)
        if is_present and not (record and "dropped" in record.traits):
            kept[nref] = names
        else:
            watch("vocabulary", f"node {nref} has names in languages, but doesn't exist")
    if watch.tripped:
        rows = {translations.node_term(n): translations.encoded(each) for n, each in kept.items()}
        audit.remedies.append(partial(rebuild.vocabulary, namespace=BY_NODE, names=rows))
    _check_index(audit, kept)
    if audit.ontology:
        _check_languages(audit, audit.ontology, kept)
        if audit.is_environment and kept:
            _check_clashes(audit, audit.ontology, kept)


def _entry(term: str, stored: Any) -> tuple[int, Translations] | None:
    try:
        nref, found = translations.nref_of(term), translations.decoded(stored)
        is_sound = all(
            canonical_tag(tag) == tag and names.words and checked_names(*names) == names
            for tag, names in found.items()
        )
    except (msgspec.DecodeError, ValidationError):
        return None
    return (nref, found) if found and is_sound and 0 < nref <= INT64_MAX else None


def _check_index(audit: Audit, kept: dict[int, Translations]) -> None:
    watch = audit.watch()
    stored = salvage.vocabulary(audit.tx.txn, BY_NAME, watch, type(None)).keys()
    right = {term for nref, names in kept.items() for term in translations.name_terms(nref, names)}
    for term in sorted(right ^ stored):
        word, _, nref = term.rpartition("\0")
        how = "doesn't lead to" if term in right else "wrongly leads to"
        watch("vocabulary", f"the name {word!r:.60} {how} node {nref.lstrip('0')!s:.20}")
    if watch.tripped:
        rows = dict.fromkeys(sorted(right))
        audit.remedies.append(partial(rebuild.vocabulary, namespace=BY_NAME, names=rows))


def _check_languages(audit: Audit, ontology: Ontology, kept: dict[int, Translations]) -> None:
    first_users = {tag: nref for nref, names in reversed(kept.items()) for tag in names}
    for tag, nref in sorted(first_users.items()):
        if tag not in ontology.languages():
            audit.damage.add("languages", f"node {nref} has a name in {tag!r}, which has no node")


def _check_clashes(audit: Audit, ontology: Ontology, kept: dict[int, Translations]) -> None:
    holders = {each: salvage.vocabulary(audit.tx.txn, each, salvage.ignore) for each in NAMESPACES}
    for nref, names in kept.items():
        if nref in ontology.records and (namespace := ontology.namespace(nref)):
            for word in words_of(names):
                if (other := holders[namespace].setdefault(word, nref)) != nref:
                    clash = f"nodes {other} and {nref} both have the {namespace} name {word!r}"
                    audit.damage.add("languages", clash)
