"""The types of all the Swift files, with their extensions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple, TypeVar

from msgspec import msgpack

from graphdb.code.application.screens.ios.notes import Expr, Member, Type, walk
from graphdb.code.application.screens.symbols import Symbols
from graphdb.code.application.view import Application
from graphdb.code.facts import Key

T = TypeVar("T")


class Scope(NamedTuple):
    """`owner` is the type of `self`. `given` are the arguments that the member was reached with."""

    owner: Type
    member: Member
    given: Mapping[str, Value] = {}

    @property
    def path(self) -> str:
        return self.member.path


class Value(NamedTuple):
    expr: Expr
    scope: Scope


def nearest(candidates: Iterable[T], path: str, path_of: Callable[[T], str]) -> list[T]:
    """Several targets may use one name. Those that share the most directories with `path` win."""
    here = path.split("/")
    ranked = [
        (sum(takewhile(bool, map(eq, here, path_of(one).split("/")))), one) for one in candidates
    ]
    best = max((rank for rank, _ in ranked), default=0)
    return [one for rank, one in ranked if rank == best]


def bare(written: str) -> str:
    """A type's name without what is around it: `Cart` for `(any Cart<Item>)?`."""
    found = re.match(r"\(?(?:(?:some|any|inout) )?([\w.]+)", written)
    return found[1] if found and "->" not in written else ""


class Declarations:
    def __init__(self, application: Application) -> None:
        self._symbols = Symbols(application)
        # Each instance has its own caches, which go when it does.
        self.find, self.lineage = cache(self._find), cache(self._lineage)
        self._members = cache(_members)
        notes = application.notes("screens.ios.swift").values()
        read = [one for data in notes for one in msgpack.decode(data, type=list[Type])]
        previews = {one.name for one in read if "PreviewProvider" in one.bases}
        read = [one for one in read if not _is_preview(one, previews)]
        self.types = [one for one in read if one.kind != "extension"]
        self._named: dict[str, list[Type]] = {}
        for one in self.types:
            self._named.setdefault(one.name, []).append(one)
        self.extensions: dict[Type, list[Type]] = {}
        self._foreign: dict[str, Type] = {}  # What the application adds to the system's types.
        for one in read:
            if one.kind == "extension":
                whole = self.find(one.name, one.path) or self._foreign.setdefault(one.name, one)
                if whole is not one:
                    whole.members += one.members
                    whole.bases += one.bases
                    self.extensions.setdefault(whole, []).append(one)
        self.heirs: dict[Type, list[Type]] = {}
        for one in self.types:
            for base in self.lineage(one)[1:]:
                self.heirs.setdefault(base, []).append(one)

    @property
    def all(self) -> list[Type]:
        return [*self.types, *self._foreign.values()]

    def _find(self, name: str, path: str, within: str = "") -> Type | None:
        while within and f"{within}.{name}" not in self._named:
            within = within.rpartition(".")[0]
        named = self._named.get(f"{within}.{name}" if within else name, [])
        visible = [
            t for t in named if t.path == path or not {"private", "fileprivate"} & {*t.marks}
        ]
        found = nearest(visible, path, lambda one: one.path)
        return found[0] if len({one.path for one in found}) == 1 else None

    def named(self, written: str, scope: Scope) -> Type | None:
        name = bare(written)
        return scope.owner if name == "Self" else self.find(name, scope.path, scope.owner.name)

    def _lineage(self, type_: Type) -> list[Type]:
        """Itself, and what it inherits from as far as the application declares or extends it."""
        found = [type_]
        for one in found:
            names = [bare(base) for base in one.bases]
            if any(name.endswith("Controller") for name in names):
                names.append("UIViewController")
            for name in names:
                base = self.find(name, one.path, one.name) or self._foreign.get(name)
                if base and base not in found:
                    found.append(base)
        return found

    def bases(self, type_: Type) -> set[str]:
        return {bare(base).rpartition(".")[2] for one in self.lineage(type_) for base in one.bases}

    def members(self, type_: Type, name: str) -> list[Member]:
        return [m for one in self.lineage(type_) for m in self._members(one).get(name, ())]

    def code(self, type_: Type) -> Iterator[Value]:
        for member in type_.members:
            scope = Scope(type_, member)
            yield from (Value(expr, scope) for expr in walk(member.body + member.observers))

    def symbol(self, declared: Type | Member) -> Key | None:
        name = declared.name.rpartition(".")[2]
        if declared.kind == "extension":
            name = f"extension {declared.name}"
        return self._symbols.find(declared.path, name, declared.line)


def _is_preview(type_: Type, previews: set[str]) -> bool:
    outermost = type_.name.partition(".")[0]
    return bool({type_.name, outermost} & previews) or type_.name.endswith("_Previews")


def _members(type_: Type) -> dict[str, list[Member]]:
    found: dict[str, list[Member]] = {}
    for member in type_.members:
        found.setdefault(member.name, []).append(member)
    return found
