"""Turns what either kind of schema declares into facts of the same shape."""

from __future__ import annotations

import json
from typing import Any, Protocol

from graphdb.code.facts import Entity, Facts, Key, Link, Problem, file_key, shared_key


class Located(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def line(self) -> int: ...


class Builder:
    """`facts` are by path. A qualified name starts with the path of its schema."""

    def __init__(self) -> None:
        self.facts: dict[str, Facts] = {}
        self._taken: dict[Key, int] = {}
        self._paths: dict[Key, str] = {}
        self._problems: set[Problem] = set()

    def endpoint(self, schema: str, method: str, route: str, at: Located, **values: Any) -> Entity:
        name, values = f"{method} {route}", {"method": method, "route": route} | values
        endpoint = self._entity("Endpoint", name, f"{schema}:{name}", file_key(at.path), at, values)
        endpoint.values.setdefault("base_paths", [])
        return endpoint

    def model(self, name: str, full_name: str, at: Located, whole: Entity | None = None) -> Entity:
        parent = whole.key if whole else file_key(at.path)
        return self._entity("DataModel", name, f"{at.path}:{full_name}", parent, at, {})

    def field(self, whole: Entity, name: str, at: Located, **values: Any) -> Entity:
        prefix = f"{values['sent_in']}." if values.get("sent_in") else ""
        if self._paths[whole.key] != at.path:
            values["path"] = at.path  # It would inherit its whole's.
        full = f"{whole.qualified_name}.{prefix}{name}"
        field = self._entity("Field", name, full, whole.key, at, values)
        self.link("HAS_FIELD", whole.key, field.key, at)
        return field

    def link(self, type_: str, start: Key, end: Key, at: Located, **values: Any) -> None:
        link = Link(type_, start, end, [at.line], "schema", "schema", given(values))
        self._at(at.path).links.append(link)

    def problem(self, at: Located, message: str) -> None:
        if (problem := Problem(at.path, at.line, message)) not in self._problems:
            self._problems.add(problem)
            self._at(at.path).problems.append(problem)

    def _entity(
        self, cls: str, name: str, full: str, whole: Key, at: Located, values: dict[str, Any]
    ) -> Entity:
        while (key := shared_key(cls, full)) in self._taken:  # A dot in a name can do this.
            self._taken[key] += 1
            full += f"[{self._taken[key]}]"
        self._taken[key], self._paths[key] = 1, at.path
        entity = Entity(key, cls, name, full, whole, {"line": at.line} | given(values))
        self._at(at.path).entities.append(entity)
        return entity

    def _at(self, path: str) -> Facts:
        return self.facts.setdefault(path, Facts())


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in ("", None, [])}


def written(value: Any) -> str:
    """A string as it is, and the rest as JSON, with 1.0 as 1."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
