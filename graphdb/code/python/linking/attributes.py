"""Reads and writes attributes: members, fields, properties, descriptors and `super()`."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from graphdb.code.facts import Key, external_key
from graphdb.code.python import ir
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.cells import HEIRS, MIXERS, OVERRIDERS
from graphdb.code.python.linking.hierarchy import UNKNOWN_BASE, Member, is_ours
from graphdb.code.python.linking.invocation import NO_ARGUMENTS, Arguments, Invocation
from graphdb.code.python.linking.names import Target, outside
from graphdb.code.python.linking.values import JUST_PLAIN, NOTHING, Value, Values

_PLAIN_TYPES = (str, bytes, bytearray, int, float, list, tuple, dict, set, deque, BaseException)
BUILT_IN_ATTRIBUTES = frozenset(name for type_ in _PLAIN_TYPES for name in dir(type_))
_LONGEST_EXTERNAL = 10
_MOST_VARIABLE_OVERRIDERS = 24
_MOST_SEARCHED_HEIRS = 64


class Attributes(Invocation):
    _beside = NOTHING  # The receivers whose attribute is being read, with their type arguments.

    def load(self, targets: Iterable[Target]) -> Values:
        """The values of what a name stands for."""
        found: set[Value] = set()
        for target in targets:
            if isinstance(target, Value):
                found.add(target)
                self.mention(target)
            else:
                found |= self.variable(target.key)
        return frozenset(found)

    def variable(self, key: Key) -> Values:
        self.link("REFERENCES", key, self.lines)
        return self.read((ir.VARIABLE, key, ""))

    def mention(self, value: Value) -> None:
        if not self.mentions:
            return
        if value.kind in (v.CLASS, v.FUNCTION):
            self.link("REFERENCES", value.name, self.mentions)
        elif value.kind == v.EXTERNAL and value.inner is None and "(" not in value.name:
            self.link("REFERENCES", external_key(value.name), self.mentions)

    def attribute(self, values: Values, name: str) -> Values:
        found = NOTHING
        self._beside = values = self.known(values)
        for value in values:
            more = self._attribute(value, name)
            found = found | more if found else more
        self._beside = NOTHING
        return found

    def _attribute(self, value: Value, name: str) -> Values:
        kind = value.kind
        if kind in (v.INSTANCE, v.CLASS):
            return self._of_object(value, name)
        if kind == v.MODULE:
            return self.load(self.names.in_module(value.name, name))
        if kind == v.EXTERNAL:
            if value.name.count(".") >= _LONGEST_EXTERNAL:
                return NOTHING
            longer = f"{value.name}.{name}"
            return frozenset(
                {Value(kind, longer, 0, value.inner) if value.inner else outside(longer)}
            )
        if kind == v.SUPER and value.inner:
            return self._of_super(value.name, value.inner, name)
        if kind in (v.FUNCTION, v.METHOD):
            return self._of_function(value, name)
        return JUST_PLAIN if kind == v.BUILTIN and name in BUILT_IN_ATTRIBUTES else NOTHING

    def _of_object(self, receiver: Value, name: str) -> Values:
        cls = receiver.name
        if name == "__class__" and receiver.kind == v.INSTANCE:
            return frozenset({Value(v.CLASS, cls, receiver.mode)})
        if name == "__mro__" and receiver.kind == v.CLASS:
            return self.ancestors(receiver)
        member = self.hierarchy.member(cls, name)
        found = self.of_class(receiver, name, member)
        for key in member.fields:
            if not (member.owner and self._is_property(key)):
                found |= self.variable(key)
        if member.owner or member.fields:
            return found
        found |= self.read((ir.VARIABLE, ir.member_key(cls, name), ""))  # Set from outside.
        if receiver.kind == v.CLASS and (metaclass := self.hierarchy.metaclass(cls)):
            as_instance = Value(v.INSTANCE, metaclass)
            found |= self._bound(as_instance, self.hierarchy.member(metaclass, name).targets)
        found = found or self._inherited(receiver, name, member)
        if found or receiver.kind == v.CLASS:
            return found
        return self._fallback(receiver, name) or self._of_heirs(receiver, name, member)

    def _of_heirs(self, receiver: Value, name: str, member: Member) -> Values:
        """What only subclasses have: code that reads it takes the receiver for one of them."""
        if receiver.mode != v.OPEN or member.is_known or name in BUILT_IN_ATTRIBUTES:
            return NOTHING
        if self._is_beside(name) or self.hierarchy.member(receiver.name, "__getattr__").owner:
            return NOTHING
        heirs = self.read((HEIRS, receiver.name, ""))
        found = NOTHING
        mentions, self.mentions = self.mentions, []
        for heir in heirs if len(heirs) <= _MOST_SEARCHED_HEIRS else ():
            own = self.hierarchy.member(heir.name, name)
            if own.owner:
                instance = Value(v.INSTANCE, own.owner, v.OPEN)
                found |= self._bound(instance, own.targets, v.DISPATCHED)
            found = found.union(*[self.read((ir.VARIABLE, key, "")) for key in own.fields])
        self.mentions = mentions
        return found

    def _is_beside(self, name: str) -> bool:
        """Whether another class that the receiver may be of has the attribute."""
        others = (other.name for other in self._beside if other.kind == v.INSTANCE)
        members = (self.hierarchy.member(other, name) for other in others)
        return any(member.owner or member.fields for member in members)

    def ancestors(self, cls: Value) -> Values:
        """The method resolution order, as a sequence of our classes."""
        bases = filter(is_ours, self.hierarchy.order(cls.name)[1:])
        return v.sequence([cls, *(Value(v.CLASS, base) for base in bases)])

    def _fallback(self, receiver: Value, name: str) -> Values:
        """Calls `__getattr__`, unless the name suggests that the receiver is something else."""
        hooks = self.hierarchy.member(receiver.name, "__getattr__").targets
        # Built-in values are not followed through arguments and containers, so any may be one.
        if not hooks or (name in BUILT_IN_ATTRIBUTES and receiver.mode != v.RECEIVER):
            return NOTHING
        if self._is_beside(name):
            return NOTHING
        methods = [hook for hook in self._bound(receiver, hooks) if hook.kind == v.METHOD]
        return NOTHING.union(*[self.invoke(method, NO_ARGUMENTS) for method in methods])

    def of_class(self, receiver: Value, name: str, member: Member | None = None) -> Values:
        """What the receiver's class defines, and what its subclasses do instead."""
        member = member or self.hierarchy.member(receiver.name, name)
        found = self._bound(receiver, member.targets) if member.targets else NOTHING
        if receiver.mode != v.EXACT and (others := self.read((OVERRIDERS, receiver.name, name))):
            mentions, self.mentions = self.mentions, []
            is_few = len(others) <= _MOST_VARIABLE_OVERRIDERS
            found = found.union(*[self._override(receiver, o.name, name, is_few) for o in others])
            self.mentions = mentions
        return found

    def _override(self, receiver: Value, owner: Key, name: str, with_variables: bool) -> Values:
        member = self.hierarchy.member(owner, name)
        targets = [t for t in member.targets if isinstance(t, Value) or with_variables]
        found = self._bound(receiver, targets if member.owner == owner else (), v.DISPATCHED)
        # A field may also stand in for a method, as in `self.parse = self.parse_fast`.
        if member.fields and (with_variables or any(isinstance(t, Value) for t in member.targets)):
            found |= self.read((ir.VARIABLE, member.fields[0], ""))
        return found

    def _bound(self, receiver: Value, targets: Iterable[Target], mode: int = 0) -> Values:
        """What a class's members come to when they are read through a receiver."""
        found: set[Value] = set()
        for target in targets:
            if isinstance(target, Value):
                if target.kind != v.FUNCTION:
                    self.mention(target)
                found.update(self._bind(receiver, target, mode, is_named=True))
                continue
            held = self.read((ir.VARIABLE, target.key, "")) if mode else self.variable(target.key)
            for value in held:
                # A dataclass keeps its fields on the instance, where a function is no method.
                if value.kind == v.FUNCTION and self._is_init_field(receiver.name, target.key):
                    found.add(value)
                else:
                    found.update(self._bind(receiver, value, mode, is_named=False))
            if receiver.kind == v.CLASS and self.hierarchy.is_enum(receiver.name):
                found.add(Value(v.INSTANCE, receiver.name))
        return frozenset(found)

    def _is_init_field(self, cls: Key, variable: Key) -> bool:
        return variable in self.hierarchy.init_fields(cls).values()

    def _bind(self, receiver: Value, value: Value, mode: int, *, is_named: bool) -> Iterable[Value]:
        on_instance = receiver.kind == v.INSTANCE
        if value.kind == v.INSTANCE and self._getters(value):
            arguments = Arguments((frozenset({receiver}) if on_instance else NOTHING,))
            got = [self.invoke(getter, arguments) for getter in self._getters(value)]
            return NOTHING.union(*got) if on_instance else NOTHING.union(*got, {value})
        if value.kind == v.ELEMENT and value.name in ("fget", "fset") and value.inner:
            if value.name == "fset" or not on_instance:
                return NOTHING
            return self.invoke(Value(v.METHOD, value.inner.name, mode, receiver), NO_ARGUMENTS)
        if value.kind != v.FUNCTION or not (function := self.program.function(value.name)):
            return {value}
        binding, mode = function.binding, mode | value.mode
        if function.decorated and binding != "property":
            for made in self.read((ir.DECORATED, value.name, "")):
                if made.kind == v.INSTANCE and self._getters(made) and not self._is_callable(made):
                    binding = "property"
        if binding == "property" and (on_instance or not is_named or function.decorated):
            return self._property(Value(v.METHOD, value.name, mode, receiver), function)
        if is_named:
            self.mention(value)
        if binding == "class":
            return {Value(v.METHOD, value.name, mode, Value(v.CLASS, receiver.name, receiver.mode))}
        if binding == "instance" and on_instance:
            return {Value(v.METHOD, value.name, mode, receiver)}
        return {Value(v.FUNCTION, value.name, mode)}

    def _property(self, getter: Value, function: ir.Function) -> Values:
        if function.decorated:
            for made in self.read((ir.DECORATED, getter.name, "")):
                for hook in self._getters(made) if made.kind == v.INSTANCE else ():
                    self.start(hook, NO_ARGUMENTS)
        return self.invoke(getter, Arguments(beside=self._beside))

    def _getters(self, descriptor: Value, name: str = "__get__") -> list[Value]:
        targets = self.hierarchy.member(descriptor.name, name).targets
        return [
            Value(v.METHOD, target.name, 0, descriptor)
            for target in targets
            if isinstance(target, Value) and target.kind == v.FUNCTION
        ]

    def _is_callable(self, instance: Value) -> bool:
        return bool(self.hierarchy.member(instance.name, "__call__").owner)

    def _is_property(self, key: Key) -> bool:
        function = self.program.function(key)
        return function is not None and function.binding == "property"

    def _inherited(self, receiver: Value, name: str, member: Member) -> Values:
        """An attribute that can only come from a base that is not ours."""
        if not member.outside:
            return JUST_PLAIN if hasattr(type, name) else NOTHING
        base = member.outside[0]
        if base.startswith("builtins."):
            return JUST_PLAIN
        if base == UNKNOWN_BASE:
            return NOTHING
        return frozenset({Value(v.EXTERNAL, f"{base}.{name}", inner=receiver)})

    def _of_super(self, after: Key, receiver: Value, name: str) -> Values:
        start = receiver.name if self.is_subclass(receiver.name, after) else after
        member = self.hierarchy.member(start, name, after)
        found = self._bound(receiver, member.targets) or self._inherited(receiver, name, member)
        if receiver.mode != v.EXACT:
            for mixer in self.read((MIXERS, after, "")):
                other = self.hierarchy.member(mixer.name, name, after)
                if other.owner != member.owner:
                    found |= self._bound(receiver, other.targets, v.DISPATCHED)
        return found

    def _of_function(self, function: Value, name: str) -> Values:
        if name in ("__func__", "__wrapped__", "fget"):
            return frozenset({Value(v.FUNCTION, function.name, v.BARE)})
        if name in ("__call__", "__get__"):
            return frozenset(
                {function if name == "__call__" else Value(v.CALLABLE, inner=function)}
            )
        found = self.read((ir.VARIABLE, function.name, name))
        for made in self.read((ir.DECORATED, function.name, "")):
            if made.kind in (v.INSTANCE, v.EXTERNAL):
                found |= self._attribute(made, name)
        return found or (JUST_PLAIN if name.startswith("__") else NOTHING)

    def assign(self, owners: Values, name: str, values: Values, *, in_place: bool) -> None:
        for owner in self.known(owners):
            if name == ir.REGISTERED and owner.kind != v.FUNCTION:
                continue
            if owner.kind in (v.INSTANCE, v.CLASS):
                self._assign_member(owner, name, values, in_place=in_place)
            elif owner.kind == v.MODULE:
                self.extend(self.names.in_module(owner.name, name), values)
            elif owner.kind == v.FUNCTION:
                self.give((ir.VARIABLE, owner.name, name), self.settled(values))

    def extend(self, targets: Iterable[Target], values: Values) -> None:
        """Adds to variables from outside their scope."""
        for target in targets:
            if isinstance(target, ir.Variable):
                self.link("REFERENCES", target.key, self.lines)
                self.give((ir.VARIABLE, target.key, ""), self.settled(values))
                self.give((ir.ADDED, target.key, ""), self.settled(values))

    def _assign_member(self, owner: Value, name: str, values: Values, *, in_place: bool) -> None:
        member = self.hierarchy.member(owner.name, name)
        if not in_place and owner.kind == v.INSTANCE and self._set(owner, name, member, values):
            return
        variables = [target.key for target in member.targets if isinstance(target, ir.Variable)]
        keys = [*member.fields[:1], *variables]
        if keys:
            self.link("REFERENCES", keys[0], self.lines)
        elif member.owner:
            return  # A method that is patched, as tests do, is not followed.
        key = keys[0] if keys else ir.member_key(owner.name, name)
        self.give((ir.VARIABLE, key, ""), self.settled(values))

    def _set(self, owner: Value, name: str, member: Member, values: Values) -> bool:
        """Calls the setter of a property or descriptor. Says if that takes the value's place."""
        candidates = [(target, 0) for target in member.targets]
        if owner.mode != v.EXACT:
            for other in self.read((OVERRIDERS, owner.name, name)):
                targets = self.hierarchy.member(other.name, name).targets
                candidates += [(t, v.DISPATCHED) for t in targets if isinstance(t, Value)]
        is_taken = False
        for target, mode in candidates:
            if isinstance(target, ir.Variable):
                for held in self.read((ir.VARIABLE, target.key, "")):
                    if held.kind == v.ELEMENT and held.name == "fset" and held.inner:
                        self.invoke(
                            Value(v.METHOD, held.inner.name, 0, owner), Arguments((values,))
                        )
                    for setter in self._getters(held, "__set__") if held.kind == v.INSTANCE else ():
                        self.invoke(setter, Arguments((frozenset({owner}), values)))
            elif target.kind == v.FUNCTION:
                for getter in (target.name, ir.member_key(member.owner, name)):
                    if self.program.function(key := ir.accessor_key(getter, "setter")):
                        self.invoke(Value(v.METHOD, key, mode, owner), Arguments((values,)))
                        is_taken |= not mode
        return is_taken
