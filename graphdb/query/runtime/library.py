"""The built-in functions and procedures, loaded when a query first names one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TypeVar

from graphdb.query.runtime import signatures
from graphdb.query.runtime.aggregates import AGGREGATES

__all__ = ["AGGREGATES", "BUILT_IN", "FUNCTIONS", "PROCEDURES"]

T = TypeVar("T")


class _Registered(Mapping[str, T]):
    """A table, and the modules that fill it as they are imported."""

    def __init__(self, table: dict[str, T], *modules: str) -> None:
        self._table = table
        self._modules = modules
        self._filled = False

    def include(self, module: str) -> None:
        """Add a module of a higher layer, which this one can't name."""
        self._modules += (module,)
        self._filled = False

    def __getitem__(self, name: str) -> T:
        return self._full()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._full())

    def __len__(self) -> int:
        return len(self._full())

    def _full(self) -> dict[str, T]:
        if not self._filled:
            for module in self._modules:
                import_module(module)
            self._filled = True
        return self._table


FUNCTIONS = _Registered(
    signatures.FUNCTIONS,
    "graphdb.query.runtime.conversion_functions",
    "graphdb.query.runtime.graph_functions",
    "graphdb.query.runtime.list_functions",
    "graphdb.query.runtime.math_functions",
    "graphdb.query.runtime.name_functions",
    "graphdb.query.runtime.scalar_functions",
    "graphdb.query.runtime.string_functions",
    "graphdb.query.runtime.temporal_functions",
    "graphdb.query.runtime.type_functions",
    "graphdb.query.runtime.vector_functions",
)
PROCEDURES = _Registered(
    signatures.PROCEDURES,
    "graphdb.query.procedures.algorithms",
    "graphdb.query.procedures.catalog",
    "graphdb.query.procedures.search",
    "graphdb.query.runtime.name_functions",
)
BUILT_IN = signatures.Library(FUNCTIONS, PROCEDURES)
