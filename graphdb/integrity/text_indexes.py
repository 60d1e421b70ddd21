"""The full-text indexes: their declarations, and their postings against the records."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import pairwise

import msgspec

from graphdb.integrity.audit import Audit
from graphdb.storage import blocks, keys, postings, rebuild, salvage, text_indexes
from graphdb.storage.cursors import Txn, scan
from graphdb.storage.transaction import ENTRY
from graphdb.values.types import INT64_MAX

# The instances that have text, the sum of their lengths, and the sum of the entries' hashes.
Summary = tuple[int, int, int]


def check_text_indexes(audit: Audit, *, trust_ontology: bool) -> None:
    txn = audit.tx.txn
    try:
        declared = text_indexes.read(txn)
        attributes = text_indexes.attributes(txn)
        if not all(0 < each <= INT64_MAX for each in attributes):
            raise ValueError("one is malformed")
    except (msgspec.DecodeError, ValueError) as error:
        audit.damage.add("text indexes", f"they can't be read ({error})")
        audit.repairable = False
        return
    if trust_ontology and (ontology := audit.ontology):
        for each in declared:
            named = [(nref, "property") for nref in each.attributes]
            for nref, namespace in named if each.cls is None else [*named, (each.cls, "class")]:
                if nref not in ontology.records or ontology.namespace(nref) != namespace:
                    message = f"{each.name!r} names {nref}, which is no {namespace}"
                    audit.damage.add("text indexes", message)
    wrong = [a for a, right in _expected(txn, attributes).items() if _stored(txn, a) != right]
    for attribute in wrong:
        name = audit.name("attribute", attribute)
        audit.damage.add("postings", f"the full-text index of {name} disagrees with the records")
    if has_strays := _has_strays(txn, attributes):
        audit.damage.add("postings", "some belong to no full-text index")
    if wrong or has_strays:
        audit.remedies.append(partial(rebuild.text_postings, attributes=attributes))


def _expected(txn: Txn, attributes: frozenset[int]) -> dict[int, Summary]:
    texts, lengths, hashes = Counter[int](), Counter[int](), Counter[int]()
    for node, record in salvage.records(txn, salvage.ignore) if attributes else ():
        if record is not None and node > 0:
            for attribute in attributes.intersection(record.values):
                numbers, length = postings.measured(record.values[attribute])
                texts[attribute] += length > 0
                lengths[attribute] += length
                hashes[attribute] += sum(
                    hash(postings.term_key(attribute, term) + ENTRY.pack(node, number))
                    for term, number in numbers.items()
                )
    return {each: (texts[each], lengths[each], hashes[each]) for each in sorted(attributes)}


def _stored(txn: Txn, attribute: int) -> Summary | None:
    """None if the blocks are not as `blocks` would find them."""
    prefix = postings.prefix(attribute)
    if len(txn.get(prefix, bytes(postings.TOTALS.size))) != postings.TOTALS.size:
        return None
    hashes, term, last, is_long = 0, b"", 0, False
    for key, block in scan(txn, prefix, prefix + b"\x00"):
        end = key.find(b"\x00", len(prefix)) + 1
        if bound := key[end:]:
            if key[:end] != term or not is_long or len(bound) != ENTRY.size:
                return None
        else:
            term, last, is_long = key, 0, len(block) % ENTRY.size == 1
            block = block.removesuffix(blocks.MORE) if is_long else block
        if len(block) % ENTRY.size:
            return None
        nodes = [last, *memoryview(block).cast("q")[::2]]
        if any(one >= other for one, other in pairwise(nodes)):
            return None
        if bound and not (block and keys.sortable(last) < bound[:8] <= keys.sortable(nodes[1])):
            return None
        last = nodes[-1]
        starts = range(0, len(block), ENTRY.size)
        hashes += sum(hash(term + block[at : at + ENTRY.size]) for at in starts)
    return *postings.totals(txn, attribute), hashes


def _has_strays(txn: Txn, attributes: frozenset[int]) -> bool:
    known, cursor = tuple(map(postings.prefix, attributes)), txn.cursor()
    start = keys.POSTINGS
    while cursor.set_range(start) and (key := cursor.key()).startswith(keys.POSTINGS):
        if not key.startswith(known):
            return True
        start = max(key + b"\x00", key[: len(known[0])] + b"\xff")
    return False
