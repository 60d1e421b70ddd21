"""The linker of OpenAPI documents: their operations become endpoints."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.application.api.builder import Builder, written
from graphdb.code.application.api.models import Models, name_of
from graphdb.code.application.api.references import Place, References
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, Facts, Key, file_key

_METHODS = frozenset({"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"})
_HOST = re.compile(r"[^/]*//(?:[^/@]*@)?([\w.-]+)")
_BESIDE_METHODS = frozenset(
    {"summary", "description", "servers", "parameters", "additionalOperations"}
)
_LOCATIONS = frozenset({"path", "query", "querystring", "header", "cookie", "formData", "body"})
_ORIGIN = re.compile(r"(?:[^/]*//)?[^/]*")

_Body = tuple[str, Place, Place]  # A status, where it is given, and the body or response.


def link(application: Application) -> dict[str, Facts]:
    builder = Builder()
    references = References(application, builder)
    models = Models(references, builder)
    for schema in references.schemas:
        models.declare(schema)
    models.finish()
    declared: set[tuple[str, str, str]] = set()
    for schema in references.schemas:
        original = references.originals.get(schema.path, schema)
        if original is not schema:
            builder.link("SIMILAR_TO", file_key(schema.path), file_key(original.path), schema)
        api = _Api(schema, references, models, builder)
        for method, route, operation, item in api.operations():
            if (identity := (original.path, method, route)) not in declared:
                declared.add(identity)
                api.declare(method, route, operation, item)
    models.finish()
    return builder.facts


class _Api:
    def __init__(
        self, schema: Place, references: References, models: Models, builder: Builder
    ) -> None:
        self._schema, self._references = schema, references
        self._models, self._builder = models, builder
        self._schemes = references.components(schema, "securitySchemes", "securityDefinitions")

    def operations(self) -> list[tuple[str, str, Place, dict[str, Place]]]:
        """Each with its method and route, and the entries of its path item."""
        found = []
        for route, place in self._references.entries(self._schema.at("paths"), "paths").items():
            if route.startswith("x-"):
                continue
            item = self._references.entries(place, f"the path {route}")
            methods = {key.upper(): item[key] for key in item if key.lower() in _METHODS}
            for key, each in item.items():
                if not (key.upper() in methods or key in _BESIDE_METHODS or key.startswith("x-")):
                    self._builder.problem(each, f"{key!r} in the path {route} is no HTTP method")
            if more := item.get("additionalOperations"):
                methods |= {key.upper(): each for key, each in more.entries()}
            for method, written_at in methods.items():
                operation = self._references.follow(written_at)
                if operation and isinstance(operation.node.value, dict):
                    found.append((method, route, operation, item))
                elif operation:
                    self._builder.problem(operation, f"{method} {route} is not a mapping")
        return found

    def declare(self, method: str, route: str, operation: Place, item: dict[str, Place]) -> None:
        texts = dict.fromkeys(filter(None, map(operation.text, ("summary", "description"))))
        endpoint = self._builder.endpoint(
            self._schema.path,
            method,
            route,
            operation,
            authentication=self._authentication(operation),
            base_paths=self._base_paths(operation, item),
            hosts=self._hosts(operation, item),
            operation_id=operation.text("operationId"),
            docstring="\n\n".join(texts),
        )
        bodies: list[_Body] = []
        for (sent_in, name), (at, parameter) in self._parameters(operation, item).items():
            if sent_in == "body":
                bodies.append(("", at, parameter))
                continue
            # Before OpenAPI 3, a parameter was its own schema.
            schema = next(iter(self._schemas(parameter)), parameter)
            mandatory = sent_in == "path" or parameter.text("required") == "true"
            self._models.field(
                endpoint, name, parameter, schema, mandatory=mandatory, sent_in=sent_in
            )
        if body := self._references.follow(at := operation.at("requestBody")):
            bodies.append(("", at, body))
        self._carries(endpoint, "ACCEPTS", bodies)
        responses = [
            (status, at, response)
            for status, at in self._references.entries(
                operation.at("responses"), "responses"
            ).items()
            if not status.startswith("x-") and (response := self._references.follow(at))
        ]
        self._carries(endpoint, "RETURNS", responses)

    def _list(self, place: Place | None, what: str) -> list[Place]:
        place = place and self._references.follow(place)
        if place and not isinstance(place.node.value, list | None):
            self._builder.problem(place, f"{what} is not a list")
        return place.items() if place else []

    def _parameters(
        self, operation: Place, item: dict[str, Place]
    ) -> dict[tuple[str, str], tuple[Place, Place]]:
        found = {}
        for listed in item.get("parameters"), operation.at("parameters"):
            for at in self._list(listed, "parameters"):
                if parameter := self._references.follow(at):
                    sent_in, name = parameter.text("in"), parameter.text("name")
                    if not (sent_in and name):
                        self._builder.problem(parameter, "a parameter needs `name` and `in`")
                    elif sent_in not in _LOCATIONS:
                        self._builder.problem(parameter, f"a parameter can't be in {sent_in!r}")
                    else:
                        found[sent_in, name] = at, parameter
        return found

    def _schemas(self, holder: Place) -> list[Place]:
        media = [self._references.follow(each) for _, each in holder.at("content").entries()]
        schemas = [
            each.at(key) for each in (holder, *media) if each for key in ("schema", "itemSchema")
        ]
        return [each for each in schemas if not each.is_null]

    def _carries(self, endpoint: Entity, type_: str, bodies: list[_Body]) -> None:
        uses: dict[Key, list[tuple[str, Place, str]]] = {}
        for status, at, body in bodies:
            own = f"{endpoint.name} {status or 'request'}"
            name, seen = own if body.address == at.address else name_of(body), []
            for schema in self._schemas(body):
                if (content := schema.node.plain()) not in seen:  # As JSON and as XML, say.
                    seen.append(content)
                    shape = self._models.shape(schema, name)
                    for model in shape.models:
                        uses.setdefault(model.key, []).append((status, at, shape.data_type))
        for key, sites in uses.items():
            statuses = sorted({status for status, _, _ in sites if status})
            data_type = " | ".join(dict.fromkeys(each for _, _, each in sites))
            for _, at, _ in sites:
                self._builder.link(
                    type_, endpoint.key, key, at, statuses=statuses, data_type=data_type
                )

    def _servers(self, operation: Place, item: dict[str, Place]) -> Iterator[str]:
        levels = operation.at("servers"), item.get("servers"), self._schema.at("servers")
        for server in next(filter(None, (self._list(each, "servers") for each in levels)), []):
            url = server.text("url")
            for name, variable in server.at("variables").entries():
                url = url.replace(f"{{{name}}}", variable.text("default"))
            yield url

    def _hosts(self, operation: Place, item: dict[str, Place]) -> list[str]:
        urls = "//" + self._schema.text("host"), *self._servers(operation, item)
        return list(dict.fromkeys(found[1].lower() for url in urls if (found := _HOST.match(url))))

    def _base_paths(self, operation: Place, item: dict[str, Place]) -> list[str]:
        paths = ["/" + self._schema.text("basePath").lstrip("/")]
        for url in self._servers(operation, item):
            origin = _ORIGIN.match(url)
            is_relative = origin and re.fullmatch(r"(?!localhost$)[\w-]+", origin[0])
            paths.append(f"/{url}" if is_relative else _ORIGIN.sub("", url, count=1))
        return list(dict.fromkeys(filter(None, (path.rstrip("/") for path in paths))))

    def _authentication(self, operation: Place) -> str:
        stated = operation.at("security")
        stated = self._schema.at("security") if stated.is_null else stated
        # What is malformed must not read as open.
        if not isinstance(stated.node.value, list | None) or not all(
            isinstance(each.node.value, dict) for each in stated.items()
        ):
            self._builder.problem(stated, "security is not a list of mappings")
            return "unknown"
        choices = [
            " and ".join(self._scheme(name, scopes) for name, scopes in sorted(each.entries()))
            or "none"
            for each in stated.items()
        ]
        return " or ".join(dict.fromkeys(choices)) or "none"

    def _scheme(self, name: str, scopes: Place) -> str:
        schemes = self._schemes
        if name not in schemes:
            self._builder.problem(scopes, f"the security scheme {name!r} is not defined")
        if name not in schemes or (scheme := self._references.follow(schemes[name])) is None:
            return name
        kind = scheme.text("scheme").lower() or scheme.text("type")
        if kind == "apiKey":
            kind += f" in {scheme.text('in')} {scheme.text('name')}"
        needed = " ".join(written(each.node.plain()) for each in scopes.items())
        return f"{name} ({kind}: {needed})" if needed else f"{name} ({kind})"
