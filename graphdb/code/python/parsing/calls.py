"""Lowers calls, with those that mean more than a call: `super`, `getattr`, `cast`, `append`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from graphdb.code.analysis import HOLE
from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY, LITERAL, UNKNOWN, Register
from graphdb.code.python.parsing.expressions import Expressions
from graphdb.code.python.parsing.syntax import (
    ADDING_METHODS,
    FunctionNode,
    last_name,
    literal_key,
    template,
)
from graphdb.code.sql.orm.verbs import NOTED

_FORMS = frozenset({"__getattribute__", "cast", "getattr", "import_module", "setattr", "super"})
_KEYED_METHODS = frozenset({"get", "pop", "setdefault"})
_SHORTEST_AFFIX = 3  # A shorter one, such as `_`, says too little about what `getattr` finds.
_DEEPEST_NAME = 4


class Calls(Expressions):
    def _Call(self, node: ast.Call) -> Register:
        function = node.func
        name = last_name(function)
        if name in _FORMS and (register := self._form(node)) is not None:
            return register
        callee, receiver = self.callee(function)
        arguments: list[Register] = []
        keywords: list[tuple[str, Register]] = []
        for argument in node.args:
            if isinstance(argument, ast.Starred):
                keywords.append(("*", self.value(argument.value)))
            elif keywords:
                self.value(argument)  # After a `*`, its position is not known.
            else:
                arguments.append(self.value(argument))
        keywords += [(keyword.arg or "**", self.value(keyword.value)) for keyword in node.keywords]
        key, line = ANY_KEY, node.lineno
        if isinstance(function, ast.Attribute):
            line = function.end_lineno or line
            if name in _KEYED_METHODS and node.args:
                key = literal_key(node.args[0])
            if name in ADDING_METHODS:
                self.add(function.value, self._added(name, key, arguments, keywords))
            if receiver == LITERAL and name not in _KEYED_METHODS:
                return LITERAL
        given = tuple(arguments), tuple(keywords)
        register = self.unit.at(
            line, ir.Call, callee, name or "<expression>", receiver, *given, key
        )
        if name in NOTED:
            self.file.orm.call(node, self.unit, register, self.scope.symbol)
        return register

    def callee(self, node: ast.expr) -> tuple[Register, Register | None]:
        """What is called, and what it is an attribute of."""
        if isinstance(node, ast.Name):
            return self.load(node.id, node.lineno, called=True), None
        if isinstance(node, ast.Attribute):
            receiver = self.value(node.value)
            return self.attribute(node, receiver, called=True), receiver
        return self.value(node), None

    def _added(
        self, method: str, key: str, arguments: list[Register], keywords: list[tuple[str, Register]]
    ) -> Register:
        """The entries that a container gains, if the receiver is one."""
        match method, arguments:
            case "update", _:
                named = [(f"'{name}", value) for name, value in keywords if name[0] != "*"]
                return self.unit.join([*arguments, self.unit.collect(named, is_mapping=True)])
            case "setdefault", [_, value]:
                return self.unit.collect([(key, value)], is_mapping=True)
            case "extend", [values]:
                return self.unit.collect([(ANY_KEY, self.unit.element(values, 0))])
            case ("insert", [_, value]) | (_, [value]):
                return self.unit.collect([(ANY_KEY, value)])
        return UNKNOWN

    def _form(self, node: ast.Call) -> Register | None:
        match self.library_name(node.func), node.args:
            case "super", [] if receiver := self.scope.receiver:
                after = self.register(ir.Defined(receiver.cls))
                return self.unit.pure(ir.Super, after, self.register(receiver))
            case "super", [cls, instance]:
                return self.unit.pure(ir.Super, self.callee(cls)[0], self.value(instance))
            case "typing.cast" | "typing_extensions.cast", [annotation, value]:
                return self.unit.pure(ir.Declared, self.annotation(annotation), self.value(value))
            case "getattr" | "object.__getattribute__", [owner, name, *default]:
                found = self._named_attribute(owner, name, is_probe=bool(default))
                return self.unit.join([found, *map(self.value, default)])
            case "importlib.import_module", [ast.Constant(str(module))] if all(
                part.isidentifier() for part in module.split(".")
            ):
                callee = self.callee(node.func)[0]
                self.unit.at(node.lineno, ir.Call, callee, "import_module", None, (), (), ANY_KEY)
                self.unit.emit(ir.Import(ir.Imported(module), node.lineno))
                return self.register(ir.Imported(module))
            case "setattr", [owner, ast.Constant(str(text)), value] if text.isidentifier():
                self.set_attribute(owner, text, self.value(value), node)
                return UNKNOWN
        return None

    def _named_attribute(self, owner: ast.expr, name: ast.expr, *, is_probe: bool) -> Register:
        of = self.value(owner)
        self.value(name)
        if isinstance(name, ast.Name) and (source := self.assigned_once.get(name.id)):
            choices = _choices(source)
        elif isinstance(name, ast.Name) and name.id not in self.assigned_once:
            choices = [name, *self._literals_passed(name)]
        else:
            choices = _choices(name)
        texts = [self._text(choice) for choice in choices]
        found = [
            self.unit.pure(ir.Matching, of, "", "", True)
            if text == HOLE and _is_upper(choice) and self._receiver(owner)
            else self._fitting(owner, of, text, name.lineno)
            for choice, text in zip(choices, texts, strict=True)
        ]
        if is_probe:
            found += [self.unit.probe(of, text) for text in texts if text.isidentifier()]
        return self.unit.join(found)

    def _literals_passed(self, name: ast.Name) -> list[ast.expr]:
        """The strings that a class gives to this parameter of the running method."""
        cls = self.file.class_nodes.get(self.scope.cls)
        for method in cls.body if cls else ():
            is_around = method.lineno <= name.lineno <= (method.end_lineno or 0)
            if cls and is_around and isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef):
                is_own = ir.member_key(self.scope.cls, method.name) == self.scope.symbol
                # Each caller of a method that returns the attribute would get those of the others.
                if is_own and not _returns_attribute(method):
                    return list(_passed(cls, method, name.id))
        return []

    def _Subscript(self, node: ast.Subscript) -> Register:
        """`globals()["do_" + verb]` finds functions as `getattr` does."""
        register = super()._Subscript(node)
        if type(node.value) is not ast.Call or last_name(node.value) != "globals":
            return register
        text, names = self._text(node.slice), self.file.interface.names
        prefix, suffix = text.partition(HOLE)[0], text.rpartition(HOLE)[2]
        if HOLE not in text:
            fitting = [text] if text in names else []
        elif len(prefix + suffix) >= _SHORTEST_AFFIX:
            fitting = [name for name in names if name.startswith(prefix) and name.endswith(suffix)]
        else:
            fitting = []
        return self.unit.join([self.register(ir.Global(name)) for name in fitting])

    def _fitting(self, owner: ast.expr, of: Register, text: str, line: int) -> Register:
        """The attributes whose names fit a template."""
        if of <= LITERAL or not text.replace(HOLE, "_").isidentifier():
            return UNKNOWN
        if HOLE not in text:
            if receiver := self._receiver(owner):
                self.file.interface.classes[receiver.cls].expects.add(text)
            return self.unit.attribute(of, text, line)
        prefix, suffix = text.partition(HOLE)[0], text.rpartition(HOLE)[2]
        if len(prefix + suffix) < _SHORTEST_AFFIX and not (text == HOLE and self._receiver(owner)):
            return UNKNOWN
        return self.unit.pure(ir.Matching, of, prefix, suffix, False)

    def _text(self, node: ast.expr, path: tuple[ast.expr, ...] = ()) -> str:
        """A name's template, seen through locals that were assigned just once, and `lower()`."""
        if node in path or len(path) > _DEEPEST_NAME:  # As in `name = "do_" + name`.
            return HOLE
        path = (*path, node)

        def known(part: ast.expr) -> str | None:
            match part:
                case ast.Name(name) if value := self.assigned_once.get(name):
                    return self._text(value, path)
                case ast.Call(ast.Attribute(text, "lower" | "upper" | "casefold" as method), []):
                    return str(getattr(self._text(text, path), method)())
                case ast.Call(
                    ast.Attribute(text, "replace"), [ast.Constant(str(old)), ast.Constant(str(new))]
                ) if old and len(new) <= len(old):
                    return self._text(text, path).replace(old, new)
            return None

        return template(node, known)


def _passed(cls: ast.ClassDef, method: FunctionNode, parameter: str) -> Iterator[ast.expr]:
    names = [each.arg for each in (*method.args.posonlyargs, *method.args.args)]
    if parameter not in (*names, *(each.arg for each in method.args.kwonlyargs)):
        return
    is_static = "staticmethod" in map(last_name, method.decorator_list)
    for node in ast.walk(cls):
        match node:
            case ast.Call(ast.Attribute(ast.Name("self" | "cls"), called)) if called == method.name:
                given = dict(zip(names[not is_static :], node.args, strict=False))
                given |= {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
                if isinstance(text := given.get(parameter), ast.Constant):
                    yield text


def _returns_attribute(method: FunctionNode) -> bool:
    nodes = list(ast.walk(method))
    holders = {
        last_name(target)
        for node in nodes
        if isinstance(node, ast.Assign) and last_name(node.value) == "getattr"
        for target in node.targets
    }
    results = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return any(
        last_name(result.func if isinstance(result, ast.Call) else result)
        in ({"getattr"} if isinstance(result, ast.Call) else holders)
        for result in results
    )


def _is_upper(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == "upper"


def _choices(node: ast.expr) -> list[ast.expr]:
    """What a conditional expression may be, or the target of a loop over a display."""
    match node:
        case ast.IfExp(_, first, second):
            return [first, second]
        case ast.Starred(ast.Tuple(elements) | ast.List(elements)):
            return elements
    return [node]
