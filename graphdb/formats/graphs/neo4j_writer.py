"""A graph as the files of `neo4j-admin database import full`.

A column there has one type, so a property whose values have several is spread over several files.
"""

from __future__ import annotations

import itertools
import os
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from graphdb.formats.graphs import csv_cells
from graphdb.formats.graphs.csv_cells import SCALAR_TYPES, json_text, line, quoted, text_of
from graphdb.formats.graphs.renaming import stand_ins
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_directory
from graphdb.values.special import UNKNOWN, Vector

# An element's ids, its labels or its type, and its values.
Rows = Iterator[tuple[list[object], list[str], dict[str, Any]]]

MOST_FILES = 64
_READ_BUFFER = 1 << 22  # neo4j-admin's default, which must hold a whole row.
_AWKWARD_IN_TITLE = re.compile(csv_cells.AWKWARD_IN_TITLE + "|[(){}]")
_AWKWARD_IN_LABEL = re.compile(r"^\s|\s\Z|\x00")


def write(view: View, destination: str) -> None:
    def nodes() -> Rows:
        return (([each.id], each.labels, each.values) for each in view.vertices())

    def edges() -> Rows:
        return (([each.start, each.end], [each.type], each.values) for each in view.edges())

    with output_directory(destination, "an export for Neo4j") as directory:
        tables = [
            _Table("nodes", [":ID", ":LABEL"], nodes, view.note),
            _Table("relationships", [":START_ID", ":END_ID", ":TYPE"], edges, view.note),
        ]
        delimiter = _array_delimiter(set().union(*(table.in_arrays for table in tables)))
        flags = [flag for table in tables for flag in table.write(directory, delimiter)]
    flags.append("--id-type=integer")
    if delimiter != ";":
        flags.append(f"--array-delimiter={_code(delimiter)}")
    if any(table.multiline for table in tables):
        flags.append("--multiline-fields=true")
    if (longest := max(table.longest_row for table in tables)) > _READ_BUFFER // 2:
        flags.append(f"--read-buffer-size={(2 * longest >> 20) + 1}m")
    command = " ".join(["neo4j-admin database import full neo4j", *flags])
    view.note(f"to load it, run this in {destination}: {command}")


class _Table:
    """The nodes or the relationships. Making one surveys them, to lay out the files."""

    def __init__(
        self, stem: str, roles: list[str], rows: Callable[[], Rows], note: Callable[[str], None]
    ) -> None:
        self._stem, self._roles, self._rows = stem, roles, rows
        self._layouts: list[dict[str, str]] = [{}]  # Each file's properties, and their types.
        self._as_text: set[str] = set()
        self.in_arrays: set[str] = set()  # The characters that can't be their delimiter.
        self.multiline = False
        self.longest_row = 0

        types: dict[str, set[str]] = {}
        labels: dict[str, None] = {}
        changes: Counter[tuple[str, str]] = Counter()
        for _, names, values in rows():
            labels.update(dict.fromkeys(names))
            own = {}
            for name, value in values.items():
                type_, change = _column_type(value)
                if change:
                    changes[name, change] += 1
                if type_:
                    own[name] = type_
                    types.setdefault(name, set()).add(type_)
                if type_ == "string[]":
                    self.in_arrays.update(*value)
            self._make_room(own)
        for (name, change), count in changes.items():
            note(f"{name!r} of {stem}: {change}: {count:,}")
        if len(self._layouts) > MOST_FILES:
            self._as_text = {name for name, found in types.items() if len(found) > 1}
            self._layouts = [{n: "string" if n in self._as_text else min(types[n]) for n in types}]
            listed = ", ".join(map(repr, sorted(self._as_text)))
            note(f"wrote these properties of {stem} as JSON text, as their types vary: {listed}")
        self._titles = stand_ins(types, partial(_AWKWARD_IN_TITLE.sub, "_"))
        self._labels = stand_ins(labels, partial(_AWKWARD_IN_LABEL.sub, "_"))
        if ":LABEL" in roles:
            self.in_arrays.update(*labels)
        for name, new in (*self._titles.items(), *self._labels.items()):
            if new != name:
                note(f"wrote the name {name!r} as {new!r}, to suit neo4j-admin's files")

    def _make_room(self, types: dict[str, str]) -> None:
        if len(self._layouts) > MOST_FILES or self._layout_with(types) is not None:
            return
        for layout in self._layouts:
            if all(layout.get(name, type_) == type_ for name, type_ in types.items()):
                layout.update(types)
                return
        self._layouts.append(types)

    def _layout_with(self, types: dict[str, str]) -> int | None:
        for number, layout in enumerate(self._layouts):
            if types.items() <= layout.items():
                return number
        return None

    def write(self, directory: str, delimiter: str) -> list[str]:
        """Returns the flags that name the files."""
        suffixes = ["", *(f"-{n}" for n in range(2, len(self._layouts) + 1))]
        names = [f"{self._stem}{suffix}.csv" for suffix in suffixes]
        roles = list(self._roles)
        if delimiter != ";":  # For our own reader. neo4j-admin goes by its flag.
            roles[0] += f"{{arrayDelimiter:{_code(delimiter)}}}"
        with ExitStack() as stack:
            files = [
                stack.enter_context(csv_cells.create(os.path.join(directory, name)))
                for name in names
            ]
            for file, layout in zip(files, self._layouts, strict=True):
                titles = [quoted(f"{self._titles[name]}:{layout[name]}") for name in layout]
                file.write(line(roles + titles))
            for ids, labels, values in self._rows():
                types, cells = self._cells(values, delimiter)
                number = self._layout_with(types) or 0
                label = (
                    quoted(delimiter.join(map(self._labels.__getitem__, labels))) if labels else ""
                )
                row = [
                    *map(str, ids),
                    label,
                    *(cells.get(name, "") for name in self._layouts[number]),
                ]
                text = line(row)
                self.multiline |= text.count("\n") > 1 or "\r" in text
                self.longest_row = max(self.longest_row, len(text))
                files[number].write(text)
        return [f"--{self._stem}={name}" for name in names]

    def _cells(
        self, values: dict[str, Any], delimiter: str
    ) -> tuple[dict[str, str], dict[str, str]]:
        """The column's type and the cell of each value that is not left out."""
        types, cells = {}, {}
        for name, value in values.items():
            type_, _ = _column_type(value)
            if type_ is None:
                continue
            if name in self._as_text or (type_ == "string" and type(value) is list):
                type_, value = "string", json_text(value)
            elif type_ == "byte[]":
                value = array("b", value).tolist()  # Java's bytes are signed.
            types[name], cells[name] = type_, quoted(text_of(value, delimiter))
        return types, cells


def _column_type(value: Any) -> tuple[str | None, str | None]:
    """Neo4j's type for a value, if it is to be written, and what that changes."""
    actual = type(value)
    if actual in SCALAR_TYPES:
        return SCALAR_TYPES[actual], None
    if value is UNKNOWN:
        return None, "left out UNKNOWN values"
    if not value:
        return None, "left out empty lists, vectors and bytes, which neo4j-admin skips"
    if actual is bytes:
        return "byte[]", None
    if actual is Vector:
        return "float[]", "wrote vectors as lists of floats"
    items = set(map(type, value))
    if len(items) == 1 and items <= SCALAR_TYPES.keys() and value != [""]:
        return f"{SCALAR_TYPES[items.pop()]}[]", None
    if items == {int, float} and all(float(n) == n for n in value if type(n) is int):
        return "double[]", "wrote lists of integers and floats as lists of floats"
    return "string", "wrote lists that Neo4j's arrays can't hold as JSON text"


def _array_delimiter(used: set[str]) -> str:
    private_use = map(chr, itertools.count(0xE000))
    return next(each for each in itertools.chain(";|\x1f", private_use) if each not in used)


def _code(character: str) -> str:
    return f"U+{ord(character):04X}"
