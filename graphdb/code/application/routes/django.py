"""Django's `urlpatterns`, with the routers of its REST framework."""

from __future__ import annotations

from collections.abc import Iterator

from graphdb.code.application.routes.files import Expr
from graphdb.code.application.routes.matching import ANY
from graphdb.code.application.routes.program import Program
from graphdb.code.application.routes.servers import Route, handler_of, members, view_methods
from graphdb.code.application.routes.urls import VERBS, Texts, joined

_ACTIONS = {
    "list": ("GET", ""),
    "create": ("POST", ""),
    "retrieve": ("GET", "{pk}"),
    "update": ("PUT", "{pk}"),
    "partial_update": ("PATCH", "{pk}"),
    "destroy": ("DELETE", "{pk}"),
}
_INHERITED = {"ModelViewSet": tuple(_ACTIONS), "ReadOnlyModelViewSet": ("list", "retrieve")}
_DEEPEST = 12
_MOST_PREFIXES = 32


class Patterns:
    def __init__(self, program: Program) -> None:
        self._program, self._texts = program, Texts(program)
        self._registered: dict[Expr, list[Expr]] = {}
        for call in program.calls("register"):
            if call.file.path.endswith(".py") and len(call.args) > 1:
                self._registered.setdefault(program.value(call.receiver), []).append(call)
        self._prefixes: dict[Expr, set[str]] = {}

    def routes(self) -> list[Route]:
        """A list that another includes is served only under that one's prefix."""
        lists = [
            Expr(file, terms[-1])
            for file in self._program.marked
            if (terms := file.scopes[0].bindings.get("urlpatterns"))
        ]
        included: set[Expr] = set()
        found = {each: list(self._patterns(each, "", included, 0)) for each in lists}
        return [route for each in lists if each not in included for route in found[each]]

    def _patterns(
        self, expr: Expr, prefix: str, included: set[Expr], depth: int
    ) -> Iterator[Route]:
        value = self._program.value(expr)
        seen = self._prefixes.setdefault(value, set())
        if depth > _DEEPEST or prefix in seen or len(seen) > _MOST_PREFIXES:
            return
        seen.add(prefix)
        inner, term = value.args, value.term
        if term.op == "member" and term.name == "urls":
            for call in self._registered.get(self._program.value(value.of), ()):
                yield from self._view_set(call, prefix)
        elif term.op in ("text", "import"):
            file = self._program.module(value.file, term.name)
            terms = file.scopes[0].bindings.get("urlpatterns") if file else None
            inner = [Expr(file, terms[-1])] if file and terms else []
            included.update(inner)
        elif term.op == "call" and value.name in ("path", "re_path", "url"):
            prefix += self._route(value.argument("route", 0))
            view = value.argument("view", 1)
            inner = [view] if view.name in ("include", "urls") else []
            yield from () if inner else self._view(view, prefix, value)
        elif term.op == "call" and value.name == "include":
            first = self._program.value(value.argument(0))
            is_pair = first.term.op == "group" and first.argument(1).term.op == "text"
            inner = [first.argument(0) if is_pair else first]
        for each in inner:
            yield from self._patterns(each, prefix, included, depth + 1)

    def _route(self, expr: Expr) -> str:
        route = self._texts.text(expr).removeprefix("^").removesuffix("$")
        return route.replace("/?", "/").replace("\\.", ".").replace("\\-", "-")

    def _view(self, view: Expr, route: str, at: Expr) -> Iterator[Route]:
        handler = handler_of(self._program, view)
        if handler and handler.scope.kind == "class":
            own = dict(view_methods(handler))
            for method, function in own.items() or [(ANY, handler)]:
                yield Route(method, route, function, at)
        elif handler:
            for method in self._allowed(handler) or [ANY]:
                yield Route(method, route, handler, at)

    def _allowed(self, function: Expr) -> list[str]:
        for each in map(function.at, function.scope.decorators):
            if each.name in ("api_view", "require_http_methods"):
                return [*map(self._texts.verb, self._texts.items(each.argument(0)))] or ["GET"]
            if each.name.removeprefix("require_") in VERBS:
                return [each.name.removeprefix("require_")]
        return []

    def _view_set(self, call: Expr, prefix: str) -> Iterator[Route]:
        cls = handler_of(self._program, call.argument("viewset", 1))
        if cls is None:
            return
        base = joined(prefix, self._route(call.argument("prefix", 0)))
        inherited = [_INHERITED.get(each.rpartition(".")[2], ()) for each in cls.scope.bases]
        actions = {name: cls for names in inherited for name in names}
        actions |= {each.name: each for each in members(cls)}
        for name, handler in actions.items():
            if name in _ACTIONS:
                yield Route(_ACTIONS[name][0], joined(base, _ACTIONS[name][1]), handler, call)
            for each in map(handler.at, handler.scope.decorators):
                if each.name == "action":
                    key = "{pk}" if each.argument("detail").name == "True" else ""
                    last = self._texts.text(each.argument("url_path")) or name
                    methods = self._texts.items(each.argument("methods"))
                    for method in [*map(self._texts.verb, methods)] or ["GET"]:
                        yield Route(method, joined(base, key, last), handler, call)
