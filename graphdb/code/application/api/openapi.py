"""The reader of OpenAPI documents, and of the files that they refer to. Its notes are the tree."""

from __future__ import annotations

import re

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.api.tree import Node, TreeError, decode, parse_json, parse_yaml
from graphdb.code.facts import Facts, Omission, Problem

_SECTIONS = frozenset({"info", "paths", "components", "definitions", "webhooks"})
_AT_THE_TOP = re.compile(r"""^["']?(openapi|swagger)["']?\s*:|\A\s*\{""", re.MULTILINE)


def parse(path: str, context: str, data: bytes) -> Outline:
    text, problems, repeats = decode(data), list[Problem](), list[Node]()
    try:
        documents = _documents(path, text, repeats)
    except TreeError as error:
        # A template that only mentions OpenAPI is none of our business.
        if context or path.lower().endswith(".json") or _AT_THE_TOP.search(text):
            problems.append(Problem(path, error.line, error.message))
        return Outline(Facts(problems=problems))
    for key in repeats:
        problems.append(Omission(path, key.line, f"the key {key.value!r} hides an earlier one"))
    if context:
        first = documents[0] if documents else Node(1, None)
        return Outline(Facts(problems=problems), msgpack.encode(first))
    found = [(each, version) for each in documents if (version := _version(each))]
    if not found:
        return Outline(Facts())
    (document, version), *others = found
    if not re.match(r"[23](\.|$)", str(version.value)):
        message = f"OpenAPI {version.value} is not read, only 2 and 3"
        return Outline(Facts(problems=[Problem(path, version.line, message)]))
    for _, other in others:
        problems.append(Omission(path, other.line, "only a file's first OpenAPI document is read"))
    return Outline(Facts(problems=problems), msgpack.encode(document))


def _documents(path: str, text: str, repeats: list[Node]) -> list[Node]:
    if path.lower().endswith(".json"):
        return [parse_json(text, repeats)]
    try:
        return parse_yaml(text, repeats)
    except TreeError as error:
        try:  # JSON is YAML 1.2, though not always 1.1.
            return [parse_json(text, repeats)]
        except TreeError:
            raise error from None


def _version(document: Node) -> Node | None:
    top = document.value
    if not isinstance(top, dict) or _SECTIONS.isdisjoint(top):
        return None
    version = top.get("openapi") or top.get("swagger")
    return version if version and isinstance(version.value, str | int | float) else None
