"""Models of the builtins and standard functions that pass our values on, or call them."""

from __future__ import annotations

from graphdb.code.python.ir import ANY_KEY
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.cells import HEIRS
from graphdb.code.python.linking.containers import Containers
from graphdb.code.python.linking.invocation import NO_ARGUMENTS, Arguments
from graphdb.code.python.linking.names import words
from graphdb.code.python.linking.symbolic import CALL
from graphdb.code.python.linking.values import JUST_PLAIN, NOTHING, Value, Values, sequence, wrap

_SPECIAL = {
    name: f"__{name}__" for name in ("abs", "bool", "format", "hash", "int", "len", "repr", "str")
}
_SAME = words(
    "classmethod contextlib.asynccontextmanager contextlib.closing contextlib.contextmanager "
    "copy.copy copy.deepcopy dataclasses.replace functools.cache functools.lru_cache() "
    "functools.update_wrapper functools.wraps() types.MappingProxyType weakref.proxy "
    "asyncio.create_task asyncio.ensure_future asyncio.run asyncio.wait_for"
)
_SAME_ELEMENTS = words(
    "collections.deque frozenset iter itertools.cycle itertools.islice list reversed set sorted "
    "tuple"
)
_OPAQUE = frozenset({"__import__", "eval", "getattr", "super"})  # They may give anything.


class Library(Containers):
    def library_call(self, name: str, arguments: Arguments) -> Values | None:
        if not name:
            return JUST_PLAIN
        first = arguments.at(0)
        if name in _SPECIAL:
            if first is not JUST_PLAIN:
                self.special(first, _SPECIAL[name])
            return JUST_PLAIN
        if name in _SAME:
            return first
        if name in _SAME_ELEMENTS or name in ("max", "min"):
            return self._of_elements(name, arguments)
        found = self._model(name, first, arguments)
        if found is None and "." not in name:
            return NOTHING if name in _OPAQUE else JUST_PLAIN
        return found

    def _of_elements(self, name: str, arguments: Arguments) -> Values:
        is_choice = name in ("max", "min")
        if is_choice and len(arguments.positional) > 1:
            elements = NOTHING.union(*arguments.positional)
        else:
            elements = self.element(arguments.at(0))
        self.call(arguments.named("key"), Arguments((elements,)))
        return elements | arguments.named("default") if is_choice else sequence(elements)

    def _model(self, name: str, first: Values, arguments: Arguments) -> Values | None:
        rest = arguments.positional[1:]
        match name:
            case "type" if not rest:
                instances = (each for each in self.known(first) if each.kind == v.INSTANCE)
                return frozenset(Value(v.CLASS, each.name, each.mode) for each in instances)
            case "next" | "anext":
                found = v.inside(self.known(first), v.ELEMENT)
                return found | self.special(first, f"__{name}__") | arguments.at(1)
            case "enumerate":
                return sequence(wrap(v.ELEMENT, "1", self.element(first)))
            case "zip" | "itertools.product" | "itertools.zip_longest":
                columns = enumerate(map(self.element, arguments.positional))
                return sequence(NOTHING.union(*(wrap(v.ELEMENT, str(i), c) for i, c in columns)))
            case "map":
                return sequence(self.call(first, Arguments(tuple(map(self.element, rest)))))
            case "filter" | "itertools.dropwhile" | "itertools.filterfalse" | "itertools.takewhile":
                self.call(first, Arguments((elements := self.element(arguments.at(1)),)))
                return sequence(elements)
            case "functools.reduce":
                elements = self.element(arguments.at(1))
                return self.call(first, Arguments((arguments.at(2) or elements, elements)))
            case "itertools.chain":
                parts = (*arguments.positional, self.element(arguments.named("*")))
                return sequence(NOTHING.union(*map(self.element, parts)))
            case "itertools.chain.from_iterable":
                return sequence(self.element(self.element(first)))
            case "asyncio.gather":
                parts = tuple(
                    wrap(v.ELEMENT, str(i), e) for i, e in enumerate(arguments.positional)
                )
                return arguments.named("*").union(*parts)
            case "dict" | "collections.OrderedDict" | "collections.ChainMap":
                return self._mapping(arguments)
            case "collections.defaultdict":
                made = self.quietly(CALL, first)
                return wrap(v.ENTRY, ANY_KEY, made) | JUST_PLAIN
            case "functools.partial" | "functools.partialmethod":
                return self._partial(first, arguments, is_method=name.endswith("method"))
            case "functools.lru_cache" if any(each.kind == v.FUNCTION for each in first):
                return first
            case "staticmethod":
                return wrap(v.PARTIAL, "0", first)
            case "types.MethodType":
                return self._partial(first, arguments, is_method=False)
            case "weakref.ref":
                return wrap(v.CALLABLE, "", first)
            case "dataclasses.field":
                factory = arguments.named("default_factory")
                return arguments.named("default") | self.call(factory, NO_ARGUMENTS)
            case "contextlib.ExitStack().enter_context":
                return self.enter(first, is_async=False)
        return None

    def _mapping(self, arguments: Arguments) -> Values:
        found = set(JUST_PLAIN)
        for given in (*arguments.positional, arguments.named("**")):
            known = self.known(given)
            found |= {value for value in known if value.kind in (v.ENTRY, v.KEY)}
            pairs = v.inside(known, v.ELEMENT)
            found |= wrap(v.KEY, ANY_KEY, v.inside(pairs, v.ELEMENT, "0"))
            found |= wrap(v.ENTRY, ANY_KEY, v.inside(pairs, v.ELEMENT, "1"))
        for name, values in arguments.keywords:
            if name[0] != "*":
                found |= wrap(v.ENTRY, f"'{name}", values)
        return frozenset(found)

    def _partial(self, callees: Values, arguments: Arguments, *, is_method: bool) -> Values:
        """The arguments are handed over now. The call is linked where it is made."""
        given = Arguments(arguments.positional[1:], arguments.keywords)
        for callee in self.known(callees):
            if callee.kind in (v.FUNCTION, v.METHOD) and (
                info := self.program.function(callee.name)
            ):
                self.hand_over(callee.name, info, given, skip=is_method or callee.kind == v.METHOD)
        return wrap(v.PARTIAL, str(len(given.positional) + is_method), callees)

    def method_model(self, receivers: Values, name: str, arguments: Arguments) -> Values:
        """What a method that no class of ours defines gives, where its receiver tells."""
        if name == "__subclasses__":
            classes = (each.name for each in self.known(receivers) if each.kind == v.CLASS)
            heirs = [(cls, self.read((HEIRS, cls, ""))) for cls in classes]
            return sequence(
                e for c, all_ in heirs for e in all_ if c in self.hierarchy.bases(e.name)
            )
        if name == "__new__":
            classes_ = (each for each in self.known(arguments.at(0)) if each.kind == v.CLASS)
            return frozenset(Value(v.INSTANCE, each.name, each.mode) for each in classes_)
        if name == "mro":
            known = self.known(receivers)
            return NOTHING.union(*[self.ancestors(e) for e in known if e.kind == v.CLASS])
        if name == "_replace":
            return receivers
        elements = self.element(receivers)  # `sort`
        self.call(arguments.named("key"), Arguments((elements,)))
        return NOTHING


MODELLED_METHODS = frozenset({"__new__", "__subclasses__", "_replace", "mro", "sort"})
