"""Lowers calls, with those that mean more than a call: `super`, `getattr`, `cast`, `append`."""

from __future__ import annotations

import ast

from graphdb.code.analysis import HOLE
from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY, LITERAL, UNKNOWN, Register
from graphdb.code.python.parsing.expressions import Expressions
from graphdb.code.python.parsing.syntax import ADDING_METHODS, last_name, literal_key, template
from graphdb.code.sql.orm.verbs import NOTED

_FORMS = frozenset({"cast", "getattr", "setattr", "super"})
_KEYED_METHODS = frozenset({"get", "pop", "setdefault"})
_SHORTEST_AFFIX = 3  # A shorter one, such as `_`, says too little about what `getattr` finds.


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
            case "getattr", [owner, name, *default]:
                found = self._named_attribute(owner, name)
                return self.unit.join([found, *map(self.value, default)])
            case "setattr", [owner, ast.Constant(str(text)), value] if text.isidentifier():
                self.set_attribute(owner, text, self.value(value), node)
                return UNKNOWN
        return None

    def _named_attribute(self, owner: ast.expr, name: ast.expr) -> Register:
        of = self.value(owner)
        self.value(name)
        text = template(name, self._known_text)
        if not text.replace(HOLE, "_").isidentifier():
            return UNKNOWN
        if HOLE not in text:
            if receiver := self._receiver(owner):
                self.file.interface.classes[receiver.cls].expects.add(text)
            return self.unit.attribute(of, text, name.lineno) if of > LITERAL else UNKNOWN
        prefix, suffix = text.partition(HOLE)[0], text.rpartition(HOLE)[2]
        if len(prefix + suffix) < _SHORTEST_AFFIX:
            return UNKNOWN
        return self.unit.pure(ir.Matching, of, prefix, suffix)

    def _known_text(self, node: ast.expr) -> str | None:
        """The template of a local that was assigned just once, as in `name = "do_" + verb`."""
        if isinstance(node, ast.Name) and (value := self.assigned_once.get(node.id)):
            return template(value)
        return None
