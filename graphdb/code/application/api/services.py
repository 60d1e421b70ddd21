"""The linker of `.proto` files: messages become data models, and methods endpoints."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from graphdb.code.application.api.builder import Builder, given, written
from graphdb.code.application.api.proto_names import Definition, Line, Names
from graphdb.code.application.api.proto_notes import (
    Member,
    Message,
    Method,
    Options,
    ProtoFile,
    Service,
    dotted,
    option,
)
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, Facts, Key, external_key

_SCALAR = re.compile(r"double|float|bool|string|bytes|([us]?int|s?fixed)(32|64)")
_VARIABLE = re.compile(r"\{([\w.]+)(?:=([^{}]*))?\}")
_VERBS = ("get", "put", "post", "delete", "patch")
_LISTS = ("in", "not_in", "fields")


def link(application: Application) -> dict[str, Facts]:
    builder = Builder()
    _Linker(Names(application, builder), builder).link()
    return builder.facts


class _Linker:
    def __init__(self, names: Names, builder: Builder) -> None:
        self._names, self._builder = names, builder
        self._models: dict[tuple[str, str], Entity] = {}  # By path and full name.

    def link(self) -> None:
        files = self._names.files.items()
        messages = [found for path, file in files for found in self._declare(path, file)]
        for path, full_name, message in messages:
            for member in message.members:
                self._field(self._models[path, full_name], member, path, full_name)
        for path, file in files:
            for each in file.extensions:
                scope, at = dotted(file.package, each.scope), Line(path, each.member.line)
                if extended := self._names.resolve(each.extended, scope, at):
                    name = f"[{dotted(scope, each.member.name)}]"
                    self._field(self._models[extended[:2]], each.member, path, scope, name)
            for service in file.services:
                for method in service.methods:
                    self._method(path, file.package, service, method)

    def _declare(self, path: str, file: ProtoFile) -> Iterator[Definition]:
        for message in file.messages:
            full_name, at = dotted(file.package, message.name), Line(path, message.line)
            if (path, full_name) in self._models:
                self._builder.problem(at, f"{full_name} is declared twice")
                continue
            outer, _, name = full_name.rpartition(".")
            model = self._builder.model(name, full_name, at, self._models.get((path, outer)))
            model.values["data_type"] = "message" if message.values is None else "enum"
            model.values |= given({"validation": _rules_of(message), "docstring": message.comment})
            self._models[path, full_name] = model
            yield Definition(path, full_name, message)

    def _type(self, name: str, scope: str, at: Line) -> tuple[str, Key, Definition | None]:
        """Its full name, and the key of its model, which is "" for a scalar."""
        if _SCALAR.fullmatch(name):
            return name, "", None
        if found := self._names.resolve(name, scope, at):
            return found.full_name, self._models[found[:2]].key, found
        return name.lstrip("."), external_key(name.lstrip(".")), None

    def _field(
        self,
        whole: Entity,
        member: Member,
        path: str,
        scope: str,
        name: str = "",
        sent_in: str = "",
    ) -> None:
        at, options = Line(path, member.line), member.options
        type_, key, found = self._type(member.type, scope, at)
        rules = _rules(options, "buf.validate.field", "validate.rules")
        rules += [f"field_behavior={each}" for each in option(options, "google.api.field_behavior")]
        rules += [f"oneof={member.oneof}"] if member.oneof else []
        mandatory = (
            sent_in == "path"
            or member.cardinality == "required"
            or "LEGACY_REQUIRED" in option(options, "features", "field_presence")
            or any(re.fullmatch(r"(\w+\.)?required=true|field_behavior=REQUIRED", r) for r in rules)
        )
        prefix = "values." if member.key else "items." if member.cardinality == "repeated" else ""
        if found and found.message.values is not None:
            rules.append(f"{prefix}enum={written(found.message.values)}")
        field = self._builder.field(
            whole,
            name or member.name,
            at,
            data_type=_data_type(member, type_),
            format=" ".join(map(written, option(options, "google.api.field_info", "format"))),
            mandatory=mandatory,
            validation=rules,
            field_number=member.number,
            docstring=member.comment,
            sent_in=sent_in,
        )
        for default in option(options, "default"):
            field.values["initial_value"] = written(default)
        if key:
            self._builder.link("REFERENCES", field.key, key, at)

    def _method(self, path: str, package: str, service: Service, method: Method) -> None:
        at, full_name = Line(path, method.line), dotted(package, service.name)
        scopes = " ".join(map(written, option(service.options, "google.api.oauth_scopes")))
        values = {
            "authentication": f"oauth2: {scopes.replace(',', ' ')}" if scopes else "unknown",
            "operation_id": method.name,
            "streaming": method.streaming,
            "docstring": method.comment,
        }
        rpc = self._builder.endpoint(path, "RPC", f"/{full_name}/{method.name}", at, **values)
        self._carries(rpc, "ACCEPTS", method.request, package, at)
        self._carries(rpc, "RETURNS", method.response, package, at)
        rules = option(method.options, "google.api.http")
        for rule in rules + option(method.options, "google.api.http", "additional_bindings"):
            verb, template = _binding(rule)
            if not template.startswith("/"):
                self._builder.problem(
                    at, f"an HTTP binding of {method.name} has no method and path"
                )
                continue
            route = _VARIABLE.sub(_expanded, template)
            endpoint = self._builder.endpoint(path, verb, route, at, **values)
            self._builder.link("REFERENCES", endpoint.key, rpc.key, at)
            body, answer = _text(rule, "body"), _text(rule, "response_body")
            if body:
                self._carries(endpoint, "ACCEPTS", method.request, package, at, body)
            self._carries(endpoint, "RETURNS", method.response, package, at, answer or "*")
            if request := self._names.resolve(method.request, package, at):
                self._parameters(endpoint, request, template, body)

    def _carries(
        self, endpoint: Entity, type_: str, name: str, scope: str, at: Line, part: str = "*"
    ) -> None:
        """The whole message, or the one field of it that `part` names."""
        data_type, key, found = self._type(name, scope, at)
        if part != "*":
            if not found or not (held := self._member(found, part)):
                return
            owner, member = held
            name, key, _ = self._type(member.type, owner.full_name, Line(owner.path, member.line))
            data_type = _data_type(member, name)
        if key:
            self._builder.link(type_, endpoint.key, key, at, data_type=data_type)

    def _parameters(self, endpoint: Entity, request: Definition, template: str, body: str) -> None:
        """What is in neither the path nor the body is in the query."""
        sent = {match[1]: "path" for match in _VARIABLE.finditer(template)}
        for member in request.message.members if body != "*" else ():
            if member.name != body:
                sent.setdefault(member.name, "query")
        for name, sent_in in sent.items():
            if held := self._member(request, name):
                owner, member = held
                self._field(endpoint, member, owner.path, owner.full_name, name, sent_in)

    def _member(self, owner: Definition, name: str) -> tuple[Definition, Member] | None:
        first, _, rest = name.partition(".")
        for member in owner.message.members:
            if member.name == first:
                if not rest:
                    return owner, member
                inner = self._type(member.type, owner.full_name, Line(owner.path, member.line))[2]
                return inner and self._member(inner, rest)
        return None


def _data_type(member: Member, type_: str) -> str:
    if member.key:
        return f"map<{member.key}, {type_}>"
    return f"array<{type_}>" if member.cardinality == "repeated" else type_


def _text(options: Any, *names: str) -> str:
    return next(map(written, option(options, *names)), "")


def _binding(rule: Any) -> tuple[str, str]:
    for verb in _VERBS:
        if template := _text(rule, verb):
            return verb.upper(), template
    kind = _text(rule, "custom", "kind").upper()
    return kind, kind and _text(rule, "custom", "path")


def _expanded(variable: re.Match[str]) -> str:
    """`{name=shelves/*/books/*}` is the route `shelves/{shelves}/books/{name}`."""
    name, steps = variable[1], (variable[2] or "*").split("/")
    open_ = [n for n, step in enumerate(steps) if step in ("*", "**")]
    for n in open_:
        label = name if n == open_[-1] or not n else steps[n - 1].strip("{}")
        steps[n] = f"{{{label}}}" if steps[n] == "*" else f"{{{label}=**}}"
    return "/".join(steps)


def _rules_of(message: Message) -> list[str]:
    if message.values is not None:
        return [f"enum={written(message.values)}"]
    rules = _rules(message.options, "buf.validate.message")
    for oneof in message.oneofs:
        required = option(oneof.options, "buf.validate.oneof", "required")
        if True in required + option(oneof.options, "validate.required"):
            rules.append(f"oneof.required={oneof.name}")
    return rules


def _rules(options: Options, *names: str) -> list[str]:
    return [rule for name in names for each in option(options, name) for rule in _flat("", each)]


def _flat(name: str, value: Any) -> Iterator[str]:
    if not isinstance(value, dict):
        yield f"{name}={written(value)}"
    elif name.rpartition(".")[2] == "cel":
        yield f"{name}={_text(value, 'expression')}"
    else:
        for key, values in value.items():
            if key in _LISTS and not any(isinstance(each, dict) for each in values):
                yield f"{dotted(name, key)}={written(values)}"
            else:
                for each in values:
                    yield from _flat(dotted(name, key), each)
