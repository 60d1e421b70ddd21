"""The declarations of a client's code, and what a name in it refers to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec import msgpack

from graphdb.code.application.screens.android.lowering import bare
from graphdb.code.application.screens.android.model import Class, Expr, Function, Property, Unit
from graphdb.code.application.screens.android.modules import nearest
from graphdb.code.application.screens.builder import Place
from graphdb.code.application.screens.symbols import Symbols
from graphdb.code.application.view import Application
from graphdb.code.facts import Key

READERS = ("screens.android.code", "screens.android.support")
_LOOPS = ("forEach", "forEachIndexed", "map", "items")


@dataclass(eq=False)
class Type:
    """A class, or the top level of a file."""

    path: str
    unit: Unit
    declared: Class
    outer: Type | None
    inner: list[Type] = field(default_factory=list)

    @cached_property
    def qualified_name(self) -> str:
        return ".".join(filter(None, (self.unit.package, self.declared.name)))

    @property
    def name(self) -> str:
        return self.declared.name.rpartition(".")[2]

    @property
    def names(self) -> list[str]:
        """Its own, and those of its direct bases as they are written."""
        return [self.name, *(each.name for each in self.declared.bases)]

    @cached_property
    def routines(self) -> list[Routine]:
        return [Routine(self, each) for each in self.declared.functions]

    @cached_property
    def members(self) -> dict[str, list[Routine]]:
        found: dict[str, list[Routine]] = {}
        for each in self.routines:
            found.setdefault(each.declared.name, []).append(each)
        return found

    @cached_property
    def properties(self) -> dict[str, Property]:
        return {each.name: each for each in self.declared.properties}

    @cached_property
    def assignments(self) -> dict[str, list[tuple[Expr, Routine]]]:
        """What its functions assign to its properties."""
        found: dict[str, list[tuple[Expr, Routine]]] = {}
        for routine in self.routines:
            for name, writes in routine.writes.items():
                if name.startswith("this.") or all(each.op == "set" for each in writes):
                    values = [(value, routine) for each in writes for value in each.args]
                    found.setdefault(name.removeprefix("this."), []).extend(values)
        return found

    def enclosing(self) -> Iterator[Type]:
        """Itself, then the classes around it, then its file."""
        each: Type | None = self
        while each is not None:
            yield each
            each = each.outer

    def place(self, line: int) -> Place:
        return Place(self.path, line)


@dataclass(eq=False)
class Routine:
    owner: Type
    declared: Function

    @property
    def qualified_name(self) -> str:
        return f"{self.owner.qualified_name}.{self.declared.name}".lstrip(".")

    @cached_property
    def calls(self) -> list[Expr]:
        return [each for each in self.declared.body.walk() if each.op in ("call", "reference")]

    @cached_property
    def writes(self) -> dict[str, list[Expr]]:
        """Its declarations and assignments, by name, in order."""
        found: dict[str, list[Expr]] = {}
        loops: dict[Expr, Expr] = {}  # What each lambda is run for.
        for each in self.declared.body.walk():
            if each.op == "let":
                found.setdefault(each.name, []).append(each)
            elif each.op == "set" and each.of:
                found.setdefault(each.of.dotted(), []).append(each)
            elif each.op == "call" and each.name in _LOOPS and each.args:
                body, among = each.args[-1], each.of or each.args[0]
                loops[body] = Expr("element", each.line, of=among)
            elif each.op == "lambda":  # Its parameters hide other names.
                names = each.types or (("it",) if each in loops else ())
                for name in names:
                    value = loops.get(each) if name == names[-1] else None
                    found.setdefault(name, []).append(
                        Expr("let", each.line, name, value, (), ("",))
                    )
        return found

    def scope(self, this: Type | None = None) -> Scope:
        return Scope(self.owner, self, this=this)


@dataclass(eq=False)
class Scope:
    """Where an expression stands. `this` is the class that inherits it, if one is known."""

    owner: Type
    routine: Routine | None = None
    arguments: Mapping[str, Bound] = field(default_factory=dict)
    this: Type | None = None


class Bound(NamedTuple):
    expr: Expr
    scope: Scope

    @property
    def place(self) -> Place:
        return self.scope.owner.place(self.expr.line)


class Program:
    def __init__(self, application: Application) -> None:
        self._application = application
        self.types: list[Type] = []
        self._classes: dict[str, list[Type]] = {}
        self._files: dict[str, list[Type]] = {}  # By the qualified names of their members.
        self._lineages: dict[Type, list[Type]] = {}
        self._resolved: dict[tuple[Type, str], Type | None] = {}
        self.symbol = Symbols(application).find
        notes = {path: data for each in READERS for path, data in application.notes(each).items()}
        for path in sorted(notes):
            self._add(path, msgpack.decode(notes[path], type=Unit))
        self.routines = [routine for each in self.types for routine in each.routines]
        self.function_names = {each.declared.name for each in self.routines}

    def _add(self, path: str, unit: Unit) -> None:
        known: dict[str, Type] = {}
        for each in unit.classes:
            made = known[each.name] = Type(
                path, unit, each, known.get(each.name.rpartition(".")[0])
            )
            self.types.append(made)
            if made.outer:
                made.outer.inner.append(made)
            if each.name:
                self._classes.setdefault(made.qualified_name, []).append(made)
            else:
                for name in {*made.members, *made.properties}:
                    self._files.setdefault(f"{unit.package}.{name}".lstrip("."), []).append(made)

    @cached_property
    def mentions(self) -> dict[str, list[Bound]]:
        """What may be a constructor's call or a class literal, by the class's own name."""
        found: dict[str, list[Bound]] = {}
        for routine in self.routines:
            scope = routine.scope()
            for each in routine.declared.body.walk():
                if each.op == "class" or (each.op == "call" and each.name[:1].isupper()):
                    found.setdefault(each.name.rpartition(".")[2], []).append(Bound(each, scope))
        return found

    def named(self, qualified_name: str, path: str) -> Type | None:
        found = self._classes.get(qualified_name.replace("$", "."), [])
        if len(found) > 1:
            found = nearest(path, found, lambda each: each.path)
        return found[0] if found else None

    def _meanings(self, name: str, unit: Unit) -> list[str]:
        first, dot, rest = name.partition(".")
        if first in unit.imports:
            return [unit.imports[first] + dot + rest]
        return [*(f"{each}.{name}" for each in (unit.package, *unit.wildcards) if each), name]

    def resolve(self, written: str, within: Type) -> Type | None:
        """The repository's own class that a type means."""
        if (within, written) not in self._resolved:
            name = bare(written).removesuffix(".Companion")
            nested = [f"{t.qualified_name}.{name}" for t in within.enclosing() if t.declared.name]
            meanings = (*nested, *self._meanings(name, within.unit)) if name else ()
            found = (self.named(each, within.path) for each in meanings)
            self._resolved[within, written] = next(filter(None, found), None)
        return self._resolved[within, written]

    def lineage(self, type_: Type) -> list[Type]:
        """It, and those of its ancestors that are in the repository, the nearest first."""
        if type_ not in self._lineages:
            found = self._lineages[type_] = [type_]
            for each in found:  # It grows meanwhile.
                bases = (self.resolve(base.name, each) for base in each.declared.bases)
                found += [base for base in dict.fromkeys(bases) if base and base not in found]
        return self._lineages[type_]

    def holders(self, name: str, scope: Scope) -> Iterator[tuple[Type, str]]:
        """Where a bare name may be declared, in the order of search, and its name there."""
        for each in (*filter(None, [scope.this]), *scope.owner.enclosing()):
            yield from ((ancestor, name) for ancestor in self.lineage(each))
        path = scope.owner.path
        for meaning in self._meanings(name, scope.owner.unit):
            whole, _, own = meaning.rpartition(".")
            files = self._files.get(meaning, [])
            for file in nearest(path, files, lambda it: it.path) if len(files) > 1 else files:
                yield file, own
            if type_ := self.named(whole.removesuffix(".Companion"), path):
                yield type_, own

    def key(self, routine: Routine) -> Key | None:
        return self.symbol(routine.owner.path, routine.declared.name, routine.declared.line)

    def around(self, place: Place) -> Key | None:
        found = self._application.symbol_at(place.path, place.line)
        return found.key if found else None
