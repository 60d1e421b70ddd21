"""What the names in Swift code stand for, as far as declarations and local variables tell."""

from __future__ import annotations

from functools import cache

from graphdb.code.application.screens.ios.declarations import Declarations, Scope, Value, bare
from graphdb.code.application.screens.ios.notes import GLOBALS, Expr, Member, Type, walk
from graphdb.code.application.view import Application

DEEPEST = 12  # Steps from a name to its meaning.
_TEXTS = ("Text", "String", "NSLocalizedString", "LocalizedStringKey", "Label")


def typed(expr: Expr, written: str) -> Expr:
    """`.name` gets the type that is expected of it."""
    is_implicit = expr.base.text == "." if expr.base else expr.kind == "member"
    return Expr("cast", written, expr.line, expr.at, expr) if is_implicit else expr


class Program(Declarations):
    def __init__(self, application: Application) -> None:
        super().__init__(application)
        self._locals = cache(_locals)

    def local(self, expr: Expr, scope: Scope) -> list[Value] | None:
        """The values that a local variable or a parameter may have. None if it is neither."""
        if expr.kind != "name":
            return None
        found: list[Value] | None = None
        for one in self._locals(scope.member).get(expr.text, ()):
            if one.at <= expr.at and one.kind == "bind":
                found = [Value(one.base, scope)] if one.base else []
            elif one.at <= expr.at and found is not None:
                found += [Value(value, scope) for value in one.parts]
        if not found and expr.text in scope.given:
            return [scope.given[expr.text]]
        for each in scope.member.parameters if found is None else ():
            if each.name == expr.text:
                return [Value(Expr("cast", each.type, expr.line, expr.at), scope)]
        return found

    def target(self, expr: Expr, scope: Scope, depth: int = 0) -> Scope | None:
        """The property that an expression names, or the function that it calls."""
        if expr.kind not in ("name", "member", "call") or depth > DEEPEST:
            return None
        if expr.base:
            written = self.type_of(expr.base, scope, depth + 1)
            owner = written[1] or self._foreign.get(bare(written[0]))
            modifiers = self._foreign.get("View")  # Their code is not that of the view they follow.
            if not owner and expr.kind == expr.base.kind == "call":
                owner = modifiers
            elif owner and modifiers and expr.base.text != "self":
                named = self.members(owner, expr.text)
                owner = modifiers if named and named[0] in modifiers.members else owner
        else:
            is_free = expr.kind == "member" or self.local(expr, scope) is not None
            owner = None if is_free else scope.owner
            if owner and not self.members(owner, expr.text.lstrip("$")):
                return self._global(expr, scope)
        if owner and owner.kind == "protocol" and len(heirs := self.heirs.get(owner, [])) == 1:
            owner = heirs[0]
        for member in self.members(owner, expr.text.lstrip("$")) if owner else ():
            given = _arguments(expr, member, scope)
            is_own = expr.base is not None and expr.base.text == "super" and member is scope.member
            if owner and given is not None and not is_own:
                if owner is scope.owner:  # What its view was made with holds in all its members.
                    given = {k: v for k, v in scope.given.items() if self.members(owner, k)} | given
                if owner.kind == "enum" and expr.base:
                    given["self"] = Value(expr.base, scope)
                return Scope(owner, member, given)
        return None

    def _global(self, expr: Expr, scope: Scope) -> Scope | None:
        owner = self._foreign.get(GLOBALS)
        named = self.members(owner, expr.text) if owner else []
        found = [one for one in named if one.path == scope.path] or [
            one for one in named if not {"private", "fileprivate"} & {*one.marks}
        ]
        given = _arguments(expr, found[0], scope) if len(found) == 1 else None
        return Scope(owner, found[0], given) if owner and given is not None else None

    def type_of(self, expr: Expr, scope: Scope, depth: int = 0) -> tuple[str, Type | None]:
        """As it is written, and its declaration if the application has one."""
        written = ""
        if depth > DEEPEST:
            return "", None
        if expr.kind == "name" and expr.text in ("self", "super"):
            return scope.owner.name, scope.owner
        if expr.kind in ("cast", "string"):
            written = expr.text if expr.kind == "cast" else "String"
        elif expr.kind == "other" and expr.text == "element" and expr.base:
            among = self.type_of(expr.base, scope, depth + 1)[0]
            written = among[1:].rstrip("]?!") if among[:1] == "[" and ":" not in among else ""
        elif expr.kind == "closure" or (expr.kind == "member" and expr.text == "self"):
            inner = [expr.base] if expr.base else self.results(expr.parts, scope)
            return self.type_of(inner[0], scope, depth + 1) if inner else ("", None)
        elif (values := self.local(expr, scope)) is not None:
            return self.type_of(*values[0], depth + 1) if values else ("", None)
        elif expr.text[:1].isupper():
            outer = self.type_of(expr.base, scope, depth + 1)[1] if expr.base else None
            written = f"{outer.name}.{expr.text}" if outer else expr.text
        elif target := self.target(expr, scope, depth):
            return self.held(target, depth + 1)
        return written, self.named(written, scope)

    def held(self, scope: Scope, depth: int = 0) -> tuple[str, Type | None]:
        """The type of a property, or of a function's result."""
        member = scope.member
        if member.kind == "case":
            return scope.owner.name, scope.owner
        if not member.type and member.body and member.kind != "func":
            return self.type_of(member.body[0], scope, depth)
        return member.type, self.named(member.type, scope)

    def case(self, expr: Expr | None, scope: Scope, depth: int = 0) -> str:
        """The case of an enum that an expression is known to be."""
        if expr is None or depth > DEEPEST:
            return ""
        if expr.kind == "cast":
            return self.case(expr.base, scope, depth + 1)
        if values := self.local(expr, scope):
            return self.case(*values[0], depth + 1) if len(values) == 1 else ""
        if typed(expr, "") is not expr:
            return expr.text
        target = self.target(expr, scope)
        return expr.text if target and target.member.kind == "case" else ""

    def branches(self, choice: Expr, scope: Scope) -> list[Expr]:
        """Those that may be taken."""
        if case := self.case(choice.base, scope):
            for branch in choice.parts:
                if not branch.base or any(one.text == case for one in branch.base.parts):
                    return [branch]
        return choice.parts

    def results(self, body: list[Expr], scope: Scope) -> list[Expr]:
        """What a body returns, or else its expressions, as a view builder takes them."""
        returned, plain, waiting = [], [], body[::-1]
        while waiting:
            expr = waiting.pop()
            if expr.kind == "return":
                returned += expr.parts
            elif expr.kind == "choice":
                waiting += [one for way in self.branches(expr, scope) for one in way.parts][::-1]
            elif expr.kind not in ("bind", "assign"):
                plain.append(expr)
        return returned or plain

    def string(self, expr: Expr | None, scope: Scope, depth: int = 0) -> str:
        """A literal, a constant, a raw value, a type's name, or the key of a localized text."""
        if expr is None or depth > DEEPEST:
            return ""
        if expr.kind == "string":
            return expr.text
        if expr.kind == "call" and expr.text in _TEXTS and expr.parts:
            first = expr.parts[0]
            if first.label == "describing" and first.text == "self" and first.base:
                return first.base.text
            return self.string(first, scope, depth + 1)
        if expr.kind == "cast" or (expr.kind == "member" and expr.text == "rawValue"):
            return self.string(expr.base, scope, depth + 1)
        if values := self.local(expr, scope):
            return self.string(*values[0], depth + 1) if len(values) == 1 else ""
        target = self.target(expr, scope)
        if target and target.member.kind != "var" and len(target.member.body) == 1:
            found = self.results(target.member.body, target)
            return self.string(found[0], target, depth + 1) if len(found) == 1 else ""
        return ""


def _locals(member: Member) -> dict[str, list[Expr]]:
    """What binds or assigns each name, in order."""
    found: dict[str, list[Expr]] = {}
    for expr in walk(member.body + member.observers):
        if expr.kind == "bind":
            found.setdefault(expr.text, []).append(expr)
        elif expr.kind == "assign" and expr.base and expr.base.kind == "name":
            found.setdefault(expr.base.text, []).append(expr)
        for one in expr.parts:
            if one.kind == "closure" and one.text:
                element = Expr("other", "element", one.line, one.at, expr.parts[0])
                value = element if expr.text in ("ForEach", "List") else None
                bound = Expr("bind", one.text, one.line, one.at, value)
                found.setdefault(one.text, []).append(bound)
    return {name: sorted(each, key=lambda one: one.at) for name, each in found.items()}


def _arguments(call: Expr, member: Member, scope: Scope) -> dict[str, Value] | None:
    """By parameter. None if the labels are those of another overload."""
    given, waiting = {}, iter(member.parameters)
    for argument in call.parts if member.kind == "func" else ():
        is_trailing = argument.kind == "closure" and not argument.label
        fitting = (
            p for p in waiting if p.label == argument.label or (is_trailing and "->" in p.type)
        )
        if (parameter := next(fitting, None)) is None:
            return None
        given[parameter.name] = Value(typed(argument, parameter.type), scope)
    return given
