"""Symbolic values: how a function's result is made to depend on each call's own arguments.

Inside a function a parameter is just `ARGUMENT`, until an operation needs to know more. What is
returned stays symbolic, and each caller puts in what it passed. So `identity(a)` is `a`, whatever
else `identity` is called with.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.frame import Frame, World
from graphdb.code.python.linking.values import ARGUMENT, DEFERRED, NOTHING, RECEIVER, Value, Values
from graphdb.code.python.linking.widening import as_data, widened

# The steps that can be deferred. A key, a name or a class follows the first letter.
CALL, ITEM, ELEMENT, EXCEPT = "c", "i", "e", "x"
_DEEPEST = 2


def argument(function: Key, name: str) -> Value:
    return Value(ARGUMENT, f"{name} {function}")


class Symbolic(Frame, ABC):
    def __init__(self, world: World, path: str) -> None:
        super().__init__(world, path)
        self._depth = 0

    @abstractmethod
    def step(self, step: str, values: Values) -> Values:
        """Takes a step that was deferred."""

    def known(self, values: Values, *, as_table: bool = False) -> Values:
        """Replaces symbolic values by what any caller may pass. Containers keep theirs."""
        for value in values:
            if value.kind >= ARGUMENT:
                break
        else:
            return values
        found = {value for value in values if value.kind < ARGUMENT}
        for value in values:
            if value.kind == ARGUMENT:
                name, _, function = value.name.partition(" ")
                passed = self.read((ir.PARAMETER, function, name))
                found |= passed if as_table else as_data(passed, self.hierarchy)
            elif value.kind == DEFERRED and value.inner and self._depth < _DEEPEST:
                start = self.known(frozenset({value.inner}))
                self._depth += 1
                found |= self.known(self.quietly(value.name, start))
                self._depth -= 1
        return frozenset(found)

    def settled(self, values: Values) -> Values:
        """Values as they may be stored, for code that knows nothing of this call."""
        if not values or values is v.JUST_PLAIN:
            return values
        return widened(self._settle(values, 0), self.hierarchy)

    def _settle(self, values: Values, depth: int) -> Values:
        found: set[Value] = set()
        for value in self.known(values, as_table=depth > 0):
            last = v.innermost(value) if value.inner else value
            if value.kind > v.FUNCTION and v.is_far_outside(value):
                continue
            if last.kind < ARGUMENT and last.mode != RECEIVER:
                found.add(value)
            elif value.inner is None:
                found.add(Value(value.kind, value.name, v.OPEN))
            elif depth <= _DEEPEST:
                inner = self._settle(frozenset({value.inner}), depth + 1)
                found |= v.wrap(value.kind, value.name, inner, value.mode)
        return frozenset(found)

    def deferring(self, step: str, values: Values, take: Callable[[Values], Values]) -> Values:
        """`take(values)`, but put off for symbolic values. They are still taken for their links."""
        symbolic = frozenset([value for value in values if value.kind >= ARGUMENT])
        if not symbolic:
            return take(values)
        if self.lines:
            take(self.known(symbolic))
        return take(values - symbolic) | v.wrap(DEFERRED, step, symbolic)

    def quietly(self, step: str, values: Values) -> Values:
        """A step that is written elsewhere, and so makes no links from here."""
        if not values:
            return NOTHING
        site = self.lines, self.mentions, self.is_resolved
        self.lines = self.mentions = []
        found = self.step(step, values)
        self.lines, self.mentions, self.is_resolved = site
        return found

    def replaced(self, value: Value, by: Values) -> Values:
        """A value with others in place of its innermost one."""
        if value.inner is None:
            return by
        inner = self.replaced(value.inner, by)
        if value.kind != DEFERRED:
            return v.wrap(value.kind, value.name, inner, value.mode)
        if self._depth >= _DEEPEST:
            return NOTHING
        self._depth += 1
        found = self.quietly(value.name, inner)
        self._depth -= 1
        return found
