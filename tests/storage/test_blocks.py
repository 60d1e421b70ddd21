import random
from contextlib import closing
from itertools import count
from struct import pack

import pytest

from graphdb.storage import blocks
from graphdb.storage.cursors import scan

PREFIX = b"\x7f"
KEYS = [PREFIX + letter for letter in (b"a", b"b", b"c")]


def packed(entries):
    return b"".join(pack(f"={len(entry)}q", *entry) for entry in entries)


def assert_holds(txn, lists):
    expected = {key: packed(sorted(entries)) for key, entries in lists.items()}
    assert list(blocks.lists(txn, PREFIX)) == [item for item in expected.items() if item[1]]
    for key, data in expected.items():
        assert blocks.read(txn, key) == b"".join(blocks.iterate(txn, key)) == data
        assert data or not list(scan(txn, key))
    assert all(len(block) <= blocks.BLOCK_SIZE + 1 for _, block in scan(txn, PREFIX))


@pytest.mark.parametrize("size", [32, 64])
@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_lists_follow_random_changes(shared_store, monkeypatch, size, with_ids, seed):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", size)
    rng, lists = random.Random(seed), {key: [] for key in KEYS}
    with closing(shared_store.write()) as tx:
        for step in range(600):
            key = rng.choice(KEYS)
            entries, first = lists[key], rng.randint(-3, 3) if with_ids else rng.randint(-40, 40)
            entry = (first, step) if with_ids else (first,)
            # The lists grow and empty by turns.
            if entries and rng.random() < (0.2 if step // 150 % 2 == 0 else 0.9):
                entry = entries.pop(rng.randrange(len(entries)))
                assert blocks.remove(tx.txn, key, packed([entry])) == (True, not entries)
                assert blocks.remove(tx.txn, key, packed([entry])) == (False, False)
            elif entry not in entries:
                assert blocks.insert(tx.txn, key, packed([entry])) == (not entries)
                entries.append(entry)
            assert_holds(tx.txn, lists)
            if with_ids:
                found = list(blocks.starting_with(tx.txn, key, first))
                assert found == [each for each in entries if each[0] == first]


def test_bytes_that_straddle_two_entries_are_no_entry(tx):
    for entry in (1, 2), (3, 4):
        blocks.insert(tx.txn, KEYS[0], packed([entry]))
    assert blocks.remove(tx.txn, KEYS[0], packed([(2, 3)])) == (False, False)


def test_a_hub_fills_its_blocks_and_a_change_rewrites_one(tx):
    key, entries = KEYS[0], [(2 * number, number) for number in range(3000)]
    for entry in entries:
        blocks.insert(tx.txn, key, packed([entry]))
    before = dict(scan(tx.txn, key))
    assert before == dict(blocks.split(key, packed(entries), 16))
    blocks.remove(tx.txn, key, packed([entries.pop(1500)]))
    blocks.insert(tx.txn, key, packed([(3001, 3000)]))
    assert len(dict(scan(tx.txn, key)).items() - before.items()) == 1
    assert blocks.take(tx.txn, key) == packed(sorted([*entries, (3001, 3000)]))
    assert list(scan(tx.txn, key)) == []


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_lists_follow_many_edits_at_once(tx, monkeypatch, with_ids, seed):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 64)
    rng, lists, ids = random.Random(seed), {key: [] for key in KEYS}, count()
    for _ in range(60):
        edits, before = {key: {} for key in KEYS}, sum(map(bool, lists.values()))
        for key, entries in lists.items():
            held = [entry[0] for entry in entries]
            some = rng.sample(range(-30, 30), rng.choice([0, 1, 3, 40]))
            for first in held if rng.random() < 0.15 and not with_ids else some:
                if not with_ids and first in held:
                    entries.remove((first,))
                    edits[key][first] = blocks.REMOVED
                else:
                    new = [(first, next(ids)) for _ in range(rng.choice([1, 1, 6]))]
                    entries += (new := new if with_ids else [(first,)])
                    edits[key][first] = packed(new)
        gained = blocks.edit_all(tx.txn, edits, 16 if with_ids else 8)
        assert gained == sum(map(bool, lists.values())) - before
        assert_holds(tx.txn, lists)
        for key, entries in lists.items():
            assert all(blocks.contains(tx.txn, key, packed([entry])) for entry in entries[::7])
