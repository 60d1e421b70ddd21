"""Both rows of every pair, and the values on them.

A connection's first row is the truth. The pairs of hierarchy and membership follow from the
records, and only their ids from the rows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import partial

import numpy as np

from graphdb.integrity import references
from graphdb.integrity.audit import Audit, node_name
from graphdb.integrity.census import STRUCTURE_LABELS, Census
from graphdb.integrity.tuples import among, differences, fingerprint, first_of_each, stacked
from graphdb.ontology import scaffold
from graphdb.storage import rebuild, salvage
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, TEMPLATE_ROW, Count
from graphdb.storage.writing import WriteTransaction
from graphdb.values.types import TYPE_CODES

_NO_ID = 0


def check_pairs(audit: Audit, census: Census, counted: dict[tuple[int, ...], int]) -> None:
    """`counted` has the stored counts."""
    ids = {}
    in_records = (label for label, links in census.structure.items() if len(links))
    for label in sorted({*salvage.labels(audit.tx.txn, audit.damage.add), *in_records}):
        if label in STRUCTURE_LABELS:
            found = _check_structure(audit, census, label)
        else:
            found = _check_connections(audit, census, label, counted.get((Count.PAIRS, label), 0))
        found.sort()
        ids[label] = found
    _check_ids(audit, ids)
    _check_values(audit, ids)


def all_rows(audit: Audit, label: int, row: int, fault: salvage.Fault = salvage.ignore) -> Ints:
    return stacked(salvage.rows(audit.tx.txn, label, row, fault), 3)


def _check_connections(audit: Audit, census: Census, label: int, counted: int) -> Ints:
    """The rows are streamed, and are only held at once if their fingerprints differ."""
    txn, watches = audit.tx.txn, (audit.watch(), audit.watch())
    references.check_label(audit, label)
    balance = loops = 0
    ids = [np.empty(0, np.int64)]
    for pairs in salvage.rows(txn, label, FIRST_ROW, watches[FIRST_ROW]):
        balance += fingerprint(pairs)
        loops += _loops(pairs)
        ids.append(pairs[:, 2].copy())
        references.check_ends(audit, census, label, pairs)
    balance -= sum(map(fingerprint, salvage.rows(txn, label, SECOND_ROW, watches[SECOND_ROW])))
    if balance % 2**64 or any(watch.tripped for watch in watches):
        ids.clear()
        pairs = _reconcile(audit, census, label, counted)
        ids, loops = [pairs[:, 2].copy()], _loops(pairs)
    found = np.concatenate(ids)
    audit.counts[Count.PAIRS, label], audit.counts[Count.LOOPS, label] = len(found), loops
    return found


def _reconcile(audit: Audit, census: Census, label: int, counted: int) -> Ints:
    """Report the rows that have no partner, and give the pairs that a repair keeps."""
    first = all_rows(audit, label, FIRST_ROW)
    lone = _compare_rows(audit, label, first, all_rows(audit, label, SECOND_ROW))
    first = first[first_of_each(first)]
    # A lone second row is the last trace of its pair, unless the rest of the database denies it.
    credible = (census.has(lone[:, :2]) | (lone[:, :2] < 0)).all(axis=1) & (lone[:, 2] > 0)
    credible &= ~np.isin(lone[:, 2], first[:, 2]) & (counted != len(first))
    references.check_ends(audit, census, label, lone[credible])
    pairs = np.concatenate((first, lone[credible]))
    audit.remedies.append(partial(_rewrite, label=label, pairs=pairs))
    return pairs


def _compare_rows(audit: Audit, label: int, first: Ints, second: Ints) -> Ints:
    """Returns the second rows that have no first."""
    without_second, without_first = differences(first, second)
    for pairs, which in (without_second, "second"), (without_first, "first"):
        audit.damage.add_each(
            "pairs",
            pairs,
            lambda pair, which=which: (  # type: ignore[misc]
                f"{references.pair_name(audit, label, pair)} lacks its {which} row"
            ),
        )
    return without_first


def _check_structure(audit: Audit, census: Census, label: int) -> Ints:
    is_membership, watch = label == scaffold.INSTANCE, audit.watch()
    first, second = (all_rows(audit, label, row, watch) for row in (FIRST_ROW, SECOND_ROW))
    kind, relation = ("membership", "a member") if is_membership else ("parent rows", "a child")
    before = audit.damage.totals.total()
    # A member's own row is its record.
    _compare_rows(audit, label, first[:0] if is_membership else first, second)

    links = census.structure[label]
    if len(census.unreadable):  # The rows are all that is left of these records.
        links = np.concatenate((links, first[among(first[:, 1], census.unreadable), :2]))
    missing, stray = differences(links, first[:, :2])

    def claim(link: list[int]) -> str:
        upper = audit.name("class", -link[0]) if is_membership else node_name(link[0])
        return f"{node_name(link[1])} is {relation} of {upper}"

    audit.damage.add_each(kind, missing, lambda link: f"{claim(link)}, but no row says so")
    audit.damage.add_each(kind, stray, lambda link: f"a row says {claim(link)}, but no record")
    if len(first) != len(links) - len(missing) + len(stray):
        repeats = np.delete(first, first_of_each(first[:, :2]), axis=0)
        audit.damage.add_each(kind, repeats, lambda link: f"two rows say {claim(link)}")

    pairs = first
    if watch.tripped or audit.damage.totals.total() > before:
        pairs = _with_ids(links, np.concatenate((first, second)))
        audit.remedies.append(partial(_rewrite, label=label, pairs=pairs))
    if is_membership:
        for upper, count in zip(*np.unique(pairs[:, 0], return_counts=True), strict=True):
            audit.counts[Count.MEMBERS, -int(upper)] = int(count)
    else:
        audit.counts[Count.PAIRS, label] = len(pairs)
        audit.counts[Count.LOOPS, label] = _loops(pairs)
    ids: Ints = pairs[:, 2]
    return ids.copy() if pairs is first else ids[ids != _NO_ID]


def _with_ids(links: Ints, rows: Ints) -> Ints:
    """Each link with the id that a row has for it, which keeps the pair's values."""
    blank = np.column_stack((links, np.full(len(links), _NO_ID)))
    candidates = np.concatenate((rows[rows[:, 2] > 0], blank))
    _, groups = np.unique(candidates[:, :2], axis=0, return_inverse=True)
    groups = groups.ravel()
    _, firsts = np.unique(groups, return_index=True)
    return candidates[firsts[np.unique(groups[len(candidates) - len(links) :])]]


def _rewrite(tx: WriteTransaction, label: int, pairs: Ints) -> None:
    if label in STRUCTURE_LABELS:
        new = pairs[:, 2] == _NO_ID
        pairs[new, 2] = tx.pair_ids().reserve(int(new.sum()))
    rebuild.rows(tx, label, FIRST_ROW, pairs)
    rebuild.rows(tx, label, SECOND_ROW, pairs[:0] if label == scaffold.INSTANCE else pairs)


def _check_ids(audit: Audit, ids: dict[int, Ints]) -> None:
    every = np.concatenate([np.empty(0, np.int64), *ids.values()])
    every.sort()
    audit.note_number("pair id", int(every.max(initial=0)))

    def shared(pair: int) -> str:
        labels = [label for label, own in ids.items() if among(np.array(pair), own)]
        names = " and ".join(audit.name("label", label) for label in labels)
        return f"several pairs have the id {pair}, under {names}"

    audit.damage.add_each("pair ids", np.unique(every[1:][every[1:] == every[:-1]]), shared)
    audit.damage.add_each("pair ids", every[every <= 0], lambda pair: f"a pair has the id {pair}")


def _check_values(audit: Audit, ids: dict[int, Ints]) -> None:
    column, misfits, none = None, frozenset[type](), np.empty(0, np.int64)
    for current, first, chunk in salvage.chunks(audit.tx.txn, audit.damage.add):
        label, attribute, row = current
        if current != column:
            column = current
            holder = f"a pair under {audit.name('label', label)}"
            check = references.check_template if row == TEMPLATE_ROW else references.check_attribute
            check(audit, attribute, holder)
            misfits = references.misfit_types(audit, attribute)
        if chunk is None:
            audit.uncountable.add(Count.EDGE_VALUES)
            continue
        types = Counter(map(type, chunk.values()))
        for type_, count in types.items():
            audit.counts[(Count.EDGE_VALUES, *column, TYPE_CODES[type_])] += count
        if not misfits.isdisjoint(types):
            for slot, value in chunk.items():
                if type(value) in misfits:
                    message = references.misfit(audit, f"pair {first + slot}", attribute, value)
                    audit.damage.add("types", message)
        for pair in _absent(chunk, first, ids.get(label, none)):
            audit.note_number("pair id", pair, dangling=True)
            audit.damage.add(
                "relationship values",
                f"pair {pair} has a value of {audit.name('attribute', attribute)}, "
                f"but no rows under {audit.name('label', label)}",
            )


def _absent(slots: Iterable[int], first: int, ids: Ints) -> list[int]:
    pairs = np.fromiter(slots, np.int64) + first
    near = ids[ids.searchsorted(first) : ids.searchsorted(pairs.max(), "right")]
    absent: list[int] = pairs[~among(pairs, near)].tolist()
    return absent


def _loops(pairs: Ints) -> int:
    return int(np.count_nonzero(pairs[:, 0] == pairs[:, 1]))
