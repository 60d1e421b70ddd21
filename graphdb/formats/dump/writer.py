"""One snapshot, of the environment or of a project, as a dump's records.

The order and the batches depend on the data alone, so equal databases give equal bytes.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from graphdb.errors import StorageError
from graphdb.formats.dump import records
from graphdb.formats.dump.values import to_json
from graphdb.ontology.lexicon import NAMESPACES
from graphdb.storage import constraints, contents, text_indexes, translations
from graphdb.storage.failures import translated
from graphdb.storage.keys import Count
from graphdb.storage.transaction import Transaction

PER_LINE = 1000
_LONG_LINE = 1 << 16  # A line of values ends once it has passed so many bytes.
_NUMBERS = frozenset({bool, int, float})


def section(tx: Transaction, project: int | None) -> Iterator[records.Content]:
    with translated(tx.store.path):
        if key := contents.unlisted_key(tx):
            raise StorageError(
                f"can't dump {tx.store.path}: it holds data that this graphdb doesn't know, "
                f"under the key {key!r:.60}"
            )
        allocators = contents.allocators(tx)
        if project is None:
            yield records.Environment(*allocators)
        else:
            yield records.Project(project, *allocators)
        for part in _nodes, _names, _pairs, _pair_values, _constraints, _text_indexes:
            yield from part(tx)


def expected_lines(tx: Transaction) -> int:
    """About how long a project's section is, for showing progress."""
    with translated(tx.store.path):
        kinds = Count.MEMBERS, Count.PAIRS, Count.EDGE_VALUES
        entries = sum(tx.count(*key) for kind in kinds for key in tx.counted(kind))
        return max(1, tx.count(Count.INSTANCES) + entries // PER_LINE)


def _nodes(tx: Transaction) -> Iterator[records.Content]:
    for node, record in tx.records():
        values = {attribute: to_json(value) for attribute, value in record.values.items()}
        kind: Any = record.kind
        yield records.Node(abs(node), kind, record.classes, record.parents, values, record.traits)


def _names(tx: Transaction) -> Iterator[records.Content]:
    for namespace in NAMESPACES:
        for name, nref in tx.vocabulary(namespace).all():
            yield records.Name(namespace, name, nref)
    for nref, its_own in translations.every(tx):
        for tag, names in its_own.items():
            yield records.Translation(nref, tag, *names)


def _pairs(tx: Transaction) -> Iterator[records.Content]:
    for label in contents.labels(tx):
        edges = tx.edges(label)
        while pairs := [(edge.start, edge.end, edge.id) for edge in islice(edges, PER_LINE)]:
            yield records.Pairs(label, pairs)


def _pair_values(tx: Transaction) -> Iterator[records.Content]:
    for column in contents.edge_columns(tx):
        label, attribute, row = column
        for values in _lines_of(contents.edge_column(tx, column)):
            yield records.PairValues(label, attribute, row, values)


def _lines_of(values: Iterator[tuple[int, Any]]) -> Iterator[list[tuple[int, Any]]]:
    line, size = [], 0
    for pair, value in values:
        plain = to_json(value)
        line.append((pair, plain))
        if type(value) not in _NUMBERS:
            size += len(msgspec.json.encode(plain))
        if len(line) == PER_LINE or size > _LONG_LINE:
            yield line
            line, size = [], 0
    if line:
        yield line


def _text_indexes(tx: Transaction) -> Iterator[records.Content]:
    for each in text_indexes.read(tx.txn):
        yield records.TextIndex(each.name, each.attributes, each.cls)


def _constraints(tx: Transaction) -> Iterator[records.Content]:
    for each in constraints.read(tx.txn):
        yield records.Constraint(
            each.number,
            each.name,
            each.kind,
            "relationship" if each.on_relationship else "class",
            each.subject,
            each.attributes,
        )
