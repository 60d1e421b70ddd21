"""Values as JSON data, within a size."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import json

from graphdb import Node, Path, Relationship, Vector
from graphdb.values.spelling import as_json, entity_fields


class Full(Exception):
    pass


class Room:
    """So many bytes of compact JSON. A value that is too large costs no more than one that fits."""

    def __init__(self, size: int) -> None:
        self.left = size

    def take(self, value: Any) -> Any:
        """The value as JSON data. Raises `Full` if it doesn't fit."""
        if isinstance(value, Node | Relationship | Path):
            value = entity_fields(value)
        if isinstance(value, list | tuple | Vector):
            self.spend(len(value) + 1 if len(value) else 2)
            return [self.take(item) for item in value]
        if isinstance(value, Mapping):
            self.spend(2 * len(value) + 1 if value else 2)
            return {self.take(key): self.take(item) for key, item in value.items()}
        if isinstance(value, str | bytes) and len(value) > self.left:
            raise Full
        # An encoder may refuse an nref, which is a subclass of int.
        data = int(value) if isinstance(value, int) and type(value) is not bool else as_json(value)
        self.spend(len(json.encode(data)))
        return data

    def spend(self, size: int) -> None:
        if size > self.left:
            raise Full
        self.left -= size


def cut(value: Any, most: int) -> tuple[Any, bool]:
    """A stored value as JSON data of about `most` characters, and whether it was cut."""
    if isinstance(value, str | bytes):
        return as_json(value[:most]), len(value) > most
    if not isinstance(value, list | Vector):
        return as_json(value), False
    items: list[Any] = []
    for item in value:
        if most <= 0:
            return items, True
        data, is_cut = cut(item, most)
        items.append(data)
        if is_cut:
            return items, True
        most -= len(json.encode(data)) + 1
    return items, False
