from contextlib import closing

import pytest

from graphdb.storage import bulk, changes, keys
from graphdb.storage.changes import LOG_LENGTH, MAX_TOUCHED, Change
from graphdb.storage.cursors import scan
from graphdb.storage.records import Record
from graphdb.values.refs import EdgeRef

CAR, BUS, SEATS, COLOR, TOWS = range(100, 105)


def commit(store, write):
    with closing(store.write()) as tx:
        write(tx)
        return tx.commit()


def since(store, generation):
    with closing(store.read()) as tx:
        return changes.since(tx.txn, generation)


def change(tx, node, values, classes):
    tx.put_record(node, tx.record(node), Record(values, classes))


def test_the_log_says_what_each_commit_touched(store):
    edge = EdgeRef(4, TOWS, 1, 2)
    commit(store, lambda tx: [change(tx, node, {SEATS: 2}, (CAR,)) for node in (1, 2, 3)])
    expected = Change({1, 2, 3}, {SEATS}, {CAR}, instances=True)
    assert since(store, 0) == expected
    pair = {(TOWS, 1, 2, 4)}
    steps = [
        (lambda tx: tx.link(TOWS, 1, 2), Change(labels={TOWS}, pairs=pair)),
        (
            lambda tx: tx.set_edge_value(edge, COLOR, 1, "red"),
            Change(edge_attributes={COLOR}, pairs=pair),
        ),
        (lambda tx: tx.unlink(edge), Change(labels={TOWS}, edge_attributes={COLOR}, pairs=pair)),
        (lambda tx: change(tx, 3, {COLOR: 1}, (BUS,)), Change({3}, {SEATS, COLOR}, {CAR, BUS})),
        (
            lambda tx: tx.put_record(3, tx.record(3), None),
            Change({3}, {COLOR}, {BUS}, instances=True),
        ),
    ]
    for generation, (write, touched) in enumerate(steps, 1):
        assert commit(store, write)
        assert since(store, generation) == touched
    assert since(store, 0) == Change(
        {1, 2, 3}, {SEATS, COLOR}, {CAR, BUS}, {TOWS}, {COLOR}, True, pair
    )
    assert since(store, 6) == Change()


def test_a_transaction_that_writes_nothing_or_rolls_back_is_not_logged(store):
    assert not commit(store, lambda tx: tx.record(1))
    with pytest.raises(ZeroDivisionError):
        commit(store, lambda tx: (tx.link(TOWS, 1, 2), 1 / 0))
    assert (since(store, 0), since(store, 1)) == (Change(), None)


def test_the_log_is_bounded(store):
    for node in range(1, LOG_LENGTH + 11):
        commit(store, lambda tx, node=node: tx.wrote(node))
    assert since(store, 10).nodes == set(range(11, LOG_LENGTH + 11))
    assert since(store, 9) is None
    with closing(store.read()) as tx:
        assert (tx.generation, len(list(scan(tx.txn, keys.CHANGES)))) == (
            LOG_LENGTH + 10,
            LOG_LENGTH,
        )


def test_too_many_nodes_are_not_listed(store):
    commit(store, lambda tx: tx.wrote(*range(MAX_TOUCHED)))
    assert len(since(store, 0).nodes) == MAX_TOUCHED
    commit(store, lambda tx: tx.wrote(MAX_TOUCHED))
    assert (since(store, 0).nodes, since(store, 1).nodes) == (None, {MAX_TOUCHED})
    commit(store, lambda tx: bulk.add_instances(tx, [(CAR,)], {SEATS: [2]}))
    assert since(store, 2) == Change(None, {SEATS}, {CAR}, instances=True)


def test_a_snapshot_keeps_its_generation_and_counts(store):
    with closing(store.read()) as old:
        commit(store, lambda tx: change(tx, 1, {}, ()))
        with closing(store.read()) as new:
            seen = [(tx.generation, tx.count(keys.Count.INSTANCES)) for tx in (new, old, new)]
    assert seen == [(1, 1), (0, 0), (1, 1)]
