"""The interfaces of all files, and a record of which parts of them have been looked at.

A *fact* is one such part, such as one name in one module. Facts are known by their checksums: two
that collide only cause a file to be linked again for nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar
from zlib import crc32, decompress

from msgspec import msgpack

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.layout import Layout

T = TypeVar("T")
WHOLE = "*"  # In place of a name: a module's star imports and `__all__`, or all of a class's names.
NAMES = "**"  # In place of a name: which names a module has.
HEADER = ""  # In place of a name: a function's signature, or a class's bases.

_summary = msgpack.Decoder(ir.Summary).decode
_interface = msgpack.Decoder(ir.Interface).decode


def fact(owner: str, name: str) -> int:
    return crc32(f"{owner} {name}".encode())


class Program:
    def __init__(self, summaries: Mapping[str, bytes], layout: Layout) -> None:
        self.layout = layout
        self.noted: set[int] = set()  # The facts looked at, for the file that is being linked.
        self.located: dict[tuple[str, str, bool], str | None] = {}  # What the layout was asked.
        self._encoded = summaries
        self._summaries: dict[str, ir.Summary] = {}
        self._interfaces: dict[str, ir.Interface] = {}
        self._remembered: dict[Hashable, tuple[Any, set[int]]] = {}
        self._functions: dict[Key, tuple[ir.Function | None, int]] = {}

    def summary(self, path: str) -> ir.Summary | None:
        if path not in self._summaries and (encoded := self._encoded.get(path)):
            self._summaries[path] = _summary(decompress(encoded))
        return self._summaries.get(path)

    def interface(self, path: str, name: str | None = None) -> ir.Interface:
        """`name` is the one that the caller will look up in it."""
        if name is not None:
            self.noted.add(fact(path, name))
        if (found := self._interfaces.get(path)) is None:
            summary = self.summary(path)
            found = _interface(summary.interface) if summary else ir.Interface()
            self._interfaces[path] = found
        return found

    def function(self, key: Key) -> ir.Function | None:
        if (found := self._functions.get(key)) is None:
            function = self.interface(ir.path_of(key)).functions.get(key)
            found = self._functions[key] = function, fact(key, HEADER)
        self.noted.add(found[1])
        return found[0]

    def cls(self, key: Key, name: str = HEADER) -> ir.Class:
        self.noted.add(fact(key, name))
        return self.interface(ir.path_of(key)).classes.get(key) or ir.Class()

    def is_class(self, key: Key) -> bool:
        self.noted.add(fact(key, HEADER))
        return key in self.interface(ir.path_of(key)).classes

    def locate(self, importer: str, module: str) -> str | None:
        directory, slash, name = importer.rpartition("/")
        if name.partition(".")[0] != module.partition(".")[0]:
            importer = directory + slash  # Its neighbours get the same answer.
        return self._ask(importer, module, False)

    def submodule(self, stem: str, name: str) -> str | None:
        return self._ask(stem, name, True)

    def file(self, stem: str) -> str | None:
        return self._ask(stem, "", True)

    def _ask(self, *question: Any) -> str | None:
        self.noted.add(layout_fact(question))
        if question not in self.located:
            self.located[question] = answer(self.layout, question)
        return self.located[question]

    def remember(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(*arguments)`, which must depend on nothing but facts, worked out only once."""
        key = compute.__name__, arguments
        if (known := self._remembered.get(key)) is None:
            outer, self.noted = self.noted, set()
            known = self._remembered[key] = compute(*arguments), self.noted
            self.noted = outer
        self.noted |= known[1]
        result: T = known[0]
        return result


def answer(layout: Layout, question: tuple[str, str, bool]) -> str | None:
    start, name, is_stem = question
    if not is_stem:
        return layout.locate(start, name)
    return layout.submodule(start, name) if name else layout.file(start)


def layout_fact(question: tuple[str, str, bool]) -> int:
    return fact(question[0], f"/{question[1]}")


def changed_facts(path: str, old: bytes | None, new: bytes | None) -> set[int]:
    """The facts in which two encoded interfaces of a file differ."""
    if old == new:
        return set()
    before, after = (dict(_facts(path, _interface(data))) if data else {} for data in (old, new))
    return {fact(*name) for name in before | after if before.get(name) != after.get(name)}


def _facts(path: str, interface: ir.Interface) -> Iterator[tuple[tuple[str, str], object]]:
    yield (path, WHOLE), (interface.stars, interface.exports)
    yield (path, NAMES), set(interface.names)
    for name, references in interface.names.items():
        yield (path, name), references
    for key, function in interface.functions.items():
        yield (key, HEADER), function
    for key, cls in interface.classes.items():
        header = cls.bases, cls.metaclass, cls.type_parameters, cls.init_fields
        yield (key, HEADER), (header, interface.functions.get(key))
        yield (key, WHOLE), (set(cls.members), set(cls.fields), cls.expects)
        for name in {*cls.members, *cls.fields, *cls.expects}:
            yield (key, name), (cls.members.get(name), cls.fields.get(name), name in cls.expects)
