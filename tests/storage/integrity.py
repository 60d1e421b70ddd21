"""Works out from the records and rows what the rest of a database must hold, and compares."""

from collections import Counter, defaultdict

from graphdb.ontology.scaffold import CHILD_LABELS
from graphdb.storage import blocks, constraints, counts, edge_values, index, keys
from graphdb.storage.cursors import scan
from graphdb.storage.keys import Count
from graphdb.storage.transaction import ENTRY, MEMBERSHIP
from graphdb.values.types import TYPE_CODES


def assert_sound(view):
    """`view` is an environment, a project, a transaction or a snapshot."""
    with view._reading() as graph:
        tx = graph.tx
        records = dict(tx.records())
        instances = {node: record for node, record in records.items() if node > 0}
        expected = Counter({(Count.INSTANCES,): len(instances)})
        _check_index(tx, instances, expected)
        pairs = _check_rows(tx, records, expected)
        _check_edge_values(tx, pairs, expected)
        _check_unique_pairs(tx)
        known = {*counts.keys_under(tx.txn, ()), *(k for c in Count for k in tx.counted(c))}
        assert +Counter({key: tx.count(*key) for key in known}) == +expected
        assert all(tx.count(*key) >= 0 for key in known)
        assert max(instances, default=0) <= tx.last_nref()


def contents(env):
    """Every byte that the environment and its projects hold, as the caller sees them."""
    found = []
    for view in env, *map(env.project, env.projects()):
        with view._reading() as graph:
            found.append(dict(scan(graph.tx.txn, b"")))
    return found


def _check_index(tx, instances, expected):
    postings = defaultdict(list)
    for node, record in sorted(instances.items()):
        for attribute, value in record.values.items():
            key = index.posting_key(attribute, value)
            expected[Count.DISTINCT_VALUES, attribute] += key not in postings
            expected[Count.VALUES, attribute, TYPE_CODES[type(value)]] += 1
            postings[key].append(node)
    stored = blocks.lists(tx.txn, keys.INDEX)
    assert {key: list(memoryview(entries).cast("q")) for key, entries in stored} == postings


def _check_rows(tx, records, expected):
    rows = [set(), set()]
    for key, data in blocks.lists(tx.txn, keys.ADJACENCY):
        label, row, node = keys.I64.unpack(key[1:9])[0], key[9], keys.I64.unpack(key[10:])[0]
        entries = list(ENTRY.iter_unpack(data))
        assert entries and entries == sorted(set(entries))
        for other, pair in entries:
            assert all(end < 0 or end in records for end in (node, other))
            rows[row].add((label, other, node, pair) if row else (label, node, other, pair))
    first, second = rows
    assert second == {row for row in first if row[0] != MEMBERSHIP}
    assert len({pair for *_, pair in first}) == len(first)

    structure = [(MEMBERSHIP, -cls, n) for n, record in records.items() for cls in record.classes]
    structure += [(CHILD_LABELS[r.kind], p, n) for n, r in records.items() for p in r.parents]
    assert sorted(row[:3] for row in first if row[0] <= MEMBERSHIP) == sorted(structure)

    for label, start, end, _ in first:
        expected[(Count.MEMBERS, -start) if label == MEMBERSHIP else (Count.PAIRS, label)] += 1
        expected[Count.LOOPS, label] += start == end
    return {(label, pair) for label, _, _, pair in first}


def _check_unique_pairs(tx):
    needed = 0
    for constraint in constraints.read(tx.txn):
        for edge in tx.edges(constraint.subject) if constraint.indexes_pairs else ():
            values = constraints.pair_values(tx, constraint, edge)
            if None not in values:
                assert edge in constraints.pairs_holding(tx, constraint, values)
                needed += 1
    assert len(list(scan(tx.txn, keys.UNIQUE_PAIRS))) == needed


def _check_edge_values(tx, pairs, expected):
    stored = [key for key, _ in scan(tx.txn, keys.EDGE_VALUES)]
    columns = {(*keys.I64.unpack(k[1:9]), *keys.I64.unpack(k[9:17]), k[17]) for k in stored}
    needed = 0
    for column in columns:
        for first, chunk in edge_values.chunks(tx.txn, column):
            raw = edge_values.read_chunk(tx.txn, edge_values.chunk_key(column, first))
            assert raw
            needed += 1 + sum(value is edge_values.ELSEWHERE for value in raw.values())
            for slot, value in chunk.items():
                assert (column[0], first + slot) in pairs
                expected[(Count.EDGE_VALUES, *column, TYPE_CODES[type(value)])] += 1
    assert len(stored) == needed
