"""Creating many instances and relationships from columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from graphdb.api.common import as_list, as_mapping
from graphdb.errors import ValidationError
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup
from graphdb.storage.keys import FIRST_ROW
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.types import brief

if TYPE_CHECKING:
    from graphdb.instances.bulk import BulkWriter

Columns = Mapping[str, Sequence[Any]]

# Fewer rows don't repay NumPy's import, and would have every process drop its arrays.
_MANY = 1024


class Bulk:
    """What `Project.bulk` gives. `values` are columns by name, with None where a row has none."""

    def __init__(self, writer: GraphWriter) -> None:
        self._writer: GraphWriter | None = writer
        self._arrays: BulkWriter | None = None
        self._known: set[int] = set()  # Instances that are sure to exist.
        self._has_failed = False

    def create_instances(
        self, classes: Sequence[str | Sequence[str]], values: Columns | None = None
    ) -> Sequence[int]:
        """Create an instance for each class, or list of classes. Returns their nrefs."""
        with self._step() as writer:
            rows = _rows(classes, "classes")
            columns = _columns(values, len(rows))
            labels = [each if type(each) is tuple else tuple(as_list(each)) for each in rows]
            for name in {name if type(name) is str else None for own in labels for name in own}:
                if name is None:
                    raise ValidationError("each of classes must be a name, or a list of names")
            nrefs: Sequence[int]
            if arrays := self._arrays_for(writer, len(rows)):
                nrefs = arrays.add_instances(labels, columns)
            else:
                nrefs = [
                    writer.create(
                        [writer.mention("class", name) for name in own], _row(writer, columns, at)
                    )
                    for at, own in enumerate(labels)
                ]
            self._known.update(nrefs)
            return nrefs

    def add_relationships(
        self, type: str, starts: Sequence[int], ends: Sequence[int], values: Columns | None = None
    ) -> None:
        """Connect each start to its end. `Child` and `Parent` make parts of wholes."""
        with self._step() as writer:
            name = lookup.checked_name(type, "relationship")
            starts, ends = self._instances(writer, starts), self._instances(writer, ends)
            if len(starts) != len(ends):
                raise ValidationError(f"there are {len(starts)} starts, but {len(ends)} ends")
            columns = _columns(values, len(starts))
            if not starts:
                return
            if arrays := self._arrays_for(writer, len(starts)):
                import numpy as np

                arrays.add_relationships(name, np.array(starts), np.array(ends), columns)
                return
            label = writer.mention("relationship", name)
            for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
                edge = writer.connect(label, start, end)
                writer.set_edge_values(edge, FIRST_ROW, _row(writer, columns, at))

    def _finish(self) -> None:
        with self._step():
            if self._arrays:
                self._arrays.flush()

    @contextmanager
    def _step(self) -> Iterator[GraphWriter]:
        if self._writer is None:
            raise ValidationError("this bulk write has ended")
        if self._has_failed:
            raise ValidationError("a call in this bulk write failed, so all of it is rolled back")
        self._has_failed = True
        yield self._writer
        self._has_failed = False

    def _arrays_for(self, writer: GraphWriter, count: int) -> BulkWriter | None:
        """Once it is in use it takes all rows, as its pairs wait to be stored."""
        if self._arrays is None and count >= _MANY:
            require_room_for_numpy()
            from graphdb.instances.bulk import BulkWriter

            writer.tx.flush()
            self._arrays = BulkWriter(writer)
        return self._arrays if count else None

    def _instances(self, writer: GraphWriter, given: Sequence[Any]) -> list[int]:
        nodes = _rows(given, "starts and ends")
        if set(map(type, nodes)) - {int}:
            return [writer.instance(each) for each in nodes]
        new = set(nodes) - self._known
        for doubtful in writer.tx.lacking(new) if len(new) >= _MANY else new:
            writer.instance(doubtful)
        self._known |= new
        return nodes


def _rows(given: object, argument: str) -> list[Any]:
    if hasattr(given, "tolist"):
        given = given.tolist()
    if isinstance(given, str | bytes) or not isinstance(given, Sequence):
        raise ValidationError(f"{argument} must be a list, not {brief(given)}")
    return given if isinstance(given, list) else list(given)


def _columns(values: Columns | None, count: int) -> dict[str, list[Any]]:
    columns = {}
    for name, given in as_mapping(values, "values").items():
        column = _rows(given, f"column {brief(name)}")
        if len(column) != count:
            raise ValidationError(f"column {name!r} has {len(column)} values for {count} rows")
        columns[lookup.checked_name(name, "attribute")] = column
    return columns


def _row(writer: GraphWriter, columns: Columns, at: int) -> dict[int, Any]:
    return {
        writer.mention("property", name): column[at]
        for name, column in columns.items()
        if column[at] is not None
    }
