"""Base classes, the method resolution order, and the lookup of attributes in it."""

from __future__ import annotations

import builtins
from typing import NamedTuple

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.linking.names import Names, Targets
from graphdb.code.python.linking.program import Program
from graphdb.code.python.linking.values import BUILTIN, CLASS, EXTERNAL

# An order holds the keys of our classes, the dotted names of others, and this for a computed base.
UNKNOWN_BASE = "?"
_WITHOUT_METHODS = frozenset({"ABC", "Generic", "Protocol", "object"})
_MOST_ANCESTORS = 200


class Member(NamedTuple):
    """What looking a name up in a class finds."""

    owner: Key  # The first class whose body defines it, or else empty.
    targets: Targets
    fields: tuple[Key, ...]  # The variables that methods assign it to.
    outside: tuple[str, ...]  # Failing an owner, the bases that are not ours and may have it.
    is_known: bool  # One of our classes defines it, assigns it or reads it.


def is_ours(ancestor: str) -> bool:
    return "\0" in ancestor


class Hierarchy:
    def __init__(self, program: Program, names: Names) -> None:
        self._program = program
        self._names = names
        self._linearised: dict[str, tuple[str, ...]] = {}

    def bases(self, cls: Key) -> tuple[str, ...]:
        return self._program.remember(self._bases, cls)

    def order(self, cls: Key) -> tuple[str, ...]:
        return self._program.remember(self._order, cls)

    def member(self, cls: Key, name: str, after: Key = "") -> Member:
        """With `after`, as `super(after, instance of cls)` finds it."""
        return self._program.remember(self._member, cls, name, after)

    def is_protocol(self, cls: Key) -> bool:
        return any(base.endswith(".Protocol") for base in self.bases(cls))

    def is_enum(self, cls: Key) -> bool:
        return any(ancestor.startswith("enum.") for ancestor in self.order(cls))

    def metaclass(self, cls: Key) -> Key | None:
        return self._program.remember(self._metaclass, cls)

    def init_fields(self, cls: Key) -> dict[str, Key]:
        """The variables that a generated `__init__` sets, by parameter."""
        return {
            name: ir.member_key(ancestor, name)
            for ancestor in filter(is_ours, reversed(self.order(cls)))
            for name in self._program.cls(ancestor).init_fields
        }

    def _metaclass(self, cls: Key) -> Key | None:
        for ancestor in filter(is_ours, self.order(cls)):
            if reference := self._program.cls(ancestor).metaclass:
                found = self._names.definitions(ir.path_of(ancestor), reference)
                return next((value.name for value in found if value.kind == CLASS), None)
        return None

    def _bases(self, cls: Key) -> tuple[str, ...]:
        found: list[str] = []
        for reference in self._program.cls(cls).bases:
            named = [
                f"builtins.{value.name}" if value.kind == BUILTIN else value.name
                for value in self._names.definitions(ir.path_of(cls), reference)
                if value.kind in (CLASS, EXTERNAL, BUILTIN) and value.name != cls
            ]
            found += named or [UNKNOWN_BASE]
        return tuple(base for base in dict.fromkeys(found) if base != "builtins.object")

    def _order(self, cls: Key) -> tuple[str, ...]:
        # Depth first, so that each class is linearised after its bases.
        seen, path = {cls: None}, {cls: iter(self.bases(cls))}
        finished, is_valid = [], True
        while path and len(seen) <= _MOST_ANCESTORS:
            base = next(path[next(reversed(path))], None)
            if base is None:
                finished.append(path.popitem()[0])
            elif base in path:
                is_valid = False
            elif base not in seen:
                seen[base] = None
                path[base] = iter(self.bases(base) if is_ours(base) else ())
        if path or not is_valid:
            return tuple(seen)
        for ancestor in finished:
            if ancestor not in self._linearised:
                bases = self.bases(ancestor) if is_ours(ancestor) else ()
                orders = [self._linearised[base] for base in bases]
                self._linearised[ancestor] = (ancestor, *_c3([*orders, bases]))
        return self._linearised[cls]

    def _member(self, cls: Key, name: str, after: Key) -> Member:
        order = self.order(cls)
        if after:
            order = order[order.index(after) + 1 :] if after in order else ()
        owner, fields, outside = "", [], []
        targets: Targets = ()
        is_built_in = is_expected = False
        for ancestor in order:
            if is_ours(ancestor):
                info = self._program.cls(ancestor, name)
                is_expected |= name in info.expects
                if name in info.fields:
                    fields.append(info.fields[name])
                if name in info.members and not owner and not is_built_in:
                    owner = ancestor
                    targets = self._names.resolve(ir.path_of(owner), ir.Either(info.members[name]))
            elif not owner and not is_built_in and _may_have(ancestor, name):
                outside.append(ancestor)
                is_built_in = ancestor.startswith("builtins.")
        is_known = is_expected or bool(owner or fields)
        return Member(owner, targets, tuple(fields), () if owner else tuple(outside), is_known)


def _may_have(base: str, name: str) -> bool:
    module, _, cls = base.rpartition(".")
    if module == "builtins":
        # What it merely has from `object` comes after all of ours.
        order = getattr(getattr(builtins, cls, object), "__mro__", ())
        return any(name in vars(ancestor) for ancestor in order[:-1])
    return cls not in _WITHOUT_METHODS


def _c3(orders: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Merges orders as Python does. Where it would refuse them, the leftmost wins."""
    if len(orders) == 2:
        return orders[0]
    merged = []
    while orders := [order for order in orders if order]:
        free = (o[0] for o in orders if not any(o[0] in other[1:] for other in orders))
        merged.append(head := next(free, orders[0][0]))
        orders = [tuple(cls for cls in order if cls != head) for order in orders]
    return tuple(merged)
