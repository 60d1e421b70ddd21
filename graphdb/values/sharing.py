"""A bound on lists and maps that hold the same list or map many times.

`[t, t]` doubles a value and copies nothing, so sixty steps make one that fits in a kilobyte and
can never be read to its end. Whatever reads a whole value checks it here first.
"""

from __future__ import annotations

import sys
from typing import Any

from graphdb.errors import LimitError
from graphdb.values import budget
from graphdb.values.special import Vector

MAX_REPEATED_ITEMS = 50_000_000

_CONTAINERS = frozenset({list, dict})
_ENCODED = _CONTAINERS | {str, bytes, Vector}
_ITEM_CHARACTERS = 10  # So many count as one item.


def check_sharing(value: Any, levels: int = sys.maxsize, *, encoding: bool = False) -> None:
    """Takes time in proportion to the value's size in memory. It looks only `levels` deep.

    `encoding` counts strings too, since that writes out each of their repeats. So does a budget,
    under which even comparing them must be quick.
    """
    most = MAX_REPEATED_ITEMS
    if applied := budget.current():
        applied.check()
        most, encoding = budget.MAX_REPEATED_ITEMS, True
    counted = _ENCODED if encoding else _CONTAINERS
    if type(value) not in _CONTAINERS or counted.isdisjoint(map(type, _items(value))):
        return
    sizes: dict[int, int] = {}
    repeated = 0

    def size(container: Any, levels: int) -> int:
        nonlocal repeated
        total = len(container)
        for item in _items(container) if levels else ():
            if type(item) not in counted:
                continue
            if id(item) in sizes:
                repeated += sizes[id(item)]
            elif type(item) not in _CONTAINERS:
                sizes[id(item)] = len(item) // (1 if type(item) is Vector else _ITEM_CHARACTERS)
            else:
                sizes[id(item)] = 0  # A caller's list may hold itself.
                sizes[id(item)] = size(item, levels - 1)
            total += sizes[id(item)]
        return total

    size(value, levels)
    if repeated > most:
        raise LimitError(
            "a value holds the same lists, maps or strings so often that their repeats are over "
            f"the limit of {most:,} items"
        )


def _items(container: Any) -> Any:
    return container.values() if type(container) is dict else container
