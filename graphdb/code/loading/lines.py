"""The lines of a facts file, each checked by itself."""

from __future__ import annotations

import io
import json
import math
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from graphdb.code.facts import Confidence, Problem, Source
from graphdb.code.stored import EDGE_VALUES, NODE_VALUES, STAMPS
from graphdb.errors import NotFoundError, ValidationError, did_you_mean

# The first of each is its default.
_PROVENANCE: dict[str, tuple[Confidence, ...]] = {
    "xref": ("compiler",),
    "ast": ("compiler", "regex"),
    "schema": ("schema",),
    "regex": ("regex",),
    "derived": ("derived",),
}
_KEYS = {
    "entity": ("qualified_name", "name", "file", "line", "parent", "values"),
    "relationship": ("from", "to", "file", "line", "lines", "source", "confidence", "values"),
    "unresolved": ("from", "line"),
}
_END_KEYS = ("qualified_name", "class", "file", "external")
_SET_FOR_NODES = (NODE_VALUES | STAMPS | {"path"}) - {
    "end_line",
    "signature",
    "docstring",
    "decorators",
}
_SET_FOR_EDGES = EDGE_VALUES - {"dispatch"}
_NOT_TEXT = re.compile("[\ud800-\udfff]")


class Fault(Exception):
    """What is wrong with a line. Without a message, it follows from another line's fault."""


class Place(NamedTuple):
    path: str
    line: int


class End(NamedTuple):
    """How a line names an entity. A `file` alone is that file."""

    qualified_name: str | None
    cls: str | None = None
    file: str | None = None


class EntityLine(Struct):
    at: Place
    cls: str
    qualified_name: str | None
    name: str | None
    file: str | None
    parent: End | None
    values: dict[str, Any]


class RelationshipLine(Struct):
    at: Place
    type: str
    start: End
    end: End
    file: str | None
    lines: list[int]
    source: Source
    confidence: Confidence
    values: dict[str, Any]


class UnresolvedLine(Struct):
    at: Place
    name: str
    caller: End
    line: int


Line = EntityLine | RelationshipLine | UnresolvedLine


def read(path: str, problems: list[Problem], broken: set[str]) -> Iterator[Line]:
    """The good lines. `broken` gains the names of the entities on bad ones."""
    whole = _text(path)
    if re.match(r"\s*\[\s*\{", whole):
        problems.append(Problem(path, 1, "this is a JSON list; write one object on each line"))
        return
    for number, text in enumerate(io.StringIO(whole, newline=None), 1):
        if not text.strip():
            continue
        data = None
        try:
            data = _object(text.rstrip().lstrip("\ufeff"))  # Joined files have a mark each.
            yield _line(Place(path, number), data)
        except Fault as fault:
            problems.append(Problem(path, number, str(fault)))
            if data and "entity" in data:
                broken.update(str(data.get(key)) for key in ("qualified_name", "file"))


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read()
        return data.decode(json.detect_encoding(data))
    except FileNotFoundError:
        raise NotFoundError(f"there is no file {path}") from None
    except OSError as error:
        raise ValidationError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        cause = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding.upper()}"
        raise ValidationError(f"{path}, line {line}: {cause}; save the file as UTF-8") from None
    except ValueError as error:
        raise ValidationError(f"can't read {path!r}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise Fault(f"{next(key for key in data if keys.count(key) > 1)!r:.60} is given twice")
    return data


_decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode


def _object(text: str) -> dict[str, Any]:
    try:
        data = _decode(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise Fault(f"each line must be one JSON object: {cause}") from None
    except (ValueError, RecursionError):
        raise Fault("a number is too long, or a value too deeply nested") from None
    if not isinstance(data, dict):
        raise Fault(f"each line must be one JSON object, not {_shown(data)}")
    return {key: value for key, value in data.items() if value is not None}


def _line(at: Place, data: dict[str, Any]) -> Line:
    kinds = [kind for kind in _KEYS if kind in data]
    if len(kinds) != 1:
        raise Fault(
            "a line needs exactly one of the keys 'entity', 'relationship' and 'unresolved'"
        )
    kind = kinds[0]
    _only(data, (kind, *_KEYS[kind]))
    what, file = _name(data, kind), _path(data)
    line = _line_number(data["line"]) if "line" in data else 0
    assert what is not None
    if kind == "unresolved":
        return UnresolvedLine(at, what, _end(data, "from"), line)
    if kind == "entity":
        values = _values(data, _SET_FOR_NODES) | ({"line": line} if line else {})
        parent = _end(data, "parent") if "parent" in data else None
        names = _name(data, "qualified_name"), _name(data, "name")
        return EntityLine(at, what, *names, file, parent, values)
    if not isinstance(more := data.get("lines", []), list):
        raise Fault(f"'lines' must be a list of line numbers, not {_shown(more)}")
    lines = sorted({line, *map(_line_number, more)} - {0})
    ends, values = (_end(data, "from"), _end(data, "to")), _values(data, _SET_FOR_EDGES)
    if values.get("dispatch") is False:
        del values["dispatch"]
    return RelationshipLine(at, what, *ends, file, lines, *_provenance(data), values)


def _only(data: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in data:
        if key not in known:
            hint = did_you_mean(key, known) or f"; the keys are {', '.join(known)}"
            raise Fault(f"unknown key {key!r:.60}{hint}")


def _name(data: dict[str, Any], key: str) -> str | None:
    name = data.get(key)
    if name is None or (
        isinstance(name, str) and name.strip() and "\0" not in name and not _NOT_TEXT.search(name)
    ):
        return name
    raise Fault(f"{key!r} must be a name, not {_shown(name)}")


def _path(data: dict[str, Any]) -> str | None:
    if (given := _name(data, "file")) is None:
        return None
    path = posixpath.normpath(given.replace("\\", "/"))
    if re.match(r"/|[A-Za-z]:/|\.\.?(/|$)", path):
        raise Fault(f"'file' must be a path within the repository, not {_shown(given)}")
    return path


def _line_number(given: Any) -> int:
    if type(given) in (int, float) and 0 <= given < 2**31 and given == int(given):
        return int(given)
    raise Fault(f"a line number is a whole number from 0, not {_shown(given)}")


def _end(data: dict[str, Any], key: str) -> End:
    if key not in data:
        raise Fault(f"{key!r} is missing")
    if not isinstance(given := data[key], dict):
        return End(_name(data, key))
    _only(given, _END_KEYS)
    end = End(_name(given, "qualified_name"), _name(given, "class"), _path(given))
    if (external := _name(given, "external")) and not any(end):
        return End(external, "External")
    if external or not (end.qualified_name or end.file):
        raise Fault(f"{key!r} needs a 'qualified_name' or a 'file', or else 'external' alone")
    return end


def _provenance(data: dict[str, Any]) -> tuple[Any, Any]:
    confidence = _name(data, "confidence")
    source = _name(data, "source") or (confidence if confidence in _PROVENANCE else "xref")
    if source not in _PROVENANCE:
        raise Fault(f"'source' must be one of {', '.join(_PROVENANCE)}, not {_shown(source)}")
    allowed = _PROVENANCE[source]
    if confidence not in (None, *allowed):
        raise Fault(
            f"with source {source!r}, 'confidence' must be {' or '.join(allowed)}, "
            f"not {_shown(confidence)}"
        )
    return source, confidence or allowed[0]


def _values(data: dict[str, Any], reserved: frozenset[str]) -> dict[str, Any]:
    if not isinstance(values := data.get("values", {}), dict):
        raise Fault(f"'values' must be an object, not {_shown(values)}")
    for name, value in values.items():
        if name in reserved or name.startswith("_"):
            hint = (
                "; give it beside 'values'"
                if name in (*_KEYS["entity"], *_KEYS["relationship"])
                else ""
            )
            raise Fault(f"'values' can't hold {name!r:.60}{hint}")
        if not name.strip() or not name.isprintable():
            raise Fault(f"{_shown(name)} can't be the name of a value")
        items = value if isinstance(value, list) else [value]
        if value is not None and not all(map(_is_scalar, items)):
            raise Fault(
                f"{name!r:.60} must be a boolean, a 64-bit number, a string or a list of those, "
                f"not {_shown(value)}"
            )
    return {name: value for name, value in values.items() if value is not None}


def _is_scalar(value: Any) -> bool:
    if isinstance(value, str):
        return not _NOT_TEXT.search(value)
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and -(2**63) <= value < 2**63


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
