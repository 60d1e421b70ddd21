"""A file's unit, joined to what the analyzers have found in it, and places in it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from graphdb.code.application.routes.model import UNKNOWN, Scope, Term, Unit
from graphdb.code.application.view import DEFINITIONS
from graphdb.code.facts import Entity, Facts, Key


class File:
    def __init__(self, path: str, unit: Unit, facts: Facts) -> None:
        self.path, self.terms, self.scopes, self._facts = path, unit.terms, unit.scopes, facts
        self._imports: dict[str, int] = {}

    @cached_property
    def calls(self) -> dict[str, list[Expr]]:
        """By the last name of what they call."""
        found: dict[str, list[Expr]] = {}
        for number, term in enumerate(self.terms):
            if term.op == "call":
                found.setdefault(self.terms[term.of].name, []).append(Expr(self, number))
        return found

    @cached_property
    def calls_in(self) -> dict[int, list[int]]:
        """By scope. A function without a name shares its calls with the scope that it is in."""
        found: dict[int, list[int]] = {}
        for number, term in enumerate(self.terms):
            for scope in self.enclosing(term.scope) if term.op == "call" else ():
                found.setdefault(scope, []).append(number)
                if self.scopes[scope].name:
                    break
        return found

    @cached_property
    def holders(self) -> dict[int, int]:
        """For each term, the call or list that it is given to, or the member taken of it."""
        found: dict[int, int] = {}
        for number, term in enumerate(self.terms):
            if term.op in ("call", "group", "member"):
                found |= dict.fromkeys((term.of, *term.args), number)
        return found

    @cached_property
    def scope_terms(self) -> dict[int, int]:
        return {term.of: number for number, term in enumerate(self.terms) if term.op == "scope"}

    @cached_property
    def definitions(self) -> dict[str, list[int]]:
        """Classes, functions and variables that are not local, by name."""
        found: dict[str, list[int]] = {}
        for number, scope in enumerate(self.scopes):
            if scope.name:
                found.setdefault(scope.name, []).append(self.scope_terms[number])
            for name, terms in scope.bindings.items() if scope.kind != "function" else ():
                found.setdefault(name, []).extend(terms)
        return found

    @cached_property
    def targets(self) -> dict[int, list[Key]]:
        """What the analyzers have found each line to call, name or import."""
        found: dict[int, list[Key]] = {}
        for link in self._facts.links:
            if link.type in ("CALLS", "REFERENCES", "IMPORTS") and link.confidence == "compiler":
                for line in link.lines:
                    found.setdefault(line, []).append(link.end)
        return found

    @cached_property
    def _symbols(self) -> dict[int, Entity]:
        found: dict[int, Entity] = {}
        for each in self._facts.entities:  # A part comes after its whole.
            if each.cls in DEFINITIONS:
                first, last = each.values.get("line", 0), each.values.get("end_line", 0)
                found |= dict.fromkeys(
                    (0,) if each.cls == "Script" else range(first, last + 1), each
                )
        return found

    @cached_property
    def _named(self) -> dict[str, list[Entity]]:
        found: dict[str, list[Entity]] = {}
        for each in self._facts.entities:
            if each.cls in DEFINITIONS - {"Script"}:
                found.setdefault(each.name, []).append(each)
        return found

    def symbol(self, scope: Scope) -> Entity | None:
        """The one that the scope is, if the analyzers have made it one."""
        named = reversed(self._named.get(scope.name, ()))
        return next((each for each in named if spans(each, scope.line)), None)

    def owner(self, term: Term) -> Entity | None:
        """The symbol whose code the term is."""
        for number in self.enclosing(term.scope):
            if self.scopes[number].kind == "function" and (own := self.symbol(self.scopes[number])):
                return own
        found = self._symbols.get(term.line)
        if found and found.cls == "Variable" and self.path.endswith(".py"):
            return self._symbols.get(0)
        return found or self._symbols.get(0)

    def imported(self, module: str) -> Expr:
        """A term for a submodule, which the file reaches as a member of its package."""
        if module not in self._imports:
            self._imports[module] = len(self.terms)
            self.terms.append(Term("import", module))
        return Expr(self, self._imports[module])

    def enclosing(self, scope: int) -> Iterator[int]:
        """From itself outwards."""
        yield scope
        while scope:
            yield (scope := self.scopes[scope].parent)


def spans(symbol: Entity, line: int) -> bool:
    return bool(symbol.values.get("line", 0) <= line <= symbol.values.get("end_line", 0))


class Frame(NamedTuple):
    """A function, by its file and scope, as one call runs it."""

    file: File
    scope: int
    caller: File
    call: int


class Expr(NamedTuple):
    """A term, with the calls that led to it, the innermost first."""

    file: File
    number: int
    frames: tuple[Frame, ...] = ()

    def __bool__(self) -> bool:
        return self.number != UNKNOWN

    @property
    def term(self) -> Term:
        return self.file.terms[self.number]

    @property
    def of(self) -> Expr:
        return self.at(self.term.of)

    @property
    def name(self) -> str:
        """For a call, the last name of what it calls."""
        return self.of.term.name if self.term.op == "call" else self.term.name

    @property
    def receiver(self) -> Expr:
        is_method = self.term.op == "call" and self.of.term.op == "member"
        return self.of.of if is_method else self.at(UNKNOWN)

    @property
    def scope(self) -> Scope:
        """For a class or function, its own. Otherwise the one that it is in."""
        return self.file.scopes[self.term.of if self.term.op == "scope" else self.term.scope]

    @property
    def holder(self) -> Expr:
        return self.at(self.file.holders.get(self.number, UNKNOWN))

    @property
    def caller(self) -> Expr:
        """The innermost of the calls that led to it."""
        return Expr(self.frames[0].caller, self.frames[0].call, self.frames[1:])

    @property
    def args(self) -> list[Expr]:
        return [self.at(number) for number in self.term.args]

    def at(self, number: int) -> Expr:
        return Expr(self.file, number, self.frames)

    def argument(self, *places: str | int) -> Expr:
        """By the first of these labels, or places among those without one, that is given."""
        term = self.term
        for place in places:
            wanted, index = ("", place) if isinstance(place, int) else (place, 0)
            found = [a for a, label in zip(term.args, term.labels, strict=False) if label == wanted]
            if -len(found) <= index < len(found):
                return self.at(found[index])
        return self.at(UNKNOWN)
