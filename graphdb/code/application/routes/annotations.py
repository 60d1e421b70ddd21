"""Routes that are declared by annotations: Spring, JAX-RS and NestJS; Retrofit and Feign."""

from __future__ import annotations

from collections.abc import Iterator

from graphdb.code.analysis import HOLE
from graphdb.code.application.routes.clients import Request
from graphdb.code.application.routes.files import Expr
from graphdb.code.application.routes.matching import ANY
from graphdb.code.application.routes.program import Program
from graphdb.code.application.routes.servers import Route, members
from graphdb.code.application.routes.urls import VERBS, Texts, joined, resolved

_PREFIXES = ("RequestMapping", "HttpExchange", "Path", "Controller")
_CLIENTS = ("FeignClient", "RegisterRestClient")


def annotated(program: Program) -> Iterator[Route | Request]:
    texts, bases = Texts(program), _base_urls(program)
    for cls in program.scopes():
        if cls.scope.kind != "class" or cls.file.path.endswith(".py"):
            continue
        outer = _annotations(cls)
        is_nest = "Controller" in outer and not cls.file.path.endswith((".kt", ".java"))
        given = next(
            (outer[n] for n in _PREFIXES if n in outer and (n != "Controller" or is_nest)), None
        )
        prefixes = _paths(texts, given)
        client = next((outer[name] for name in _CLIENTS if name in outer), None)
        for function in members(cls):
            own = _annotations(function)
            for name, at in own.items():
                if name == "HTTP" or (name in VERBS and at.args):
                    method = name if name in VERBS else texts.verb(at.argument("method"))
                    for base in bases.get(cls.name, [HOLE]):
                        url = resolved(base, _paths(texts, at)[0])
                        yield Request(method, url, at, function)
                    continue
                paths = _paths(texts, own.get("Path") if name in VERBS else at)
                routes = [joined("/", prefix, path) for prefix in prefixes for path in paths]
                for method in _methods(texts, at, is_nest):
                    for route in routes:
                        if client or name.endswith("Exchange"):
                            parts = [
                                texts.text(client.argument(p)) for p in ("url", "path") if client
                            ]
                            base = joined(HOLE, *(p for p in parts if "${" not in p))
                            yield Request(method, joined(base, route), at, function)
                        else:
                            yield Route(method, route, function, at)


def _annotations(declared: Expr) -> dict[str, Expr]:
    return {each.name: each for each in map(declared.at, declared.scope.decorators)}


def _paths(texts: Texts, annotation: Expr | None) -> list[str]:
    given = texts.items(annotation.argument("path", "value", "url", 0)) if annotation else []
    return [texts.text(each) for each in given] or [""]


def _methods(texts: Texts, annotation: Expr, is_nest: bool) -> list[str]:
    name = annotation.name
    if name == "RequestMapping":
        return [*map(texts.verb, texts.items(annotation.argument("method")))] or [ANY]
    verb = name.removesuffix("Mapping").removesuffix("Exchange")
    is_route = verb != name or is_nest or name in VERBS
    return [verb.upper()] if is_route and verb.upper() in VERBS else []


def _base_urls(program: Program) -> dict[str, list[str]]:
    """By the name of the interface that Retrofit is asked to create."""
    found: dict[str, list[str]] = {}
    for call in program.calls("create"):
        named = call.argument(0)
        while named.term.op == "member" and named.name in ("class", "java"):
            named = named.of
        for each in program.chain(call.receiver) if named else ():
            if each.name == "baseUrl":
                found.setdefault(named.name, []).append(Texts(program).text(each.argument(0)))
    return found
