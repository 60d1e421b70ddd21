"""Sorted lists of fixed-width entries, packed into blocks of at most a page.

A list's first block is stored under the list's key, so that one `get` reads a short list whole. If
more blocks follow, it ends in one extra byte, and each of them is stored under the list's key plus
the least entry that belongs in it. An entry is one or two native i64. No list's key may be a
prefix of another's.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import compress, count, islice
from math import ceil

from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import MAX_KEY_SIZE, sortable

BLOCK_SIZE = 4064  # A multiple of 16 that fits one 4 KiB overflow page, with the extra byte.
MORE = b"+"
REMOVED = b""
_FIRST_BATCH, _LARGEST_BATCH = 16, 2048  # Blocks.
_PAST_ANY_KEY = b"\xff" * MAX_KEY_SIZE
_PAST_ANY_BLOCK = b"\xff" * 17

# Changes to one list, by an entry's first number: the entries to add after those that start with
# it, or `REMOVED` to take out the one that does.
Edits = dict[int, bytes]


def read(txn: Txn, key: bytes) -> bytes:
    head = txn.get(key, b"")
    return b"".join(iterate(txn, key)) if len(head) & 1 else head


def iterate(txn: Txn, key: bytes) -> Iterator[bytes]:
    """A list block by block, for readers that may stop early."""
    head = txn.get(key, b"")
    if len(head) & 1:
        yield head[:-1]
        yield from (block for _, block in islice(scan(txn, key), 1, None))
    else:
        yield head


def iterate_from(txn: Txn, key: bytes, *entry: int) -> Iterator[bytes]:
    """The same from the block in which an entry belongs."""
    if not len(txn.get(key, b"")) & 1:
        return iterate(txn, key)
    start = _find_block(txn, key, key + sortable(*entry))[0]
    return (block[: len(block) & ~1] for _, block in scan(txn, key, start))


def lists(txn: Txn, prefix: bytes, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
    """The key and the entries of every list under the prefix, from the list `start` on."""
    for list_keys, entries in batches(txn, prefix, start):
        yield from zip(list_keys, entries, strict=True)


def batches(
    txn: Txn, prefix: bytes, start: bytes = b""
) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """The same in batches that grow, and with no Python loop over the short lists."""
    cursor, start, size = txn.cursor(), start or prefix, _FIRST_BATCH
    while cursor.set_range(start):
        list_keys = list(islice(cursor.iternext(values=False), size))
        is_last = len(list_keys) < size or not list_keys[-1].startswith(prefix)
        del list_keys[bisect_left(list_keys, prefix + _PAST_ANY_KEY) :]
        if not list_keys:
            return
        cursor.set_range(start)
        entries = list(islice(cursor.iternext(keys=False), len(list_keys)))
        odd = {length for length in set(map(len, entries)) if length & 1}
        heads = list(compress(count(), map(odd.__contains__, map(len, entries)))) if odd else []
        for head in reversed(heads):
            stop = bisect_left(list_keys, list_keys[head] + _PAST_ANY_KEY, head)
            if stop == len(list_keys) and not is_last:
                entries[head:] = [read(txn, list_keys[head])]
            else:
                entries[head:stop] = [b"".join([entries[head][:-1], *entries[head + 1 : stop]])]
            del list_keys[head + 1 : stop]
        start, size = list_keys[-1] + _PAST_ANY_BLOCK, min(4 * size, _LARGEST_BATCH)
        yield list_keys, entries
        if is_last:
            return


def starting_with(txn: Txn, key: bytes, first: int) -> Iterator[tuple[int, int]]:
    """The two-number entries whose first number is `first`, without reading a long list whole."""
    head = txn.get(key, b"")
    if len(head) & 1:
        start = _find_block(txn, key, key + sortable(first))[0]
        candidates = (block for _, block in scan(txn, key, start))
    else:
        candidates = (block for block in (head,))
    for block in candidates:
        numbers = memoryview(block)[: len(block) & ~1].cast("q")
        firsts = numbers[::2]
        for position in range(bisect_right(firsts, first - 1), len(firsts)):
            if firsts[position] != first:
                return
            yield first, numbers[2 * position + 1]


def contains(txn: Txn, key: bytes, entry: bytes) -> bool:
    head = txn.get(key, b"")
    block = _find_block(txn, key, key + _bound(entry))[1] if len(head) & 1 else head
    return find(block, entry) >= 0


def insert(txn: Txn, key: bytes, entry: bytes) -> bool:
    """Add an entry after those with the same first number. True if the list is new."""
    head = txn.get(key)
    if head is None:
        txn.put(key, entry)
        return True
    place, block = _find_block(txn, key, key + _bound(entry)) if len(head) & 1 else (key, head)
    width, size = len(entry), len(block) & ~1
    firsts = memoryview(block)[:size].cast("q")[:: width // 8]
    at = width * bisect_right(firsts, memoryview(entry).cast("q")[0])
    block = block[:at] + entry + block[at:]
    if size < BLOCK_SIZE:
        txn.put(place, block)
        return False
    # Ids mostly grow, so a block that overflows at its end is left full.
    cut = size if at == size else BLOCK_SIZE // 2
    upper = block[cut : size + width]
    txn.put(place, block[:cut] + MORE if place == key else block[:cut])
    txn.put(key + _bound(upper[:width]), upper)
    return False


def remove(txn: Txn, key: bytes, entry: bytes) -> tuple[bool, bool]:
    """Take an entry out. Says whether it was there, and whether the list is now gone."""
    head = txn.get(key, b"")
    place, block = _find_block(txn, key, key + _bound(entry)) if len(head) & 1 else (key, head)
    at = find(block, entry)
    if at < 0:
        return False, False
    block = block[:at] + block[at + len(entry) :]
    if block:
        txn.put(place, block)
        return True, False
    txn.delete(place)
    if place == key:
        return True, True
    if next(islice(scan(txn, key), 1, None), None):
        return True, False
    if head == MORE:
        txn.delete(key)
    else:
        txn.put(key, head[:-1])
    return True, head == MORE


def edited(block: bytes, edits: Edits, width: int) -> bytes:
    firsts, ordered = memoryview(block).cast("q")[:: width // 8], sorted(edits)
    if not (block and ordered and ordered[0] <= firsts[-1]):  # Ids mostly grow.
        return block + b"".join(map(edits.__getitem__, ordered))
    parts: list[bytes] = []
    done = 0
    for first in ordered:
        at, entries = bisect_right(firsts, first), edits[first]
        removes = not entries and firsts[at - 1] == first
        parts += block[done : width * (at - removes)], entries
        done = width * at
    parts.append(block[done:])
    return b"".join(parts)


def edit_all(txn: Txn, edits_by_key: Mapping[bytes, Edits], width: int) -> int:
    """Edit many lists, writing each block once. Returns how many more lists there are now."""
    list_keys, cursor = sorted(edits_by_key), txn.cursor()
    heads, short, gained = dict(cursor.getmulti(list_keys)), [], 0
    for key in list_keys:
        edits, head = edits_by_key[key], heads.get(key, b"")
        if len(head) & 1:
            gained -= _edit_long(txn, key, edits, width)
            continue
        if len(edits) == 1 and not head:
            (block,) = edits.values()
        else:
            block = edited(head, edits, width)
        if len(block) > BLOCK_SIZE:
            _rewrite(txn, key, key, head, block, width)
        elif block:
            short.append((key, block))
        elif head:
            txn.delete(key)
        gained += bool(block) - bool(head)
    cursor.putmulti(short)
    return gained


def _edit_long(txn: Txn, key: bytes, edits: Edits, width: int) -> bool:
    """True if the list is now gone."""
    firsts = sorted(edits)
    while firsts:
        # From the end, since a block's key says where its share of the edits starts.
        place, block = _find_block(txn, key, key + sortable(firsts[-1]) + _PAST_ANY_BLOCK[:8])
        start = bisect_left(firsts, place[len(key) : len(key) + 8], key=sortable)
        block = block[: len(block) & ~1]
        share = {first: edits[first] for first in firsts[start:]}
        _rewrite(txn, key, place, block, edited(block, share, width), width)
        del firsts[start:]
    if next(islice(scan(txn, key), 1, None), None):
        return False
    if head := txn.get(key, b"")[:-1]:
        txn.put(key, head)
    else:
        txn.delete(key)
    return not head


def _rewrite(txn: Txn, key: bytes, place: bytes, old: bytes, new: bytes, width: int) -> None:
    """Replace one block of a long list with as many as the entries need."""
    size = BLOCK_SIZE
    if len(new) > BLOCK_SIZE and not new.startswith(old):  # As in `insert`, leave room in each.
        size = width * ceil(len(new) // width / ceil(len(new) / BLOCK_SIZE))
    if place == key:
        txn.put(key, new[:size] + MORE)
    elif new:
        txn.put(place, new[:size])
    else:
        txn.delete(place)
    for at in range(size, len(new), size):
        txn.put(key + _bound(new[at : at + width]), new[at : at + size])


def append(txn: Txn, key: bytes, entries: bytes, width: int) -> bool:
    """Add sorted entries to a long list's last block, if all belong after it. Says if they did."""
    place, block = _find_block(txn, key, key + _PAST_ANY_BLOCK)
    if memoryview(entries).cast("q")[0] <= memoryview(block[-width:]).cast("q")[0]:
        return False
    _rewrite(txn, key, place, block, block + entries, width)
    return True


def split(key: bytes, entries: bytes, width: int) -> Iterator[tuple[bytes, bytes]]:
    """The rows that store a list longer than one block."""
    yield key, entries[:BLOCK_SIZE] + MORE
    for at in range(BLOCK_SIZE, len(entries), BLOCK_SIZE):
        yield key + _bound(entries[at : at + width]), entries[at : at + BLOCK_SIZE]


def take(txn: Txn, key: bytes) -> bytes:
    """Delete a list and return its entries."""
    entries = read(txn, key)
    for place in [place for place, _ in scan(txn, key)]:
        txn.delete(place)
    return entries


def find(block: bytes, entry: bytes) -> int:
    at = block.find(entry)
    while at > 0 and at % len(entry):
        at = block.find(entry, at + 1)
    return at


def _bound(entry: bytes) -> bytes:
    return sortable(*memoryview(entry).cast("q"))


def _find_block(txn: Txn, key: bytes, bound: bytes) -> tuple[bytes, bytes]:
    """The last block at or before the bound. The list's first block always is."""
    cursor = txn.cursor()
    if not cursor.set_range(bound):
        cursor.last()
    elif cursor.key() != bound:
        cursor.prev()
    assert cursor.key().startswith(key)
    return cursor.item()
