"""Which variables are visible where, and what the checks gather over a whole statement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from graphdb.errors import QueryError, did_you_mean
from graphdb.query.checks.inference import Static, describe, fits
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.runtime.signatures import Function, Library, Procedure, Type
from graphdb.query.syntax.tree import Query, Syntax, Union

Role = Literal["statement", "call", "exists", "count", "collect"]
QueryCheck = Callable[[Query | Union, "Scope", Role], Query | Union]


class Analysis:
    def __init__(self, text: str, library: Library, check_query: QueryCheck) -> None:
        self.text = text
        self.library = library
        self.only_built_ins = True
        self.check_query = check_query  # Passed in, since clauses and expressions hold each other.
        self.types: dict[str, Static] = {}
        self.parameters: dict[str, int] = {}
        self.writes = False
        self.starred = 0  # How many variables `*` has stood for.
        self._uses: Counter[str] = Counter()

    def function(self, name: str) -> Function | None:
        found = self.library.functions.get(name)
        self.only_built_ins &= found is BUILT_IN.functions.get(name)
        return found

    def procedure(self, name: str) -> Procedure | None:
        found = self.library.procedures.get(name)
        self.only_built_ins &= found is BUILT_IN.procedures.get(name)
        return found

    def fresh(self, name: str | None, known: Static) -> str:
        """A new variable, unique in the statement and named after `name` if there is one."""
        if name is None:
            stem = ""
        elif not name or "#" in name or "`" in name:
            stem = f"`{name}`"  # No generated name ends in a backtick.
        else:
            stem = name
        self._uses[stem] += 1
        count = self._uses[stem]
        variable = stem if stem and count == 1 else f"{stem}#{count}"
        self.types[variable] = known
        return variable

    def error(self, at: Syntax, message: str, detail: str, kind: str = "SyntaxError") -> QueryError:
        return QueryError(message, kind, detail).at(self.text, at.offset)

    def require(
        self, at: Syntax, actual: Static, wanted: Type, user: str, kind: str = "SyntaxError"
    ) -> None:
        """Refuse a value that can't have a type that its `user` takes."""
        if not fits(actual.type, wanted):
            message = f"{user} needs {describe(wanted)}, but this is {describe(actual.type)}"
            raise self.error(at, message, "InvalidArgumentType", kind)


class Scope:
    """Maps the names that a query's text uses to unique variables."""

    def __init__(
        self,
        analysis: Analysis,
        outer: Scope | None = None,
        variables: dict[str, str] | None = None,
        importable: Scope | None = None,
    ) -> None:
        self.analysis = analysis
        self.outer = outer
        self.variables = variables or {}
        self.importable = importable  # What a leading WITH may name, in a `CALL { }`.
        # After a LOAD CSV, the variable for each of `linenumber()` and `file()`.
        self.csv_place: dict[str, str] = outer.csv_place if outer else {}

    def nested(self, variables: dict[str, str] | None = None) -> Scope:
        return Scope(self.analysis, self, variables)

    def declare(self, name: str | None, known: Static) -> str:
        variable = self.analysis.fresh(name, known)
        if name is not None:
            self.variables[name] = variable
        return variable

    def declare_new(self, at: Syntax, name: str | None, known: Static) -> str:
        """Declare a name that may not hide another."""
        if self.find(name) is not None:
            raise self.already_bound(at, name)
        return self.declare(name, known)

    def already_bound(self, at: Syntax, name: str | None, advice: str = "") -> QueryError:
        message = f"the variable {name!r} is already bound{advice}"
        return self.analysis.error(at, message, "VariableAlreadyBound")

    def find(self, name: str | None) -> str | None:
        scope: Scope | None = self
        while scope is not None and name is not None:
            if name in scope.variables:
                return scope.variables[name]
            scope = scope.outer
        return None

    def resolve(self, at: Syntax, name: str) -> str:
        variable = self.find(name)
        if variable is None:
            message = f"the variable {name!r} is not defined"
            message += did_you_mean(name[:100], (known for known, _ in self.visible()))
            raise self.analysis.error(at, message, "UndefinedVariable")
        return variable

    def visible(self) -> Iterator[tuple[str, str]]:
        """Each name with its variable, here and in the scopes around, hidden ones included."""
        scope: Scope | None = self
        while scope is not None:
            yield from scope.variables.items()
            scope = scope.outer
