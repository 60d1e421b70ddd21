"""The order in which files change the schema, and which of them only undo the others."""

from __future__ import annotations

import re
from collections.abc import Collection

_VERSION = re.compile(r"v?(\d+(?:[._]\d+)*)", re.IGNORECASE)
_MIGRATION = re.compile(r"(?:^|/)v?\d|migrat|changelog|upgrade", re.IGNORECASE)
_UNDOING = re.compile(
    r"(?:^|[/.])(?:down|downgrade|undo|rollback|revert)s?(?:/|\.\w+$)|(?:^|/)u\d[\d._]*__[^/]*$",
    re.IGNORECASE,
)
_SUFFIXED = re.compile(r"(.*)([-_])(?:down|undo|rollback)(\.\w+)", re.IGNORECASE)
# Of goose, sql-migrate, dbmate, node-pg-migrate, MyBatis and Play.
_SECTION = re.compile(
    r"[ \t]*(?:--|# ---)[- \t]*(?:\+goose |\+migrate |migrate:|//@|!)?(up|down|undo)s?"
    r"(?: migration| ?(?:no)?transaction(?::\w+)?)?\s*",
    re.IGNORECASE,
)


def is_migration(path: str) -> bool:
    return _MIGRATION.search(path) is not None


def order(path: str) -> tuple[object, ...]:
    """Whole schemas come before migrations, `V2` before `V10`, and `V1` before `V1_1`."""
    steps = []
    for part in path.lower().split("/"):
        version = _VERSION.match(part)
        numbers = [int(each) for each in re.split(r"[._]", version[1])] if version else []
        pieces = re.split(r"(\d+)", part)
        natural = [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]
        steps.append((not numbers, numbers, natural))
    return is_migration(path), steps, path


def undoes(path: str, paths: Collection[str]) -> bool:
    """`3_drill_down.sql` does so only if it has a `3_drill.sql` or a `3_drill_up.sql` to undo."""
    if _UNDOING.search(path):
        return True
    match = _SUFFIXED.fullmatch(path)
    return match is not None and any(match.expand(form) in paths for form in (r"\1\3", r"\1\2up\3"))


def upward(text: str) -> str:
    """With the lines of its down sections left empty."""
    lines, down = text.split("\n"), False
    for at, line in enumerate(lines):
        if marker := _SECTION.fullmatch(line):
            down = marker[1].lower() != "up"
        if down or marker:
            lines[at] = ""
    return "\n".join(lines)
