"""The values that an annotation stands for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.hierarchy import Hierarchy, is_ours
from graphdb.code.python.linking.names import Names, words
from graphdb.code.python.linking.program import Program
from graphdb.code.python.linking.values import JUST_PLAIN, NOTHING, Value, Values, wrap

_TYPING = ("typing.", "typing_extensions.", "collections.", "dataclasses.", "contextlib.")
_STANDARD = (*_TYPING, "queue.", "weakref.", "asyncio.")
_SCALARS = frozenset({"bool", "bytearray", "bytes", "complex", "float", "int", "str"})
_TRANSPARENT = words(
    "annotated awaitable classvar final future initvar notrequired optional readonly required "
    "task union"
)
_SEQUENCES = words(
    "abstractasynccontextmanager abstractcontextmanager abstractset asynccontextmanager "
    "asyncgenerator asynciterable asynciterator collection contextmanager deque frozenset "
    "generator iterable iterator keysview list mutablesequence mutableset queue reversible "
    "sequence set valuesview weakset"
)
_MAPPINGS = words(
    "chainmap defaultdict dict mapping mutablemapping ordereddict weakkeydictionary "
    "weakvaluedictionary"
)
_CONCRETE = frozenset({"deque", "defaultdict", "dict", "frozenset", "list", "set", "tuple"})
_DEEPEST = 12
_MOST_STEPS = 500


class Meaning(NamedTuple):
    values: Values  # With each type variable's bound in its place.
    template: Values  # Those with the variables left in. Empty if there are none.
    is_closed: bool  # It says all there is to know, so the flow of values need not be followed.


class Annotations:
    def __init__(self, program: Program, names: Names, hierarchy: Hierarchy) -> None:
        self.program = program
        self.names = names
        self.hierarchy = hierarchy

    def meaning(self, path: str, annotation: ir.Reference) -> Meaning:
        return self.program.remember(self._meaning, path, annotation)

    def inherited(self, cls: Key) -> Values:
        """The entries and type arguments that bases such as `list[Node]` give an instance."""
        return self.program.remember(self._inherited, cls)

    def parameters(self, cls: Key) -> list[str]:
        """The names of a generic class's type variables."""
        info, path = self.program.cls(cls), ir.path_of(cls)
        found = list(info.type_parameters)
        for base in reversed(info.bases):  # `Generic[...]` comes last, and gives the order.
            for argument in base.arguments if isinstance(base, ir.Applied) else ():
                aliases = [getattr(t, "alias", None) for t in self.names.resolve(path, argument)]
                found += [alias.name for alias in aliases if isinstance(alias, ir.TypeVariable)]
        return list(dict.fromkeys(found))

    def _meaning(self, path: str, annotation: ir.Reference) -> Meaning:
        reading = _Reading(self, keeps_variables=False)
        values, template = reading.read(path, annotation, 0), NOTHING
        if reading.is_generic:
            every = _Reading(self, keeps_variables=True).read(path, annotation, 0)
            template = frozenset(e for e in every if v.innermost(e).kind == v.TYPE_VARIABLE)
        return Meaning(values, template, reading.is_closed)

    def _inherited(self, cls: Key) -> Values:
        return frozenset(
            value
            for ancestor in filter(is_ours, self.hierarchy.order(cls))
            for base in self.program.cls(ancestor).bases
            if isinstance(base, ir.Applied)
            for value in self.meaning(ir.path_of(ancestor), base).values
            if value.kind in (v.ELEMENT, v.ENTRY, v.KEY, v.TYPE_ARGUMENT)
        )


class _Reading:
    def __init__(self, annotations: Annotations, *, keeps_variables: bool) -> None:
        self._annotations = annotations
        self._keeps_variables = keeps_variables
        self._steps = 0
        self.is_closed = True
        self.is_generic = False

    def read(
        self, path: str, reference: ir.Reference, depth: int, given: list[Values] | None = None
    ) -> Values:
        """`given` are the arguments in brackets after it."""
        self._steps += 1
        if depth > _DEEPEST or self._steps > _MOST_STEPS:  # Aliases can be recursive.
            return self._open()
        match reference:
            case ir.Either(options) if options:
                return _union(self.read(path, option, depth + 1) for option in options)
            case ir.Applied(base, arguments):
                own = [self.read(path, argument, depth + 1) for argument in arguments]
                if arguments[-1:] == (ir.Builtin("Ellipsis"),):
                    return self.read(path, base, depth + 1) | v.sequence(own[0])
                return self.read(path, base, depth + 1, own)
            case ir.TypeVariable(name, bound):
                self.is_generic, self.is_closed = True, False
                if self._keeps_variables:
                    return frozenset({Value(v.TYPE_VARIABLE, name)})
                return self.read(path, bound, depth + 1)
        found = NOTHING
        for target in self._annotations.names.resolve(path, reference) or [None]:
            if isinstance(target, Value):
                found |= self._type(target, given or [])
            elif target and target.alias:
                found |= self.read(ir.path_of(target.key), target.alias, depth + 1, given)
            else:
                self._open()
        return found

    def _type(self, named: Value, arguments: list[Values]) -> Values:
        if named.mode == v.RECEIVER:
            return frozenset({named})
        if named.kind == v.CLASS:
            return self._instance(named.name, arguments)
        if named.kind == v.BUILTIN or named.name.startswith(_STANDARD):
            found = self._construct(named.name.rpartition(".")[2].lower(), arguments)
            if found is not None:
                return found
        self._open()
        if named.kind == v.EXTERNAL and not named.name.startswith(_TYPING[:2]):
            return frozenset({Value(v.EXTERNAL, f"{named.name}()")})
        return NOTHING

    def _instance(self, cls: Key, arguments: list[Values]) -> Values:
        if self._annotations.hierarchy.is_protocol(cls):
            self._open()
        names = self._annotations.parameters(cls) if arguments else []
        given = (wrap(v.TYPE_ARGUMENT, n, each) for n, each in zip(names, arguments, strict=False))
        return _union(given) | {Value(v.INSTANCE, cls, v.OPEN)}

    def _construct(self, name: str, arguments: list[Values]) -> Values | None:
        """A type of the standard library that is more than a class to us."""
        if name in ("none", "noreturn", "never", "ellipsis"):
            return NOTHING
        if name in _SCALARS:
            return JUST_PLAIN
        if not arguments or name not in (*_CONCRETE, *_TRANSPARENT, "type"):
            self._open()
        first, last = (arguments[0], arguments[-1]) if arguments else (NOTHING, NOTHING)
        if name in _TRANSPARENT:
            return _union(arguments)
        if name in _SEQUENCES:
            return v.sequence(first)
        if name in _MAPPINGS:
            return wrap(v.KEY, ANY_KEY, first) | wrap(v.ENTRY, ANY_KEY, last) | JUST_PLAIN
        match name:
            case "tuple":
                parts = (wrap(v.ELEMENT, str(i), each) for i, each in enumerate(arguments))
                return _union(parts) | JUST_PLAIN
            case "type":
                classes = (Value(v.CLASS, e.name, e.mode) for e in first if e.kind == v.INSTANCE)
                variables = (each for each in first if each.kind == v.TYPE_VARIABLE)
                return wrap(v.CALLABLE, "type", variables).union(classes)
            case "callable":
                return wrap(v.CALLABLE, "", last)
            case "coroutine":
                return last
        return None

    def _open(self) -> Values:
        self.is_closed = False
        return NOTHING


def _union(sets: Iterable[Values]) -> Values:
    return NOTHING.union(*sets)
