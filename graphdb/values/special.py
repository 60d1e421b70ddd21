"""The two kinds of value that Python has no type for: UNKNOWN and float32 vectors."""

from __future__ import annotations

import enum
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, overload

from graphdb.errors import ValidationError


class Unknown(enum.Enum):
    """A stored value that reads as null and stops the search for an inherited one."""

    UNKNOWN = "UNKNOWN"

    def __repr__(self) -> str:
        return "graphdb.UNKNOWN"


UNKNOWN: Final = Unknown.UNKNOWN


class Vector(Sequence[float]):
    """An immutable sequence of float32 numbers, stored in four bytes each."""

    __slots__ = ("_items",)

    def __init__(self, items: Iterable[float]) -> None:
        try:
            self._items = array("f", list(items))
        except (TypeError, OverflowError) as error:
            raise ValidationError(f"a vector holds numbers only: {error}") from None

    @classmethod
    def from_bytes(cls, data: bytes) -> Vector:
        vector = cls(())
        vector._items.frombytes(data)
        return vector

    def __bytes__(self) -> bytes:
        return self._items.tobytes()

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> Vector: ...
    def __getitem__(self, index: int | slice) -> float | Vector:
        return Vector(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        return self._items == other._items if isinstance(other, Vector) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._items))

    def __repr__(self) -> str:
        return f"Vector({self._items.tolist()})"
