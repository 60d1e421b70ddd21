"""Result values as JSON data, and as the Cypher-like text of a table."""

from __future__ import annotations

import binascii
import math
from collections.abc import Mapping
from typing import Any

from graphdb.values.entities import Node, Path, Relationship
from graphdb.values.special import UNKNOWN, Vector

_FIELDS = {
    Node: ("nref", "kind", "name", "labels", "properties"),
    Relationship: (
        "id",
        "type",
        "reciprocal",
        "start",
        "end",
        "properties",
        "reciprocal_properties",
        "template",
    ),
    Path: ("nodes", "relationships"),
}


def as_json(value: Any) -> Any:
    """The value in the types that JSON has."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else _float_text(value)
    if isinstance(value, list | Vector):
        return [as_json(item) for item in value]
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return binascii.b2a_base64(value, newline=False).decode()
    if isinstance(value, Node | Relationship | Path):
        return as_json(entity_fields(value))
    return None if value is UNKNOWN else str(value)


def as_text(value: Any) -> str:
    """A string as it is, and anything else as Cypher would write it."""
    return value if isinstance(value, str) else as_literal(value)


def entity_fields(entity: Node | Relationship | Path) -> dict[str, Any]:
    return {name: getattr(entity, name) for name in _FIELDS[type(entity)]}


def as_literal(value: Any) -> str:
    if value is None or value is UNKNOWN:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return _float_text(value)
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, list | Vector):
        return f"[{', '.join(map(as_literal, value))}]"
    if isinstance(value, Mapping):
        entries = (f"{as_name(key)}: {as_literal(item)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, Node):
        if value.kind != "instance":
            return f"({value.kind} {as_name(str(value.name))})"
        return f"({_entity(value.labels, value.properties)})"
    if isinstance(value, Relationship):
        types = [value.type] if value.type else []
        return f"[{_entity(types, value.properties, value.template)}]"
    if isinstance(value, Path):
        return _path(value)
    return str(value)


def _float_text(number: float) -> str:
    if math.isfinite(number):
        return repr(number)
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def as_name(name: str) -> str:
    return name if name.isidentifier() else "`" + name.replace("`", "``") + "`"


def _entity(labels: list[str], properties: Mapping[str, Any], template: str | None = None) -> str:
    head = "".join(f":{as_name(label)}" for label in labels)
    if template is not None:
        head = f"{head} UNDER {as_name(template)}".lstrip()
    return f"{head} {as_literal(properties)}".lstrip() if properties else head


def _path(path: Path) -> str:
    pieces = [as_literal(path.nodes[0])]
    for relationship, here, there in zip(
        path.relationships, path.nodes, path.nodes[1:], strict=False
    ):
        forward = (relationship.start, relationship.start.home) == (here.nref, here.nref.home)
        arrow = "-{}->" if forward else "<-{}-"
        pieces += arrow.format(as_literal(relationship)), as_literal(there)
    return "".join(pieces)
