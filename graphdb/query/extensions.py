"""A program's own functions and procedures, wrapped so that a query can call them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from graphdb.errors import LimitError, QueryError, ValidationError, did_you_mean
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.exchange import exported, imported
from graphdb.query.runtime.library import AGGREGATES, BUILT_IN
from graphdb.query.runtime.signatures import Field, Function, Library, Procedure, Type
from graphdb.values.types import brief

# Names alone, or with the name of each one's type.
Fields = Sequence[str] | Mapping[str, str]

_NAME = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
# These are syntax, so a function of such a name could never be called.
_SPECIAL_FORMS = {
    "all",
    "any",
    "none",
    "single",
    "exists",
    "reduce",
    "shortestpath",
    "allshortestpaths",
}
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def with_function(library: Library, name: str, call: Callable[..., Any]) -> Library:
    key = _key(name, call, {*BUILT_IN.functions, *AGGREGATES, *_SPECIAL_FORMS})
    names, optional, variadic = _arguments(name, call)

    def run(context: Context, *arguments: Any) -> Any:
        given = exported(context, list(arguments))
        with _blamed(name):
            return imported(context.graph, call(*given))

    # It may do anything, so it is called for each row and never ahead of time.
    function = Function(
        name,
        run,
        (Type.ANY,) * (len(names) + variadic),
        Type.ANY,
        optional + variadic,
        variadic,
        deterministic=False,
        contextual=True,
    )
    return replace(library, functions={**library.functions, key: function})


def with_procedure(
    library: Library, name: str, call: Callable[..., Any], inputs: Fields | None, outputs: Fields
) -> Library:
    key, optional = _key(name, call, BUILT_IN.procedures), 0
    if inputs is None:
        inputs, optional, _ = _arguments(name, call)
    columns = _fields(outputs, "outputs")

    def run(context: Context, *arguments: Any) -> Iterator[tuple[Any, ...]]:
        given = exported(context, list(arguments))
        with _blamed(name):
            rows = call(*given)
            for row in () if rows is None else _iterable(rows):
                if columns:
                    yield tuple(imported(context.graph, _row(row, columns)))

    procedure = Procedure(name, run, _fields(inputs, "inputs"), columns, optional)
    return replace(library, procedures={**library.procedures, key: procedure})


@contextmanager
def _blamed(name: str) -> Iterator[None]:
    try:
        yield
    except LimitError:
        raise
    except Exception as error:
        message = f"{name}() failed: {type(error).__name__}: {error}"
        raise QueryError(message, "ProcedureError", "ProcedureCallFailed", "runtime") from error


def _iterable(rows: Any) -> Iterable[Any]:
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise TypeError(f"a procedure yields rows, or returns a list of them, not {brief(rows)}")
    return rows


def _row(row: Any, columns: tuple[Field, ...]) -> list[Any]:
    names = [column.name for column in columns]
    if isinstance(row, Mapping) and all(name in row for name in names):
        return [row[name] for name in names]
    if isinstance(row, tuple) or (isinstance(row, list) and len(names) > 1):
        if len(row) == len(names):
            return list(row)
    elif len(names) == 1:
        return [row]
    raise ValueError(f"the row {brief(row)} doesn't fit the outputs {', '.join(names)}")


def _key(name: object, call: object, taken: Iterable[str]) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ValidationError(f"expected a name such as 'my.function', got {brief(name)}")
    if name.lower() in taken:
        raise ValidationError(f"{name!r} is built in")
    if not callable(call) or inspect.iscoroutinefunction(call) or inspect.isasyncgenfunction(call):
        raise ValidationError(f"{name!r} needs a function that is not async, got {brief(call)}")
    return name.lower()


def _arguments(name: str, call: Callable[..., Any]) -> tuple[list[str], int, bool]:
    """The positional parameters, how many have defaults, and whether it takes any number more."""
    try:
        parameters = inspect.signature(call).parameters.values()
    except ValueError:  # Some functions written in C don't say.
        return [], 0, True
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY and each.default is each.empty:
            raise ValidationError(f"a query can't give {name}() its keyword argument {each.name!r}")
    positional = [each for each in parameters if each.kind in _POSITIONAL]
    return (
        [each.name for each in positional],
        sum(each.default is not each.empty for each in positional),
        any(each.kind is each.VAR_POSITIONAL for each in parameters),
    )


def _fields(given: Fields, argument: str) -> tuple[Field, ...]:
    names = list(given) if isinstance(given, Mapping | list | tuple) else [None]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise ValidationError(
            f"{argument} must be a list of distinct names, or a mapping from names to types"
        )
    types = given if isinstance(given, Mapping) else dict.fromkeys(given, "ANY")
    return tuple(Field(name, _type(type_)) for name, type_ in types.items())


def _type(given: object) -> Type:
    """`STRING?` and `LIST OF INTEGER` are taken as openCypher writes them; any may be null."""
    name = re.split(r"[ ?<]", str(given).strip().upper())[0]
    if name not in Type.__members__:
        raise ValidationError(f"unknown type {given!r}{did_you_mean(name, Type.__members__)}")
    return Type[name]
