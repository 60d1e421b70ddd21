"""Runs the operations of a unit."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from typing import Any, get_args

from graphdb.code.facts import Unresolved, external_key, file_key
from graphdb.code.python import ir
from graphdb.code.python.linking import symbolic
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.attributes import BUILT_IN_ATTRIBUTES
from graphdb.code.python.linking.cells import NAMESAKE
from graphdb.code.python.linking.containers import CONTAINER_METHODS
from graphdb.code.python.linking.frame import BY_NAME, World
from graphdb.code.python.linking.invocation import Arguments
from graphdb.code.python.linking.library import MODELLED_METHODS, Library
from graphdb.code.python.linking.names import words
from graphdb.code.python.linking.values import JUST_PLAIN, NOTHING, Value, Values
from graphdb.code.python.linking.widening import widened

_NOWHERE: list[int] = []
# Methods of files, locks, sockets and the like: too common outside to be guessed by name.
_COMMON = BUILT_IN_ATTRIBUTES | words(
    "acquire cancel close connect debug error execute exists flush group groups info match open "
    "put read readline readlines recv release result run search seek send set start sub tell wait "
    "warning write"
)


class Interpreter(Library):
    """A method called `_Call` runs the operation `ir.Call`, and returns its register's values."""

    def __init__(self, world: World, path: str, operations: list[ir.Operation]) -> None:
        super().__init__(world, path)
        self._operations = operations
        self._registers = [NOTHING, JUST_PLAIN]
        self._type_variables: dict[str, Values] = {}
        self._users: dict[int, list[int]] = {}
        self._symbols: list[str] = []

    def run(self, changed: Iterable[ir.Cell]) -> None:
        """The first time, runs every operation. Later, those that the changed cells reach."""
        registers = self._registers
        if len(registers) == ir.FIRST_REGISTER:
            for self.at, operation in enumerate(self._operations, ir.FIRST_REGISTER):  # noqa: B020
                registers.append(_METHODS[type(operation)](self, operation) or NOTHING)
            return
        if not self._symbols:
            self._survey()
        seen = {at for cell in changed for at in self.reads[cell]}
        due = sorted(seen)
        while due:
            self.retract(at := heappop(due))
            self.at, self.symbol = at, self._symbols[at]
            operation = self._operations[at - ir.FIRST_REGISTER]
            values = _METHODS[type(operation)](self, operation) or NOTHING
            if values != registers[at]:
                registers[at] = values
                for user in self._users.get(at, ()):
                    if user not in seen:
                        seen.add(user)
                        heappush(due, user)

    def _survey(self) -> None:
        """Finds each operation's symbol, and the operations that use each register."""
        self._symbols = [symbol := ""] * ir.FIRST_REGISTER
        for at, operation in enumerate(self._operations, ir.FIRST_REGISTER):
            if type(operation) is ir.Within:
                symbol = operation.symbol
            self._symbols.append(symbol)
            for register in ir.operands(operation):
                if register >= ir.FIRST_REGISTER:
                    self._users.setdefault(register, []).append(at)

    def _Within(self, operation: ir.Within) -> None:
        self.symbol = operation.symbol

    def _Import(self, operation: ir.Import) -> None:
        target, lines, start = operation.target, [operation.line], file_key(self.path)
        stem = self.program.locate(self.path, target.module)
        if stem is None and not target.module.startswith("."):
            self.link("IMPORTS", external_key(target.module), lines, start=start)
        stems = [] if stem is None else [stem]
        if target.name:
            found = self.names.resolve(self.path, target)
            self._mention(found, lines)
            modules = [e.name for e in found if isinstance(e, Value) and e.kind == v.MODULE]
            # `from package import module` needs nothing of the package's own.
            if stem is not None and modules == [self.program.submodule(stem, target.name)]:
                stems = modules
            else:
                stems += modules
        for path in map(self.program.file, stems):
            if path and path != self.path:
                self.link("IMPORTS", file_key(path), lines, start=start)

    def _Load(self, operation: ir.Load) -> Values:
        self.lines, self.mentions = operation.lines + operation.called, operation.lines
        found = self.load(self.names.resolve(self.path, operation.reference))
        self.mentions = _NOWHERE
        return found

    def _Mention(self, operation: ir.Mention) -> None:
        pending = [operation.reference]
        while pending:
            match reference := pending.pop():
                case ir.Applied(base, arguments):
                    pending += base, *arguments
                case ir.Either(options):
                    pending += options
                case ir.Builtin() | ir.Receiver():
                    pass
                case _:
                    self._mention(self.names.resolve(self.path, reference), operation.lines)

    def _mention(self, targets: tuple[Value | ir.Variable, ...], lines: list[int]) -> None:
        self.mentions = lines
        for target in targets:
            if isinstance(target, Value):
                self.mention(target)
            else:
                self.link("REFERENCES", target.key, lines)
        self.mentions = _NOWHERE

    def _Extend(self, operation: ir.Extend) -> None:
        self.lines = _NOWHERE
        targets = self.names.resolve(self.path, operation.reference)
        self.extend(targets, self._registers[operation.value])

    def _Read(self, operation: ir.Read) -> Values:
        return self.read(operation.cell)

    def _Write(self, operation: ir.Write) -> None:
        values = self._registers[operation.value]
        if operation.cell[0] in (ir.RETURN, ir.LOCAL):
            self.give(operation.cell, widened(_short(values), self.hierarchy))
        else:
            self.give(operation.cell, self.settled(values))

    def _Argument(self, operation: ir.Argument) -> Values:
        passed = frozenset({symbolic.argument(operation.function, operation.name)})
        if operation.annotation is None:
            return passed
        meaning = self.annotations.meaning(self.path, operation.annotation)
        if not meaning.template:
            return meaning.values if meaning.is_closed else meaning.values | passed
        self.give((ir.PARAMETER, operation.function, operation.name), self.settled(meaning.values))
        steps = {v.CALLABLE: symbolic.CALL, v.ELEMENT: symbolic.ELEMENT, v.ENTRY: symbolic.ITEM}
        for form in meaning.template:
            if form.inner is None:
                found = passed
            elif form.kind in steps and form.inner.inner is None:
                found = v.wrap(v.DEFERRED, steps[form.kind], passed)
            else:
                continue
            name = v.innermost(form).name
            self._type_variables[name] = self._type_variables.get(name, NOTHING) | found
        return passed

    def _Declared(self, operation: ir.Declared) -> Values:
        meaning = self.annotations.meaning(self.path, operation.annotation)
        if meaning.is_closed:
            return meaning.values
        inferred = self._registers[operation.value]
        self.lines = _NOWHERE
        told = NOTHING.union(
            *[
                self.replaced(form, self._type_variables.get(v.innermost(form).name, NOTHING))
                for form in meaning.template
            ]
        )
        if told:  # The parameters tell what the type variables are.
            return told | {value for value in inferred if value.kind == v.FUNCTION}
        return meaning.values | meaning.template | inferred

    def _Unless(self, operation: ir.Unless) -> Values:
        values, makers = self._registers[operation.value], self._registers[operation.maker]
        if makers and all(each.kind == v.CLASS and each.mode == v.EXACT for each in makers):
            return frozenset(each for each in values if each.kind != v.INSTANCE)
        return values

    def _Join(self, operation: ir.Join) -> Values:
        registers = self._registers
        return NOTHING.union(*[registers[register] for register in operation.values])

    def _Narrow(self, operation: ir.Narrow) -> Values:
        value, classes = self._registers[operation.value], self._registers[operation.classes]
        return self.narrow(value, classes, holds=operation.holds)

    def _Instance(self, operation: ir.Instance) -> Values:
        return self.narrow(NOTHING, self._registers[operation.classes], holds=True)

    def _Super(self, operation: ir.Super) -> Values:
        receivers = self.known(self._registers[operation.receiver])
        return frozenset(
            Value(v.SUPER, after.name, inner=receiver)
            for after in self.known(self._registers[operation.after])
            for receiver in receivers or [Value(v.INSTANCE, after.name, v.OPEN)]
            if after.kind == v.CLASS and receiver.kind in (v.INSTANCE, v.CLASS)
        )

    def _Attribute(self, operation: ir.Attribute) -> Values:
        if not (of := self._registers[operation.of]):
            return NOTHING
        self.lines, self.mentions = operation.lines + operation.called, operation.lines
        found = self.attribute(of, operation.name)
        self.mentions = _NOWHERE
        return found

    def _Matching(self, operation: ir.Matching) -> Values:
        self.lines = _NOWHERE
        of, prefix, suffix = self._registers[operation.of], operation.prefix, operation.suffix
        if operation.is_upper:
            return self.in_capitals(of)
        return self.matching(of, prefix, suffix) if prefix or suffix else self.handlers(of)

    def _Probe(self, operation: ir.Probe) -> Values:
        self.lines = _NOWHERE
        return self.probe(self._registers[operation.of], operation.name)

    def _Assign(self, operation: ir.Assign) -> None:
        self.lines = [operation.line]
        owners, values = self._registers[operation.of], self._registers[operation.value]
        self.assign(owners, operation.name, values, in_place=operation.in_place)

    def _Call(self, operation: ir.Call) -> Values:
        registers, name = self._registers, operation.name
        receivers = NOTHING if operation.receiver is None else registers[operation.receiver]
        arguments = Arguments(
            tuple([registers[register] for register in operation.arguments]),
            operation.keywords and tuple([(k, registers[r]) for k, r in operation.keywords]),  # type: ignore[arg-type]
            receivers,
            is_written=True,
        )
        self.lines, self.is_resolved = operation.lines, False
        callees = registers[operation.callee]
        found = self.call(callees, arguments) if callees else NOTHING
        if not self.is_resolved:
            self._unresolved(name, operation.lines)
            if operation.receiver is not None and name not in _COMMON and not self.known(receivers):
                for namesake in self.read((NAMESAKE, name, "")):
                    # `self.store.save()` in `save` hands the work on more often than it recurses.
                    is_other = namesake.name != self.symbol
                    if is_other and self.accepts(namesake.name, arguments, True):
                        self.link("CALLS", namesake.name, operation.lines, BY_NAME)
        if operation.receiver is not None:
            if name in CONTAINER_METHODS:
                held = self.container_method(receivers, name, operation.key, arguments)
                return found - JUST_PLAIN | held
            if name in MODELLED_METHODS:
                return found - JUST_PLAIN | self.method_model(receivers, name, arguments)
        return found

    def _unresolved(self, name: str, lines: list[int]) -> None:
        self.unresolved[self.at] = [Unresolved(self.symbol, name, line) for line in lines]

    def _Decorate(self, operation: ir.Decorate) -> Values:
        self.lines = [operation.line]
        found = self.decorate(
            self._registers[operation.decorator], self._registers[operation.target]
        )
        if not self.is_resolved:
            self._unresolved(operation.name, self.lines)
        return found

    def _Special(self, operation: ir.Special) -> Values:
        self.lines = operation.lines
        arguments = tuple([self._registers[register] for register in operation.arguments])
        return self.operate(self._registers[operation.of], operation.method, arguments)

    def _Collect(self, operation: ir.Collect) -> Values:
        registers, kind = self._registers, v.ENTRY if operation.is_mapping else v.ELEMENT
        entries = [v.wrap(kind, key, registers[value]) for key, value in operation.entries]
        if operation.keys:
            entries.append(v.wrap(v.KEY, ir.ANY_KEY, registers[operation.keys]))
        return JUST_PLAIN.union(*entries)

    def _Item(self, operation: ir.Item) -> Values:
        self.lines, of = operation.lines, self._registers[operation.of]
        return of and self.item(of, operation.key, self._registers[operation.index])

    def _Element(self, operation: ir.Element) -> Values:
        self.lines, of = operation.lines, self._registers[operation.of]
        return of and self.element(of, operation.key)

    def _Enter(self, operation: ir.Enter) -> Values:
        self.lines = [operation.line]
        return self.enter(self._registers[operation.of], is_async=operation.is_async)


def _short(values: Values) -> Values:
    """Without long chains of external calls, which would grow with each turn of a cycle."""
    return values.difference([value for value in values if v.is_far_outside(value)])


_METHODS: dict[type, Callable[[Interpreter, Any], Values | None]] = {
    operation: getattr(Interpreter, f"_{operation.__name__}")
    for operation in get_args(ir.Operation)
}
