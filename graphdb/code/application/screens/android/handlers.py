"""The function that handles an event, given a listener."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from graphdb.code.application.screens.android.model import Expr
from graphdb.code.application.screens.android.program import Bound, Routine, Scope
from graphdb.code.application.screens.android.values import Values
from graphdb.code.application.screens.builder import Place
from graphdb.code.facts import Key

Handler = tuple[Key, Place]


def event_name(written: str) -> str:
    """`long_click`, of `onLongClick` or `LongClick`."""
    name = re.sub(r"^on(?=[A-Z])", "", written)
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def handler(
    values: Values, listener: Bound, method: str, within: Sequence[Routine] = (), depth: int = 0
) -> Handler | None:
    """`method` is the one that is called if the listener is an object.

    A lambda that calls one function of the app is handled by that, and any other by the function
    that it is written in. If it is passed in from outside the composables `within`, that is the
    first of them, since the one that hosts every screen is no handler of any.
    """
    program = values.program
    for end in values.of(*listener)[:1] if depth < 10 else ():
        expr, scope = end
        if expr.op == "call" and expr.args and expr.name.endswith("Listener"):
            expr = expr.args[-1] if expr.args[-1].op == "lambda" else expr
        key = None
        if expr.op == "reference":
            key = _called(values, expr, scope)
        elif expr.op == "lambda" and expr.name:
            key = program.symbol(scope.owner.path, expr.name, expr.line)
        elif expr.op == "lambda" and expr.args:
            calls = list(_statements(expr))
            own = {key for each in calls if (key := _called(values, each, scope))}
            passed = [each for each in calls if each.of is None and each.name in scope.arguments]
            if len(passed) == 1 and not own:
                return handler(values, scope.arguments[passed[0].name], method, within, depth + 1)
            key = own.pop() if len(own) == 1 else None
        elif type_ := values.type_of(expr, scope):
            found = [one for each in program.lineage(type_) for one in each.members.get(method, ())]
            key = program.key(found[0]) if found else None
        if key is None and (expr.op == "reference" or (expr.op == "lambda" and expr.args)):
            if within and scope.routine not in within:
                key, end = program.key(within[0]), listener
            else:
                key = program.around(end.place)
        return (key, end.place) if key else None
    return None


def _statements(expr: Expr) -> Iterator[Expr]:
    """The calls in it, but for those that only work out another's argument."""
    if expr.op == "call":
        yield expr
    for each in expr.args if expr.op == "call" else expr.parts():
        if expr.op != "call" or each.op == "lambda":
            yield from _statements(each)


def _called(values: Values, call: Expr, scope: Scope) -> Key | None:
    called = values.callee(call, scope)
    return values.program.key(called.routine) if called and called.routine else None
