"""The reader of OpenAPI documents, and of the files that they refer to. Its notes are the tree."""

from __future__ import annotations

import re

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.api.tree import Node, TreeError, decode, parse_json, parse_yaml
from graphdb.code.application.registry import OPENAPI_NAME
from graphdb.code.facts import Facts, Omission, Problem

_SECTIONS = frozenset({"info", "paths", "components", "definitions", "webhooks"})
_AT_THE_TOP = re.compile(r"""^["']?(openapi|swagger|paths)["']?\s*:|\A\s*\{""", re.MULTILINE)


def parse(path: str, context: str, data: bytes) -> Outline:
    text, problems, repeats = decode(data), list[Problem](), list[Node]()
    is_named = bool(re.search(OPENAPI_NAME, path))
    try:
        documents = _documents(path, text, repeats)
    except TreeError as error:
        # A template that only mentions OpenAPI is none of our business.
        if context or is_named or path.lower().endswith(".json") or _AT_THE_TOP.search(text):
            problems.append(Problem(path, error.line, error.message))
        return Outline(Facts(problems=problems))
    for key in repeats:
        problems.append(Omission(path, key.line, f"the key {key.value!r} hides an earlier one"))
    first = documents[0] if documents else Node(1, None)
    if context:
        return Outline(Facts(problems=problems), msgpack.encode(first))
    found = [(each, version) for each in documents if (version := _version(each))]
    if not found:
        lack = _lack(first, is_named=is_named)
        problems = [Problem(path, first.line, f"not an OpenAPI document: {lack}")] if lack else []
        return Outline(Facts(problems=problems))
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


def _lack(document: Node, *, is_named: bool) -> str:
    """Why it can't be read, if it was meant to be. A tool's settings may have such a name too."""
    top = document.value
    if not isinstance(top, dict) or not top:
        return ("it is not a mapping" if top else "it is empty") if is_named else ""
    if {"info", "paths"} <= top.keys() or (is_named and {"info", "paths"} & top.keys()):
        return "it has no `openapi` or `swagger` version"
    is_bare = is_named and top.keys() <= {"openapi", "swagger"}
    return "it has no `paths`" if is_bare else ""
