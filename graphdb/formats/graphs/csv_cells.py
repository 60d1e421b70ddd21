"""Values and names as the cells of a node or edge file."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Iterable
from typing import Any, TextIO
from urllib.parse import unquote

from graphdb.errors import ValidationError
from graphdb.formats.cells import integer
from graphdb.formats.graphs.json_values import from_json, to_json
from graphdb.values.special import Vector
from graphdb.values.types import TYPE_NAMES, brief

# The types that have a column type of their own in neo4j-admin's headers.
SCALAR_TYPES = {
    type_: {"integer": "long", "float": "double"}.get(name, name)
    for type_, name in TYPE_NAMES.items()
    if name not in ("unknown", "bytes", "list", "vector")
}
# What a header would lose, or take for syntax, in a property's name.
AWKWARD_IN_TITLE = r"^\s|\s\Z|[\x00-\x1f]|\\(?=:|\Z)|:(?=(?i:START|END)_(?i:ID))"

_ESCAPED_IN_NAME = re.compile(rf"{AWKWARD_IN_TITLE}|;|%(?=[0-9A-Fa-f]{{2}})")
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^ | $|^$')
_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}


def create(path: str) -> TextIO:
    return open(path, "x", encoding="utf-8", newline="")


def line(cells: Iterable[str]) -> str:
    return ",".join(cells) + "\n"


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def escape_name(name: str) -> str:
    return _ESCAPED_IN_NAME.sub(lambda match: "%" + match[0].encode().hex("%").upper(), name)


def unescape_name(text: str) -> str:
    return unquote(text)


def text_of(value: Any, delimiter: str = ";") -> str:
    """A value in a column of its own type."""
    actual = type(value)
    if actual is str:
        return str(value)
    if actual is float:
        return repr(value) if math.isfinite(value) else _NOT_FINITE[repr(value)]
    if actual is bool:
        return "true" if value else "false"
    if actual is list or actual is Vector:
        return delimiter.join(map(text_of, value))
    return base64.b64encode(value).decode() if actual is bytes else str(value)


def json_text(value: Any) -> str:
    return json.dumps(to_json(value), ensure_ascii=False)


def parse_json(text: str) -> Any:
    try:
        return from_json(json.loads(text))
    except (ValueError, RecursionError):
        raise ValidationError(f'expected JSON such as 1, "a" or [[2]], got {brief(text)}') from None


def parse_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text.strip(), validate=True)
    except ValueError:
        raise ValidationError(f"expected bytes in base64, got {brief(text)}") from None


def parse_bytes(items: list[str]) -> bytes:
    """Java's bytes are signed, and other programs' are not."""
    numbers = list(map(integer, items))
    for number in numbers:
        if not -128 <= number < 256:
            raise ValidationError(f"{number} does not fit in a byte; make the column long[]")
    return bytes(number % 256 for number in numbers)
