"""Follows each screen's code, with the callbacks that it is given, to where it navigates."""

from __future__ import annotations

import re

from graphdb.code.analysis import HOLE
from graphdb.code.application.screens.android.addresses import Addresses
from graphdb.code.application.screens.android.catalogue import DESTINATIONS, Catalogue, Screen
from graphdb.code.application.screens.android.graphs import Graphs
from graphdb.code.application.screens.android.manifests import Entrances
from graphdb.code.application.screens.android.model import Expr
from graphdb.code.application.screens.android.program import Bound, Routine, Scope, Type
from graphdb.code.application.screens.android.transitions import Transitions, may_navigate
from graphdb.code.application.screens.android.values import bind, results

_STEPS = 50_000  # From one screen.
_DEEPEST = 150
_DELEGATE = re.compile("Adapter|ViewHolder|Listener")  # Its code runs for the screen that makes it.
_PAGES = ("createFragment", "getItem")


class Navigation:
    def __init__(self, catalogue: Catalogue, entrances: Entrances, graphs: Graphs) -> None:
        self._catalogue, self._entrances = catalogue, entrances
        self._values, self._program = catalogue.values, catalogue.program
        self._routes = Addresses[Screen | Bound]()  # A nested graph stands for its start.
        self._transitions = Transitions(catalogue, entrances, graphs, self._routes)
        self._held = {  # The names of the properties that are lambdas.
            held.name
            for each in self._program.types
            for held in each.declared.properties
            if held.value and held.value.op == "lambda"
        }
        self._leading = self._leading_names()
        self._entered: set[Routine] = set()
        self._seen: set[object] = set()
        self._steps = 0
        self.given: dict[Screen, Scope] = {}  # The first call of each composable screen.

    def _leading_names(self) -> set[str]:
        """Of the functions and classes that may navigate. No other is worth entering."""
        callers: dict[str, set[str]] = {}
        for each in self._program.routines:
            owners = [one.name for one in each.owner.enclosing() if self._is_delegate(one)]
            for call in each.calls:
                name = "navigate" if may_navigate(call) else call.name
                callers.setdefault(name, set()).update([each.declared.name, *owners])
        composables = [each for each in self._catalogue.screens if each.routines]
        shown = [one.declared.name for each in composables for one in each.routines]
        pagers = [t.name for t in self._program.types if t.members.keys() & _PAGES]
        waiting = ["navigate", "navigation", *DESTINATIONS, *shown, *pagers, *self._held]
        found = set(waiting)
        while waiting:
            more = callers.get(waiting.pop(), set()) - found
            found |= more
            waiting += more
        return found

    def _is_delegate(self, type_: Type) -> bool:
        return any(map(_DELEGATE.search, type_.names))

    def link(self) -> None:
        catalogue = self._catalogue
        for screen in catalogue.screens:
            if screen.type:
                self._begin()
                self._instance(screen.type, {}, screen, 0)
        # What no activity leads to. Callers come first, as they have the callbacks.
        routines = [each for each in self._program.routines if not each.declared.is_preview]
        called = {call.name for each in routines for call in each.calls}
        for each in sorted(routines, key=lambda it: it.declared.name in called):
            declared = each.declared
            is_builder = declared.receiver == "NavGraphBuilder" or declared.is_composable
            if is_builder and declared.name in self._leading and each not in self._entered:
                self._begin()
                if shown := catalogue.of.get(each):
                    self.given.setdefault(shown, each.scope())
                self._enter(each.scope(), shown, 0)
        self._transitions.finish()

    def _begin(self) -> None:
        self._steps = 0
        self._seen.clear()

    def _instance(self, type_: Type, given: dict[str, Bound], screen: Screen, depth: int) -> None:
        """All its own code, and the callbacks of the framework that it inherits."""
        if (type_, screen) in self._seen:
            return
        self._seen.add((type_, screen))
        for each in self._program.lineage(type_):
            for routine in each.routines:
                name, scope = routine.declared.name, Scope(each, routine, given, type_)
                if not routine.declared.static and (each is type_ or re.match("on[A-Z]|$", name)):
                    self._enter(scope, screen, depth)
                if name in _PAGES:
                    for page in results(routine.declared.body):
                        self._transitions.fragment(screen, Bound(page, scope))
            for held in each.declared.properties:
                if held.value and not held.static and each is type_:
                    self._visit(held.value, Scope(each, None, given, type_), screen, depth)
        for inner in type_.inner:
            if inner not in self._catalogue.of:
                self._instance(inner, {}, screen, depth + 1)

    def _enter(self, scope: Scope, screen: Screen | None, depth: int) -> None:
        assert scope.routine
        given = (end.expr for each in scope.arguments.values() for end in self._values.of(*each))
        key = screen, scope.routine, *given
        if key not in self._seen and not scope.routine.declared.is_preview:
            self._seen.add(key)
            self._entered.add(scope.routine)
            self._visit(scope.routine.declared.body, scope, screen, depth + 1)

    def _visit(self, expr: Expr, scope: Scope, screen: Screen | None, depth: int) -> None:
        self._steps += 1
        if self._steps > _STEPS or depth > _DEEPEST:
            return
        parts = expr.parts()
        if expr.op in ("name", "call") and expr.of and expr.name in self._held:
            self._held_callback(expr, scope, screen, depth)
        if expr.op in ("name", "call") and expr.of is None and expr.name in scope.arguments:
            # A callback runs for the screen that uses it, wherever it was written.
            if (key := (screen, scope, expr.name)) not in self._seen:
                self._seen.add(key)
                if self._is_callback(scope.arguments[expr.name].expr):
                    self._visit(*scope.arguments[expr.name], screen, depth + 1)
        elif expr.op == "call" and expr in self._catalogue.of:
            screen = self._catalogue.of[expr]
            self._declare(expr, scope, screen)
        elif expr.op in ("call", "reference"):
            parts = self._call(expr, scope, screen, depth)
        elif expr.op == "let" and expr.of and expr.of.op in ("lambda", "reference"):
            parts = ()  # Until it is used.
        elif expr.op == "name" and expr.of is None and scope.routine:
            self._local_callback(expr, scope, screen, depth)
        for each in parts:
            self._visit(each, scope, screen, depth + 1)

    def _local_callback(self, expr: Expr, scope: Scope, screen: Screen | None, depth: int) -> None:
        assert scope.routine
        for each in scope.routine.writes.get(expr.name, ()):
            value, key = each.of if each.op == "let" else None, (screen, scope, each)
            if value and value.op in ("lambda", "reference") and key not in self._seen:
                self._seen.add(key)
                self._visit(value, scope, screen, depth + 1)

    def _held_callback(self, expr: Expr, scope: Scope, screen: Screen | None, depth: int) -> None:
        for each in self._values.of(Expr("name", expr.line, expr.name, expr.of), scope):
            if each.expr.op == "lambda" and (screen, each.expr) not in self._seen:
                self._seen.add((screen, each.expr))
                self._visit(*each, screen, depth + 1)

    def _is_callback(self, expr: Expr) -> bool:
        is_named = expr.op == "name" and (expr.of is None or expr.name in self._held)
        return is_named or expr.op in ("lambda", "reference")

    def _call(
        self, call: Expr, scope: Scope, screen: Screen | None, depth: int
    ) -> tuple[Expr, ...]:
        """The parts of the call that are left to visit."""
        if call.name == "navigation":
            start = call.argument("startDestination", 0)
            for route in self._transitions.declared(call, call.argument("route", 1), scope):
                if start:
                    self._routes.declare(route, scope.owner.path, Bound(start, scope))
        if screen:
            self._transitions.take(screen, call, scope)
        if call.of is None and scope.routine:
            self._local_callback(call, scope, screen, depth)
        if call.name not in self._leading and call.name not in scope.owner.unit.imports:
            return call.parts()
        called = self._values.callee(call, scope)
        if called and called.routine and called.routine.declared.name in self._leading:
            shown = self._catalogue.of.get(called.routine)
            if screen and shown and shown is not screen:
                self._transitions.add(screen, shown, "content", Bound(call, scope).place)
            if shown:
                self.given.setdefault(shown, called)
            self._enter(called, shown or screen, depth)
            deferred = [e.expr for e in called.arguments.values() if self._is_callback(e.expr)]
            return tuple(each for each in call.parts() if each not in deferred)
        made = self._values.class_of(call, scope) if call.op == "call" else None
        if screen and made and made not in self._catalogue.of and self._is_delegate(made):
            self._instance(made, bind(made.declared.parameters, call, scope), screen, depth + 1)
        return call.parts()

    def _declare(self, call: Expr, scope: Scope, screen: Screen) -> None:
        for route in self._transitions.declared(call, call.argument("route", 0), scope):
            self._routes.declare(route, scope.owner.path, screen)
        for links, its in self._values.of(call.argument("deepLinks"), scope):
            for each in links.walk():
                pattern = None
                if each.op == "set" and each.of and each.of.name == "uriPattern" and each.args:
                    pattern = each.args[0]
                elif each.op == "call" and each.name in ("navDeepLink", "setUriPattern"):
                    pattern = each.argument("basePath", 0)
                for uri in self._values.texts(pattern, its):
                    if uri.strip(HOLE):
                        place = its.owner.place(each.line)
                        self._entrances.deep_link(screen, uri.replace(HOLE, "{}"), place)
