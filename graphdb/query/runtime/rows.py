"""Small pieces that generated code calls by name."""

from __future__ import annotations

import heapq
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from graphdb.errors import QueryError
from graphdb.instances.paths import nodes_along
from graphdb.query.runtime.operators import elements, equal, truth, type_error, type_name
from graphdb.query.runtime.ordering import index_stem
from graphdb.values import budget
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.special import UNKNOWN, Vector

_FIRST = itemgetter(0)
_SLACK = 4096  # Rows that a top-k holds beyond its due before it sorts.
_RUN = 10_000  # Rows that are sorted at once under a budget.

Row = tuple[Any, ...]
Pace = Callable[[Iterable[Any]], Iterable[Any]]


def node_ref(node: int | None) -> NodeRef | None:
    return None if node is None else NodeRef(node)


def node_id(value: Any) -> int | None:
    if type(value) is NodeRef:
        return value.id
    if value is not None:
        raise type_error(f"expected a node, not {type_name(value)}")
    return None


def pair_ids(*steps: int | EdgeRef | list[EdgeRef]) -> set[int]:
    ids = set()
    for step in steps:
        if isinstance(step, list):
            ids.update([edge.id for edge in step])
        else:
            ids.add(step if isinstance(step, int) else step.id)
    return ids


def build_path(start: int, *steps: EdgeRef | list[EdgeRef]) -> PathRef:
    edges = [edge for step in steps for edge in (step if isinstance(step, list) else (step,))]
    return PathRef(tuple(nodes_along(start, edges)), tuple(edges))


def unwound(value: Any) -> Iterable[Any]:
    if type(value) is list or type(value) is Vector:
        return value
    return () if value is None else (value,)


def or_nulls(rows: Iterable[Row], nulls: Row) -> Iterator[Row]:
    empty = True
    for row in rows:
        empty = False
        yield row
    if empty:
        yield nulls


def any_row(rows: Iterator[Row]) -> bool:
    return next(rows, None) is not None


def count_rows(rows: Iterable[Row]) -> int:
    return sum(1 for _ in rows)


def first_column(rows: Iterable[Row]) -> list[Any]:
    return [row[0] for row in rows]


def row_count(value: Any) -> int:
    """The operand of SKIP or LIMIT."""
    if type(value) is not int:
        message = f"SKIP and LIMIT take an Integer, not {type_name(value)}"
        raise QueryError(message, "SyntaxError", "InvalidArgumentType", "runtime")
    if value < 0:
        message = f"SKIP and LIMIT take a number from 0 up, not {value}"
        raise QueryError(message, "SyntaxError", "NegativeIntegerArgument", "runtime")
    return value


def sliced(rows: Iterable[Row], skip: int, limit: int | None) -> Iterator[Row]:
    return islice(rows, skip, None if limit is None else min(skip + limit, sys.maxsize))


def ordered(rows: Iterable[Row], keep: int | None) -> list[Row]:
    """The rows by their first item; only the first `keep`, if that is given."""
    if (applied := budget.current()) and (keep is None or 4 * keep > _RUN):
        return _merged_runs(iter(rows), keep, applied.check)
    if keep is None or keep > 1 << 20:
        return sorted(rows, key=_FIRST)
    rows = iter(rows)
    some = list(islice(rows, 4 * keep + 16))
    if len(some) < 4 * keep + 16:  # A heap, which is Python code, pays only for more.
        return sorted(some, key=_FIRST)[:keep]
    return heapq.nsmallest(keep, chain(some, rows), key=_FIRST)


def _merged_runs(rows: Iterator[Row], keep: int | None, check: Callable[[], None]) -> list[Row]:
    """One long sort could not be stopped, and would hold up every other thread."""
    runs, merged = [], []
    while run := sorted(islice(rows, _RUN), key=_FIRST):
        check()
        runs.append(run)
    for row in sliced(heapq.merge(*runs, key=_FIRST), 0, keep):
        check()
        merged.append(row)
    return merged


def first_of_presorted(rows: Iterable[Row], keep: int) -> list[Row]:
    """The same for rows that come in the index's order of their first key."""
    held, last = list[Row](), None
    for row in rows:
        stem = index_stem(row[0][0])
        if len(held) >= keep and stem != last:
            break
        held.append(row)
        last = stem
        if len(held) > 2 * keep + _SLACK:
            held = ordered(held, keep)
    return ordered(held, keep)


def refuse_unmatchable(key: str, value: Any) -> None:
    if type(value) is int or type(value) is str:
        return
    if value is UNKNOWN or not equal(value, value):
        what = "null" if value is None or value is UNKNOWN else "null or NaN"
        message = f"can't MERGE on a {what} value for {key!r}"
        raise QueryError(message, "SemanticError", "MergeReadOwnWrites", "runtime")


def fold(value: Any, *steps: tuple[Callable[[Any, Any], Any], Any]) -> Any:
    """A chain of operators too long to write as nested calls."""
    for operator, operand in steps:
        value = operator(value, operand)
    return value


def first_true(
    default: Callable[[], Any], *branches: tuple[Callable[[], Any], Callable[[], Any]]
) -> Any:
    """A CASE too long to write as nested conditionals."""
    return next((value for test, value in branches if test()), default)()


def comprehend(
    paced: Pace, source: Any, keep: Callable[[Any], Any] | None, result: Callable[[Any], Any] | None
) -> list[Any] | None:
    items = elements(source)
    if items is None:
        return None
    kept = paced(items) if keep is None else (item for item in paced(items) if truth(keep(item)))
    return list(kept if result is None else map(result, kept))


def quantify(
    paced: Pace, combine: Callable[[Iterable[Any]], Any], source: Any, test: Callable[[Any], Any]
) -> Any:
    items = elements(source)
    return None if items is None else combine(map(test, paced(items)))


def reduce_list(paced: Pace, total: Any, source: Any, step: Callable[[Any, Any], Any]) -> Any:
    items = elements(source)
    if items is None:
        return None
    for item in paced(items):
        total = step(total, item)
    return total
