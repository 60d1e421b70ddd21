"""What a row changes in a node, relationship or class that exists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from graphdb.formats.tables.keys import Lines
from graphdb.formats.tables.table import Column, Table
from graphdb.instances.constraints import Breach
from graphdb.instances.writer import GraphWriter
from graphdb.storage.records import encode_value
from graphdb.values.refs import EdgeRef


class Changes:
    """Compares rows with what is stored. `names` are all the columns that hold values."""

    def __init__(
        self, writer: GraphWriter, names: Sequence[str], columns: Mapping[str, Column], clears: bool
    ) -> None:
        self._writer, self._clears = writer, clears
        self._columns = [(name, columns.get(name)) for name in names if clears or name in columns]
        self._attributes: dict[str, int] = {}

    def of(self, row: int, stored: Callable[[int], Any]) -> dict[int, Any]:
        """The values that differ, by attribute. None removes one."""
        writer, attributes = self._writer, self._attributes
        changes: dict[int, Any] = {}
        for name, column in self._columns:
            value = None if column is None else column[row]
            if value is None:
                attribute = writer.ontology.names["property"].get(name) if self._clears else None
                if attribute and stored(attribute) is not None:
                    changes[attribute] = None
                continue
            attribute = attributes.get(name) or attributes.setdefault(
                name, writer.mention("property", name)
            )
            old = stored(attribute)
            if not _is_same(old, value) and not _is_same(old, writer.checked(attribute, value)):
                changes[attribute] = value
        return changes


def _is_same(old: Any, new: Any) -> bool:
    if type(old) is not type(new):
        return False
    if type(old) is str or type(old) is int:
        return bool(old == new)
    return encode_value(old) == encode_value(new)


def taken(columns: Mapping[str, Column], rows: Sequence[int]) -> dict[str, Column]:
    return {
        name: column if len(rows) == len(column) else [column[row] for row in rows]
        for name, column in columns.items()
    }


@contextmanager
def batching(writer: GraphWriter) -> Iterator[None]:
    """An error needs no cleaning up, as the whole import is rolled back."""
    writer.tx.begin_batching()
    yield
    writer.tx.end_batching()


def check_constraints(writer: GraphWriter, table: Table, lines: Lines) -> None:
    """Updates are checked after the last, since two rows may swap their unique values."""
    try:
        writer.check_constraints()
    except Breach as breach:
        holder = breach.holder
        line = lines.get(holder.id if isinstance(holder, EdgeRef) else holder)
        raise table.error(line or None, breach) from None
