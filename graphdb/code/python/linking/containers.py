"""Iteration, subscripts, operators and `with`, for built-in containers and for our own classes."""

from __future__ import annotations

from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY
from graphdb.code.python.linking import symbolic
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.calls import Calls
from graphdb.code.python.linking.invocation import NO_ARGUMENTS, Arguments
from graphdb.code.python.linking.names import words
from graphdb.code.python.linking.values import JUST_PLAIN, NOTHING, PLAIN, Value, Values, inside

_TAKING = frozenset({"get", "get_nowait", "pop", "popleft", "setdefault"})
CONTAINER_METHODS = _TAKING | {"copy", "items", "keys", "popitem", "union", "values"}
_KEEPING = frozenset({"add", "and", "getitem", "mul", "or", "sub"})  # These keep the entries.
_BINARY = words("add and floordiv lshift matmul mod mul or pow rshift sub truediv xor")


class Containers(Calls):
    def step(self, step: str, values: Values) -> Values:
        sort, detail = step[0], step[1:]
        if sort == symbolic.CALL:
            return self.call(values, NO_ARGUMENTS)
        if sort == symbolic.ITEM:
            return self.item(values, detail, NOTHING)
        if sort == symbolic.ELEMENT:
            return self.element(values, detail)
        return self.without(values, detail.split("\n"))

    def entries(self, values: Values) -> Values:
        """With the entries of instances whose classes extend a built-in container."""
        instances = [value.name for value in values if value.kind == v.INSTANCE]
        return values.union(*map(self.annotations.inherited, instances)) if instances else values

    def element(self, values: Values, key: str = ANY_KEY) -> Values:
        return self.deferring(symbolic.ELEMENT + key, values, lambda each: self._element(each, key))

    def _element(self, values: Values, key: str) -> Values:
        entries = self.entries(values)
        found = inside(entries, v.ELEMENT, key) | inside(entries, v.KEY)
        for value in values:
            if value.kind == v.CLASS and self.hierarchy.is_enum(value.name):
                found |= {Value(v.INSTANCE, value.name)}
            elif (
                value.kind == v.INSTANCE and not self.hierarchy.member(value.name, "__iter__").owner
            ):
                found |= self._field(value, key)
        if iterators := self.special(values, "__iter__"):
            found |= inside(self.known(iterators), v.ELEMENT) | self.special(iterators, "__next__")
        return found

    def _field(self, record: Value, key: str) -> Values:
        """A named tuple's field by its position, or a dataclass's in a pattern."""
        fields = list(self.hierarchy.init_fields(record.name).values()) if key.isdigit() else []
        return (
            self.read((ir.VARIABLE, fields[int(key)], "")) if fields[int(key or 0) :] else NOTHING
        )

    def item(self, values: Values, key: str, index: Values) -> Values:
        return self.deferring(symbolic.ITEM + key, values, lambda e: self._item(e, key, index))

    def _item(self, values: Values, key: str, index: Values) -> Values:
        entries = self.entries(values)
        found = inside(entries, v.ENTRY, key) | self.special(values, "__getitem__", index)
        if key.startswith("'"):
            return found.union(*(self._typed_key(value, key[1:]) for value in values))
        for value in values:
            if value.kind == v.CLASS:
                is_enum = self.hierarchy.is_enum(value.name)
                found |= {Value(v.INSTANCE, value.name) if is_enum else value}
            elif value.kind == v.INSTANCE:
                found |= self._field(value, key)
        return found | inside(entries, v.ELEMENT, key)

    def _typed_key(self, value: Value, name: str) -> Values:
        if value.kind != v.INSTANCE:
            return NOTHING
        if not any(base.endswith(".TypedDict") for base in self.hierarchy.order(value.name)):
            return NOTHING
        return self.load(self.hierarchy.member(value.name, name).targets)

    def container_method(self, values: Values, name: str, key: str, arguments: Arguments) -> Values:
        """What a method of `dict`, `list` or `set` gives, of the entries among these values."""
        known = self.known(values)
        entries = self.entries(known)
        if name in _TAKING:
            found = inside(entries, v.ENTRY, key) | inside(entries, v.ELEMENT)
            is_ours = bool(known) and all(value.kind == v.INSTANCE for value in known)
            return found if is_ours else found | arguments.at(1)
        held = frozenset(value for value in entries if v.ELEMENT <= value.kind <= v.KEY)
        if not held:
            return JUST_PLAIN if PLAIN in known and name != "popitem" else NOTHING
        keys, items = inside(held, v.KEY), inside(held, v.ENTRY)
        match name:
            case "keys" | "values":
                return v.sequence(keys if name == "keys" else items)
            case "items" | "popitem":
                pair = v.wrap(v.ELEMENT, "0", keys) | v.wrap(v.ELEMENT, "1", items)
                return v.sequence(pair) if name == "items" else pair
        return held.union(JUST_PLAIN, *arguments.positional)

    def operate(self, values: Values, method: str, arguments: tuple[Values, ...]) -> Values:
        known = self.known(values)
        if not known and not arguments:
            return NOTHING
        found = self.special(known, method, *arguments)
        name = method.strip("_")
        if name[0] == "i" and name[1:] in _BINARY:
            name = name[1:]
            lacking = [e for e in known if e.kind == v.INSTANCE and not self.of_class(e, method)]
            found |= self.special(frozenset(lacking), f"__{name}__", *arguments)
        if name in _BINARY and not any(value.kind == v.INSTANCE for value in known):
            found |= self.special(arguments[0], f"__r{name}__", known)
        if name in _KEEPING or name[1:] in _KEEPING:
            for value in known.union(*map(self.known, arguments)):
                if value.kind == v.ELEMENT:
                    found |= {Value(v.ELEMENT, ANY_KEY, inner=value.inner)}
                elif value.kind in (v.ENTRY, v.KEY) or (value.kind == v.CLASS and name == "or"):
                    found |= {value}
        elif name == "aiter":
            found |= {value for value in known if value.kind == v.ELEMENT}
        elif name == "anext":
            found |= inside(known, v.ELEMENT)
        return found | JUST_PLAIN if PLAIN in known and name != "anext" else found

    def enter(self, managers: Values, *, is_async: bool) -> Values:
        known = self.known(managers)
        self.special(known, "__aexit__" if is_async else "__exit__")
        entered = self.special(known, "__aenter__" if is_async else "__enter__")
        for value in known:
            # Most managers that are not ours give themselves.
            if value.kind in (v.EXTERNAL, v.BUILTIN) or (
                value.kind == v.INSTANCE and self.hierarchy.member(value.name, "__enter__").outside
            ):
                entered |= {value}
        # A generator in a `with` statement is one that `contextmanager` has wrapped.
        yielded = inside(known, v.ELEMENT)
        return entered - JUST_PLAIN | yielded if yielded else entered

    def narrow(self, values: Values, classes: Values, *, holds: bool) -> Values:
        known = self.known(classes)
        known |= self.known(inside(known, v.ELEMENT))
        ours = sorted({value.name for value in known if value.kind == v.CLASS})
        if not holds:
            is_exact = all(value.mode == v.EXACT for value in known)
            return self.without(values, ours) if ours and is_exact else values
        found = {Value(v.INSTANCE, cls, v.OPEN) for cls in ours}
        others = [value for value in known if value.kind in (v.BUILTIN, v.EXTERNAL)]
        if not known or any(map(self.hierarchy.is_protocol, ours)):
            return values.union(found)
        for value in self.known(values):
            if value.kind == v.INSTANCE:
                is_one = any(self.is_subclass(value.name, cls) for cls in ours)
                if is_one or self._may_be(value, others):
                    found.add(value)
            elif others and not all(other.name in ("str", "bytes", "int") for other in others):
                found.add(value)
        for other in others:
            if other.kind == v.BUILTIN:
                found.add(PLAIN)
            elif "(" not in other.name:
                found.add(Value(v.EXTERNAL, f"{other.name}()"))
        return frozenset(found)

    def _may_be(self, instance: Value, classes: list[Value]) -> bool:
        """Whether an instance of ours may be one of classes that are not."""
        order = self.hierarchy.order(instance.name)
        return any(cls.kind == v.EXTERNAL or f"builtins.{cls.name}" in order for cls in classes)

    def without(self, values: Values, classes: list[str]) -> Values:
        symbolic_values = [value for value in values if value.kind == v.ARGUMENT]
        kept = frozenset(
            value
            for value in values
            if value.kind != v.ARGUMENT
            if value.kind != v.INSTANCE or not any(self.is_subclass(value.name, c) for c in classes)
        )
        return kept | v.wrap(v.DEFERRED, symbolic.EXCEPT + "\n".join(classes), symbolic_values)
