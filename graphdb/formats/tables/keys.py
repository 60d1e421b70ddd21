"""Finding instances by the values of a key, through the value index.

One file's `7` is another's `"7"` and a spreadsheet's `7.0`, so keys are compared by *form*: the
text of the value, without a fraction of `.0` and with its accents composed. `007` is not `7`.
"""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np

from graphdb.errors import ValidationError
from graphdb.formats.tables.options import Reference
from graphdb.formats.tables.parsers import as_text, parser_for
from graphdb.formats.tables.table import Chunk, Table
from graphdb.instances.graph import Graph
from graphdb.ontology import lookup
from graphdb.ontology.model import Depth
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import Count
from graphdb.values.types import INT64_MAX, INT64_MIN, TYPE_NAMES, brief

Key = tuple[str, ...]  # The forms of its values. That of no value is "".

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_FEW = 32  # So many records are quicker to read than lists of the index are to intersect.
_REMEMBERED = 1 << 18
_PAGE_BITS = 6


def form(value: Any) -> str:
    if type(value) is int:
        return str(value)
    text = value if type(value) is str else "" if value is None else as_text(value)
    if text.endswith(".0") and _INTEGER.fullmatch(text[:-2]):
        return text[:-2]
    if text.isspace():
        return ""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def keys_in(table: Table, chunk: Chunk, columns: Sequence[str], what: str | None) -> list[Key]:
    """Each row's key. `what` it is, for a message; without that, it may be wholly empty."""
    forms = [list(map(form, chunk.column(name))) for name in columns]
    keys = list(zip(*forms, strict=True))
    if not all(map(all, forms)):
        for line, key in zip(chunk.lines, keys, strict=True):
            if not all(key) and (what or any(key)):
                cause = f"{what or 'a part of the parent'} is empty"
                raise table.error(line, cause, columns[key.index("")])
    return keys


def spelled(names: Iterable[str], key: Key) -> str:
    return " and ".join(f"{name} {brief(text)}" for name, text in zip(names, key, strict=True))


class Finder:
    """It knows which types the attributes hold, so a write calls for a new one."""

    def __init__(self, graph: Graph, classes: Iterable[int], names: Sequence[str]) -> None:
        ontology = graph.ontology
        self.outsider: int | None = None  # One that has a key, but is of another class.
        self._tx = graph.tx
        self._family = frozenset(chain.from_iterable(map(ontology.family, classes)))
        self._attributes = [ontology.names["property"].get(name, 0) for name in names]
        self._searches = [_searcher(graph, each) for each in self._attributes]
        for attribute in filter(None, self._attributes):
            if (ontology.declared_depth(attribute) or 0) > Depth.CLASS:
                raise ValidationError(
                    f"{ontology.describe(attribute)} can't be a key: it declares inherit="
                    f"{ontology.trait(attribute, 'inherit')!r}, so instances share its values"
                )

    def find(self, key: Key) -> list[int]:
        candidates = self._searches[0](key[0]) if len(key) == 1 else self._common(key)
        found = []
        for node in candidates:
            record = self._tx.record(node)
            if record and tuple([form(record.values.get(a)) for a in self._attributes]) == key:
                if self._family.isdisjoint(record.classes):
                    self.outsider = node
                else:
                    found.append(node)
        return found

    def _common(self, key: Key) -> Sequence[int]:
        lists = []
        for search, text in zip(self._searches, key, strict=True):
            if len(holders := search(text)) <= _FEW:
                return holders
            lists.append(holders)
        first, *others = (np.asarray(each) for each in sorted(lists, key=len))
        for other in others:
            first = first[other.take(other.searchsorted(first), mode="clip") == first]
        return list(first.tolist())


def _searcher(graph: Graph, attribute: int) -> Callable[[str], Sequence[int]]:
    """A function from a form to the holders of all values that may have it, in order."""
    holders_of: Callable[[int, Any], Any] = graph.tx.holders_of
    names = list(TYPE_NAMES.values())
    held = {names[key[-1]] for key in graph.tx.counted(Count.VALUES, attribute)} - {"unknown"}
    has_text, has_numbers = "string" in held, bool(held & {"integer", "float"})
    parsers = [parser_for(kind) for kind in held - {"string", "integer"}]

    def search(text: str) -> Sequence[int]:
        values: list[Any] = [text] if has_text else []
        if _INTEGER.fullmatch(text):
            if has_numbers and INT64_MIN <= (number := int(text)) <= INT64_MAX:
                values.append(number)
            if has_text:
                values.append(f"{text}.0")
        else:
            if has_text and not text.isascii():
                values.append(unicodedata.normalize("NFD", text))
            for parser in parsers:
                with suppress(ValidationError):
                    values.append(parser(text))
        lists = [found for value in values if (found := holders_of(attribute, value))]
        return lists[0] if len(lists) == 1 else sorted(set(chain.from_iterable(lists)))

    return search


class Resolver:
    """Finds the one instance that each row refers to. `what` it is to the row is for messages."""

    def __init__(self, graph: Graph, reference: Reference, what: str) -> None:
        cls = lookup.named(graph.ontology, "class", reference.cls)
        for name in reference.attributes:
            lookup.named(graph.ontology, "property", name)
        self._graph, self._reference, self._what = graph, reference, what
        self._finder = Finder(graph, [cls], reference.attributes)
        self._known: dict[Key, int] = {}

    def nodes(self, table: Table, chunk: Chunk, *, optional: bool = False) -> Ints:
        """0 stands for an empty cell, if that is allowed."""
        columns, known = self._reference.columns, self._known
        keys = keys_in(table, chunk, columns, None if optional else f"the {self._what}")
        if len(known) > _REMEMBERED:
            known.clear()
        for key in dict.fromkeys(keys):
            if key not in known:
                found = self._finder.find(key) if key[0] else [0]
                if len(found) != 1:
                    line = chunk.lines[keys.index(key)]
                    raise table.error(line, self._why_not(key, found), ", ".join(columns))
                known[key] = found[0]
        return np.fromiter(map(known.__getitem__, keys), np.int64, len(keys))

    def _why_not(self, key: Key, found: list[int]) -> str:
        cls, names, graph = self._reference.cls, self._reference.attributes, self._graph
        if found:
            return f"the {self._what} is ambiguous: {several(graph, found)} {spelled(names, key)}"
        cause = f"the {self._what} is dangling: no {cls} has {spelled(names, key)}"
        self._finder.outsider = None
        self._finder.find(key)
        if other := self._finder.outsider:
            classes = ", ".join(graph.labels(other)) or "no class"
            return f"{cause}; {graph.describe(other)} has, but is of {classes}"
        changes: list[Callable[[str], str]] = [str.strip, str.upper, str.lower]
        changes.append(methodcaller("lstrip", "0"))
        changes += [methodcaller("zfill", width) for width in range(2, 16)]
        for change in changes:
            near = tuple(map(change, key))
            if all(near) and self._finder.find(near):
                return f"{cause}, but one has {spelled(names, near)}"
        return cause


def several(graph: Graph, nodes: list[int]) -> str:
    return f"{graph.describe(nodes[0])} and {graph.describe(nodes[1])} both have"


class Lines:
    """The line that each node or pair was met on, by id, in about ten bytes each."""

    def __init__(self) -> None:
        self._pages: dict[int, array[int]] = {}

    def get(self, number: int) -> int:
        """0 if it was not met."""
        page = self._pages.get(number >> _PAGE_BITS)
        return page[number & (1 << _PAGE_BITS) - 1] if page else 0

    def put(self, number: int, line: int) -> int:
        """Returns what `get` gave before."""
        page = self._pages.get(number >> _PAGE_BITS)
        if page is None:
            page = self._pages[number >> _PAGE_BITS] = array("q", bytes(8 << _PAGE_BITS))
        slot = number & (1 << _PAGE_BITS) - 1
        before, page[slot] = page[slot], line
        return before
