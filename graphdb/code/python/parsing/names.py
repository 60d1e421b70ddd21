"""Lowers the reading and binding of names, and turns annotations into references."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable

from graphdb.code.python import ir
from graphdb.code.python.ir import LITERAL, NO_REFERENCE, UNKNOWN, Reference, Register
from graphdb.code.python.parsing.scopes import Assigned, Carry, Definition, File, Scope
from graphdb.code.python.parsing.syntax import last_name

# `site` and the interactive prompt add some, which must not change what is found.
_BUILTINS = frozenset(name for name in vars(builtins) if name[0] != "_") | {
    *("__import__", "copyright", "credits", "exit", "help", "license", "quit")
}
_MODULE_DATA = frozenset({"__doc__", "__file__", "__name__", "__package__"})
_DEEPEST_REFERENCE = 24


class Names:
    def __init__(self, file: File, scope: Scope) -> None:
        self.file = file
        self.scope = scope
        self.unit = scope.unit

    def load(self, name: str, line: int, *, called: bool = False) -> Register:
        found = self.scope.find(name)
        if found is None:
            if name in _MODULE_DATA:
                return LITERAL
            return self.unit.load(self._unbound(name), line, called=called)
        scope, definitions = found
        if len(definitions) == 1 and scope is self.scope and not scope.shared:
            return self.register(definitions[0], line, called)
        if scope.unit is self.unit:
            registers = [self.register(each, line, called) for each in definitions]
        else:
            registers = [self._captured(scope, each, line, called) for each in definitions]
        if name in scope.shared or (
            scope.unit is not self.unit and Assigned(LITERAL) in definitions
        ):
            registers.append(self.unit.pure(ir.Read, self._local_cell(scope, name)))
        return self.unit.join(registers)

    def register(self, definition: Definition, line: int = 0, called: bool = False) -> Register:
        if isinstance(definition, Assigned):
            if definition.variable is None:
                return definition.register
            key = definition.variable.key
            if line:
                self.unit.at(line, ir.Mention, ir.Variable(key))
            added = self.unit.pure(ir.Read, (ir.ADDED, key, ""))
            return self.unit.join((definition.register, added))
        if isinstance(definition, Carry):
            if definition.cell is None:
                definition.cell = self._local_cell(self.scope, f"@{len(self.unit.operations)}")
            return self.unit.pure(ir.Read, definition.cell)
        return self.unit.load(definition, line, called=called)

    def _captured(self, scope: Scope, definition: Definition, line: int, called: bool) -> Register:
        if isinstance(definition, Carry):
            return UNKNOWN
        if not isinstance(definition, Assigned) or definition.register <= LITERAL:
            return self.register(definition, line, called)
        cell = self._local_cell(scope, str(definition.register))
        scope.unit.write(cell, definition.register)
        return self.unit.pure(ir.Read, cell)

    def _local_cell(self, scope: Scope, name: str) -> ir.Cell:
        return ir.LOCAL, self.file.symbols.script, f"{scope.unit.number} {name}"

    def _unbound(self, name: str) -> Reference:
        interface = self.file.interface
        if self.unit.number == 0:  # The module is still running, so later names don't count.
            otherwise = (ir.Builtin(name),) if name in _BUILTINS else ()
            if interface.stars:
                return ir.Starred(name, 0, len(interface.stars), otherwise)
            return otherwise[0] if otherwise else ir.Global(name)
        if name in _BUILTINS and name not in interface.names:
            if interface.stars:
                return ir.Starred(name, 0, len(interface.stars), (ir.Builtin(name),))
            return ir.Builtin(name)
        return ir.Global(name)

    def assign(
        self, name: str, value: Register, node: ast.AST, alias: Reference | None = None
    ) -> None:
        scope, symbols = self.scope, self.file.symbols
        if name in scope.globals:
            variable = ir.Variable(symbols.variable(symbols.script, name, node))
            self._add_global(name, variable)
            self.unit.pure(ir.Extend, variable, value)
            self.unit.at(getattr(node, "lineno", None), ir.Mention, variable)
        elif name in scope.nonlocals:
            self._add_outside(name, value)
        elif scope.kind in ("module", "class"):
            key = symbols.variable(scope.symbol, name, node)
            scope.bind(name, Assigned(value, ir.Variable(key, alias)))
        else:
            if name in scope.declared:
                value = self.unit.join((value, scope.declared[name]))
            scope.bind(name, Assigned(value))
            for narrowed in [known for known in scope.reaching if "." in known]:
                if narrowed.startswith(f"{name}."):
                    del scope.reaching[narrowed]

    def define(self, name: str, reference: Reference) -> None:
        """Binds a name by `def`, `class` or `import`."""
        if name in self.scope.globals:
            self._add_global(name, reference)
        elif name in self.scope.nonlocals:
            self._add_outside(name, self.register(reference))
        else:
            self.scope.bind(name, reference)

    def add_to(self, name: str, entries: Register) -> None:
        """The container called `name` gains entries."""
        scope, definitions = self.scope.find(name) or (None, ())
        if scope is None or scope.kind == "module":
            self.unit.pure(ir.Extend, self._name_reference(name), entries)
        elif scope.unit is not self.unit:
            self._add_outside(name, entries)
        else:
            variable = next((d.variable for d in definitions if isinstance(d, Assigned)), None)
            scope.reaching[name] = (*definitions, added := Assigned(entries, variable))
            scope.history.append((name, added))

    def _add_global(self, name: str, reference: Reference) -> None:
        names = self.file.interface.names
        names[name] = tuple(dict.fromkeys((*names.get(name, ()), reference)))

    def _add_outside(self, name: str, value: Register) -> None:
        if found := self.scope.find(name):
            self.unit.write(self._local_cell(found[0], name), value)

    def mangled(self, name: str) -> str:
        """A private attribute's name, as Python changes it inside a class."""
        if name.startswith("__") and self.scope.cls and not name.endswith("__"):
            return f"_{self.file.symbols.entities[self.scope.cls].name.lstrip('_')}{name}"
        return name

    def reference(
        self, node: ast.expr, *, is_annotation: bool = False, depth: int = 0
    ) -> Reference:
        """What an expression names, if it is a dotted name or has the form of a type."""
        if depth > _DEEPEST_REFERENCE:
            return NO_REFERENCE

        def inner(part: ast.expr, is_annotation: bool = is_annotation) -> Reference:
            return self.reference(part, is_annotation=is_annotation, depth=depth + 1)

        match node:
            case ast.Name("Self") | ast.Attribute(_, "Self") if is_annotation and self.scope.cls:
                return ir.Receiver(self.scope.cls, is_class=False)
            case ast.Name(name):
                return self._name_reference(name, is_annotation=is_annotation)
            case ast.Attribute(value, name):
                base = inner(value)
                return base if base == NO_REFERENCE else ir.Dotted(base, name)
            case ast.Constant(None):
                return ir.Builtin("None")
            case ast.Constant(str(text)) if is_annotation:
                try:
                    return inner(ast.parse(f"({text}\n)", mode="eval").body)
                except (SyntaxError, ValueError, RecursionError, MemoryError):
                    return NO_REFERENCE
            case ast.Subscript(value, index):
                if last_name(value) == "Literal":
                    return ir.Builtin("str")
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                if last_name(value) == "Annotated":
                    parts = parts[:1]
                return ir.Applied(inner(value), tuple(inner(part, True) for part in parts))
            case ast.Constant(value) if value is Ellipsis:
                return ir.Builtin("Ellipsis")
            case ast.BinOp(left, ast.BitOr(), right) | ast.IfExp(_, left, right):
                return ir.Either((inner(left), inner(right)))
            case ast.List(parts) | ast.Tuple(parts) if depth:
                return ir.Either(tuple(map(inner, parts)))
            case ast.Call(function, [ast.Constant(str(name)), *bounds], keywords):
                if last_name(function) == "TypeVar" and name.isidentifier():
                    bounds += [keyword.value for keyword in keywords if keyword.arg == "bound"]
                    return ir.TypeVariable(name, either(inner(bound, True) for bound in bounds))
                if last_name(function) == "NewType" and bounds:
                    return inner(bounds[0], True)
        return NO_REFERENCE

    def annotation(self, node: ast.expr | None) -> Reference | None:
        """Also notes the symbols that it mentions."""
        if node is None:
            return None
        reference = self.reference(node, is_annotation=True)
        if type(reference) is not ir.Builtin:
            self.unit.at(node.lineno, ir.Mention, reference)
        return reference

    def _name_reference(self, name: str, *, is_annotation: bool = False) -> Reference:
        if variable := self.scope.type_variables.get(name):
            return variable
        found = self.scope.find(name)
        if found is None:
            if is_annotation and name not in _BUILTINS:
                return ir.Global(name)
            return self._unbound(name)
        return either(references(found[1]))

    def library_name(self, node: ast.expr) -> str:
        """`typing.cast` for `t.cast`, and `len` for the builtin. Empty if it is uncertain."""
        reference, tail = self.reference(node), ""
        while isinstance(reference, ir.Dotted):
            tail = f".{reference.name}{tail}"
            reference = reference.base
        if isinstance(reference, ir.Global):
            reference = either(self.file.interface.names.get(reference.name, ()))
        while isinstance(reference, ir.Starred):
            reference = either(reference.otherwise)
        match reference:
            case ir.Imported(module, name):
                return f"{module}.{name}".rstrip(".") + tail
            case ir.Builtin(name):
                return name + tail
        return ""


def references(definitions: Iterable[Definition]) -> tuple[Reference, ...]:
    found = (d.variable if isinstance(d, Assigned) else d for d in definitions)
    return tuple(dict.fromkeys(d for d in found if d is not None and not isinstance(d, Carry)))


def either(options: Iterable[Reference]) -> Reference:
    every = tuple(options)
    return every[0] if len(every) == 1 else ir.Either(every)
