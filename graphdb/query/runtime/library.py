"""The built-in functions and procedures. Importing a module registers those it defines."""

from graphdb.query.procedures import algorithms, catalog  # noqa: F401
from graphdb.query.runtime import (  # noqa: F401
    conversion_functions,
    graph_functions,
    list_functions,
    math_functions,
    scalar_functions,
    string_functions,
    temporal_functions,
    type_functions,
    vector_functions,
)
from graphdb.query.runtime.aggregates import AGGREGATES
from graphdb.query.runtime.signatures import FUNCTIONS, PROCEDURES, Library

__all__ = ["AGGREGATES", "BUILT_IN", "FUNCTIONS"]

BUILT_IN = Library(FUNCTIONS, PROCEDURES)
