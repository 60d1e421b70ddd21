"""gRPC's servicers and stubs, known by the names that its generators give them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphdb.code.application.routes.files import Expr
from graphdb.code.application.routes.program import Program
from graphdb.code.application.routes.servers import handler_of
from graphdb.code.facts import Entity

_SERVICER = re.compile(
    r"Unimplemented(\w+)Server|I?(\w+?)(?:Servicer|(?:Coroutine)?ImplBase|(?:Async)?Provider|Server)"
)
_STUB = re.compile(
    r"(\w+?)Grpc(?:Kt)?\.new\w*Stub"
    r"|(?:\bNew|\b|_)([^\W_]+?)(?:Blocking(?:V2)?|Future|Coroutine|Async|NIO)?(?:Stub|Client)"
)
_OPTIONS = re.compile(r"(?:\.with\w+)+$")


class Use(NamedTuple):
    endpoints: list[Entity]
    symbol: Entity | None
    path: str
    line: int


def plain(name: str) -> str:
    """The same for `GetOrder`, `getOrder` and `get_order`."""
    return re.sub(r"[\W_]", "", name).lower()


class Services:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._methods: dict[str, dict[str, list[Entity]]] = {}  # By method, then by service.
        for each in program.graph.of_class("Endpoint"):
            if each.values["method"] == "RPC":
                service, _, method = each.values["route"].rpartition("/")
                services = self._methods.setdefault(plain(method), {})
                services.setdefault(re.split("[./]", service)[-1], []).append(each)

    def served(self) -> Iterator[Use]:
        graph = self._program.graph
        for cls in self._program.scopes() if self._methods else ():
            names = [re.split("[._]", base)[-1] for base in cls.scope.bases]
            services = [found[1] or found[2] for n in names if (found := _SERVICER.fullmatch(n))]
            services += [f"I{each}" for each in services]
            if services and (symbol := cls.file.symbol(cls.scope)):
                apart = [graph.entities[k.end] for k in graph.outgoing(symbol.key, "HAS_METHOD")]
                for method in graph.parts(symbol.key) + apart:
                    if method.cls == "Method" and (found_ := self._named(method.name, services)):
                        yield Use(found_, method, graph.paths[method.key], method.values["line"])
        for call in self._program.calls("addService"):
            service = call.argument(0)
            name = service.of.name if service.name == "service" else service.name
            handlers = self._program.value(call.argument(1))
            for label, given in zip(handlers.term.labels, handlers.args, strict=False):
                endpoints = self._named(label, [name, name.removesuffix("Service")])
                if endpoints and (handler := handler_of(self._program, given)):
                    owner = handler.file.symbol(handler.scope) or handler.file.owner(handler.term)
                    yield Use(endpoints, owner, call.file.path, call.term.line)

    def called(self) -> Iterator[Use]:
        for file in self._program.marked if self._methods else ():
            for name, calls in file.calls.items():
                for call in calls if plain(name) in self._methods else ():
                    if endpoints := self._named(name, self._services(call)):
                        yield Use(endpoints, file.owner(call.term), file.path, call.term.line)

    def _services(self, call: Expr) -> list[str]:
        origin = _OPTIONS.sub("", self._program.origin(call.receiver))
        stubs = [found for found in _STUB.finditer(origin) if found.end() == len(origin)]
        services = [found[1] or found[2] for found in stubs]
        made = self._program.value(call.receiver)
        if made.term.op == "call" and "credentials" in self._program.origin(made.argument(1)):
            services.append(made.name)  # Node's `new shop.Orders(address, credentials)`
        return services

    def _named(self, method: str, services: list[str]) -> list[Entity]:
        known = self._methods.get(plain(method), {})
        return next((known[each] for each in services if each in known), [])
