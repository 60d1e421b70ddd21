"""Pages of a list. A cursor holds the last key, so what comes or goes meanwhile shifts nothing."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import msgspec

from graphdb.errors import ValidationError

T = TypeVar("T")
Key = tuple[str, int]


class Page(msgspec.Struct, Generic[T]):
    """Part of a list. Send `next_cursor` as `cursor` for the next; on the last it is null."""

    items: list[T]
    next_cursor: str | None


def page(
    of: str, items: Iterable[T], key: Callable[[T], Key], cursor: str | None, limit: int
) -> Page[T]:
    """`of` names the list, whose cursors no other takes."""
    after = _decoded(of, cursor) if cursor else None
    rest = sorted((each for each in items if after is None or key(each) > after), key=key)
    if len(rest) <= limit:
        return Page(rest, None)
    last = msgspec.json.encode((of, key(rest[limit - 1])))
    return Page(rest[:limit], base64.urlsafe_b64encode(last).decode().rstrip("="))


def _decoded(of: str, cursor: str) -> Key:
    try:
        data = base64.urlsafe_b64decode(cursor + "==")
        named, key = msgspec.json.decode(data, type=tuple[str, Key])
        if named == of:
            return key
    except (ValueError, msgspec.DecodeError):
        pass
    raise ValidationError(f"the cursor is not a next_cursor of the {of}")
