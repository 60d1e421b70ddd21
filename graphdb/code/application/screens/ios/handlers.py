"""Which symbol handles an event."""

from __future__ import annotations

from graphdb.code.application.screens.builder import Place, Widget
from graphdb.code.application.screens.ios.declarations import Value
from graphdb.code.application.screens.ios.notes import Member, walk
from graphdb.code.application.screens.ios.program import DEEPEST, Program


def handle(program: Program, widget: Widget, event: str, action: Value) -> None:
    """`action` is a function's name, a selector or a closure."""
    widget.interactive = True
    member = _handler(program, action, 0)
    if member and (symbol := program.symbol(member)):
        widget.handlers[event] = symbol, Place(action.scope.path, action.expr.line)


def _handler(program: Program, action: Value, depth: int) -> Member | None:
    """For a closure, the one function of the application that it calls, or else its holder."""
    expr, scope = action
    is_closure = expr.kind == "closure"
    called: set[Member | None] = set()
    for one in [e for e in walk(expr.parts) if e.kind == "call"] if is_closure else [expr]:
        passed = scope.given.get(one.text) if not one.base or one.base.text == "self" else None
        if passed and depth < DEEPEST:
            called.add(_handler(program, passed, depth + 1))
        elif (target := program.target(one, scope)) and target.member.kind == "func":
            called.add(target.member)
    if len(called := called - {None}) == 1:
        return called.pop()
    return scope.member if is_closure else None
