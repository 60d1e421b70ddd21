"""The reader of Protocol Buffers: proto2, proto3 and editions."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.api.proto_notes import (
    Declared,
    Extension,
    Import,
    Member,
    Message,
    Method,
    Options,
    ProtoFile,
    Service,
    dotted,
)
from graphdb.code.application.api.proto_syntax import parse_declaration, tokenize
from graphdb.code.application.api.tree import TreeError, decode
from graphdb.code.facts import Facts, Problem

_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]{1,2})|u(\w{4})|U(\w{8})|(.))")
_MOST_PROBLEMS = 5  # One stray brace can spoil all that follows.
_LETTERS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_STREAMING = {(True, True): "bidirectional", (True, False): "client", (False, True): "server"}
_MEMBERS = frozenset(
    {"messageFieldDecl", "mapFieldDecl", "oneofFieldDecl", "extensionFieldDecl"}
    | {"groupDecl", "oneofGroupDecl"}
)


def parse(path: str, context: str, data: bytes) -> Outline:
    try:
        declarations, comments = tokenize(decode(data))
    except TreeError as error:
        return Outline(Facts(problems=[Problem(path, error.line, error.message)]))
    file, problems = ProtoFile(), list[Problem]()
    for tokens in declarations:
        try:
            file.extend(_Reader(comments).read(parse_declaration(tokens)))
        except TreeError as error:
            problems.append(Problem(path, error.line, error.message))
        except RecursionError:
            problems.append(Problem(path, tokens[0].line, "not parsed: it is nested too deeply"))
    file.is_whole = not problems
    return Outline(Facts(problems=problems[:_MOST_PROBLEMS]), msgpack.encode(file))


class _Reader:
    def __init__(self, comments: dict[int, str]) -> None:
        self._comments, self._file = comments, ProtoFile()

    def read(self, tree: Any) -> ProtoFile:
        file = self._file
        for rule, node in _statements(tree):
            if rule == "packageDecl":
                file.package = node.packageName().getText()
            elif rule == "importDecl":
                name = _string(node.importedFileName().stringLiteral())
                file.imports.append(Import(name, node.start.line, bool(node.PUBLIC())))
            elif rule == "serviceDecl":
                methods = [self._method(m) for r, m in _statements(node) if r == "methodDecl"]
                file.services.append(Service(*self._head(node, node.serviceName()), methods))
            else:
                self._definition(rule, node, "")
        return file

    def _head(self, node: Any, name: Any, scope: str = "") -> tuple[str, int, str, Options]:
        line = node.start.line
        return dotted(scope, name.getText()), line, self._comments.get(line, ""), _options(node)

    def _definition(self, rule: str, node: Any, scope: str) -> None:
        if rule == "messageDecl":
            self._message(node, node.messageName(), scope)
        elif rule == "enumDecl":
            values = [v.enumValueName() for r, v in _statements(node) if r == "enumValueDecl"]
            head = self._head(node, node.enumName(), scope)
            self._file.messages.append(Message(*head, values=[each.getText() for each in values]))
        elif rule == "extensionDecl":
            for member in self._members(node, scope):
                self._file.extensions.append(
                    Extension(node.extendedMessage().getText(), scope, member)
                )

    def _message(self, node: Any, name: Any, scope: str) -> None:
        self._file.messages.append(message := Message(*self._head(node, name, scope)))
        for rule, part in _statements(node):
            if rule in _MEMBERS:
                message.members.append(self._member(part, message.name))
            elif rule == "oneofDecl":
                message.oneofs.append(oneof := Declared(*self._head(part, part.oneofName())))
                for member in self._members(part, message.name):
                    member.oneof = oneof.name
                    message.members.append(member)
            else:
                self._definition(rule, part, message.name)

    def _members(self, node: Any, scope: str) -> list[Member]:
        return [self._member(part, scope) for rule, part in _statements(node) if rule in _MEMBERS]

    def _member(self, node: Any, scope: str) -> Member:
        parts = dict(_parts(node))
        if inner := parts.get("fieldDeclWithCardinality"):
            return self._member(inner, scope)
        number = _integer(parts["fieldNumber"].getText())
        if not 0 < number < 2**31:
            raise TreeError(
                node.start.line, "not valid Protocol Buffers: a field number is out of range"
            )
        member = Member(*self._head(node, parts["fieldName"]), "", number)
        if cardinality := parts.get("fieldCardinality"):
            member.cardinality = cardinality.getText()
        if pair := parts.get("mapType"):
            member.key, member.type = pair.mapKeyType().getText(), pair.typeName().getText()
        elif types := [part for rule, part in parts.items() if rule.endswith("TypeName")]:
            member.type = types[0].getText()
        else:  # A group is a message and a field in one.
            self._message(node, parts["fieldName"], scope)
            member.type, member.name = member.name, member.name.lower()
        return member

    def _method(self, node: Any) -> Method:
        ends = node.inputType().messageType(), node.outputType().messageType()
        request, response = (each.methodDeclTypeName().getText() for each in ends)
        streaming = _STREAMING.get((bool(ends[0].STREAM()), bool(ends[1].STREAM())), "")
        return Method(*self._head(node, node.methodName()), request, response, streaming)


def _parts(node: Any) -> list[tuple[str, Any]]:
    """Its children that are no tokens, each with its rule's name."""
    children = [each for each in node.children or () if hasattr(each, "children")]
    return [(each.parser.ruleNames[each.getRuleIndex()], each) for each in children]


def _statements(node: Any) -> list[tuple[str, Any]]:
    return [
        each for rule, part in _parts(node) if rule.endswith("Element") for each in _parts(part)
    ]


def _options(node: Any) -> Options:
    stated = [part for rule, part in _statements(node) if rule == "optionDecl"]
    if compact := dict(_parts(node)).get("compactOptions"):
        stated += compact.compactOption()
    options: Options = {}
    for each in stated:
        *outer, name = re.findall(r"(?<=\()[^)]+|[^().]+", each.optionName().getText())
        held = options
        for step in outer:
            values = held.setdefault(step.lstrip("."), [])
            if not values or not isinstance(values[-1], dict):
                values.append({})
            held = values[-1]
        held.setdefault(name.lstrip("."), []).extend(_values("", each.optionValue()))
    return options


def _values(rule: str, node: Any) -> list[Any]:
    """Several for a list."""
    if rule == "stringLiteral":
        return [_string(node)]
    if rule == "messageTextFormat":
        fields: Options = {}
        for each in node.messageLiteralField():
            (_, name), value = _parts(each)
            fields.setdefault(name.getText(), []).extend(_values(*value))
        return [fields]
    if rule in ("intLiteral", "floatLiteral", "specialFloatLiteral", "identifier"):
        text = node.getText()
        if rule == "intLiteral" and -(2**63) <= (number := _integer(text)) < 2**64:
            return [number]
        with suppress(ValueError):
            return [
                float(text)
                if rule == "floatLiteral"
                else {"true": True, "false": False}.get(text, text)
            ]
        return [text]
    return [value for part in _parts(node) for value in _values(*part)]


def _integer(text: str) -> int:
    digits = text.lstrip("+-").lower()
    base = 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10
    return int(text[:100], base)  # Any that is longer is out of range all the same.


def _string(node: Any) -> str:
    """Adjacent literals are one, and an escape may give part of a character."""
    pieces = [_ESCAPE.sub(_unescaped, each.getText()[1:-1].encode()) for each in node.children]
    return b"".join(pieces).decode(errors="backslashreplace")


def _unescaped(match: re.Match[bytes]) -> bytes:
    octal, byte, short, long, letter = match.groups()
    if letter:
        return bytes([_LETTERS.get(letter[0], letter[0])])
    if octal or byte:
        return bytes([int(octal, 8) & 255 if octal else int(byte, 16)])
    return chr(min(int(short or long, 16), 0x10FFFF)).encode(errors="replace")
