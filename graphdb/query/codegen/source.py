"""The Python source of one query, and the constants that it refers to.

Nothing that a user wrote becomes source text: names and literals are constants, and variables are
numbered. Only nrefs, which the engine made, are written out.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from graphdb.errors import LimitError
from graphdb.ontology.model import Ontology
from graphdb.query.planning.operators import Plan
from graphdb.query.planning.predicates import repeats
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.signatures import Library
from graphdb.storage.cache import Name

FILE_NAME = "<graphdb query>"
_FEW_ROWS = 3


class Form(enum.Enum):
    """What a Python variable holds for a variable of the query."""

    VALUE = enum.auto()
    NODE = enum.auto()  # A node id.
    NODE_OR_NULL = enum.auto()
    EDGE = enum.auto()  # An EdgeRef, never null.
    EDGE_ID = enum.auto()  # For a relationship that is only told apart from others.


class Line(NamedTuple):
    depth: int
    text: str
    offset: int  # Of the part of the query that it comes from.


class Compiled(Struct, frozen=True):
    run: Callable[[Context], Iterator[tuple[Any, ...]]]
    offsets: list[int]  # By line of the source, from 0.
    text: str


class Source:
    def __init__(
        self,
        ontology: Ontology,
        library: Library,
        tick: Callable[[], None],
        *,
        writes: bool,
        profile: bool,
        in_environment: bool,
        arrays: Literal["auto", "always", "never"],
        watched: bool,
    ) -> None:
        self.tick = tick  # Raises once the query's time is up.
        self.library = library
        self.profile = profile
        self.ontology = ontology
        self.writes = writes
        self.watched = watched  # It runs under a budget.
        self.in_environment = in_environment  # Where the engine's own links lead to classes.
        self.forms: dict[str, Form] = {}
        self.instances: set[str] = set()  # The node variables that can't hold a class.
        self.labels: dict[str, int] = {}  # Of the relationship variables that have just one.
        self.rows = 1.0  # How often a run is expected to reach the code that is being written.
        self._arrays = arrays
        self._globals: dict[str, Any] = {"__builtins__": {}}
        self._constants: dict[int, str] = {}
        self._bindings: dict[str, str] = {}
        self._names: dict[Name, Name] = {}
        self._variables: dict[str, str] = {}
        self._functions: list[Line] = []
        self._serials = count(1)

    def temporary(self, stem: str = "t") -> str:
        return f"{stem}{next(self._serials)}"

    def variable(self, name: str) -> str:
        if name not in self._variables:
            self._variables[name] = self.temporary("v")
        return self._variables[name]

    def declare(self, name: str, form: Form = Form.VALUE) -> str:
        self.forms[name] = form
        return self.variable(name)

    def constant(self, value: Any) -> str:
        if value is None or type(value) is bool:
            return repr(value)
        if id(value) not in self._constants:
            # Functions go by their own names, which makes the source readable.
            stem = value.__name__.strip("<>") + "_" if hasattr(value, "__qualname__") else "k"
            self._constants[id(value)] = name = self.temporary(stem)
            self._globals[name] = value
        return self._constants[id(value)]

    def call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.constant(function)}({', '.join(arguments)})"

    def bound(self, expression: str) -> str:
        """A local for something that is looked up once for each run, such as `graph.local`."""
        if expression not in self._bindings:
            stem = expression.rpartition(".")[2]
            self._bindings[expression] = self.temporary(stem + "_" if stem.isidentifier() else "p")
        return self._bindings[expression]

    def name(self, array: Name) -> str:
        return self.constant(self._names.setdefault(array, array))

    def arrays(self) -> str:
        return f"context.arrays({self._arrays == 'always'})"

    @property
    def is_hot(self) -> bool:
        """Whether the code that is being written runs often enough to be worth an array."""
        return self.rows > _FEW_ROWS or self._arrays == "always"

    def has_lookups(self, name: str) -> bool:
        """Whether the variable can be read through cached arrays."""
        is_known = name in self.instances or name in self.labels
        return self._arrays != "never" and not self.writes and is_known

    def lookup(self, name: str, stand_in: str, width: int) -> list[str]:
        """Locals for the `lookup` of the array of that name, or for `ArrayAccess`'s stand-in."""
        held = f"(found := graph.tx.memo.get({name}))"
        value = f"found.lookup if {held} else {self.arrays()}.{stand_in}"
        if value not in self._bindings:
            self._bindings[value] = ", ".join(self.temporary("a") for _ in range(width))
        return self._bindings[value].split(", ")

    def is_constant(self, plan: Plan) -> bool:
        """Whether a subquery that takes no variables gives the same rows throughout a run."""
        return not self.writes and all(map(repeats, plan.operators))

    def add_function(self, lines: list[Line]) -> None:
        self._functions += lines

    def compile(self, entry: str) -> Compiled:
        lines = [
            Line(-1, "def run(context):", 0),
            Line(0, "graph = context.graph", 0),
            *(Line(0, f"{name} = {value}", 0) for value, name in self._bindings.items()),
            *self._functions,
            Line(0, f"return {entry}()", 0),
        ]
        text = "\n".join("    " * (line.depth + 1) + line.text for line in lines)
        try:
            code = compile(text, FILE_NAME, "exec")
        except SyntaxError as error:
            if "too many" not in error.msg:
                raise
            raise LimitError("the query is nested too deeply to compile") from None
        exec(code, self._globals)
        return Compiled(self._globals["run"], [line.offset for line in lines], text)
