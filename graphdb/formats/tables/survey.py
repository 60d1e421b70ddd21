"""The first pass over a table, which finds what each whole column holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from types import NoneType
from typing import Any

from graphdb.errors import did_you_mean
from graphdb.formats.spans import Spans
from graphdb.formats.tables import shapes
from graphdb.formats.tables.options import Plan
from graphdb.formats.tables.parsers import as_text
from graphdb.formats.tables.table import Chunk, Column, Strings, Table, Unreadable
from graphdb.values.types import brief

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|summe:?|gesamt:?", re.IGNORECASE)
_PADDED = re.compile("\0 | \0")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f]")
_WHOLE = 1 << 53  # A float holds every integer up to here.

Example = tuple[int, Any]  # A line and a cell.


class Profile:
    """`shapes` has those of the column's strings, until one has none: the `misfit`."""

    def __init__(self) -> None:
        self.types: set[type] = set()
        self.first: Any = None
        self.shapes: dict[str, Example] = {}
        self.misfit: Example | None = None
        self.misfit_is_rare = False
        self.unreadable: Example | None = None
        self.oddity: tuple[int, str] | None = None  # A line, and what can't be seen in its text.
        self.empty_string: int | None = None  # The line of the first.
        self.has_nulls = False
        self.has_fractions = False
        self.has_wide_integers = False

    def add(self, column: Column, lines: Sequence[int], strings: Strings) -> None:
        cells: Column = column.strings if isinstance(column, Spans) else column
        types, earlier = set(map(type, cells)), bool(self.types)
        self.has_nulls |= NoneType in types
        types.discard(NoneType)
        self.types |= types
        if types and not earlier:
            self.first = next(cell for cell in cells if cell is not None)
        if Unreadable in types and not self.unreadable:
            row = next(row for row, cell in enumerate(cells) if type(cell) is Unreadable)
            self.unreadable = lines[row], cells[row].cause
        if float in types and not self.has_fractions:
            floats = (cell for cell in cells if type(cell) is float)
            self.has_fractions = not all(f.is_integer() and abs(f) < _WHOLE for f in floats)
        if int in types:
            self.has_wide_integers |= any(abs(c) > _WHOLE for c in cells if type(c) is int)
        if str in types and strings is not Strings.THEMSELVES:
            texts = list(filter(None, cells)) if len(types) == 1 else _strings(cells)
            if len(texts) < len(cells) and not self.empty_string and "" in cells:
                self.empty_string = lines[cells.index("")]
            if not self.misfit:
                self._add_shapes(texts, cells, lines, earlier)
            if self.misfit and not self.oddity:
                self._add_oddity(texts, cells, lines)

    def _add_shapes(
        self, texts: list[str], cells: Column, lines: Sequence[int], earlier: bool
    ) -> None:
        """One search of all the text finds each new shape, so no cell is looked at by itself."""
        joined, at = "\n" + "\n".join(texts), 0
        if texts and joined.count("\n") > len(texts):
            text = next(text for text in texts if "\n" in text)
            self.misfit = lines[cells.index(text)], text
            return
        while match := shapes.other_than(frozenset(self.shapes)).search(joined, at):
            example, at = (lines[cells.index(match[1])], match[1]), match.start()
            if (shape := shapes.shape_of(match[1])) is None or shape in self.shapes:
                self.misfit = example
                misfits = sum(shapes.shape_of(text) is None for text in texts[:1000])
                others = min(len(texts), 1000) + sum(type(c) in (int, float) for c in cells[:1000])
                self.misfit_is_rare = earlier or 2 * misfits <= others
                return
            self.shapes[shape] = example

    def _add_oddity(self, texts: list[str], cells: Column, lines: Sequence[int]) -> None:
        joined = "\0" + "\0".join(texts) + "\0"
        if "\u00a0" in joined:
            what, odd = "a no-break space", (text for text in texts if "\u00a0" in text)
        elif _CONTROL.search("".join(texts)):
            what, odd = "a control character", (text for text in texts if _CONTROL.search(text))
        elif _PADDED.search(joined):
            what, odd = "spaces around it", (text for text in texts if text != text.strip(" "))
        else:
            return
        if text := next(odd, None):
            self.oddity = lines[cells.index(text)], f"{brief(text)} has {what}"


class Survey:
    """`spelling` maps a column to the name that an option gave it in another letter case."""

    def __init__(self, table: Table, plan: Plan, progress: Callable[[int], None]) -> None:
        self.table = table
        self.rows = 0
        self.class_cells: set[str] = set()
        profiles: defaultdict[str, Profile] = defaultdict(Profile)
        last = None
        for last in table.chunks():
            self.rows += len(last.lines)
            for name, cells in last.columns.items():
                profiles[name].add(cells, last.lines, table.strings)
                if plan.class_column and name.casefold() == plan.class_column.casefold():
                    self.class_cells.update(as_text(cell) for cell in cells if _is_value(cell))
            progress(last.done)
        names = list(dict.fromkeys([*table.header, *profiles]))
        wanted = [*plan.needed_columns, *plan.types, *(["name"] if plan.as_classes else [])]
        self.spelling = _spelling(names, wanted)
        self.profiles = {self.spelling.get(name, name): profiles[name] for name in names}
        for name, spelled in self.spelling.items():
            table.note(f"took the column {brief(name)} for {brief(spelled)}")
        if last is None:
            table.note("it has no rows")
        elif table.strings is Strings.ANYTHING and self.rows > 2:
            _refuse_totals(table, last)
        if names or self.rows:
            for name in plan.needed_columns:
                self.require(name)

    def require(self, name: str) -> None:
        if name not in self.profiles:
            listed = ", ".join(map(brief, list(self.profiles)[:12])) or "none"
            hint = did_you_mean(name, self.profiles) or f"; it has {listed}"
            if self.table.strings is Strings.ANYTHING and hint.startswith("; it has"):
                hint += ". If those are not the names, see --header-line and --delimiter"
            raise self.table.error(None, f"there is no column {brief(name)}{hint}")


def _is_value(cell: Any) -> bool:
    return cell is not None and type(cell) is not Unreadable


def _strings(cells: Column) -> list[str]:
    return [cell for cell in cells if type(cell) is str and cell]


def _spelling(names: list[str], wanted: list[str]) -> dict[str, str]:
    spelling = {}
    for name in wanted:
        alike = [each for each in names if each.casefold() == name.casefold()]
        if len(alike) == 1 and alike[0] not in wanted:
            spelling[alike[0]] = name
    return spelling


def _refuse_totals(table: Table, last: Chunk) -> None:
    """A last row that says Total and otherwise has only numbers would become a node."""
    cells = [column[-1] for column in last.columns.values() if column[-1] not in (None, "")]
    words = [c for c in cells if isinstance(c, str) and shapes.shape_of(c) not in shapes.NUMBERS]
    if len(words) == 1 < len(cells) and _TOTAL.fullmatch(words[0]):
        raise table.error(
            last.lines[-1],
            f"the last row, {brief(words[0])}, looks like a row of totals; remove it, "
            "or if it is data move it up",
        )
