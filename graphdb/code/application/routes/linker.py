"""Links code to the endpoints that it serves or calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from graphdb.code.application.routes.annotations import annotated
from graphdb.code.application.routes.clients import Clients, Request
from graphdb.code.application.routes.django import Patterns
from graphdb.code.application.routes.files import Expr, Frame
from graphdb.code.application.routes.matching import ANY, Match, Routes, domain, host_of, weakest
from graphdb.code.application.routes.program import Program
from graphdb.code.application.routes.rpc import Services, Use, plain
from graphdb.code.application.routes.servers import Route, Routers
from graphdb.code.application.view import Application
from graphdb.code.facts import Confidence, Entity, Facts, Key, Link

_MOST_WRAPPERS = 4
_MOST_CALLS = 5000  # That are followed from one request, through all its wrappers.

_Call = tuple[Request, Expr, list[Match]]  # With the call that completes it.


def link(application: Application) -> dict[str, Facts]:
    return _Linker(application).link()


class _Linker:
    def __init__(self, application: Application) -> None:
        self._application, self._graph = application, application.graph
        self._program, self._routes = Program(application), Routes(self._graph)
        self._facts: dict[str, Facts] = {}
        self._served: set[Key] = set()
        self._understood: set[Expr] = set()  # Calls whose requests are known.

    def link(self) -> dict[str, Facts]:
        program = self._program
        routers, services, declared = Routers(program), Services(program), [*annotated(program)]
        routes = [*routers.routes(), *Patterns(program).routes()]
        self._serve(routes + [each for each in declared if isinstance(each, Route)])
        self._use("SERVES", services.served())
        self._serve_by_name()

        clients = Clients(program)
        calls = [self._matched(each, each.at) for each in declared if isinstance(each, Request)]
        for site in clients.sites():
            calls += self._followed(site, clients.requests, routers.claimed)
        understood = routers.claimed | self._understood
        for site in clients.guesses():
            calls += self._followed(site, clients.guessed, understood)
        self._call(calls)
        self._use("CALLS_ENDPOINT", services.called())
        return self._facts

    def _link(
        self, type_: str, symbol: Entity, match: Match, path: str, line: int, /, **values: Any
    ) -> None:
        key, confidence = match.endpoint.key, match.confidence
        made = Link(type_, symbol.key, key, [line], "ast", confidence, values)
        made.source = "derived" if confidence == "derived" else "ast"
        self._facts.setdefault(path, Facts()).links.append(made)
        if type_ == "SERVES":
            self._served.add(key)

    def _use(self, type_: str, uses: Iterable[Use]) -> None:
        for endpoints, symbol, path, line in uses:
            for match in self._routes.nearest([Match(e, "compiler") for e in endpoints], path):
                if not symbol:
                    continue
                self._link(type_, symbol, match, path, line)
                bindings = self._graph.incoming(match.endpoint.key, "REFERENCES")
                for each in bindings if type_ == "SERVES" else ():
                    bound = self._graph.entities[each.start]
                    if bound.cls == "Endpoint":
                        self._link(type_, symbol, match._replace(endpoint=bound), path, line)

    # Serving

    def _serve(self, routes: list[Route]) -> None:
        """A guess, or a handler of every method, gets only the endpoints that no other has."""
        found: dict[Key, list[tuple[tuple[bool, bool], Route, Match]]] = {}
        for route in routes:
            for match in self._routes.served(route.method, route.route, route.at.file.path):
                rank = match.confidence == "regex", route.method == ANY
                rated = match if route.is_certain else match._replace(confidence="regex")
                found.setdefault(match.endpoint.key, []).append((rank, route, rated))
        for rivals in found.values():
            best = min(rank for rank, _, _ in rivals)
            for rank, route, match in rivals:
                if rank == best:
                    self._handle(route.handler, route.at, match)

    def _handle(self, handler: Expr, at: Expr, match: Match) -> None:
        file, scope, graph = handler.file, handler.scope, self._graph
        if own := file.symbol(scope):
            self._link("SERVES", own, match, at.file.path, at.term.line)
            is_inherited = file.path.endswith((".java", ".kt"))  # As Spring's annotations are.
            for link in graph.incoming(own.key, "OVERRIDES") if is_inherited else ():
                heir = graph.entities[link.start]
                self._link("SERVES", heir, match, graph.paths[heir.key], heir.values["line"])
        elif around := file.owner(handler.term):
            span = {"line": scope.line, "end_line": scope.end_line}
            self._link("SERVES", around, match, at.file.path, at.term.line, **span)

    def _serve_by_name(self) -> None:
        """An `operationId` names the handler, unless that may as well be a client's function."""
        graph = self._graph
        waiting = [e for e in graph.of_class("Endpoint") if e.key not in self._served]
        waiting = [each for each in waiting if each.values.get("operation_id")]
        named: dict[str, list[Entity]] = {}
        for each in graph.of_class("Function", "Method") if waiting else ():
            named.setdefault(plain(each.name), []).append(each)
        for endpoint in waiting:
            module, _, name = endpoint.values["operation_id"].rpartition(".")
            found = [
                each
                for each in named.get(plain(name), ())
                if f".{each.qualified_name}".endswith(f".{module}.{each.name}")
                or (not module and _is_server(graph.paths[each.key], each))
            ]
            if len(found) == 1:
                path, line = graph.paths[found[0].key], found[0].values["line"]
                self._link("SERVES", found[0], Match(endpoint, "regex"), path, line)

    # Calling

    def _matched(self, request: Request, call: Expr) -> _Call:
        return request, call, self._routes.requested(request.method, request.url, call.file.path)

    def _followed(
        self, site: Expr, read: Callable[[Expr], list[Request]], skipped: set[Expr]
    ) -> Iterator[_Call]:
        """A request that its function's parameters decide is made by that function's callers."""
        waiting, program = [site], self._program
        for at in waiting:
            frames = at.frames
            call = Expr(frames[-1].caller, frames[-1].call) if frames else site
            if call in skipped:
                continue
            program.wanted.clear()
            found = [self._matched(each, call) for each in read(at)]
            wanted = {each.term.scope for each in program.wanted if each.file is call.file}
            is_told = any(request.method and request.url.strip("\0/") for request, _, _ in found)
            if is_told:
                self._understood.add(call)
            scope = next((n for n in call.file.enclosing(call.term.scope) if n in wanted), None)
            if scope is None or all(matches for _, _, matches in found):
                yield from found
            elif len(frames) < _MOST_WRAPPERS and len(waiting) < _MOST_CALLS:
                for caller in program.callers(call.file, scope):
                    frame = Frame(call.file, scope, caller.file, caller.number)
                    waiting.append(site._replace(frames=(*frames, frame)))

    def _call(self, calls: list[_Call]) -> None:
        own = self._own_hosts(calls)
        for request, call, matches in calls:
            function = request.function
            symbol = call.file.symbol(function.scope) if function else call.file.owner(call.term)
            for match in matches:
                if symbol and (not match.host or match.host in own):
                    trust: Confidence = "compiler" if request.is_certain else "regex"
                    found = match._replace(confidence=weakest(match.confidence, trust))
                    self._link("CALLS_ENDPOINT", symbol, found, call.file.path, call.term.line)

    def _own_hosts(self, calls: list[_Call]) -> set[str]:
        """Where the schema names none: a host named after the repository, or one that fits it."""
        fitting: dict[str, set[Key]] = {}
        others: dict[str, set[str]] = {}
        for request, _, matches in calls:
            if matches:
                fitting.setdefault(matches[0].host, set()).add(matches[0].endpoint.key)
            else:
                others.setdefault(host_of(request.url), set()).add(request.url)
        name = plain(self._application.name)
        return {
            host
            for host, keys in fitting.items()
            if len(keys) > max(1, len(others.get(host, ())))
            or plain(domain(host).partition(".")[0]) in (name, "example")
        }


def _is_server(path: str, function: Entity) -> bool:
    words = f"{path} {function.qualified_name}".lower()
    is_other = any(each in words for each in ("test", "client", "mock", ".swift", "android"))
    return not is_other and any(
        each in words for each in ("server", "handler", "controller", "view", "resource", "backend")
    )
