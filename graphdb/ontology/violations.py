"""What a constraint asks of the data, and the instances and pairs that fall short of it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from typing import Any

from graphdb.ontology import scaffold
from graphdb.ontology.model import Depth, Ontology
from graphdb.storage import constraints
from graphdb.storage.blocks import BLOCK_SIZE
from graphdb.storage.constraints import Constraint
from graphdb.storage.keys import value_key
from graphdb.storage.transaction import Transaction
from graphdb.values.refs import EdgeRef
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.types import TYPE_CODES, brief

# An instance or a pair.
Holder = int | EdgeRef

# Up to so many candidates, reading their records beats intersecting the index's lists.
_FEW = 8
_BLOCK_ENTRIES = BLOCK_SIZE // 8


class Inspector:
    """Holds one project's data against one constraint."""

    def __init__(self, tx: Transaction, ontology: Ontology, constraint: Constraint) -> None:
        self.constraint = constraint
        self._tx = tx
        self._ontology = ontology
        self._family = ontology.family(constraint.subject)

    def values(self, holder: Holder) -> list[Any] | None:
        """What counts as its values, with None for a null. None if it is not covered."""
        constraint, ontology = self.constraint, self._ontology
        if isinstance(holder, EdgeRef):
            if holder.label != constraint.subject:
                return None
            return constraints.pair_values(self._tx, constraint, holder)
        record = self._tx.record(holder)
        if record is None or self._family.isdisjoint(record.classes):
            return None
        found = []
        for attribute in constraint.attributes:
            value = record.values.get(attribute)
            if (
                value is None
                and not constraint.unique
                and ontology.read_depth(attribute) is not Depth.NONE
            ):
                value = ontology.bound_values(record.classes).get(attribute)
            found.append(None if value is UNKNOWN else value)
        return found

    def twin(self, holder: Holder, values: list[Any]) -> Holder | None:
        """Another that has the same values, none of which is null."""
        candidates: Iterable[Holder] = (
            constraints.pairs_holding(self._tx, self.constraint, values)
            if isinstance(holder, EdgeRef)
            else self._instances_holding(values)
        )
        for other in candidates:
            theirs = None if other == holder else self.values(other)
            if theirs is not None and identity(theirs) == identity(values):
                return other
        return None

    def all_violations(self) -> Iterator[str]:
        constraint = self.constraint
        holders: Iterable[Holder] = (
            self._tx.edges(constraint.subject)
            if constraint.on_relationship
            else dict.fromkeys(chain.from_iterable(map(self._tx.members, sorted(self._family))))
        )
        seen: dict[Hashable, Holder] = {}
        for holder in holders:
            values = self.values(holder)
            assert values is not None
            if has_null(values):
                if constraint.required:
                    yield self.lack(holder, values)
            elif constraint.unique:
                first = seen.setdefault(identity(values), holder)
                if first != holder:
                    yield self.clash(first, holder, values)

    # Messages

    def lack(self, holder: Holder, values: list[Any]) -> str:
        held = zip(self.constraint.attributes, values, strict=True)
        names = " or ".join(self._ontology.name(a) for a, value in held if value is None)
        local = "local " if self.constraint.unique and not isinstance(holder, EdgeRef) else ""
        return f"{self._describe(holder)} has no {local}value for {names}"

    def clash(self, first: Holder, second: Holder, values: list[Any]) -> str:
        held = zip(self.constraint.attributes, values, strict=True)
        shared = ", ".join(f"{self._ontology.name(a)} = {brief(value)}" for a, value in held)
        return f"{self._describe(first)} and {self._describe(second)} both have {shared}"

    def _describe(self, holder: Holder) -> str:
        if isinstance(holder, EdgeRef):
            ends = f"from {abs(holder.start)} to {abs(holder.end)}"
            return f"relationship {holder.id} ({self._ontology.name(holder.label)} {ends})"
        return describe_instance(self._tx, holder)

    def _instances_holding(self, values: list[Any]) -> list[int]:
        tx = self._tx
        wanted = list(zip(self.constraint.attributes, values, strict=True))
        if len(wanted) > 1:
            wanted.sort(key=lambda each: tx.commonness(*each))
        found = list(tx.holders_of(*wanted[0]))
        for each in wanted[1:]:
            # A list of several blocks may be of any length, so it is read only as a last resort.
            is_short = tx.commonness(*each) <= BLOCK_SIZE
            if len(found) > (_FEW if is_short else _BLOCK_ENTRIES):
                found = sorted(set(found).intersection(tx.holders_of(*each)))
        return found


def has_null(values: list[Any]) -> bool:
    return any(value is None for value in values)


def describe_instance(tx: Transaction, node: int) -> str:
    record = tx.record(node)
    name = record and record.values.get(scaffold.NAME)
    return f"instance {node}" if name is None else f"instance {node} ({brief(name)})"


def identity(value: Any) -> Hashable:
    """Equal for the values that count as the same: 1 and 1.0, but not 1 and true."""
    actual = type(value)
    if actual is list or actual is Vector:
        return tuple(map(identity, value))
    if actual is int or actual is float:
        return value_key(value)
    return TYPE_CODES[actual], value
