"""The ways from each type's code to controllers and views."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from graphdb.code.application.screens.builder import Place
from graphdb.code.application.screens.ios.catalog import STACKS, Catalog, Target, is_single
from graphdb.code.application.screens.ios.declarations import Scope, Value, bare, nearest
from graphdb.code.application.screens.ios.notes import Expr, Member, Type, unchained, walk
from graphdb.code.application.screens.ios.program import typed
from graphdb.code.application.screens.ios.reach import Reach

# By what each leads there. UIKit's take a controller, and SwiftUI's a closure.
_METHODS = {
    "pushViewController": "push",
    "present": "present",
    "show": "show",
    "showDetailViewController": "show",
    "setViewControllers": "push",
    "addChild": "embed",
    "addChildViewController": "embed",
}
_MODIFIERS = {
    "sheet": "sheet",
    "fullScreenCover": "full_screen_cover",
    "popover": "popover",
    "navigationDestination": "navigation_link",
}
_PROPERTIES = {"rootViewController": "root", "viewControllers": "push"}
_WINDOWS = ("WindowGroup", "Window", "DocumentGroup")
_VERBS = {*_METHODS, *_MODIFIERS, *_PROPERTIES, *STACKS, *_WINDOWS}
_VERBS |= {"NavigationLink", "TabView", "append", "performSegue"}


class Move(NamedTuple):
    target: Target
    via: str
    place: Place


class _Destination(NamedTuple):
    """A `navigationDestination(for:)`."""

    origin: Type
    content: Value


class Moves:
    """`found` are by the type whose code has them. `hosted` are shown from who knows where."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._program = catalog, catalog.program
        self.reach = Reach(catalog, _VERBS)
        self._destinations: dict[Type | str, list[_Destination]] = {}
        self._paths: set[Member] = set()  # Of navigation stacks.
        self._switches: dict[Member, list[Value]] = {}  # What each property presents or selects.
        self.hosted: set[Target] = set()
        reached = {
            one: [v for v in self.reach.of(one) if v.expr.kind in ("call", "assign")]
            for one in self._program.all
        }
        for type_ in self._program.all:
            for expr, scope in self._program.code(type_):
                if expr.parts and (given := catalog.callbacks(expr, scope)):
                    reached[given[0]] += self.reach.within(given[1], scope)
        for origin, values in reached.items():
            for value in values:
                self._note(origin, *value)
        self.found = {
            origin: [move for value in values for move in self.at(origin, *value)]
            for origin, values in reached.items()
        }
        self.segues = {
            origin: [value for value in values if value.expr.text == "performSegue"]
            for origin, values in reached.items()
        }
        # What no link is seen to ask for is still a way on from where it is declared.
        linked = {move.target for moves in self.found.values() for move in moves}
        for origin, (content, scope) in (d for each in self._destinations.values() for d in each):
            place = Place(scope.path, content.line)
            for target in catalog.shown(content, scope):
                if target not in linked:
                    self.found[origin].append(Move(target, "navigation_link", place))

    def _note(self, origin: Type, expr: Expr, scope: Scope) -> None:
        program = self._program
        if view := expr.argument("rootView"):
            self.hosted.update(self._catalog.shown(view, scope))
        if expr.text == "navigationDestination" and (kind := expr.argument("for")):
            if content := expr.argument("", "destination"):
                destination = _Destination(origin, Value(content, scope))
                self._destinations.setdefault(self._kind(kind, scope), []).append(destination)
        elif binding := expr.argument("path", "isPresented", "isActive", "item", "selection"):
            passed = program.local(binding, scope) or [Value(binding, scope)]
            held = program.target(*passed[0])
            if held and expr.text == "NavigationStack":
                self._paths.add(held.member)
            elif held and expr.text in _VERBS:
                self._switches.setdefault(held.member, []).append(Value(expr, scope))

    def _kind(self, expr: Expr, scope: Scope) -> Type | str:
        written, type_ = self._program.type_of(expr, scope)
        return type_ or bare(written)

    def at(self, origin: Type, expr: Expr, scope: Scope) -> Iterator[Move]:
        place = Place(scope.path, expr.line)
        for content, via in self._contents(origin, expr, scope):
            shown, guessed = self._catalog.shown(content, scope), self._catalog.guessed
            for one in shown:
                yield Move(
                    one, via, place._replace(confidence="regex") if one in guessed else place
                )
        for value in self._pushed(expr, scope):
            yield from (Move(one, "navigation_link", place) for one in self._routed(origin, value))
        for target, via in self._switched(expr, scope):
            if target is not origin:
                yield Move(target, via, place)

    def _contents(self, origin: Type, expr: Expr, scope: Scope) -> list[tuple[Expr, str]]:
        name = expr.base.text if expr.kind == "assign" and expr.base else expr.text
        via = (_PROPERTIES if expr.kind == "assign" else _METHODS).get(name)
        if via and name.endswith("iewControllers") and self._is_tabs(origin, expr, scope):
            via = "tab"
        if via:
            return [(one, via) for one in expr.parts[:1] if not one.label]
        if expr.kind != "call":
            return []
        if name in _MODIFIERS and not expr.argument("for"):
            return [(one, _MODIFIERS[name]) for one in expr.closures("", "content", "destination")]
        if name == "NavigationLink" and not expr.argument("value"):
            content = expr.argument("destination") or next(iter(expr.closures("")), None)
            return [(content, "navigation_link")] if content else []
        if name in _WINDOWS:
            return [(one, "root") for one in expr.closures("", "content")]
        if name == "TabView" and not _is_pager(expr, scope):
            return [(one, "tab") for one in expr.closures("", "content")]
        if name in STACKS:
            columns = expr.closures("", "root", "sidebar", "content", "detail")
            return [(one, "embed") for one in columns if _is_one_view(one)]
        if name == "init" and (view := expr.argument("rootView")):
            return [(view, "embed")]
        return []

    def _is_tabs(self, origin: Type, expr: Expr, scope: Scope) -> bool:
        whole = expr.base.base if expr.kind == "assign" and expr.base else expr.base
        written, type_ = self._program.type_of(whole, scope) if whole else ("", origin)
        return "UITabBarController" in (self._program.bases(type_) if type_ else {bare(written)})

    # Navigation by value

    def _pushed(self, expr: Expr, scope: Scope) -> list[Value]:
        if expr.text == "NavigationLink" and (value := expr.argument("value")):
            return [Value(value, scope)]
        if not expr.base or not expr.parts or (expr.kind != "assign" and expr.text != "append"):
            return []
        path = self._program.target(expr.base, scope)
        written = self._program.held(path)[0] if path else ""
        if not path or not (path.member in self._paths or bare(written) == "NavigationPath"):
            return []
        last = expr.parts[0]
        values = last.parts[-1:] if last.kind == "array" else [last]
        return [Value(typed(one, written.strip("[]")), scope) for one in values]

    def _routed(self, origin: Type, value: Value) -> list[Target]:
        """If several stacks take the type, only what they agree on."""
        declared = self._destinations.get(self._kind(*value), [])
        own = [one for one in declared if one.origin is origin]
        choices = [
            self._given(one.content, value)
            for one in own or nearest(declared, origin.path, lambda one: one.origin.path)
        ]
        agreed = (
            [one for one in choices[0] if all(one in each for each in choices)] if choices else []
        )
        # A parameter that may be any of several routes tells nothing of where this link leads.
        is_vague = len(agreed) > 1 and not self._program.case(*value)
        return [] if is_vague and not own and value.scope.member.parameters else agreed

    def _given(self, content: Value, value: Value) -> list[Target]:
        closure, scope = content
        given = {**scope.given, closure.text or "$0": value}
        return self._catalog.shown(closure, scope._replace(given=given))

    def _switched(self, expr: Expr, scope: Scope) -> Iterator[tuple[Target, str]]:
        """What is shown when an assignment sets the state that a sheet or a tab view watches."""
        program = self._program
        held = program.target(expr.base, scope) if expr.kind == "assign" and expr.base else None
        if not held or not expr.parts or expr.parts[0].text in ("false", "nil"):
            return
        value = Value(expr.parts[0], scope)
        for call, where in self._switches.get(held.member, ()):
            for content, via in self._contents(where.owner, call, where):
                if via != "tab":
                    shown = self._given(Value(content, where), value)
                    if len(shown) == 1 or program.case(*value):
                        yield from ((one, via) for one in shown)
                    continue
                wanted = program.case(*value) or value.expr.text
                for tab in program.results(content.parts, where):
                    core, modifiers = unchained(tab)
                    tags = [one.argument("") for one in modifiers if one.text == "tag"]
                    if wanted and any(
                        t and t.text == wanted for t in [*tags, core.argument("value")]
                    ):
                        yield from ((one, via) for one in self._catalog.shown(tab, where))


def _is_one_view(closure: Expr) -> bool:
    return is_single(closure) and unchained(closure.parts[-1])[0].text not in ("Group", "")


def _is_pager(tabs: Expr, scope: Scope) -> bool:
    """With a page style, a `TabView` is a carousel."""
    for one in walk(scope.member.body):
        if one.text == "tabViewStyle" and one.parts and unchained(one)[0] is tabs:
            return one.parts[0].text.lower().startswith("page")
    return False
