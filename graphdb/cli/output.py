"""Writing rows in each of the formats that `--format` names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TextIO

from graphdb.cli.table import table_lines
from graphdb.cli.terminal import UNSAFE, printable
from graphdb.formats.formulas import guard
from graphdb.values.spelling import as_json, as_text

Rows = Iterable[Sequence[Any]]

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ | $|^$')


def write_rows(format_: str, columns: Sequence[str], rows: Rows, stream: TextIO) -> None:
    for line in FORMATS[format_](columns, rows, stream):
        stream.write(line + "\n")
    stream.flush()


def _table(columns: Sequence[str], rows: Rows, stream: TextIO) -> Iterator[str]:
    if columns:
        limit = _terminal_width() if stream.isatty() else None
        yield from table_lines(columns, rows, limit, stream.encoding or "utf-8")


def _terminal_width() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def _json_lines(columns: Sequence[str], rows: Rows, stream: TextIO) -> Iterator[str]:
    import json

    unsafe = re.compile(UNSAFE)
    is_unicode = (stream.encoding or "utf-8").lower().startswith("utf")
    encode = json.JSONEncoder(ensure_ascii=not is_unicode).encode
    for row in rows:
        text = encode(dict(zip(columns, map(as_json, row), strict=True)))
        yield unsafe.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _json(columns: Sequence[str], rows: Rows, stream: TextIO) -> Iterator[str]:
    """A list with an object on each line."""
    held = None
    for line in _json_lines(columns, rows, stream):
        yield "[" if held is None else f"  {held},"
        held = line
    yield "[]" if held is None else f"  {held}\n]"


def _csv(columns: Sequence[str], rows: Rows, stream: TextIO) -> Iterator[str]:
    if not columns:
        return
    shown = printable if stream.isatty() else str
    yield shown(",".join(map(_csv_cell, columns)))
    for row in rows:
        # Most readers skip a blank line, which is what one null alone would make.
        yield shown(",".join(map(_csv_cell, row))) or '""'


def _csv_cell(value: Any) -> str:
    """Null is an empty cell, and the empty string is `""`."""
    if isinstance(value, int | float):
        return as_text(value)
    data = as_json(value)
    if data is None:
        return ""
    if isinstance(data, str):
        text = data
    else:
        import json

        text = json.dumps(data, ensure_ascii=False)
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


FORMATS: dict[str, Callable[[Sequence[str], Rows, TextIO], Iterator[str]]] = {
    "table": _table,
    "json": _json,
    "jsonl": _json_lines,
    "csv": _csv,
}
