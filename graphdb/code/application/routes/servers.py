"""Routes that are registered on a router: FastAPI, Flask, Express, Go's routers and Ktor."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphdb.code.analysis import HOLE
from graphdb.code.application.routes.files import Expr, File
from graphdb.code.application.routes.matching import ANY
from graphdb.code.application.routes.program import Program
from graphdb.code.application.routes.urls import VERBS, Texts, joined
from graphdb.code.languages.core.walker import words

VERB_CALLS = sorted({case(verb) for verb in VERBS for case in (str.lower, str.title, str.upper)})
_OTHER_CALLS = (
    *("route", "api_route", "add_api_route", "add_url_rule", "add_route", "all", "Any"),
    *("Handle", "HandleFunc", "Method", "MethodFunc"),
)
_FRAMEWORK = re.compile(
    r"(?:fastapi|starlette|flask|quart|sanic|express|fastify|koa-router|@koa/router|hono"
    r"|gin|chi|echo|mux|fiber|httprouter)\b|http(?:\.NewServeMux|\.ServeMux|$)"
    r"|(?:FastAPI|APIRouter|Flask|Blueprint|Express|FastifyInstance)$"
)
_ROUTER_NAME = re.compile(r"(?i)(?:app|router|routes?|server|fastify)$")
_SUBROUTERS = words("APIRouter Blueprint Router")  # These are of no use until they are mounted.
_GROUPS = words("Group Route route PathPrefix Path basePath")
_SAME_ROUTER = words("Subrouter With Use use routes all Methods") | set(VERB_CALLS)
_MOUNTS = ("include_router", "register_blueprint", "mount", "use", "Mount", "StripPrefix")
_KTOR_RECEIVERS = words("Route Routing")
_DEEPEST = 12
_MOST_PREFIXES = 32


class Route(NamedTuple):
    """`handler` is a function. `at` is where it is registered."""

    method: str
    route: str
    handler: Expr
    at: Expr
    is_certain: bool = True


def handler_of(program: Program, expr: Expr) -> Expr | None:
    """The function or class, inside any wrappers such as `login_required(view)`."""
    for _ in range(_DEEPEST):
        if expr.term.op == "call" and expr.name in ("as_view", "bind"):
            expr = expr.receiver
        elif expr.term.op == "call" and (inner := _wrapped(program, expr)):
            return inner
        elif (value := program.value(expr)).term.op == "scope":
            return value
        elif value.term.op != "call" or value == expr:
            break
        else:
            expr = value
    return None


def _wrapped(program: Program, call: Expr) -> Expr | None:
    last = call.argument(-1)
    if last.term.op == "call":
        return _wrapped(program, last) or (
            handler_of(program, last) if last.name == "as_view" else None
        )
    value = program.value(last)
    return value if value.term.op == "scope" and value.scope.kind == "function" else None


def members(cls: Expr) -> Iterator[Expr]:
    """The functions that a class declares."""
    for terms in cls.scope.bindings.values():
        for each in map(cls.at, terms):
            if each.term.op == "scope" and each.scope.kind == "function":
                yield each


def view_methods(view: Expr) -> Iterator[tuple[str, Expr]]:
    """Of a class whose methods are named after HTTP's."""
    return ((each.name.upper(), each) for each in members(view) if each.name.upper() in VERBS)


class Routers:
    """`claimed` are the calls that register a route, and so are no requests."""

    def __init__(self, program: Program) -> None:
        self._program, self._texts = program, Texts(program)
        self.claimed: set[Expr] = set()
        self._known: dict[Expr, list[str]] = {}
        self._mounts: dict[tuple[File, int], list[Expr]] = {}
        for call in program.calls(*_MOUNTS):
            for given in call.args if call.receiver else ():
                made = program.value(given.receiver if given.name == "routes" else given)
                if made.term.op == "call":
                    self._mounts.setdefault((made.file, made.number), []).append(call)
        self._decorated = {
            function.at(number): function
            for function in program.scopes()
            for number in function.scope.decorators
        }

    def routes(self) -> Iterator[Route]:
        for call in self._program.calls(*VERB_CALLS, *_OTHER_CALLS):
            if call.receiver:
                found = list(self._registered(call))
            else:
                found = list(self._ktor(call)) if call.file.path.endswith(".kt") else []
            if found or call in self._decorated:
                self.claimed.add(call)
            yield from found

    def _registered(self, call: Expr) -> Iterator[Route]:
        program, text, path = self._program, self._texts.text, call.file.path
        given = call.argument("endpoint" if call.name == "add_api_route" else "view_func", -1)
        if path.endswith((".kt", ".java", ".swift")):
            return
        handler = self._decorated.get(call) or handler_of(program, given)
        if handler is None or (call.name == "route" and call not in self._decorated):
            return
        is_certain = bool(_FRAMEWORK.match(program.origin(call.receiver)))
        is_router = call in self._decorated or path.endswith(".go") or call.name.startswith("add_")
        if not (is_certain or is_router or _ROUTER_NAME.search(call.receiver.name)):
            return
        methods, route = self._methods(call), text(call.argument("path", "rule", 0))
        if route.upper() in VERBS or (len(call.args) > 2 and self._texts.verb(call.argument(0))):
            methods, route = [self._texts.verb(call.argument(0))], text(call.argument(1))
        elif route.partition(" ")[0] in VERBS:  # Go's "GET /orders"
            methods, route = [route.partition(" ")[0]], route.partition(" ")[2].strip()
        elif any(each.name == "route" for each in program.chain(call.receiver)):
            route = ""
        if not is_certain and route[:1] not in ("", "/", HOLE):
            return
        pairs = [(method, handler) for method in methods]
        if handler.scope.kind == "class":
            pairs = list(view_methods(handler))
        for prefix in self._prefixes(call.receiver, 0):
            for method, function in pairs:
                yield Route(method, joined(prefix, route), function, call, is_certain)

    def _methods(self, call: Expr) -> list[str]:
        if call.name.upper() in VERBS:
            return [call.name.upper()]
        listed = self._texts.items(call.argument("methods"))
        if call.holder.name == "Methods":  # gorilla/mux
            listed = call.holder.holder.args
        default = "GET" if call.file.path.endswith(".py") else ANY
        return [self._texts.verb(each) for each in listed] or [default]

    def _prefixes(self, router: Expr, depth: int) -> list[str]:
        made = self._program.value(router)
        if made not in self._known:
            self._known[made] = [HOLE]  # For one that is mounted on itself.
            found = self._placed(made, depth + 1) if depth < _DEEPEST else ()
            self._known[made] = list(dict.fromkeys(found))[:_MOST_PREFIXES] or [HOLE]
        return self._known[made]

    def _placed(self, made: Expr, depth: int) -> Iterator[str]:
        program, text = self._program, self._texts.text
        if made.term.op == "parameter":
            holder = made.at(made.file.scope_terms[made.term.scope]).holder
            if holder.term.op == "call" and holder.name in _GROUPS:
                yield from self._prefixes(holder, depth)
            for call in program.callers(made.file, made.term.scope):
                yield from self._prefixes(program.passed(made, call), depth)
        elif made.term.op != "call":
            yield "" if made.name == "http" else HOLE
        elif made.receiver and made.name in _GROUPS | _SAME_ROUTER:
            first = made.argument(0)
            own = text(first) if made.name in _GROUPS and first.term.op != "scope" else ""
            yield from (joined(each, own) for each in self._prefixes(made.receiver, depth))
        else:
            own = text(made.argument("prefix", "url_prefix") or made.argument(0).argument("prefix"))
            mounts = self._mounts.get((made.file, made.number), [])
            if not mounts:
                kind = program.origin(made).rpartition(".")[2]
                yield joined(HOLE if kind in _SUBROUTERS else "", own)
            for mount in mounts:
                given = mount.argument("prefix", "url_prefix")
                first = mount.argument(0)
                if not given and len(mount.args) > 1 and first.term.op not in ("call", "scope"):
                    given = first if program.value(first).term.op in ("text", "join") else given
                # Flask's replaces that of the blueprint.
                rest = "" if mount.argument("url_prefix") else own
                for prefix in self._prefixes(mount.receiver, depth):
                    yield joined(prefix, text(given), rest)

    def _ktor(self, call: Expr) -> Iterator[Route]:
        handler = call.argument("{")
        if handler and call.name.upper() in VERBS:
            route = self._texts.text(call.argument("path", 0))
            for prefix in self._ktor_prefixes(call, 0):
                yield Route(call.name.upper(), joined(prefix, route), handler, call)

    def _ktor_prefixes(self, call: Expr, depth: int) -> list[str]:
        """From the `route` blocks around it, and around the calls of its function."""
        file, inner = call.file, ""
        for number in file.enclosing(call.term.scope):
            block = call.at(file.scope_terms.get(number, 0))
            if block.holder.name == "route":
                inner = joined(self._texts.text(block.holder.argument("path", 0)), inner)
            elif block.holder.name == "routing" or block.holder.argument(0).name in _KTOR_RECEIVERS:
                return [inner]
            elif file.scopes[number].receiver in _KTOR_RECEIVERS:
                if block not in self._known and depth < _DEEPEST:
                    self._known[block] = []
                    callers = self._program.callers(file, number)
                    found = [p for each in callers for p in self._ktor_prefixes(each, depth + 1)]
                    self._known[block] = list(dict.fromkeys(found))[:_MOST_PREFIXES]
                return [joined(each, inner) for each in self._known.get(block) or [HOLE]]
        return []
