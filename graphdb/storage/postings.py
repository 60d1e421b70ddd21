"""The postings of full-text search: for each term of an attribute, the instances that have it.

An entry is a node, then the term's frequency and the length of the node's text in one number. So a
term is scored from its own list alone. `docs/format.md` gives the layout.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from struct import Struct
from typing import Any

from graphdb.storage import blocks
from graphdb.storage.blocks import Edits
from graphdb.storage.cursors import Txn
from graphdb.storage.keys import I64, POSTINGS, TEXT_LIMIT
from graphdb.storage.transaction import ENTRY
from graphdb.values.words import term_counts

LENGTH_BITS = 32
TOTALS = Struct(">qq")  # The instances that have any term, and the sum of their lengths.
_EDITS_AT_ONCE = 1 << 18


def prefix(attribute: int) -> bytes:
    """The start of an attribute's keys, and the whole key of its totals."""
    return POSTINGS + I64.pack(attribute)


def term_key(attribute: int, term: str) -> bytes:
    data = term.encode()
    if len(data) > TEXT_LIMIT:
        import hashlib  # It loads OpenSSL, and only long terms need it.

        digest = hashlib.blake2b(data, digest_size=16).hexdigest()
        data = data[:TEXT_LIMIT] + b"\x01" + digest.encode()
    return prefix(attribute) + data + b"\x00"


def measured(value: Any) -> tuple[dict[str, int], int]:
    """The second number of each term's entry, and the value's length in terms."""
    if value is None:
        return {}, 0
    counts = term_counts(value)
    length = counts.total()
    return {term: count << LENGTH_BITS | length for term, count in counts.items()}, length


def totals(txn: Txn, attribute: int) -> tuple[int, int]:
    data = txn.get(prefix(attribute))
    return (0, 0) if data is None else TOTALS.unpack(data)


def read(txn: Txn, attribute: int, term: str) -> bytes:
    return blocks.read(txn, term_key(attribute, term))


def fill(txn: Txn, attribute: int, values: Iterable[tuple[int, Any]]) -> None:
    """Add nodes that have no entries, each with its value."""
    update(txn, attribute, ((node, None, value) for node, value in values))


def update(txn: Txn, attribute: int, moves: Iterable[tuple[int, Any, Any]]) -> None:
    """Follow nodes, each given once, from the value that they had to the one that they have."""
    texts, length = before = totals(txn, attribute)
    removed: defaultdict[str, Edits] = defaultdict(dict)
    added: defaultdict[str, Edits] = defaultdict(dict)
    waiting = 0
    for node, had, has in moves:
        (old, old_length), (new, new_length) = measured(had), measured(has)
        texts += bool(new) - bool(old)
        length += new_length - old_length
        for term, number in old.items():
            if new.get(term) != number:
                removed[term][node] = blocks.REMOVED
        for term, number in new.items():
            if old.get(term) != number:
                added[term][node] = ENTRY.pack(node, number)
        waiting += len(old) + len(new)
        if waiting > _EDITS_AT_ONCE:
            _drain(txn, attribute, removed, added)
            waiting = 0
    _drain(txn, attribute, removed, added)
    if not texts:
        txn.delete(prefix(attribute))
    elif (texts, length) != before:
        txn.put(prefix(attribute), TOTALS.pack(texts, length))


def clear(txn: Txn, attribute: int) -> None:
    cursor, start = txn.cursor(), prefix(attribute)
    while cursor.set_range(start) and cursor.key().startswith(start):
        cursor.delete()


def _drain(txn: Txn, attribute: int, *passes: dict[str, Edits]) -> None:
    for edits in filter(None, passes):
        by_key = {term_key(attribute, term): own for term, own in edits.items()}
        blocks.edit_all(txn, by_key, ENTRY.size)
        edits.clear()
