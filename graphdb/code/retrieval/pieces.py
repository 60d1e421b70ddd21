"""A piece of context, and its Markdown. No text from the code can end its span or its fence."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

BYTES_PER_TOKEN = 4
LIST_HEADING = "## Also relevant\n\n"

# Control characters and those that reorder text, which a terminal would obey.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BACKTICKS = re.compile("`+")


class Piece(NamedTuple):
    """An entity in a context: where it is, and why it is there.

    `reason` is "matches the task", or else how it is related to the entity named in `via`.
    `code` is the file's lines from `line` to `end_line`, or None if the entity is only listed.
    `truncated` says that the code stops early. A class's code ends before its first method.
    """

    qualified_name: str
    kind: str
    repository: str | None
    file: str | None
    line: int | None
    end_line: int | None
    score: float
    hops: int
    reason: str
    via: str | None
    signature: str | None
    language: str | None
    code: str | None
    truncated: bool
    nref: int


def markdown(pieces: Sequence[Piece], with_repository: bool) -> str:
    shown = "".join(rendered(each, with_repository) for each in pieces if each.code is not None)
    listed = "".join(rendered(each, with_repository) for each in pieces if each.code is None)
    return shown + (listed and LIST_HEADING + listed)


def rendered(piece: Piece, with_repository: bool) -> str:
    reason = piece.reason if piece.via is None else f"{piece.reason} {_span(piece.via)}"
    place = (piece.file or "") + (f":{piece.line}" if piece.file and piece.line else "")
    if with_repository and piece.repository:
        place = f"{piece.repository}:{place}"
    if piece.code is None:
        name, signature = piece.qualified_name, piece.signature or ""
        own = name.rpartition(".")[2]
        if piece.kind == "Method":  # Its file tells the rest.
            name = ".".join(name.split(".")[-2:])
        elif piece.file and piece.kind in ("Function", "Class", "Variable"):
            name = own
        if signature.startswith(own):
            name += signature.removeprefix(own)
        elif signature.startswith(name):  # As in JavaScript's `res.send = function (body)`.
            name = signature
        elif signature:
            name += f": {signature}"
        return f"- {_span(name)}{place and ' ' + _span(place)}, {reason}\n"
    place += f"-{piece.end_line}" if piece.end_line != piece.line else ""
    language = piece.language if piece.language and piece.language.isalnum() else ""
    return (
        f"## {_span(piece.qualified_name)}\n"
        f"{_span(place)}, {reason}{', truncated' * piece.truncated}\n"
        f"{fenced(piece.code, language)}\n\n"
    )


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_run(code) + 1)
    return f"{fence}{language}\n{_escaped(code)}\n{fence}"


def size(text: str) -> int:
    return len(text.encode())


def _span(text: str) -> str:
    text = _escaped(" ".join(text.split()))
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _longest_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
