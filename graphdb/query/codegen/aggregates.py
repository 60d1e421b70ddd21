"""The Python for one aggregate. The commonest keep a bare number, set or list, and call nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Form, Source
from graphdb.query.runtime.aggregates import AGGREGATES, Distinct
from graphdb.query.syntax import tree


class Accumulator(NamedTuple):
    """`add` and `result` are given the Python that names a group's state."""

    fresh: str
    add: Callable[[str], str]
    result: Callable[[str], str] = str


def accumulator(
    call: tree.Call | tree.CountRows, source: Source, writer: ExpressionWriter
) -> Accumulator:
    if isinstance(call, tree.CountRows):
        return Accumulator("0", lambda state: f"{state} += 1")
    first = call.arguments[0]
    is_node = writer.form(first) in (Form.NODE, Form.NODE_OR_NULL)
    values = [writer.node_id(first)] if is_node and call.name == "count" else []
    values = values or list(map(writer.value, call.arguments))
    item = source.temporary()
    if_present = f"if ({item} := {values[0]}) is not None:"
    match call.name, call.distinct:
        case "count", False:
            return Accumulator("0", lambda state: f"{if_present} {state} += 1")
        case "count", True if is_node:
            return Accumulator(
                source.call(set),
                lambda state: f"{if_present} {state}.add({item})",
                lambda state: source.call(len, state),
            )
        case "collect", False if not source.watched:
            return Accumulator("[]", lambda state: f"{if_present} {state}.append({item})")
    fresh = source.call(AGGREGATES[call.name].call)
    return Accumulator(
        source.call(Distinct, fresh) if call.distinct else fresh,
        lambda state: f"{state}.add({', '.join(values)})",
        lambda state: f"{state}.result()",
    )
