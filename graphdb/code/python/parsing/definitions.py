"""Lowers modules, imports, classes and functions, and fills in the file's interface."""

from __future__ import annotations

import ast
import re
from typing import Any

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY, LITERAL, NO_REFERENCE, UNKNOWN, Reference, Register
from graphdb.code.python.parsing.exports import exports
from graphdb.code.python.parsing.names import references
from graphdb.code.python.parsing.scopes import Assigned, File, Scope
from graphdb.code.python.parsing.statements import Statements
from graphdb.code.python.parsing.syntax import (
    FunctionNode,
    dotted_name,
    last_name,
    parameters,
    statements,
)

_PROPERTY = re.compile(r"(?i)\w*property|reify|cached_attribute|lazy_?attr\w*|declared_attr")
_RECORDS = frozenset({"dataclass", "define", "frozen", "mutable", "attrs", "s"})
_CLASS_METHODS = frozenset({"__init_subclass__", "__class_getitem__"})
_ACCESSORS = ("setter", "deleter")
# These leave a function as it is, but for how it is bound.
_MARKERS = frozenset(
    {"abstractmethod", "classmethod", "final", "overload", "override", "property", "staticmethod"}
)


class Definitions(Statements):
    @classmethod
    def lower_module(cls, file: File, tree: ast.Module) -> None:
        script = file.symbols.script
        module = cls(file, Scope("module", script, file.unit(script)))
        module.block(tree.body)
        file.interface.names |= module._publish()
        if "__all__" in file.interface.names:
            file.interface.exports = exports(tree, module.reference)
        while file.waiting:
            file.waiting.popleft()()

    def _publish(self) -> dict[str, tuple[Reference, ...]]:
        """The names that a module or class body leaves behind."""
        names = {}
        for name, definitions in self.scope.reaching.items():
            for found in definitions:
                if isinstance(found, Assigned) and found.variable:
                    self.unit.write((ir.VARIABLE, found.variable.key, ""), found.register)
            if bound := references(definitions):
                names[self.mangled(name)] = bound
        return names

    def _Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.unit.emit(ir.Import(ir.Imported(alias.name), alias.lineno))
            bound = alias.name if alias.asname else alias.name.partition(".")[0]
            self.define(alias.asname or bound, ir.Imported(bound))

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            target = ir.Imported(module, "" if alias.name == "*" else alias.name)
            self.unit.emit(ir.Import(target, alias.lineno))
            if target.name:
                self.define(alias.asname or alias.name, target)
            elif self.scope.kind == "module":
                self._import_star(module)

    def _import_star(self, module: str) -> None:
        stars, reaching = self.file.interface.stars, self.scope.reaching
        stars.append(ir.Star(module, certain=not self.branches))
        for name, definitions in reaching.items():
            variables = [found for found in definitions if isinstance(found, Assigned)]
            static = references(found for found in definitions if found not in variables)
            start = len(stars) - 1
            if len(static) == 1 and isinstance(earlier := static[0], ir.Starred):
                start, static = earlier.start, earlier.otherwise
            reaching[name] = (*variables, ir.Starred(name, start, len(stars), static))

    def _ClassDef(self, node: ast.ClassDef) -> None:
        outer, unit = self.scope, self.unit
        decorators = [self.callee(decorator)[0] for decorator in node.decorator_list]
        key = self.file.symbols.cls(outer.symbol, node)
        info = self.file.interface.classes.setdefault(key, ir.Class())
        self.file.class_lines.setdefault(key, {})[""] = node.lineno
        self.file.class_nodes[key] = node
        unit.enter(key)
        self._class_header(node, key, info)
        self.scope = Scope("class", key, unit, outer)
        self._type_parameters(node)
        self.block(node.body)
        info.members |= self._publish()
        self.scope, self.left = outer, False
        self.file.orm.cls(key, node, self.reference)
        self._record(node, info)
        self._mention_decorators(node)
        unit.enter(outer.symbol)
        self._decorate(node, decorators, key)
        self.define(node.name, ir.Defined(key))

    def _class_header(self, node: ast.ClassDef, key: Key, info: ir.Class) -> None:
        info.type_parameters = [parameter.name for parameter in getattr(node, "type_params", ())]
        earlier, info.bases = info.bases, []
        for base in node.bases:
            reference = self.reference(base)
            if isinstance(reference, ir.Applied):
                for argument in reference.arguments:
                    self.unit.at(base.lineno, ir.Mention, argument)
            else:
                self.callee(base)
            if isinstance(base, ast.Call):  # As in `namedtuple(...)` or `with_metaclass(M, Base)`.
                reference = ir.Dotted(self.reference(base.func), "()")
            if reference not in (*info.bases, ir.Defined(key)):
                info.bases.append(reference)
        info.bases += [base for base in earlier if base not in info.bases]  # If it is redefined.
        for keyword in node.keywords:
            self.value(keyword.value)
            if keyword.arg == "metaclass":
                info.metaclass = self.reference(keyword.value)

    def _record(self, node: ast.ClassDef, info: ir.Class) -> None:
        """Notes the `__init__` that a dataclass or named tuple is given."""
        decorated = any(last_name(decorator) in _RECORDS for decorator in node.decorator_list)
        if decorated or any(last_name(base) == "NamedTuple" for base in node.bases):
            info.members.setdefault("__init__", (ir.Builtin(ir.GENERATED_INIT),))
            info.init_fields = [
                field.target.id
                for field in node.body
                if isinstance(field, ast.AnnAssign) and isinstance(field.target, ast.Name)
                if last_name(field.annotation) not in ("ClassVar", "KW_ONLY")
            ]

    def _type_parameters(self, node: Any) -> None:
        for parameter in getattr(node, "type_params", ()):
            bound = self.annotation(getattr(parameter, "bound", None)) or NO_REFERENCE
            self.scope.type_variables = self.scope.type_variables | {
                parameter.name: ir.TypeVariable(parameter.name, bound)
            }

    def _FunctionDef(self, node: FunctionNode) -> None:
        scope = self.scope
        names = [last_name(decorator) for decorator in node.decorator_list]
        role = next((name for name in names if name in _ACCESSORS), None)
        symbol = self.file.symbols.function(scope.symbol, node, is_accessor=role is not None)
        key = ir.accessor_key(symbol, role) if role else symbol
        decorators = [
            UNKNOWN if name in (*_ACCESSORS, "getter") else self.callee(decorator)[0]
            for name, decorator in zip(names, node.decorator_list, strict=True)
        ]
        binding = _binding(node.name, names) if scope.kind == "class" else "instance"
        decorated = not role and not _MARKERS.issuperset(names)
        if not names:
            if not self.branches and key in self.file.plain:
                self.file.replaced.add(self.file.plain[key])
            self.file.plain[key] = node
        self._function(node, key, symbol, binding, decorated=decorated)
        result = self._decorate(node, decorators, key)
        if decorated:
            self.unit.write((ir.DECORATED, key, ""), result)
            self._register(node, key)
        if scope.kind == "class":
            self.file.class_lines[scope.symbol].setdefault(self.mangled(node.name), node.lineno)
        if not role:
            self.define(node.name, ir.Defined(key))
        elif node.name not in scope.reaching:  # `@Base.name.setter` keeps the base's getter.
            setter = node.decorator_list[names.index(role)]
            self.define(node.name, self.reference(getattr(setter, "value", setter)))

    _AsyncFunctionDef = _FunctionDef

    def _register(self, node: FunctionNode, key: Key) -> None:
        """`@f.register` makes a function one of the cases of `f`, as with `singledispatch`."""
        for decorator in node.decorator_list:
            match getattr(decorator, "func", decorator):
                case ast.Attribute(generic, "register") if dotted_name(generic):
                    of, case = self.value(generic), self.register(ir.Defined(key))
                    self.unit.emit(ir.Assign(of, ir.REGISTERED, case, decorator.lineno, False))

    def _Lambda(self, node: ast.Lambda) -> Register:
        key = ir.member_key(self.scope.symbol, str(self.file.lambdas[self.scope.symbol]), "#")
        self.file.lambdas[self.scope.symbol] += 1
        self._function(node, key, "", "instance", decorated=False)
        return self.register(ir.Defined(key))

    def _decorate(
        self, node: FunctionNode | ast.ClassDef, decorators: list[Register], key: Key
    ) -> Register:
        value = self.register(ir.Defined(key)) if decorators else UNKNOWN
        for decorator, source in zip(decorators[::-1], node.decorator_list[::-1], strict=True):
            if decorator != UNKNOWN:
                name = last_name(source) or "<expression>"
                value = self.unit.emit(ir.Decorate(decorator, name, value, source.lineno))
        return value

    def _mention_decorators(self, node: FunctionNode | ast.ClassDef) -> None:
        """A change to a decorator reaches what it decorates."""
        for decorator in node.decorator_list:
            if last_name(decorator) not in _MARKERS:
                named = self.reference(getattr(decorator, "func", decorator))
                self.unit.at(decorator.lineno, ir.Mention, named)

    def _function(
        self,
        node: FunctionNode | ast.Lambda,
        key: Key,
        symbol: Key,
        binding: str,
        *,
        decorated: bool,
    ) -> None:
        """Does what a definition does when it is run, and puts off the body."""
        given, outer = node.args, self.scope
        positional = [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
        keyword_only = [parameter.arg for parameter in given.kwonlyargs]
        defaults = dict(zip(positional[::-1], given.defaults[::-1], strict=False))
        defaults |= {n: d for n, d in zip(keyword_only, given.kw_defaults, strict=True) if d}
        kept = []
        for name, default in defaults.items():
            if (value := self.value(default)) > LITERAL:
                self.unit.write((ir.PARAMETER, key, name), value)
                self.unit.write((ir.DEFAULT, key, name), value)
                kept.append(name)
        star, double_star = (rest.arg if rest else "" for rest in (given.vararg, given.kwarg))
        self.file.interface.functions[key] = ir.Function(
            symbol,
            binding,
            positional,
            keyword_only,
            star,
            double_star,
            kept,
            decorated,
            tuple(defaults),
        )
        scope = Scope(
            "function", symbol or outer.symbol, self.file.unit(symbol or outer.symbol), outer
        )
        scope.around = outer.snapshot()
        body = type(self)(self.file, scope)
        annotations: dict[str, Reference | None] = {}
        if not isinstance(node, ast.Lambda):
            # The header's names are those of the scope around, but its mentions are the function's.
            header = type(self)(self.file, outer)
            header.unit, variables = scope.unit, outer.type_variables
            header._type_parameters(node)
            header._mention_decorators(node)
            annotations = {p.arg: header.annotation(p.annotation) for p in parameters(given)}
            annotations["return"] = header.annotation(node.returns)
            scope.type_variables, outer.type_variables = outer.type_variables, variables
        self.file.waiting.append(lambda: body._body(node, key, annotations))

    def _body(
        self, node: FunctionNode | ast.Lambda, key: Key, annotations: dict[str, Reference | None]
    ) -> None:
        scope, unit = self.scope, self.unit
        self._parameters(node, key, annotations)
        if isinstance(node, ast.Lambda):
            self.returned.append(self.value(node.body))
        else:
            if self.file.has_nonlocal:
                for inner in statements(node.body, nested=True):
                    if isinstance(inner, ast.Nonlocal):
                        scope.shared.update(inner.names)
            self.block(node.body)
        result = unit.join(self.returned)
        if returns := annotations.get("return"):
            own = scope.receiver and ir.Receiver(scope.receiver.cls, is_class=False)
            if own and _is_self(node):
                result = self.register(own)
            else:
                result = unit.pure(ir.Declared, returns, result)
        if node not in self.file.replaced:
            unit.write((ir.RETURN, key, ""), result)

    def _parameters(
        self, node: FunctionNode | ast.Lambda, key: Key, annotations: dict[str, Reference | None]
    ) -> None:
        scope, given = self.scope, node.args
        every = parameters(given)
        binding = self.file.interface.functions[key].binding
        is_new = getattr(node, "name", "") == "__new__"
        in_class = scope.parent is not None and scope.parent.kind == "class"
        is_method = (
            in_class and not isinstance(node, ast.Lambda) and (binding != "static" or is_new)
        )
        if in_class and isinstance(node, ast.Lambda):
            is_method = bool(every) and every[0].arg == "self"
        if is_method and (given.posonlyargs or given.args):
            scope.receiver = ir.Receiver(scope.cls, is_class=binding == "class" or is_new)
            scope.bind(every.pop(0).arg, scope.receiver)
        for parameter in every:
            annotation = annotations.get(parameter.arg)
            is_rest = parameter in (given.vararg, given.kwarg)
            value = self.unit.emit(ir.Argument(key, parameter.arg, None if is_rest else annotation))
            if is_rest:
                each = self.unit.pure(ir.Declared, annotation, UNKNOWN) if annotation else UNKNOWN
                rest = self.unit.collect([(ANY_KEY, each)], is_mapping=parameter is given.kwarg)
                value = self.unit.join((value, rest))
            scope.bind(parameter.arg, Assigned(value))


def _binding(name: str, decorators: list[str]) -> str:
    if "getter" in decorators or any(map(_PROPERTY.fullmatch, decorators)):
        return "property"
    if name == "__new__" or "staticmethod" in decorators:
        return "static"
    return "class" if name in _CLASS_METHODS or "classmethod" in decorators else "instance"


def _is_self(node: FunctionNode | ast.Lambda) -> bool:
    """Whether a method is declared to return its receiver's type: `Self`, or `(self: T) -> T`."""
    returns = getattr(node, "returns", None)
    if isinstance(returns, ast.Constant):
        return str(returns.value).rpartition(".")[2] == "Self"
    first = parameters(node.args)[:1]
    own = first[0].annotation if first and first[0].arg in ("self", "cls") else None
    names = ("Self", last_name(getattr(own, "slice", own))) if own else ("Self",)
    return isinstance(returns, ast.Name | ast.Attribute) and last_name(returns) in names
