"""The functions on strings. Lengths and positions count code points."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from graphdb.query.runtime.failures import (
    argument_error,
    check_list_length,
    check_string_length,
    wrong_argument,
)
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.budget import check_compared
from graphdb.values.types import INT64_MAX

_SEARCH_COST = 20  # Searching a character takes as long as comparing so many.
NORMAL_FORMS = ("NFC", "NFD", "NFKC", "NFKD")

_NOT_GIVEN: Any = object()


def _strings(name: str, *values: object) -> bool:
    """Whether none of the arguments is null. The others must be strings."""
    for value in values:
        if type(value) is not str and value is not None:
            raise wrong_argument(name, "a string", value)
    return None not in values


def _count(name: str, value: object) -> int:
    if type(value) is not int:
        raise wrong_argument(name, "an integer as a position or length", value)
    if value < 0:
        message = f"{name}() can't take the negative position or length {value}"
        raise argument_error(message, "NumberOutOfRange")
    return value


def _register(name: str, compute: Callable[[str], Any], returns: Type = Type.STRING) -> None:
    @function(name, Type.STRING, returns=returns)
    def call(text: object) -> Any:
        if type(text) is str:
            return compute(text)
        if text is None:
            return None
        raise wrong_argument(name, "a string", text)


def _register_trim(name: str, strip: Callable[..., str]) -> None:
    @function(name, Type.STRING, Type.STRING, returns=Type.STRING, optional=1)
    def call(text: object, characters: object = _NOT_GIVEN) -> str | None:
        if characters is _NOT_GIVEN:
            return strip(text) if type(text) is str or _strings(name, text) else None
        return strip(text, characters) if _strings(name, text, characters) else None


_register("toLower", str.lower)
_register("lower", str.lower)
_register("toUpper", str.upper)
_register("upper", str.upper)
_register("char_length", len, Type.INTEGER)
_register("character_length", len, Type.INTEGER)
_register_trim("trim", str.strip)
_register_trim("btrim", str.strip)
_register_trim("lTrim", str.lstrip)
_register_trim("rTrim", str.rstrip)


@function("normalize", Type.STRING, Type.STRING, returns=Type.STRING, optional=1)
def normalize(text: Any, form: Any = "NFC") -> str | None:
    if not _strings("normalize", text, form):
        return None
    return unicodedata.normalize(_form("normalize", form), text)


@function("cypher.isNormalized", Type.ANY, Type.STRING, returns=Type.BOOLEAN)
def is_normalized(text: object, form: object) -> bool | None:
    if type(text) is not str or not _strings("cypher.isNormalized", form):
        return None
    return unicodedata.is_normalized(_form("cypher.isNormalized", form), text)


def _form(name: str, form: object) -> Any:
    if form not in NORMAL_FORMS:
        raise argument_error(f"{name}() takes the form NFC, NFD, NFKC or NFKD, not {form!r}")
    return form


@function("substring", Type.STRING, Type.INTEGER, Type.INTEGER, returns=Type.STRING, optional=1)
def substring(text: Any, start: Any, length: Any = INT64_MAX) -> Any:
    if type(text) is not str and not _strings("substring", text):
        return None
    return text[_count("substring", start) : start + _count("substring", length)]


@function("left", Type.STRING, Type.INTEGER, returns=Type.STRING)
def left(text: Any, length: Any) -> Any:
    return text[: _count("left", length)] if _strings("left", text) else None


@function("right", Type.STRING, Type.INTEGER, returns=Type.STRING)
def right(text: Any, length: Any) -> Any:
    return text[max(len(text) - _count("right", length), 0) :] if _strings("right", text) else None


@function("replace", Type.STRING, Type.STRING, Type.STRING, returns=Type.STRING)
def replace(text: Any, old: Any, new: Any) -> Any:
    if not _strings("replace", text, old, new):
        return None
    if len(new) > len(old):
        check_string_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


@function("split", Type.STRING, Type.STRING | Type.LIST, returns=Type.LIST)
def split(text: Any, delimiter: Any) -> Any:
    """Split at a delimiter, or at any of a list of them. An empty one splits every character."""
    delimiters = delimiter if type(delimiter) is list else [delimiter]
    if not _strings("split", text, *delimiters):
        return None
    if not text or not delimiters:
        return [text]
    check_compared(_SEARCH_COST * len(text) * len(delimiters))
    check_list_length(sum(map(text.count, delimiters)))
    if len(delimiters) == 1:
        return text.split(delimiters[0]) if delimiters[0] else list(text)
    pieces = re.split("|".join(re.escape(each) for each in delimiters if each) or "(?!)", text)
    return list("".join(pieces)) if "" in delimiters else pieces
