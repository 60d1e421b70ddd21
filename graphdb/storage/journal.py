"""Which nodes a write transaction has changed, and how, for the checks at its commit.

It may name more than was changed, never less: a savepoint's rollback takes nothing out.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Final

from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.storage.records import Record
from graphdb.values.refs import EdgeRef

# A key is a kind of change and an nref. `FIRST_ROW` and `SECOND_ROW` are kinds too: a row under
# that label came, went or had a value changed.
VALUE: Final = 2  # That of an attribute.
MEMBERSHIP: Final = 3  # The instance joined or left a class.
EXISTENCE: Final = 4  # A member of the class was created or deleted; 0 for one of no class.

Key = tuple[int, int]

MOST_NODES = 1 << 17  # Under one key.


class Journal:
    __slots__ = ("changes",)

    def __init__(self) -> None:
        self.changes: dict[Key, set[int] | None] = {}  # None for too many nodes to list.

    def note(self, key: Key, nodes: Collection[int]) -> None:
        if key not in self.changes:
            self.changes[key] = set(nodes) if len(nodes) <= MOST_NODES else None
        elif (known := self.changes[key]) is not None:
            if len(known) + len(nodes) > MOST_NODES:
                self.changes[key] = None
            else:
                known.update(nodes)

    def note_record(self, node: int, old: Record | None, new: Record | None) -> None:
        nodes = (node,)
        if old and new:
            for cls in set(old.classes).symmetric_difference(new.classes):
                self.note((MEMBERSHIP, cls), nodes)
            for attribute in old.values.keys() | new.values.keys():
                if old.values.get(attribute) is not new.values.get(attribute):
                    self.note((VALUE, attribute), nodes)
        elif record := old or new:
            for cls in record.classes or (0,):
                self.note((EXISTENCE, cls), nodes)

    def note_pair(self, edge: EdgeRef) -> None:
        self.note((FIRST_ROW, edge.label), (edge.start,))
        self.note((SECOND_ROW, edge.label), (edge.end,))
