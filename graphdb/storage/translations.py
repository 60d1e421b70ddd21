"""The names that a database's nodes have in languages, as two maps of its vocabulary.

    translations    nref             {tag: [name or nil, [alias, ...]]}
    translated      name 00 nref     nil; it follows from the first

An nref is written as 19 digits, so that the terms sort as the numbers do.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

import msgspec

from dictionary import codec
from graphdb.storage.cursors import scan
from graphdb.storage.keys import VOCABULARY
from graphdb.values.languages import Names, Translations, words_of

if TYPE_CHECKING:
    from graphdb.storage.transaction import Transaction
    from graphdb.storage.writing import WriteTransaction

BY_NODE: Final = "translations"
BY_NAME: Final = "translated"
MAPS: Final = (BY_NODE, BY_NAME)

_DIGITS = 19
_PREFIX = VOCABULARY + codec.encode_name(BY_NODE)


def count(tx: Transaction) -> int:
    """How many nodes have any."""
    return int.from_bytes(tx.txn.get(_PREFIX + codec.SIZE_MARK, b""))


def read(tx: Transaction, nref: int) -> Translations:
    stored = tx.vocabulary(BY_NODE).read(node_term(nref))
    return {} if stored is None else decoded(stored)


def every(tx: Transaction) -> Iterator[tuple[int, Translations]]:
    """By nref."""
    head = _PREFIX + codec.TERM_MARK
    for key, data in scan(tx.txn, head):
        term, stored = codec.decode_entry(head, key, data)
        yield nref_of(term), decoded(stored)


def holders(tx: Transaction, word: str) -> list[int]:
    """The nodes that have it as a name or an alias, by nref."""
    if not count(tx):
        return []
    terms = (term for term, _ in tx.vocabulary(BY_NAME).search(word + "\0"))
    return [nref_of(term[-_DIGITS:]) for term in terms if len(term) == len(word) + 1 + _DIGITS]


def put(tx: WriteTransaction, nref: int, new: Translations) -> None:
    """Replace all of a node's."""
    if (old := read(tx, nref)) == new:
        return
    tx.wrote()
    by_node, by_name = map(tx.vocabulary, MAPS)
    if old:
        by_node.delete(node_term(nref))
    if new:
        by_node.create(node_term(nref), encoded(new))
    before, after = name_terms(nref, old), name_terms(nref, new)
    tx.removals += bool(old.keys() - new.keys())
    for term in before ^ after:
        if term in by_name:  # Whatever state a damaged index is in.
            by_name.delete(term)
        if term in after:
            by_name.create(term, None)


def node_term(nref: int) -> str:
    return f"{nref:0{_DIGITS}d}"


def name_terms(nref: int, translations: Translations) -> set[str]:
    return {f"{word}\0{node_term(nref)}" for word in words_of(translations)}


def nref_of(term: str) -> int:
    if len(term) != _DIGITS or not (term.isascii() and term.isdigit()):
        raise msgspec.DecodeError(f"names are stored for {term!r:.40}, which is not an nref")
    return int(term)


def encoded(translations: Translations) -> dict[str, Any]:
    return {tag: [names.name, list(names.aliases)] for tag, names in sorted(translations.items())}


def decoded(stored: Any) -> Translations:
    return msgspec.convert(stored, dict[str, Names])
