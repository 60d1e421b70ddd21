"""The value index, the counts, the allocators and the change log, against what they follow from."""

from __future__ import annotations

from functools import partial

import numpy as np

from graphdb.integrity.audit import Audit, Watch
from graphdb.integrity.census import Census
from graphdb.integrity.tuples import among, differences, stacked
from graphdb.storage import rebuild, salvage
from graphdb.storage.counts import CountKey
from graphdb.storage.keys import Count
from graphdb.values.types import TYPE_NAMES

_TYPE_NAMES = dict(enumerate(TYPE_NAMES.values()))


def check_index(audit: Audit, census: Census) -> None:
    attributes = {*salvage.indexed_attributes(audit.tx.txn, audit.damage.add), *census.postings}
    if wrong := [each for each in sorted(attributes) if not _index_holds(audit, census, each)]:
        audit.remedies.append(partial(rebuild.index, attributes=wrong, spared=census.unreadable))


def stored_counts(audit: Audit, watch: Watch) -> dict[CountKey, int]:
    tx = audit.tx
    stored = salvage.counts(tx.txn, watch)
    if tx.dirty and not watch.tripped:  # Its changes to them are stored only when it commits.
        stored |= {key: tx.count(*key) for kind in Count for key in tx.counted(kind)}
    return stored


def check_counts(audit: Audit, stored: dict[CountKey, int], watch: Watch) -> None:
    right = {key: count for key, count in audit.counts.items() if key[0] not in audit.uncountable}
    right |= {key: count for key, count in stored.items() if key[0] in audit.uncountable}
    for key in sorted(right.keys() | stored.keys()):
        if (said := stored.get(key, 0)) != (actual := right.get(key, 0)):
            watch("counts", f"the count of {_counted(audit, key)} is {said:,}, not {actual:,}")
    if watch.tripped:
        audit.remedies.append(partial(rebuild.all_counts, totals=right))


def check_allocators(audit: Audit) -> None:
    for name, highest in audit.highest.items():
        number = salvage.next_number(audit.tx.txn, name)
        if number is None:
            audit.damage.add("allocators", f"the next {name} can't be read")
        elif number <= highest:
            audit.damage.add("allocators", f"the next {name} is {number}, but {highest} is in use")
        else:
            continue
        # It comes first, as other remedies take new ids.
        audit.remedies.insert(0, partial(rebuild.allocator, name=name, next_number=highest + 1))


def check_log(audit: Audit) -> None:
    if flaw := salvage.log_flaw(audit.tx.txn):
        audit.damage.add("change log", flaw)
        audit.remedies.append(rebuild.change_log)


def _index_holds(audit: Audit, census: Census, attribute: int) -> bool:
    watch = audit.watch()
    stored = stacked(
        (
            np.column_stack((np.repeat(np.fromiter(map(hash, keys), np.int64), lengths), nodes))
            for keys, lengths, nodes in salvage.postings(audit.tx.txn, attribute, watch)
        ),
        2,
    )
    if len(census.unreadable):
        stored = stored[~among(stored[:, 1], census.unreadable)]
    missing, stray = differences(census.postings.get(attribute, stored[:0]), stored)
    if not len(missing) and not len(stray):
        return not watch.tripped
    name = audit.name("attribute", attribute)
    audit.damage.add_each(
        "index",
        np.sort(missing[:, 1]),
        lambda node: f"instance {node} is not listed under its value of {name}",
    )
    audit.damage.add_each(
        "index",
        np.sort(stray[:, 1]),
        lambda node: f"instance {node} is listed under a value of {name} that it doesn't have",
    )
    return False


def _counted(audit: Audit, key: CountKey) -> str:
    match key:
        case Count.MEMBERS, cls:
            return f"members of {audit.name('class', cls)}"
        case Count.PAIRS, label:
            return f"pairs under {audit.name('label', label)}"
        case Count.LOOPS, label:
            return f"self-loops under {audit.name('label', label)}"
        case Count.DISTINCT_VALUES, attribute:
            return f"distinct values of {audit.name('attribute', attribute)}"
        case Count.VALUES, attribute, code:
            return f"{_TYPE_NAMES.get(code, code)} values of {audit.name('attribute', attribute)}"
        case Count.EDGE_VALUES, label, attribute, row, code:
            values = _counted(audit, (Count.VALUES, attribute, code))
            return (
                f"{values} on {'second' if row else 'first'} rows of {audit.name('label', label)}"
            )
    return "instances"
