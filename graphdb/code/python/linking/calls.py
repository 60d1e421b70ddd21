"""Calls whatever can be called, and the special methods that syntax calls."""

from __future__ import annotations

import re
from abc import abstractmethod

from graphdb.code.facts import Key, external_key
from graphdb.code.python import ir
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.frame import World
from graphdb.code.python.linking.invocation import NO_ARGUMENTS, Arguments
from graphdb.code.python.linking.reflection import Reflection
from graphdb.code.python.linking.symbolic import CALL
from graphdb.code.python.linking.values import NOTHING, Value, Values
from graphdb.code.python.linking.widening import widened

# A function or class of a library, or a method of what is evidently an instance of its class.
_NAMEABLE = re.compile(r"[\w.]+|[\w.]*\.[A-Z]\w*\(\)\.\w+")
_DEEPEST = 3  # An instance can be its own `__call__`.
_LONGEST_EXTERNAL = 160
_MOST_FOLLOWED = 24  # The results of more functions than this would be a blur.
_MOST_HANDED = 64


class Calls(Reflection):
    def __init__(self, world: World, path: str) -> None:
        super().__init__(world, path)
        self._nesting = 0

    @abstractmethod
    def library_call(self, name: str, arguments: Arguments) -> Values | None:
        """The result of a builtin or a function of the standard library, if it has a model."""

    def call(self, callees: Values, arguments: Arguments) -> Values:
        for callee in callees:
            if callee.kind >= v.ARGUMENT:
                break
        else:
            return self._call_each(callees, arguments)
        symbolic = frozenset([callee for callee in callees if callee.kind >= v.ARGUMENT])
        if self.lines:
            passed = self.known(symbolic, as_table=True)
            is_wrapping = sum(bool(callee.mode & v.BARE) for callee in passed) > 1
            self._call_each(passed, _not_forwarded(arguments) if is_wrapping else arguments)
        return self._call_each(callees - symbolic, arguments) | v.wrap(v.DEFERRED, CALL, symbolic)

    def _call_each(self, callees: Values, arguments: Arguments) -> Values:
        if self._nesting > _DEEPEST:
            return NOTHING
        if len(callees) > 2 and arguments.is_written:
            callees = self._fitting(callees, arguments)
        if len(callees) > _MOST_FOLLOWED:
            if len(callees) > _MOST_HANDED:
                arguments = NO_ARGUMENTS
            for callee in [c for c in callees if c.kind in (v.FUNCTION, v.METHOD)]:
                self.is_resolved = True
                self._call_wrappers(callee, arguments)
                self.start(callee, arguments)
            callees = frozenset(c for c in callees if c.kind not in (v.FUNCTION, v.METHOD))
        self._nesting += 1
        results = [self._call(callee, arguments) for callee in callees]
        self._nesting -= 1
        return results[0] if len(results) == 1 else widened(NOTHING.union(*results), self.hierarchy)

    def _fitting(self, callees: Values, call: Arguments) -> Values:
        """Tables of different shapes meet in one field. A call can only be to those that fit it."""
        functions = [each for each in callees if each.kind == v.FUNCTION]
        misfits = [each for each in functions if not self.accepts(each.name, call, False)]
        return callees.difference(misfits) if len(misfits) < len(functions) else callees

    def accepts(self, key: str, call: Arguments, is_bound: bool) -> bool:
        """Whether a function has parameters for all of a call's arguments, and lacks none."""
        function = self.program.function(key)
        if function is None or function.decorated:
            return True
        is_bound = function.binding == "class" or (is_bound and function.binding != "static")
        positional, named = function.positional[is_bound:], {name for name, _ in call.keywords}
        if len(call.positional) > len(positional) and not function.star:
            return False
        left, spread = {*positional[len(call.positional) :], *function.keyword_only}, {"*", "**"}
        if named - spread - left and not function.double_star:
            return False
        return bool(named & spread) or (left - named).issubset(function.optional)

    def _call(self, callee: Value, arguments: Arguments) -> Values:
        kind = callee.kind
        if kind in (v.METHOD, v.FUNCTION):
            self.is_resolved = True
            self._call_wrappers(callee, arguments)
            return self.invoke(callee, arguments)
        if kind == v.EXTERNAL:
            return self.external_call(callee, arguments)
        if kind == v.BUILTIN:
            self.is_resolved = True
            return self.library_call(callee.name, arguments) or NOTHING
        if kind == v.CLASS:
            self.is_resolved = True
            return self._construct(callee, arguments)
        if kind == v.INSTANCE:
            return self.call(self.of_class(callee, "__call__"), arguments)
        if kind == v.PARTIAL and callee.inner:
            given = [NOTHING] * int(callee.name)
            return self.call(frozenset({callee.inner}), arguments.after(*given))
        return frozenset({callee.inner}) if kind == v.CALLABLE and callee.inner else NOTHING

    def _call_wrappers(self, callee: Value, arguments: Arguments) -> None:
        """What a function's decorators put in its place runs too. The result stays its own."""
        if not self.lines or callee.mode & v.BARE:
            return
        function = self.program.function(callee.name)
        if function is None or not function.decorated:
            return
        for case in self.read((ir.VARIABLE, callee.name, ir.REGISTERED)):
            self.start(Value(callee.kind, case.name, v.DISPATCHED, callee.inner), NO_ARGUMENTS)
        for made in self.read((ir.DECORATED, callee.name, "")):
            if made.kind == v.INSTANCE:
                self.call(frozenset({made}), NO_ARGUMENTS)
            elif made.kind == v.FUNCTION and made.name not in (callee.name, self.symbol):
                given = arguments.after(frozenset({callee.inner})) if callee.inner else arguments
                wrapper = self.program.function(made.name)
                named = given.positional[: len(wrapper.positional)] if wrapper else ()
                self.start(Value(v.FUNCTION, made.name, callee.mode), Arguments(named))

    def external_call(self, callee: Value, arguments: Arguments) -> Values:
        """Every call to something that is not ours comes here, with its dotted path.

        `callee.inner` is our class or instance, if the path starts at what that inherits.
        """
        name = callee.name
        if callee.inner:
            base = name.rpartition(".")[0]
            is_nameable = "(" not in name and self.is_subclass(callee.inner.name, base)
        else:
            is_nameable = _NAMEABLE.fullmatch(name) is not None
        if is_nameable:
            self.is_resolved = True
            self.link("CALLS", external_key(name.replace("()", "")), self.lines)
        if (result := self.library_call(name, arguments)) is not None:
            self.is_resolved = True
            return result
        if len(name) > _LONGEST_EXTERNAL or name.endswith("()()"):
            return NOTHING
        return frozenset({Value(v.EXTERNAL, f"{name}()", inner=callee.inner)})

    def _construct(self, cls: Value, arguments: Arguments) -> Values:
        instance = Value(v.INSTANCE, cls.name, cls.mode)
        self.link("CALLS", cls.name, self.lines)
        if self.lines:
            self.call(self.of_class(cls, "__new__"), arguments.after(NOTHING))
            initialisers = self.of_class(instance, "__init__")
            if Value(v.BUILTIN, ir.GENERATED_INIT) in initialisers:
                self._set_fields(cls.name, arguments)
                self.call(self.of_class(instance, "__post_init__"), NO_ARGUMENTS)
            self.call(initialisers, arguments)
            if metaclass := self.hierarchy.metaclass(cls.name):
                self.call(self.of_class(Value(v.INSTANCE, metaclass), "__call__"), NO_ARGUMENTS)
        return frozenset({instance})

    def _set_fields(self, cls: Key, arguments: Arguments) -> None:
        fields = self.hierarchy.init_fields(cls)
        signature = ir.Function("", "static", list(fields), [], "", "", [], False)
        for name, values in self.match(signature, arguments, skip=False).items():
            self.give((ir.VARIABLE, fields[name], ""), self.settled(values))

    def special(self, values: Values, name: str, *arguments: Values) -> Values:
        """Calls a special method of those values that are instances of ours."""
        found = NOTHING
        for value in self.known(values):
            if value.kind == v.INSTANCE and (methods := self.of_class(value, name)):
                found |= self.call(methods, Arguments(arguments, (), values))
        return found

    def decorate(self, decorators: Values, target: Values) -> Values:
        """What decorators make of a definition. One that can't be followed is taken to keep it."""
        bare = frozenset(
            Value(e.kind, e.name, v.BARE) if e.kind == v.FUNCTION else e for e in target
        )
        self.is_resolved = any(each.kind == v.EXTERNAL for each in decorators)
        made = self.known(self.call(decorators, Arguments((bare,))))
        kinds = (v.FUNCTION, v.METHOD, v.INSTANCE, v.CLASS)
        return frozenset(each for each in made if each.kind in kinds) or bare


def _not_forwarded(arguments: Arguments) -> Arguments:
    """A wrapper that many functions share must not hand each the arguments of all the others."""

    def own(values: Values) -> Values:
        return frozenset(value for value in values if v.innermost(value).kind < v.ARGUMENT)

    keywords = tuple((name, own(values)) for name, values in arguments.keywords)
    return Arguments(tuple(map(own, arguments.positional)), keywords, NOTHING, arguments.is_written)
