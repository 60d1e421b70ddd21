"""What an expression may stand for: followed through names, branches, and the app's own calls."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from graphdb.code.analysis import HOLE
from graphdb.code.application.screens.android.lowering import bare
from graphdb.code.application.screens.android.model import TRAILING, Expr, Property
from graphdb.code.application.screens.android.program import Bound, Program, Routine, Scope, Type
from graphdb.code.languages.core.walker import words

_STEPS = 500  # For one question. It ends cycles too.
_DEEPEST = 40
_MOST_TEXTS = 16
_GIVE_RECEIVER = words("apply also takeIf takeUnless toString trim toUri")
_GIVE_RESULT = words("lazy remember rememberSaveable run let with")
_COLLECTIONS = words("listOf arrayOf setOf mutableListOf listOfNotNull persistentListOf")
_GIVE_ARGUMENT = words("requireNotNull checkNotNull requireNonNull rememberUpdatedState")


def bind(parameters: list[Property], call: Expr, scope: Scope) -> dict[str, Bound]:
    found = {}
    for place, each in enumerate(call.args if call.op == "call" else ()):
        formal = parameters[-1:] if each.label == TRAILING else parameters[place : place + 1]
        if each.label not in ("", TRAILING):
            found[each.label] = Bound(each, scope)
        elif formal:
            found[formal[0].name] = Bound(each, scope)
    return found


def results(body: Expr) -> list[Expr]:
    """What a function returns. A `return` in an anonymous class is not its own."""
    own = body.walk(skip=lambda each: each.op == "lambda")
    return [each.of for each in own if each.op == "return" and each.of]


class Values:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._steps = self._depth = 0

    def _enter(self) -> bool:
        self._steps = self._steps + 1 if self._depth else 0
        self._depth += 1
        return self._steps < _STEPS and self._depth < _DEEPEST

    def of(self, expr: Expr | None, scope: Scope) -> list[Bound]:
        """The expressions that it comes down to, which is itself if nothing more is known."""
        if expr is None:
            return []
        try:
            steps = self._step(expr, scope) if self._enter() else []
            return [end for each in steps for end in self.of(*each)] or [Bound(expr, scope)]
        finally:
            self._depth -= 1

    def _step(self, expr: Expr, scope: Scope) -> list[Bound]:
        last = expr.args[-1] if expr.args else None
        inner: list[Expr | None] = []
        match expr.op:
            case "name":
                return self._variable(expr, scope)[1]
            case "cast" | "return":
                inner = [expr.of]
            case "element":
                return [one for each in self.of(expr.of, scope) for one in self._elements(*each)]
            case "choice":
                inner = [*expr.args]
            case "block":
                inner = [last]
            case "call" if expr.name in _GIVE_RECEIVER:
                inner = [expr.of]
            case "call" if expr.name in _GIVE_ARGUMENT:
                inner = [*expr.args[:1]]
            case "call" if expr.name in _GIVE_RESULT and last and last.op == "lambda":
                inner = [*last.args[-1:]]
            case "call" if called := self.callee(expr, scope):
                assert called.routine
                return [Bound(each, called) for each in results(called.routine.declared.body)]
        return [Bound(each, scope) for each in inner if each]

    def _elements(self, whole: Expr, scope: Scope) -> list[Bound]:
        if whole.op == "call" and whole.name in _COLLECTIONS:
            return [Bound(each, scope) for each in whole.args]
        is_enum = whole.name in ("entries", "values")
        enum = self.class_of(whole.of, scope) if is_enum and whole.of else None
        entries = (
            [each for each in enum.inner if enum in self.program.lineage(each)] if enum else []
        )
        return [Bound(Expr("name", e.declared.line, e.declared.name), Scope(e)) for e in entries]

    def _member(self, whole: Expr, name: str, scope: Scope) -> tuple[list[Bound], list[Bound]]:
        """Of each object that `whole` may be, or else of its type."""
        ends = [(self.class_of(*each), each) for each in self.of(whole, scope)]
        known = [(type_, each) for type_, each in ends if type_]
        if not known and (type_ := self.type_of(whole, scope)):
            known = [(type_, Bound(Expr("other", whole.line), scope))]
        declared, given = list[Bound](), list[Bound]()
        for type_, made in known:
            holders = ((each, name) for each in self.program.lineage(type_))
            its, values = self._property(holders, type_)
            passed = bind(type_.declared.parameters, *made).get(name)
            declared += its
            given += [passed] if passed else values
        return declared, given

    def _variable(self, expr: Expr, scope: Scope) -> tuple[list[Bound], list[Bound]]:
        """Its declared type, as a cast, if it has one; and what it is given."""
        name, routine = expr.name, scope.routine
        if expr.of is not None:
            return self._member(expr.of, name, scope)
        writes = [w for w in routine.writes.get(name, ()) if w.line <= expr.line] if routine else []
        # In `val a = a`, the second is another.
        lets = [w for w in writes if w.op == "let" and not (w.of and expr in w.of.walk())]
        if lets:
            later = [v for each in writes[writes.index(lets[-1]) :] for v in each.args]
            given = [Bound(each, scope) for each in (lets[-1].of, *later) if each]
            return _typed(lets[-1].types[0], scope), given
        for each in routine.declared.parameters if routine else ():
            if each.name == name:
                passed = [scope.arguments[name]] if name in scope.arguments else []
                default = [Bound(each.value, Scope(scope.owner))] if each.value else []
                return _typed(each.type, scope), passed or default
        if name in scope.arguments:
            return [], [scope.arguments[name]]
        return self._property(self.program.holders(name, scope), scope.this)

    def _property(
        self, holders: Iterator[tuple[Type, str]], this: Type | None
    ) -> tuple[list[Bound], list[Bound]]:
        for holder, name in holders:
            if held := holder.properties.get(name):
                scope = Scope(holder, None, self.construction(holder, this), this)
                if name in scope.arguments:
                    return _typed(held.type, scope), [scope.arguments[name]]
                given = [Bound(held.value, scope)] if held.value else []
                given += [Bound(v, r.scope(this)) for v, r in holder.assignments.get(name, ())]
                return _typed(held.type, scope), given
        return [], []

    def construction(self, base: Type, this: Type | None) -> dict[str, Bound]:
        """The arguments that the class `this` passes up to the constructor of an ancestor."""
        scope = Scope(this) if this else None
        for each in self.program.lineage(this)[1:] if this else ():
            assert scope
            for call in scope.owner.declared.bases:
                if (
                    self.program.resolve(call.name, scope.owner) is each
                    and each.declared.parameters
                ):
                    scope = Scope(each, None, bind(each.declared.parameters, call, scope))
                    break
            if each is base:
                return dict(scope.arguments) if scope.owner is base else {}
        return {}

    def class_of(self, expr: Expr, scope: Scope) -> Type | None:
        """The class that it names, or whose constructor it calls."""
        name = expr.name if expr.op in ("class", "cast") else expr.dotted()
        if expr.op == "call" and expr.name[:1].isupper():
            name = f"{expr.of.dotted()}.{expr.name}" if expr.of else expr.name
        return self.program.resolve(name, scope.owner) if name else None

    def type_of(self, expr: Expr, scope: Scope) -> Type | None:
        """The repository's class of which it is an instance, or which it names."""
        try:
            return self._type_of(expr, scope) if self._enter() else None
        finally:
            self._depth -= 1

    def _type_of(self, expr: Expr, scope: Scope) -> Type | None:
        if expr.op == "name" and expr.name == "this":
            return scope.this or scope.owner
        if (named := self.class_of(expr, scope)) or expr.op == "cast":
            return named
        if expr.op == "name":
            declared, given = self._variable(expr, scope)
            steps = declared or given
        elif expr.op == "call" and ("iewModel" in expr.name or expr.name in ("get", "inject")):
            classes = [each.name for each in expr.args if each.op == "class"]
            steps = _typed(next(iter([*expr.types, *classes]), ""), scope)
        elif expr.op == "call" and (called := self.callee(expr, scope)) and called.routine:
            steps = _typed(called.routine.declared.type, called) or self._step(expr, scope)
        else:
            steps = self._step(expr, scope)
        return next(filter(None, (self.type_of(*each) for each in steps)), None)

    def callee(self, call: Expr, scope: Scope) -> Scope | None:
        """The scope of the app's own function that is called or referred to."""
        program, this, name = self.program, None, call.name
        if name not in program.function_names and name not in scope.owner.unit.imports:
            return None
        found: list[Routine] = []
        if call.of is None:
            this = scope.this
            found = _first(each.members.get(own) for each, own in program.holders(name, scope))
        elif this := self.type_of(call.of, scope):
            found = _first(each.members.get(name) for each in program.lineage(this))
        if call.of is not None and not found:
            members = (each.members.get(own, ()) for each, own in program.holders(name, scope))
            found, this = _first([r for r in each if r.declared.receiver] for each in members), None
        if not found:
            return None
        routine = min(found, key=lambda each: _misfit(each, call, scope))
        this = this if this and routine.owner in program.lineage(this) else None
        return Scope(routine.owner, routine, bind(routine.declared.parameters, call, scope), this)

    def texts(self, expr: Expr | None, scope: Scope) -> list[str]:
        """The strings that it may be, with a `HOLE` for each part that is not known."""
        try:
            ends = self.of(expr, scope) if self._enter() else []
            found = dict.fromkeys(text for each in ends for text in self._texts(*each))
            return list(found)[:_MOST_TEXTS] or [HOLE]
        finally:
            self._depth -= 1

    def _texts(self, expr: Expr, scope: Scope) -> list[str]:
        if expr.op == "text":
            return [expr.name.replace(HOLE, "")]
        if expr.op == "join":
            choices = product(*(self.texts(each, scope) for each in expr.args))
            return ["".join(each)[:2000] for each in islice(choices, _MOST_TEXTS)]
        if expr.op == "call" and expr.name in ("replace", "format", "plus") and expr.of:
            tail = HOLE if expr.name == "plus" else ""
            return [each.replace("%s", HOLE) + tail for each in self.texts(expr.of, scope)]
        if expr.op == "call" and expr.name == "parse" and expr.args:
            return self.texts(expr.args[0], scope)
        is_entry = expr.op == "name" and expr.name == "name" and expr.of is not None
        named = [self.class_of(*each) for each in self.of(expr.of, scope)] if is_entry else []
        return [each.name for each in named if each] or [HOLE]

    def resources(self, kind: str, expr: Expr | None, scope: Scope) -> list[tuple[str, str]]:
        """The name of each `R.kind.name` that it may be, with the package of that `R`."""
        found = []
        for each, its in self.of(expr, scope):
            first, dot, rest = each.dotted().partition(".")
            *package, name = (its.owner.unit.imports.get(first, first) + dot + rest).split(".")
            if package[-2:] == ["R", kind]:
                found.append((name, ".".join(package[:-2])))
        return found


def _typed(type_: str, scope: Scope) -> list[Bound]:
    return [Bound(Expr("cast", 0, bare(type_)), scope)] if type_ else []


def _first(choices: Iterator[list[Routine] | None]) -> list[Routine]:
    return next(filter(None, choices), [])


def _misfit(routine: Routine, call: Expr, scope: Scope) -> tuple[bool, bool, bool]:
    """To choose among overloads, of which one often calls another."""
    formals = routine.declared.parameters
    labels = {each.label for each in call.args} - {"", TRAILING}
    needed = sum(each.value is None for each in formals)
    fits = needed <= len(call.args) <= len(formals)
    return not labels <= {each.name for each in formals}, not fits, routine is scope.routine
