"""Loading many instances and connections at once, under the same rules as one at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from graphdb.errors import ValidationError
from graphdb.instances.constraints import Breach, enforce
from graphdb.instances.forest import Forest
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import scaffold
from graphdb.ontology.violations import Holder
from graphdb.storage import bulk, constraints
from graphdb.storage.arrays import Ints
from graphdb.storage.bulk import Values
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.refs import EdgeRef
from graphdb.values.types import INT64_MAX, INT64_MIN

# Pairs wait to be sorted together, most often at 12 bytes each.
MAX_WAITING_PAIRS = 1 << 25

_SURROGATE = re.compile("[\ud800-\udfff]")

Columns = Mapping[str, Values]


class RowError(ValidationError):
    """A row that can't be stored. `row` is its position in the batch."""

    def __init__(self, row: int, cause: object) -> None:
        super().__init__(str(cause))
        self.row = row
        self.is_violation = isinstance(cause, Breach)


class BulkWriter:
    """Takes batches of rows as columns by name, with None where a row has no value.

    `flush` must follow the last batch. After an error the transaction must be rolled back.
    """

    def __init__(self, writer: GraphWriter) -> None:
        self._writer = writer
        self._waiting: dict[int, list[tuple[Ints, Ints, Ints]]] = {}
        self._waiting_count = 0
        self._forest: Forest | None = Forest(writer.tx.last_nref() + 1)

    def add_instances(self, labels: Sequence[tuple[str, ...]], columns: Columns) -> range:
        """Create an instance for each row, of the classes that it names. Returns their nrefs."""
        writer = self._writer
        by_labels: dict[tuple[str, ...], tuple[int, ...]] = {}
        for names in dict.fromkeys(labels):
            try:
                by_labels[names] = tuple({writer.mention("class", name): None for name in names})
                writer.check_classes(by_labels[names])
            except ValidationError as error:
                raise RowError(labels.index(names), error) from None
        classes = [by_labels[names] for names in labels]
        values = self._checked(columns, writer.checked)
        if writer.strict:
            for row, own in enumerate(classes):
                try:
                    writer.check_declared(own, (a for a in values if values[a][row] is not None))
                except ValidationError as error:
                    raise RowError(row, error) from None
        writer.stats["nodes_created"] += len(classes)
        writer.stats["labels_added"] += sum(map(len, classes))
        nodes = bulk.add_instances(writer.tx, classes, values)
        if writer.tx.constraints:
            self._enforce(nodes)
        return nodes

    def add_relationships(self, name: str, starts: Ints, ends: Ints, columns: Columns) -> None:
        """Connect instances, which must exist. As in a query, the values go on the first row."""
        writer = self._writer
        try:
            label = writer.mention("relationship", name)
            if not writer.ontology.joins_instances(label):
                raise ValidationError(f"{writer.ontology.describe(label)} does not join instances")
        except ValidationError as error:
            raise RowError(0, error) from None
        first = writer.ontology.first_label(label)
        values = self._checked(columns, writer.checked_edge_value)
        if first != label:
            starts, ends = ends, starts
        if first == scaffold.CHILD and not self._joins_trees(starts, ends):
            self._add_parts(starts, ends, values)
            return
        ids = bulk.reserve_pair_ids(writer.tx, len(starts))
        for attribute, column in values.items():
            bulk.add_edge_values(writer.tx, (first, attribute, FIRST_ROW), int(ids[0]), column)
        if any(each.subject == first for each in writer.tx.constraints):
            rows = zip(ids.tolist(), starts.tolist(), ends.tolist(), strict=True)
            edges = [EdgeRef(pair, first, start, end) for pair, start, end in rows]
            for constraint in constraints.indexing(writer.tx, first):
                for edge in edges:
                    constraints.file_pair(writer.tx, constraint, edge)
            self._enforce(edges)
        self._waiting.setdefault(first, []).append((_narrow(starts), _narrow(ends), _narrow(ids)))
        self._waiting_count += len(ids)
        writer.stats["relationships_created"] += len(ids)
        if self._waiting_count >= MAX_WAITING_PAIRS:
            self.flush()

    def flush(self) -> None:
        for label in sorted(self._waiting):
            batches = zip(*self._waiting.pop(label), strict=True)
            starts, ends, ids = map(np.concatenate, batches)
            del batches
            if label == scaffold.CHILD:
                bulk.set_parents(self._writer.tx, starts, ends)
            bulk.add_pairs(self._writer.tx, label, starts, ends, ids)
        self._waiting_count = 0

    def _enforce(self, batch: Sequence[Holder]) -> None:
        """A load never changes a row again, so each batch is checked while its rows are known."""
        try:
            enforce(self._writer, batch, self._writer.incomplete)
        except Breach as breach:
            raise RowError(batch.index(breach.holder), breach) from None

    def _joins_trees(self, wholes: Ints, parts: Ints) -> bool:
        """Whether these part-of pairs are known to be sound. After one doubt, none are."""
        is_constrained = any(each.subject == scaffold.CHILD for each in self._writer.tx.constraints)
        if self._forest and len(parts) and (is_constrained or not self._forest.join(wholes, parts)):
            self._forest = None
            self.flush()
        return self._forest is not None

    def _add_parts(self, wholes: Ints, parts: Ints, columns: dict[int, Values]) -> None:
        """One pair at a time, which finds the first that is wrong and says why."""
        writer = self._writer
        values = {attribute: bulk.as_list(column) for attribute, column in columns.items()}
        for row, (whole, part) in enumerate(zip(wholes.tolist(), parts.tolist(), strict=True)):
            try:
                edge = writer.connect(scaffold.CHILD, whole, part)
                for attribute, column in values.items():
                    writer.tx.set_edge_value(edge, attribute, FIRST_ROW, column[row])
                writer.check_constraints()
            except ValidationError as error:
                raise RowError(row, error) from None

    def _checked(self, columns: Columns, check: Callable[[int, Any], Any]) -> dict[int, Values]:
        writer, checked = self._writer, dict[int, Values]()
        for name, values in columns.items():
            row = next((row for row, value in enumerate(values) if value is not None), None)
            if row is None:
                continue
            try:
                attribute = writer.mention("property", name)
                if attribute in checked:
                    raise ValidationError(f"two columns hold {writer.ontology.describe(attribute)}")
                if isinstance(values, np.ndarray):
                    count, sample, is_alike = len(values), values.item(0), True
                else:
                    present = [value for value in values if value is not None]
                    count, sample, is_alike = len(present), present[0], _alike(present)
                # Where all are alike, one check stands for the rest.
                if not (is_alike and _is_unchanged(sample, check(attribute, sample))):
                    values = list(bulk.as_list(values))
                    for row, value in enumerate(values):
                        values[row] = None if value is None else check(attribute, value)
            except ValidationError as error:
                raise RowError(row, error) from None
            checked[attribute] = values
            writer.stats["properties_set"] += count
        return checked


def _narrow(ids: Ints) -> Ints:
    return ids.astype(np.int32) if ids.max(initial=0) < 1 << 31 else ids


def _is_unchanged(value: Any, checked: Any) -> bool:
    """A check copies a list, which the encoding that follows at once makes needless."""
    return checked is value or type(checked) is type(value) is list


def _alike(values: list[Any]) -> bool:
    """Whether the values have one plain type, and are all storable."""
    types = set(map(type, values))
    if types == {list}:
        items = list(chain.from_iterable(values))
        return list not in map(type, items[:1]) and _alike(items)
    if types == {int}:
        return bool(min(values) >= INT64_MIN and max(values) <= INT64_MAX)
    if types == {str}:
        return all(map(str.isascii, values)) or not _SURROGATE.search("".join(values))
    return types in ({float}, {bool})
