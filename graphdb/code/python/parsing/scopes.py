"""Scopes, the definitions that reach each point in them, and the units that they are lowered to."""

from __future__ import annotations

import ast
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec import Struct

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.ir import LITERAL, UNKNOWN, Register
from graphdb.code.python.orm.notes import Notes
from graphdb.code.python.parsing.symbols import Symbols


class Assigned(Struct, frozen=True):
    """A value that is only known when linking."""

    register: Register
    variable: ir.Variable | None = None  # In a module or class.


class Carry:
    """What a later part of a loop assigns to a name. It gets a cell if it is ever used."""

    cell: ir.Cell | None = None


Definition = ir.Reference | Assigned | Carry
# Narrowed attributes are here too, as `a.b`, and those that `hasattr` has found, as `a.b.?`.
Reaching = dict[str, tuple[Definition, ...]]


class Unit:
    """The operations of a module or function, with the class bodies and comprehensions in it."""

    def __init__(self, symbol: Key, number: int) -> None:
        self.number = number
        self.operations: list[ir.Operation] = []
        self._shared: dict[tuple[Any, ...], Register] = {}
        self.enter(symbol)

    def enter(self, symbol: Key) -> None:
        self.symbol = symbol
        self._shared = {}
        self.emit(ir.Within(symbol))

    def matters(self) -> bool:
        return len(self.operations) > 1

    def emit(self, operation: ir.Operation) -> Register:
        self.operations.append(operation)
        return len(self.operations) + ir.FIRST_REGISTER - 1

    def pure(self, *operation: Any) -> Register:
        """The register of an operation, given as its class and fields. It is emitted only once."""
        if (register := self._shared.get(operation)) is None:
            register = self._shared[operation] = self.emit(operation[0](*operation[1:]))
        return register

    def at(self, line: int | None, *operation: Any) -> Register:
        """The same for an operation whose last field is `lines`."""
        if (register := self._shared.get(operation)) is None:
            lines = [line] if line else []
            register = self._shared[operation] = self.emit(operation[0](*operation[1:], lines))
        elif line:
            self.operations[register - ir.FIRST_REGISTER].lines.append(line)  # type: ignore[union-attr]
        return register

    def load(self, reference: ir.Reference, line: int, *, called: bool) -> Register:
        if (register := self._shared.get((reference,))) is None:
            register = self._shared[reference,] = self.emit(ir.Load(reference, [], []))
        if line and type(reference) not in (ir.Builtin, ir.Receiver):
            self._note(register, line, called)
        return register

    def _note(self, register: Register, line: int, called: bool) -> None:
        operation: Any = self.operations[register - ir.FIRST_REGISTER]
        (operation.called if called else operation.lines).append(line)

    def attribute(self, of: Register, name: str, line: int, *, called: bool = False) -> Register:
        if of <= LITERAL:
            return of
        if (register := self._shared.get((of, name))) is None:
            register = self._shared[of, name] = self.emit(ir.Attribute(of, name, [], []))
        self._note(register, line, called)
        return register

    def probe(self, of: Register, name: str) -> Register:
        return self.pure(ir.Probe, of, name) if of != LITERAL else UNKNOWN

    def join(self, registers: Iterable[Register]) -> Register:
        distinct = sorted(set(registers) - {UNKNOWN})
        if len(distinct) > 1:
            return self.pure(ir.Join, tuple(distinct))
        return distinct[0] if distinct else UNKNOWN

    def collect(
        self,
        entries: Iterable[tuple[str, Register]],
        *,
        is_mapping: bool = False,
        keys: Register = UNKNOWN,
    ) -> Register:
        kept = tuple(dict.fromkeys(entry for entry in entries if entry[1] > LITERAL))
        return self.pure(ir.Collect, is_mapping, kept, keys) if kept or keys > LITERAL else LITERAL

    def element(self, of: Register, line: int, key: str = ir.ANY_KEY) -> Register:
        return self.at(line, ir.Element, of, key) if of > LITERAL else UNKNOWN

    def special(self, of: Register, method: str, line: int, *arguments: Register) -> Register:
        return self.at(line, ir.Special, of, method, arguments) if of > LITERAL else of

    def write(self, cell: ir.Cell, value: Register) -> None:
        if value != UNKNOWN:
            self.pure(ir.Write, cell, value)


class File:
    """What the scopes of a file share."""

    def __init__(self, symbols: Symbols, *, has_nonlocal: bool) -> None:
        self.symbols = symbols
        self.has_nonlocal = has_nonlocal
        self.interface = ir.Interface()
        self.class_lines: dict[Key, dict[str, int]] = {}
        self.class_nodes: dict[Key, ast.ClassDef] = {}
        self.units: list[Unit] = []
        # A function's body waits until all the names around it are known.
        self.waiting: deque[Callable[[], None]] = deque()
        self.lambdas: Counter[Key] = Counter()
        self.plain: dict[Key, object] = {}  # The last undecorated definition of each function.
        self.replaced: set[object] = set()  # Those that a later one is sure to replace.
        self.too_deep: set[int] = set()
        self.may_have_sql = False
        self.orm = Notes()

    def unit(self, symbol: Key) -> Unit:
        self.units.append(unit := Unit(symbol, len(self.units)))
        return unit


class Scope:
    def __init__(
        self,
        kind: Literal["module", "class", "function", "comprehension"],
        symbol: Key,
        unit: Unit,
        parent: Scope | None = None,
    ) -> None:
        self.kind = kind
        self.symbol = symbol
        self.unit = unit
        self.parent = parent
        self.reaching: Reaching = {}
        self.history: list[tuple[str, Definition]] = []
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.shared: set[str] = set()  # What inner functions declare `nonlocal`.
        self.declared: dict[str, Register] = {}  # What annotations say of its variables.
        self.type_variables: dict[str, ir.TypeVariable] = parent.type_variables if parent else {}
        self.cls: Key = symbol if kind == "class" else parent.cls if parent else ""
        self.receiver: ir.Receiver | None = parent.receiver if parent else None
        # How the scopes around it stood when it was defined.
        self.around: dict[Scope, tuple[Reaching, int]] = parent.around if parent else {}

    def bind(self, name: str, *definitions: Definition) -> None:
        self.reaching[name] = definitions
        self.history += [(name, definition) for definition in definitions]

    def snapshot(self) -> dict[Scope, tuple[Reaching, int]]:
        around = dict(self.around)
        scope: Scope | None = self
        while scope and scope.unit is self.unit:
            if scope.kind in ("function", "comprehension"):
                around[scope] = dict(scope.reaching), len(scope.history)
            scope = scope.parent
        return around

    def find(self, name: str) -> tuple[Scope, tuple[Definition, ...]] | None:
        """Where a name is bound, and to what. None leaves it to the module's final names."""
        if definitions := self.reaching.get(name):
            return self, definitions
        scope = self
        while scope.parent and name not in scope.globals:
            scope = scope.parent
            if scope.kind == "class":
                continue
            if scope.unit is self.unit:
                definitions = scope.reaching.get(name)
            elif scope.kind != "module":
                # A closure may run at any time after it is made.
                reaching, made = self.around[scope]
                later = [found for bound, found in scope.history[made:] if bound == name]
                definitions = (*reaching.get(name, ()), *later)
            if definitions:
                return scope, definitions
        return None


def merge(branches: list[Reaching]) -> Reaching:
    """What reaches the point where these branches meet."""
    merged = dict(branches[0])
    for branch in branches[1:]:
        for name, definitions in branch.items():
            if (known := merged.get(name, ())) is not definitions:
                merged[name] = tuple(dict.fromkeys(known + definitions))
    for name in [name for name in merged if "." in name]:
        if not all(name in branch for branch in branches):
            del merged[name]
    return merged
