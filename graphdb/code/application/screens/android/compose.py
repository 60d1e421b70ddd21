"""The frames that Compose draws, with the app's own composables opened up."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.analysis import HOLE
from graphdb.code.application.screens.android.catalogue import Catalogue, Screen, content_of
from graphdb.code.application.screens.android.handlers import event_name, handler
from graphdb.code.application.screens.android.model import Expr
from graphdb.code.application.screens.android.program import Bound, Routine, Scope
from graphdb.code.application.screens.builder import Widget
from graphdb.code.languages.core.walker import words

_MOST = 1000  # Components of a frame,
_STEPS = 50_000  # expressions looked at for it,
_NESTED = 8  # and the app's own composables within each other.
_DEEPEST = 150
_EVENT = re.compile(r"on[A-Z]")
_INTERACTIVE = re.compile(r"(Button|TextField|Checkbox|Switch|Slider|Chip|Tab|MenuItem|BarItem)$")
_SCROLLABLE = re.compile(r"Lazy\w*(Column|Row|Grid)|\w+Pager|\w*Scrollable\w*Row")
_SCROLLS = words("verticalScroll horizontalScroll scrollable")
_GESTURES = {
    "clickable": "onClick",
    "combinedClickable": "onClick",
    "selectable": "onClick",
    "toggleable": "onValueChange",
}
_TAPS = {"onTap": "onClick", "onLongPress": "onLongClick", "onDoubleTap": "onDoubleClick"}
_EFFECTS = words("LaunchedEffect DisposableEffect SideEffect BackHandler remember rememberSaveable")


class Composition:
    def __init__(self, catalogue: Catalogue, screen: Screen) -> None:
        self._catalogue, self._values, self._screen = catalogue, catalogue.values, screen
        self._count = self._steps = 0
        self._open: list[Routine] = []

    def add_frame(self, given: Scope | None) -> None:
        """`given` has the arguments that the screen's composable is called with, if known."""
        screen, name = self._screen, self._screen.entity.name
        roots = [screen.content] if screen.content else []
        if screen.routines:
            scope = given or screen.routines[0].scope()
            assert scope.routine
            self._open.append(scope.routine)
            roots = [Bound(scope.routine.declared.body, scope)]
        elif screen.type:
            name = "content"
            roots = [
                Bound(call.args[-1], routine.scope(screen.type))
                for owner in self._catalogue.program.lineage(screen.type)
                for routine in owner.routines
                for call in routine.calls
                if call.name == "setContent" and call.args and call.args[-1].op == "lambda"
            ]
        if roots:
            widgets = [widget for each in roots for widget in self._widgets(*each, 0)]
            self._catalogue.out.frame(screen.entity, name, roots[0].place, widgets)

    def _widgets(self, expr: Expr, scope: Scope, depth: int) -> list[Widget]:
        self._steps += 1
        if self._count >= _MOST or self._steps > _STEPS or depth > _DEEPEST:
            return []
        if expr.op in ("let", "set") or _EVENT.match(expr.label) or content_of(expr):
            return []
        parts = expr.args
        if expr.op == "return" and expr.of:
            parts = (expr.of,)
        elif expr.op == "call":
            if expr.name in _EFFECTS or (expr.name.endswith("Effect") and expr.of is None):
                return []
            slot = expr.of if expr.name == "invoke" and expr.of else expr
            if slot.of is None and slot.name in scope.arguments:
                return self._slot(scope.arguments[slot.name], depth)
            if widgets := self._call(expr, scope, depth):
                return widgets
            parts = tuple(each for each in expr.args if each.op == "lambda")
        return [widget for each in parts for widget in self._widgets(each, scope, depth + 1)]

    def _slot(self, given: Bound, depth: int) -> list[Widget]:
        if given.expr.op not in ("lambda", "name") or _EVENT.match(given.expr.label):
            return []
        lambdas = [each for each in self._values.of(*given) if each.expr.op == "lambda"]
        opened, writer = self._open, given.scope.routine
        # What is passed to a composable is not within it, so may use it again.
        self._open = opened[: opened.index(writer) + 1] if writer and writer in opened else opened
        found = [widget for each in lambdas for widget in self._widgets(*each, depth + 1)]
        self._open = opened
        return found

    def _call(self, call: Expr, scope: Scope, depth: int) -> list[Widget]:
        called = self._values.callee(call, scope)
        routine = called.routine if called else None
        routine = routine if routine and routine.declared.is_composable else None
        is_qualified = call.of is not None and not call.of.dotted().startswith("androidx.")
        if not call.name[:1].isupper() or (routine is None and is_qualified):
            return []
        if routine is None and (called or self._values.class_of(call, scope)):
            return []
        self._count += 1
        widget = Widget(call.name, Bound(call, scope).place)
        if called and routine:
            shown = self._catalogue.of.get(routine, self._screen)
            if shown is self._screen and routine not in self._open and len(self._open) <= _NESTED:
                self._open.append(routine)
                widget.children = self._widgets(routine.declared.body, called, depth + 1)
                self._open.pop()
                is_itself = routine in self._screen.routines
                return widget.children if is_itself else [widget]
        for each in call.args if routine is None else ():
            if not each.label.endswith("odifier") and not _is_listener(call, each):
                widget.children += self._slot(Bound(each, scope), depth)
        self._describe(widget, call, scope)
        return [widget]

    def _describe(self, widget: Widget, call: Expr, scope: Scope) -> None:
        name = call.name
        widget.interactive = bool(_INTERACTIVE.search(name))
        widget.scrollable = bool(_SCROLLABLE.fullmatch(name))
        widget.label = self._text(
            call.argument("text", 0 if name.endswith("Text") else None), scope
        )
        is_picture = name.endswith(("Icon", "Image"))
        described = call.argument("contentDescription", 1 if is_picture else None)
        widget.accessibility_label = self._text(described, scope)
        for each in call.args:
            if _is_listener(call, each):
                default = "onValueChange" if name.endswith("TextField") else "onClick"
                self._handle(widget, each.label or default, Bound(each, scope))
            elif each.label in ("", "modifier"):
                for step in self._modifiers(each, scope, 0):
                    self._modify(widget, *step)
        if widget.interactive:  # A screen reader takes a control and what is in it as one.
            inner = list(_within(widget))
            labels = (each.accessibility_label for each in inner)
            widget.label = widget.label or next(filter(None, (each.label for each in inner)), "")
            widget.accessibility_label = widget.accessibility_label or next(
                filter(None, labels), ""
            )

    def _modifiers(self, expr: Expr | None, scope: Scope, depth: int) -> Iterator[Bound]:
        for each, its in self._values.of(expr, scope)[:1] if depth < 40 else ():
            if each.op == "call" and each.of:
                yield from self._modifiers(each.of, its, depth + 1)
                yield Bound(each, its)

    def _modify(self, widget: Widget, call: Expr, scope: Scope) -> None:
        if call.name in _SCROLLS:
            widget.scrollable = True
        elif call.name in _GESTURES:
            widget.interactive = True
            for each in call.args:
                is_last = each is call.args[-1] and each.label in ("", "{")
                if is_last or (_EVENT.match(each.label) and not each.label.endswith("Label")):
                    event = _GESTURES[call.name] if is_last else each.label
                    self._handle(widget, event, Bound(each, scope))
        elif call.name == "pointerInput":
            for each in (one for argument in call.args for one in argument.walk()):
                is_detector = each.op == "call" and each.name.startswith("detect")
                widget.interactive |= is_detector
                for one in each.args if is_detector else ():
                    if _EVENT.match(one.label):
                        self._handle(widget, _TAPS.get(one.label, one.label), Bound(one, scope))
        elif call.name == "testTag":
            widget.name = self._text(call.argument("tag", 0), scope)
        elif call.name in ("semantics", "clearAndSetSemantics"):
            for each in (one for argument in call.args for one in argument.walk()):
                if each.op == "set" and each.of and each.of.name == "contentDescription":
                    widget.accessibility_label = self._text(each.argument("", 0), scope)

    def _handle(self, widget: Widget, event: str, listener: Bound) -> None:
        if listener.expr.dotted() != "null" and event not in ("onTextLayout", "onDraw"):
            widget.interactive = True
            within = self._open if self._screen.routines else ()
            if found := handler(self._values, listener, "invoke", within):
                widget.handlers[event_name(event)] = found

    def _text(self, expr: Expr | None, scope: Scope) -> str:
        for each, its in self._values.of(expr, scope)[:1]:
            if each.op == "call" and each.name in ("stringResource", "getString"):
                found = self._values.resources("string", each.argument("id", 0), its)
                for name, package in found[:1]:
                    return self._catalogue.resources.text(
                        f"@string/{name}", its.owner.path, package
                    )
            text = self._values.texts(each, its)[0]
            return text.replace(HOLE, "{}") if text.strip(HOLE) else ""
        return ""


def _is_listener(call: Expr, argument: Expr) -> bool:
    if argument.label:
        return bool(_EVENT.match(argument.label))
    place = 0 if call.name.endswith("Button") else 1 if call.name.endswith("TextField") else None
    return call.name != "RadioButton" and argument is call.argument("on", place)


def _within(widget: Widget) -> Iterator[Widget]:
    for each in widget.children:
        yield each
        yield from _within(each)
