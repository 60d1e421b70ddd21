"""A parsed Erlang term, and the error that points at a line of the file."""

from __future__ import annotations

import reprlib
from typing import Any, Literal, NamedTuple


class LineError(Exception):
    """A fault on one line. The reader adds the file's name and makes it a `BootstrapError`."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Term(NamedTuple):
    """A tuple's or list's `value` is a list of terms, a map's a list of (key, value) terms."""

    type: Literal["atom", "integer", "float", "string", "binary", "tuple", "list", "map"]
    value: Any
    line: int

    def is_atom(self, name: str) -> bool:
        return self.type == "atom" and self.value == name

    def describe(self) -> str:
        if self.type == "tuple":
            return f"a tuple of size {len(self.value)}"
        if self.type in ("list", "map", "binary"):
            return f"a {self.type}"
        return f"the {self.type} {reprlib.repr(self.value)}"

    def mismatch(self, expected: str) -> LineError:
        return LineError(self.line, f"expected {expected}, found {self.describe()}")
