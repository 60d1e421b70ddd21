"""Runs a function of ours: links to it, hands it its arguments, and works out its result."""

from __future__ import annotations

from msgspec import Struct

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.cells import HEIRS
from graphdb.code.python.linking.frame import BY_DISPATCH, CERTAIN
from graphdb.code.python.linking.symbolic import Symbolic
from graphdb.code.python.linking.values import JUST_PLAIN, NOTHING, Value, Values


class Arguments(Struct, gc=False):
    positional: tuple[Values, ...] = ()
    keywords: tuple[tuple[str, Values], ...] = ()  # With `*` and `**`.
    beside: Values = NOTHING  # The set that the receiver came from, for its type arguments.
    is_written: bool = False  # They are just those of a call in the source.

    def at(self, index: int) -> Values:
        return self.positional[index] if index < len(self.positional) else NOTHING

    def named(self, name: str) -> Values:
        return next((values for keyword, values in self.keywords if keyword == name), NOTHING)

    def are_plain(self) -> bool:
        """Whether they hold nothing that a function could learn from, as most don't."""
        for values in self.positional:
            if not values <= JUST_PLAIN:
                return False
        return not self.keywords or all(values <= JUST_PLAIN for _, values in self.keywords)

    def after(self, *first: Values) -> Arguments:
        return Arguments((*first, *self.positional), self.keywords, self.beside)


NO_ARGUMENTS = Arguments()


class Invocation(Symbolic):
    def start(self, callee: Value, arguments: Arguments) -> None:
        """Links to a FUNCTION or a METHOD, and hands it its arguments."""
        if not self.lines or not (function := self.program.function(callee.name)):
            return
        if function.symbol:
            how = BY_DISPATCH if callee.mode & v.DISPATCHED else CERTAIN
            self.link("CALLS", function.symbol, self.lines, how)
        if not arguments.are_plain():
            self.hand_over(callee.name, function, arguments, skip=callee.kind == v.METHOD)

    def hand_over(
        self, key: Key, function: ir.Function, arguments: Arguments, *, skip: bool
    ) -> None:
        for name, values in self.match(function, arguments, skip=skip).items():
            if values and values is not JUST_PLAIN:
                self.give((ir.PARAMETER, key, name), self.settled(values) - JUST_PLAIN)

    def invoke(self, callee: Value, arguments: Arguments) -> Values:
        """Starts a function, and returns its result."""
        self.start(callee, arguments)
        result = self.read((ir.RETURN, callee.name, ""))
        for value in result:
            last = v.innermost(value) if value.inner else value
            if last.kind >= v.ARGUMENT or last.mode == v.RECEIVER:
                return self._instantiate(result, callee, arguments)
        return result

    def match(
        self, function: ir.Function, arguments: Arguments, *, skip: bool
    ) -> dict[str, Values]:
        """The arguments by parameter. With `skip`, the first is taken by the receiver."""
        if not arguments.positional and not arguments.keywords:
            return {}
        names = function.positional[skip:]
        passed = dict(zip(names, arguments.positional, strict=False))
        if function.star and len(arguments.positional) > len(names):
            shift = int(skip and not function.positional)
            rest = enumerate(arguments.positional[len(names) :], shift)
            passed[function.star] = NOTHING.union(*(v.wrap(v.ELEMENT, str(i), e) for i, e in rest))
        for name, values in arguments.keywords:
            if name == "*":
                self._spread(function, names, len(arguments.positional), values, passed)
            elif name == "**":
                for entry in self.known(values):
                    if entry.kind == v.ENTRY and entry.inner and entry.name.startswith("'"):
                        _pass(function, entry.name[1:], frozenset({entry.inner}), passed)
            else:
                _pass(function, name, values, passed)
        return passed

    def _spread(
        self,
        function: ir.Function,
        names: list[str],
        start: int,
        values: Values,
        passed: dict[str, Values],
    ) -> None:
        for entry in self.known(values):
            if entry.kind != v.ELEMENT or entry.inner is None:
                continue
            index = start + int(entry.name) if entry.name.isdigit() else None
            if index is not None and index < len(names):
                name, value = names[index], entry.inner
            else:
                key = ir.ANY_KEY if index is None or index > 12 else str(index - len(names))
                name, value = function.star, Value(v.ELEMENT, key, inner=entry.inner)
            if name:
                passed[name] = passed.get(name, NOTHING) | {value}

    def _instantiate(self, result: Values, callee: Value, arguments: Arguments) -> Values:
        if not (function := self.program.function(callee.name)):
            return NOTHING
        passed = self.match(function, arguments, skip=callee.kind == v.METHOD)
        found: set[Value] = set()
        declared: set[Value] = set()
        for value in result:
            last = v.innermost(value)
            if last.kind == v.ARGUMENT and last.name.partition(" ")[2] == callee.name:
                name = last.name.partition(" ")[0]
                given = passed.get(name)
                if given is None and name in function.defaults:
                    given = self.read((ir.DEFAULT, callee.name, name))
                found |= self.replaced(value, given or NOTHING)
            elif last.kind == v.TYPE_VARIABLE:
                declared |= self.replaced(value, self._type_argument(last.name, callee, arguments))
            elif last.mode == v.RECEIVER:
                receivers = self._receivers(last, callee, arguments)
                if value.kind == v.METHOD and value.mode & v.LISTED:
                    receivers = frozenset(r for r in receivers if self._may_have(r, value.name))
                found |= self.replaced(value, receivers)
            else:
                found.add(value)
        return frozenset(declared or found)

    def _type_argument(self, name: str, callee: Value, arguments: Arguments) -> Values:
        given = v.inside(arguments.beside, v.TYPE_ARGUMENT, name)
        if not given and callee.inner and callee.inner.kind in (v.INSTANCE, v.CLASS):
            return v.inside(self.annotations.inherited(callee.inner.name), v.TYPE_ARGUMENT, name)
        return given

    def _receivers(self, own: Value, callee: Value, arguments: Arguments) -> Values:
        """What a method's `self`, `cls` or `cls()` is for this call."""
        given = [callee.inner] if callee.inner else self.known(arguments.at(0))
        found = frozenset(
            Value(own.kind, each.name, each.mode)
            for each in given
            if each.kind in (v.INSTANCE, v.CLASS) and self.is_subclass(each.name, own.name)
        )
        return found or frozenset({Value(own.kind, own.name, v.OPEN)})

    def _may_have(self, receiver: Value, method: Key) -> bool:
        """Whether a method is one of the receiver's class, or of a subclass that it may be of."""
        owner = ir.owner_key(method)
        if self.is_subclass(receiver.name, owner):
            return True
        heirs = self.read((HEIRS, receiver.name, "")) if receiver.mode != v.EXACT else NOTHING
        return any(self.is_subclass(heir.name, owner) for heir in heirs)

    def is_subclass(self, cls: Key, base: str) -> bool:
        return cls == base or base in self.hierarchy.order(cls)


def _pass(function: ir.Function, name: str, values: Values, passed: dict[str, Values]) -> None:
    if name not in function.positional and name not in function.keyword_only:
        name, values = function.double_star, v.wrap(v.ENTRY, f"'{name}", values)
    if name:
        passed[name] = passed.get(name, NOTHING) | values
