"""Lowers expressions, and the targets that they are assigned to."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from graphdb.code.analysis import HOLE, may_be_sql
from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY, LITERAL, UNKNOWN, Register
from graphdb.code.python.parsing.names import Names
from graphdb.code.python.parsing.scopes import Assigned, File, Reaching, Scope, merge
from graphdb.code.python.parsing.syntax import dotted_name, literal_key

_DEEPEST = 100
_INDEXED = 12  # The elements of a longer sequence are not told apart.
OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Mod: "mod",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Pow: "pow",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitOr: "or",
    ast.BitAnd: "and",
    ast.Invert: "invert",
    ast.USub: "neg",
    ast.UAdd: "pos",
}


class Expressions(Names):
    """A method called `_Name` lowers the node `ast.Name`, and returns the register of its value."""

    _methods: dict[type[ast.AST], Callable[[Any, Any], Any]] = {}  # noqa: RUF012

    def __init_subclass__(cls) -> None:
        names = (name for name in dir(cls) if name[1:2].isupper() and hasattr(ast, name[1:]))
        cls._methods = {getattr(ast, name[1:]): getattr(cls, name) for name in names}

    def __init__(self, file: File, scope: Scope) -> None:
        super().__init__(file, scope)
        self.returned: list[Register] = []
        self.assigned_once: dict[str, ast.expr | None] = {}  # None for a name assigned again.
        self._probed: set[str] = set()  # The attributes that `hasattr` has asked for.
        self._depth = 0

    def value(self, node: ast.expr) -> Register:
        if self._depth > _DEEPEST:
            self.file.too_deep.add(node.lineno)
            return UNKNOWN
        self._depth += 1
        register: Register = self._methods.get(type(node), Expressions._plain)(self, node)
        self._depth -= 1
        return register

    def _plain(self, node: ast.expr) -> Register:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
        return LITERAL

    def _Constant(self, node: ast.Constant) -> Register:
        value = node.value
        if type(value) is str and len(value) > 3 and not self.file.may_have_sql:
            self.file.may_have_sql = may_be_sql(f"{value} {HOLE}")
        return UNKNOWN if value is None else LITERAL

    def _Name(self, node: ast.Name) -> Register:
        return self.load(node.id, node.lineno)

    def _Attribute(self, node: ast.Attribute) -> Register:
        return self.attribute(node, self.value(node.value), called=False)

    def attribute(self, node: ast.Attribute, of: Register, *, called: bool) -> Register:
        name = self.mangled(node.attr)
        if receiver := self._receiver(node.value):
            self.file.interface.classes[receiver.cls].expects.add(name)
        register = self.unit.attribute(of, name, node.end_lineno or node.lineno, called=called)
        if name in self._probed and f"{dotted_name(node)}.?" in self.scope.reaching:
            register = self.unit.join((register, self.unit.probe(of, name)))
        if not called and (narrowed := self.scope.reaching.get(dotted_name(node) or "")):
            return self.unit.join(map(self.register, narrowed))
        return register

    def _receiver(self, node: ast.expr) -> ir.Receiver | None:
        """If this is `self` or `cls`."""
        if self.scope.receiver and type(node) is ast.Name and (found := self.scope.find(node.id)):
            first = found[1][0]
            return first if type(first) is ir.Receiver else None
        return None

    def _Subscript(self, node: ast.Subscript) -> Register:
        of, index = self.value(node.value), self.value(node.slice)
        if of <= LITERAL:
            return UNKNOWN
        if isinstance(node.slice, ast.Slice):
            return self.unit.special(of, "__getitem__", node.lineno)
        return self.unit.at(node.lineno, ir.Item, of, literal_key(node.slice), index)

    def _Tuple(self, node: ast.Tuple | ast.List | ast.Set) -> Register:
        indexed = len(node.elts) <= _INDEXED and not isinstance(node, ast.Set)
        entries = []
        for index, element in enumerate(node.elts):
            indexed = indexed and not isinstance(element, ast.Starred)
            entries.append((str(index) if indexed else ANY_KEY, self.value(element)))
        return self.unit.collect(entries)

    _List = _Set = _Tuple

    def _Starred(self, node: ast.Starred) -> Register:
        return self.unit.element(self.value(node.value), node.lineno)

    def _Dict(self, node: ast.Dict) -> Register:
        keys, entries, spread = [], [], []
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                spread.append(self.value(value))
            else:
                keys.append(self.value(key))
                entries.append((literal_key(key), self.value(value)))
        own = self.unit.collect(entries, is_mapping=True, keys=self.unit.join(keys))
        return self.unit.join([own, *spread])

    def _ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Register:
        (element,) = self._comprehend(node.generators, node.elt)
        return self.unit.collect([(ANY_KEY, element)])

    _SetComp = _GeneratorExp = _ListComp

    def _DictComp(self, node: ast.DictComp) -> Register:
        key, value = self._comprehend(node.generators, node.key, node.value)
        return self.unit.collect([(ANY_KEY, value)], is_mapping=True, keys=key)

    def _comprehend(self, clauses: list[ast.comprehension], *results: ast.expr) -> list[Register]:
        outer = self.scope
        inner = Scope("comprehension", outer.symbol, self.unit, outer)
        for clause in clauses:
            element = self.iterate(clause.iter, is_async=bool(clause.is_async))
            self.scope = inner  # Only now: the first iterable belongs to the scope around.
            self.store(clause.target, element)
            for condition in clause.ifs:
                inner.reaching = self.test(condition)[0]
        registers = [self.value(result) for result in results]
        self.scope = outer
        return registers

    def iterate(self, node: ast.expr, *, is_async: bool) -> Register:
        iterable = self.value(node)
        if is_async:
            iterator = self.unit.special(iterable, "__aiter__", node.lineno)
            return self.unit.special(iterator, "__anext__", node.lineno)
        return self.unit.element(iterable, node.lineno)

    def _BinOp(self, node: ast.BinOp) -> Register:
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        left = self.value(chain[-1].left)
        for step in reversed(chain):
            left = self.operate(left, step.op, self.value(step.right), step.lineno)
        return left

    def operate(
        self, left: Register, operator: ast.operator, right: Register, line: int
    ) -> Register:
        name = OPERATORS[type(operator)]
        if left > LITERAL:
            return self.unit.special(left, f"__{name}__", line, right)
        if left == LITERAL and name == "mod":
            return LITERAL
        return self.unit.join((left, self.unit.special(right, f"__r{name}__", line, left)))

    def _UnaryOp(self, node: ast.UnaryOp) -> Register:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return LITERAL
        return self.unit.special(operand, f"__{OPERATORS[type(node.op)]}__", node.lineno)

    def _Compare(self, node: ast.Compare) -> Register:
        left = self.value(node.left)
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            right = self.value(operand)
            if isinstance(operator, ast.In | ast.NotIn):
                self.unit.special(right, "__contains__", node.lineno, left)
            left = right
        return LITERAL

    def _BoolOp(self, node: ast.BoolOp) -> Register:
        values: list[Register] = []
        self.scope.reaching = merge(list(self._short_circuit(node, values)))
        return self.unit.join(values if isinstance(node.op, ast.Or) else values[-1:])

    def _IfExp(self, node: ast.IfExp) -> Register:
        values, ends = [], []
        for start, branch in zip(self.test(node.test), (node.body, node.orelse), strict=True):
            self.scope.reaching = start
            values.append(self.value(branch))
            ends.append(self.scope.reaching)
        self.scope.reaching = merge(ends)
        return self.unit.join(values)

    def test(
        self, node: ast.expr, values: list[Register] | None = None
    ) -> tuple[Reaching, Reaching]:
        """What reaches on if a condition holds, and if not. Its value is added to `values`."""
        negated = False
        while isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node, negated, values = node.operand, not negated, None
        if isinstance(node, ast.BoolOp) and values is None:
            holds, fails = self._short_circuit(node, [])
        else:
            register = self.value(node)
            if values is not None:
                values.append(register)
            holds, fails = dict(self.scope.reaching), dict(self.scope.reaching)
            match node:
                case ast.Call(ast.Name("isinstance"), [subject, classes]):
                    self.narrow(subject, self.value(classes), holds, fails)
                case ast.Compare(
                    ast.Call(ast.Name("type"), [subject]), [ast.Is() | ast.Eq()], [cls]
                ) if dotted_name(cls):
                    self.narrow(subject, self.value(cls), holds, {})
                case ast.Call(ast.Name("hasattr"), [subject, ast.Constant(str(name))]):
                    if (dotted := dotted_name(subject)) and self.scope.kind == "function":
                        self._probed.add(name)
                        holds[f"{dotted}.{name}.?"] = ()
        return (fails, holds) if negated else (holds, fails)

    def _short_circuit(self, node: ast.BoolOp, values: list[Register]) -> tuple[Reaching, Reaching]:
        is_and, exits = isinstance(node.op, ast.And), []
        for operand in node.values:
            holds, fails = self.test(operand, values)
            self.scope.reaching = holds if is_and else fails
            exits.append(fails if is_and else holds)
        return (self.scope.reaching, merge(exits)) if is_and else (merge(exits), fails)

    def narrow(
        self, subject: ast.expr, classes: Register, holds: Reaching, fails: Reaching
    ) -> None:
        name = dotted_name(subject := getattr(subject, "target", subject))
        if name is None or self.scope.kind == "class":
            return
        if self.scope.receiver and self._receiver(subject):
            return
        found = self.scope.find(name)
        variable = getattr(found[1][0], "variable", None) if found else None
        if self.scope.kind == "module" and variable is None:
            return  # The module's names would lose what it was defined or imported as.
        value = self.value(subject)
        holds[name] = (Assigned(self.unit.pure(ir.Narrow, value, classes, True), variable),)
        fails[name] = (Assigned(self.unit.pure(ir.Narrow, value, classes, False), variable),)

    def _NamedExpr(self, node: ast.NamedExpr) -> Register:
        value, inner = self.value(node.value), self.scope
        while self.scope.kind == "comprehension" and self.scope.parent:
            self.scope = self.scope.parent
        self.store(node.target, value)
        self.scope = inner
        return value

    def _Await(self, node: ast.Await) -> Register:
        return self.value(node.value)  # A coroutine is taken for its result all along.

    def _Yield(self, node: ast.Yield | ast.YieldFrom) -> Register:
        value = self.value(node.value) if node.value else UNKNOWN
        if isinstance(node, ast.YieldFrom):
            value = self.unit.element(value, node.lineno)
        self.returned.append(self.unit.collect([(ANY_KEY, value)]))
        return UNKNOWN

    _YieldFrom = _Yield

    def store(self, target: ast.expr, value: Register) -> None:
        line = target.lineno
        match target:
            case ast.Name(name):
                self.assign(name, value, target)
            case ast.Attribute(owner, name):
                self.scope.reaching.pop(dotted_name(target) or "", None)
                self.set_attribute(owner, name, value, target)
            case ast.Subscript(owner, index):
                where = self.value(index)
                self.unit.special(self.value(owner), "__setitem__", line, where, value)
                if isinstance(index, ast.Slice):
                    self.add(owner, value)
                else:
                    entry = literal_key(index), value
                    self.add(owner, self.unit.collect([entry], is_mapping=True, keys=where))
            case ast.Starred(rest):
                self.store(rest, self.unit.collect([(ANY_KEY, value)]))
            case ast.Tuple(parts) | ast.List(parts):
                indexed = True
                for number, part in enumerate(parts):
                    indexed = indexed and not isinstance(part, ast.Starred)
                    position = str(number) if indexed else ANY_KEY
                    self.store(part, self.unit.element(value, line, position))

    def set_attribute(self, owner: ast.expr, name: str, value: Register, node: ast.expr) -> None:
        if receiver := self._receiver(owner):
            key = self.file.symbols.variable(receiver.cls, name, node)
            self.file.interface.classes[receiver.cls].fields[self.mangled(name)] = key
            self.file.orm.fields[receiver.cls, name].append((self.unit, value))
        if (of := self.value(owner)) > LITERAL:
            self.unit.emit(ir.Assign(of, self.mangled(name), value, node.lineno, False))

    def add(self, container: ast.expr, entries: Register) -> None:
        """Entries go to the place that a container is named by. Its aliases don't see them."""
        while entries > LITERAL:
            match container:
                case ast.Name(name):
                    return self.add_to(name, entries)
                case ast.Attribute(owner, name):
                    of = self.value(owner)
                    self.unit.emit(ir.Assign(of, self.mangled(name), entries, owner.lineno, True))
                    return None
                case ast.Subscript(outer, key) | ast.Call(
                    ast.Attribute(outer, "setdefault" | "get"), [key, *_]
                ):
                    entries = self.unit.collect([(literal_key(key), entries)], is_mapping=True)
                    container = outer
                case _:
                    break
        return None
