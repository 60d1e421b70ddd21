"""Running a parsed query on a graph."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from graphdb.errors import GraphDBError, ImmutableError, LimitError, QueryError, ValidationError
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.query.codegen.source import FILE_NAME
from graphdb.query.failures import placed
from graphdb.query.parsed import ParsedQuery
from graphdb.query.planning.explain import explain, profile
from graphdb.query.programs import Program, program_for
from graphdb.query.results import Result, Row, Stream
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.exchange import imported
from graphdb.query.runtime.signatures import Library
from graphdb.query.runtime.updates import Updater
from graphdb.values.types import INT64_MAX, INT64_MIN, brief, seconds

Parameters = Mapping[str, Any] | None

_FAILURES = (GraphDBError, RecursionError, MemoryError)


def run(
    graph: Graph, query: ParsedQuery, given: Parameters, timeout: float | None, library: Library
) -> Result:
    """For a query that writes, the graph is a writer. A command gives one row: its values."""
    if timeout is not None:
        timeout = seconds(timeout)
    parameters = _parameters(graph, query, given)
    context: Context
    if isinstance(graph, GraphWriter):
        context = Updater(graph, parameters, timeout, library)
        _add_names(graph, query)
        graph.tx.begin_batching()
    else:
        context = Context(graph, parameters, timeout, library)
    program = None
    try:
        program = program_for(query, context)
        rows = list(_rows(program, query, context))
    except _FAILURES as error:
        raise _reported(error, query, program, context) from error.__cause__
    if context.turns is not None:
        program.turns.append(context.turns)
    warnings = program.warnings + context.warnings
    return Result(
        list(query.columns),
        rows if query.columns or query._checked.command else [],
        list(dict.fromkeys(warnings)) if warnings else warnings,
        _finish_writing(context, query) if isinstance(context, Updater) else None,
    )


def stream(
    reading: Callable[[], AbstractContextManager[Graph]],
    end: Callable[[], None],
    query: ParsedQuery,
    given: Parameters,
    library: Library,
    timeout: float | None = None,
) -> Stream:
    """`reading` lends a snapshot for each row, and `end` gives it up."""
    try:
        timeout = None if timeout is None else seconds(timeout)
        with reading() as graph:
            context = Context(graph, _parameters(graph, query, given), timeout, library)
            program = _program(query, context)
            rows = _rows(program, query, context)
    except BaseException:
        end()
        raise

    def lent() -> Iterator[Row]:
        while True:
            with reading():
                try:
                    if (row := next(rows, None)) is not None:
                        context.tick()  # Sorted rows come from no loop that looks at the clock.
                except _FAILURES as error:
                    raise _reported(error, query, program, context) from error.__cause__
            if row is None:
                return
            yield row

    context.warnings[:0] = program.warnings
    return Stream(list(query.columns), lent(), context.warnings, end)


def refuse_to_write(query: ParsedQuery) -> GraphDBError:
    refusal = ImmutableError("this query writes, but was run as read-only")
    return placed(refusal, query.text, query._first_write, "compile time")


def _program(query: ParsedQuery, context: Context) -> Program:
    try:
        return program_for(query, context)
    except _FAILURES as error:
        raise _reported(error, query, None, context) from None


def _rows(program: Program, query: ParsedQuery, context: Context) -> Iterator[Row]:
    rows: Iterator[Any]
    if program.code is None:
        rows = zip(explain(program.plan, query._checked.columns), strict=True)
    else:
        rows = program.code.run(context)
        if query._checked.profile:
            rows = _profiled(rows, program, query._checked.columns, context)
    return map(program.row_type, rows)


def _profiled(
    rows: Iterator[Any], program: Program, columns: tuple[str, ...], context: Context
) -> Iterator[tuple[str, int]]:
    start = time.perf_counter()
    returned = sum(1 for _ in rows)
    elapsed = time.perf_counter() - start
    yield from profile(program.plan, columns, context.row_counts, returned, elapsed)


def _parameters(graph: Graph, query: ParsedQuery, given: Parameters) -> dict[str, Any]:
    if given is None:
        given = {}
    elif type(given) is not dict and not isinstance(given, Mapping):
        raise ValidationError(f"parameters must be a mapping from names, not {brief(given)}")
    values = {}
    for name, offset in query._checked.parameters.items():
        if name in given:
            value = values[name] = given[name]
            if type(value) is int and INT64_MIN <= value <= INT64_MAX:
                continue
            try:
                values[name] = imported(graph, value)
            except GraphDBError as error:
                cause = type(error)(f"parameter ${name}: {error}")
                raise placed(cause, query.text, offset) from None
        elif not query._checked.explain:
            message = f"no value was given for ${name}"
            raise QueryError(message, "ParameterMissing", "MissingParameter").at(query.text, offset)
    return values


def _add_names(writer: GraphWriter, query: ParsedQuery) -> None:
    if query._named_in == (writer.ontology.version, writer.strict):
        return
    for namespace, name, offset in query._written:
        try:
            # An alias goes by its nref, as the result's warnings will mention it.
            writer.mention(namespace, writer.ontology.names[namespace].get(name, name))
        except GraphDBError as error:
            raise placed(error, query.text, offset) from None
    query._named_in = writer.ontology.version, writer.strict


def _finish_writing(context: Updater, query: ParsedQuery) -> dict[str, int]:
    try:
        context.finish_deleting()
    except GraphDBError as error:
        raise placed(error, query.text, context.held_at) from None
    try:
        context.graph.check_constraints(context.paced)
    except GraphDBError as error:
        raise placed(error, query.text, query._first_write) from None
    context.graph.tx.end_batching()
    try:
        context.graph.finish()
    except GraphDBError as error:
        raise placed(error, query.text, query._first_write) from None
    return context.graph.stats


def _reported(
    error: BaseException, query: ParsedQuery, program: Program | None, context: Context
) -> GraphDBError:
    if isinstance(error, RecursionError):
        return LimitError("the query, or a value in it, is nested too deeply")
    if not isinstance(error, GraphDBError):
        return LimitError("the query ran out of memory")
    offset, trace = 0, error.__traceback__
    while trace is not None:
        if program and program.code and trace.tb_frame.f_code.co_filename == FILE_NAME:
            offset = program.code.offsets[trace.tb_lineno - 1]
        trace = trace.tb_next
    error = placed(error, query.text, offset)
    if context.csv_place and isinstance(error, QueryError):
        url, line = context.csv_place
        error.message += f" (in the row on line {line} of {brief(url)})"
    return error
