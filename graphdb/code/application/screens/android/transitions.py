"""The calls that take a user from one screen to another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.application.screens.android.addresses import Addresses
from graphdb.code.application.screens.android.catalogue import Catalogue, Screen
from graphdb.code.application.screens.android.graphs import Graphs
from graphdb.code.application.screens.android.manifests import Entrances
from graphdb.code.application.screens.android.model import Expr
from graphdb.code.application.screens.android.program import Bound, Scope, Type
from graphdb.code.application.screens.builder import Place
from graphdb.code.languages.core.walker import words

_INTENTS = words("Intent setClass setClassName ComponentName setAction setData")
_TRANSACTIONS = words("replace add show showNow")
_NAVIGATIONS = words("navigate createNavigateOnClickListener")
_HOSTS = words("NavHost AnimatedNavHost")
_STARTS = re.compile(r"start|launch|open|intent|navigate|go", re.IGNORECASE)
_SINKS = _INTENTS | _NAVIGATIONS | _HOSTS | {"setGraph", "fromUri"}


def may_navigate(call: Expr) -> bool:
    """A quick test, by which a list's `add` is not a transaction's."""
    if call.name in _TRANSACTIONS:
        return len(call.args) + len(call.types) > 1
    is_direction = call.of is not None and call.of.name.endswith("Directions")
    return call.name in _SINKS or is_direction or bool(call.types and _STARTS.search(call.name))


class Transitions:
    """Routes and links are looked up by `finish`, when all are declared."""

    def __init__(
        self,
        catalogue: Catalogue,
        entrances: Entrances,
        graphs: Graphs,
        routes: Addresses[Screen | Bound],
    ) -> None:
        self._catalogue, self._values = catalogue, catalogue.values
        self._entrances, self._graphs, self._routes = entrances, graphs, routes
        self._pending: list[tuple[Screen, Bound, str]] = []
        self._added: set[tuple[Screen, Screen, Place]] = set()

    def add(self, start: Screen, end: Screen | None, via: str, place: Place) -> None:
        if end and (start, end, place) not in self._added:
            self._added.add((start, end, place))
            self._catalogue.out.navigates(start.entity, end.entity, via, place)

    def _of_kind(self, type_: Type | None, kind: str) -> Screen | None:
        screen = self._catalogue.of.get(type_) if type_ else None
        return screen if screen and screen.entity.values["type"] == kind else None

    def take(self, screen: Screen, call: Expr, scope: Scope) -> None:
        name, place = call.name, Bound(call, scope).place
        for written in call.types:
            type_ = self._catalogue.program.resolve(written, scope.owner)
            if _STARTS.search(name):
                self.add(screen, self._of_kind(type_, "activity"), "intent", place)
            elif name in _TRANSACTIONS:
                self.add(screen, self._of_kind(type_, "fragment"), "fragment", place)
        if name in _INTENTS and not _is_for_later(scope):
            self._intent(screen, call, scope)
        elif name in ("replace", "add") and len(call.args) > 1:
            for each in call.args[:2]:
                self.fragment(screen, Bound(each, scope))
        elif name in ("show", "showNow") and call.of and call.args:
            self.fragment(screen, Bound(call.of, scope))
        elif name in _NAVIGATIONS and (target := call.argument("route", 0) or _first(call)):
            for id_, _ in self._values.resources("id", target, scope):
                self.add(screen, self._graphs.target(screen, id_), "action", place)
            self._pending.append((screen, Bound(target, scope), "route"))
            self._opened(screen, target, scope)
        elif name in _HOSTS and (start := call.argument("startDestination", 1)):
            self._pending.append((screen, Bound(start, scope), "start_destination"))
        elif name in ("setGraph", "inflate"):
            for graph, _ in self._values.resources("navigation", _first(call), scope):
                self.add(screen, self._graphs.start(graph, place.path), "start_destination", place)
        elif name == "fromUri":
            self._opened(screen, _first(call), scope)
        elif call.of and call.of.name.endswith("Directions"):
            self.add(screen, self._graphs.target(screen, name), "action", place)

    def _opened(self, screen: Screen, uri: Expr | None, scope: Scope) -> None:
        if uri:
            self._pending.append((screen, Bound(uri, scope), "deep_link"))

    def _intent(self, screen: Screen, call: Expr, scope: Scope) -> None:
        place, values = Bound(call, scope).place, self._values
        for each, its in values.of(call.args[-1] if call.args else None, scope):
            named = each.of if each.name in ("name", "getName") and each.of else each
            if named.op == "class":
                self.add(
                    screen, self._of_kind(values.class_of(named, its), "activity"), "intent", place
                )
            elif each.op == "text" and len(call.args) == 2:
                type_ = self._catalogue.program.named(each.name, place.path)
                self.add(screen, self._of_kind(type_, "activity"), "intent", place)
        if call.name in ("Intent", "setAction"):
            for action in values.texts(_first(call), scope):
                for end in self._entrances.actions.find(action, place.path):
                    self.add(screen, end, "intent", place)
        if call.name in ("Intent", "setData") and call.args:
            self._opened(screen, call.args[-1], scope)
        written = scope.routine.writes if scope.routine and call.name == "Intent" else {}
        for name, writes in written.items():
            if name.rpartition(".")[2] == "data":  # Kotlin's way to call `setData`.
                for write in writes:
                    self._opened(screen, _first(write), scope)

    def fragment(self, screen: Screen, shown: Bound) -> None:
        for each, scope in self._values.of(*shown):
            type_ = self._values.class_of(each, scope)
            if type_ is None and each.op == "call" and each.name == "newInstance" and each.of:
                type_ = self._values.class_of(each.of, scope)
            if (end := self._of_kind(type_, "fragment")) is not screen:
                self.add(screen, end, "fragment", shown.place)

    def declared(self, call: Expr, route: Expr | None, scope: Scope) -> list[str]:
        """The routes of a destination or a nested graph. That of a type is its name."""
        if not call.types:
            return self._addresses(Bound(route, scope)) if route else []
        type_ = self._catalogue.program.resolve(call.types[0], scope.owner)
        return [f"<{type_.qualified_name if type_ else call.types[0]}>"]

    def _addresses(self, route: Bound) -> list[str]:
        found = self._values.texts(*route)
        for each, scope in self._values.of(*route):
            if type_ := self._values.class_of(each, scope):
                found.append(f"<{type_.qualified_name}>")
            elif each.op != "text" and each.name[:1].isupper():  # Its class was not read.
                whole = f"{each.of.dotted()}." if each.of else ""
                found.append(f"<{whole}{each.name}>")
        return found

    def _ends(self, route: Bound, depth: int = 0) -> Iterator[Screen]:
        for address in self._addresses(route) if depth < 5 else ():
            for each in dict.fromkeys(self._routes.find(address, route.scope.owner.path)):
                yield from [each] if isinstance(each, Screen) else self._ends(each, depth + 1)

    def finish(self) -> None:
        for screen, target, via in self._pending:
            place = target.place
            if via == "deep_link":
                uris = self._values.texts(*target)
                ends = [end for uri in uris for end in self._entrances.links.find(uri, place.path)]
            else:
                ends = list(self._ends(target))
            for end in ends:
                self.add(screen, end, via, place)


def _first(call: Expr) -> Expr | None:
    return call.args[0] if call.args else None


def _is_for_later(scope: Scope) -> bool:
    """An intent for a notification or an alarm takes no one anywhere now."""
    calls = scope.routine.calls if scope.routine else []
    is_pending = any(each.of and each.of.name == "PendingIntent" for each in calls)
    return is_pending and not any(each.name.startswith("startActivit") for each in calls)
