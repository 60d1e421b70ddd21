"""The component tree of a SwiftUI body, with the application's own subviews inlined."""

from __future__ import annotations

from collections.abc import Container

from graphdb.code.application.screens.builder import Place, Widget
from graphdb.code.application.screens.ios.catalog import Catalog
from graphdb.code.application.screens.ios.declarations import Scope, Value
from graphdb.code.application.screens.ios.handlers import handle
from graphdb.code.application.screens.ios.notes import Expr, Member, Type, unchained
from graphdb.code.application.screens.ios.uikit import event_of
from graphdb.code.languages.core.walker import words

_DEEPEST = 60  # Views, properties and closures within each other.
_MOST = 5000  # Expressions that are looked at for one frame.
_INTERACTIVE = words("""Button NavigationLink Link ShareLink Toggle TextField SecureField
    TextEditor Slider Stepper Picker DatePicker ColorPicker PhotosPicker Menu EditButton
    PasteButton DisclosureGroup SignInWithAppleButton Map""")
_SCROLLABLE = words("ScrollView List Form Table TextEditor")
# Modifiers whose closures add views to the screen.
_ADDING = words("""toolbar overlay background safeAreaInset swipeActions contextMenu tabItem
    navigationBarItems alert confirmationDialog""")
_EVENTS = words("""onTapGesture onLongPressGesture onSubmit onDelete onMove onDrag onDrop onHover
    refreshable""")
_GESTURES = words("gesture simultaneousGesture highPriorityGesture")
_ACTIONS = {
    "action": "click",
    "onCommit": "submit",
    "onEditingChanged": "change",
    "onIncrement": "increment",
    "onDecrement": "decrement",
}


class Bodies:
    """Views that are `screens` stand in a tree without what is in them."""

    def __init__(self, catalog: Catalog, screens: Container[object]) -> None:
        self._catalog, self._program, self._screens = catalog, catalog.program, screens
        self._open: list[Member] = []
        self._left = 0
        self.embedded: dict[Type, Place] = {}  # The screens that stand in the last frame.

    def frame(self, view: Type) -> tuple[Place, list[Widget]] | None:
        self._left, self.embedded = _MOST, {}
        for body in self._program.members(view, "body")[:1]:
            return Place(body.path, body.line), self._member(Scope(view, body), 0)
        return None

    def _member(self, scope: Scope, depth: int) -> list[Widget]:
        if scope.member in self._open:  # A view that holds itself.
            return []
        self._open.append(scope.member)
        found = self._block(scope.member.body, scope, depth)
        self._open.pop()
        return found

    def _block(self, body: list[Expr], scope: Scope, depth: int) -> list[Widget]:
        views = self._program.results(body, scope)
        return [widget for one in views for widget in self._widgets(one, scope, depth + 1)]

    def _widgets(self, expr: Expr, scope: Scope, depth: int) -> list[Widget]:
        if depth > _DEEPEST or self._left <= 0:
            return []
        self._left -= 1
        core, modifiers = unchained(expr)
        found = self._core(core, scope, depth)
        for modifier in modifiers:
            for widget in found[:1] if modifier.text in _ADDING else found:
                self._modify(widget, modifier, scope, depth)
        return found

    def _core(self, expr: Expr, scope: Scope, depth: int) -> list[Widget]:
        program = self._program
        if expr.kind in ("closure", "choice"):
            return self._block(expr.parts if expr.kind == "closure" else [expr], scope, depth)
        if expr.kind == "call" and expr.text[:1].isupper():
            if expr.text == "AnyView":
                return self._block(expr.parts, scope, depth)
            return [] if expr.text == "EmptyView" else [self._view(expr, scope, depth)]
        values = program.local(expr, scope)
        if (
            values is None
            and expr.text in scope.given
            and (not expr.base or expr.base.text == "self")
        ):
            values = [scope.given[expr.text]]
        if values is not None:
            return [widget for one in values for widget in self._widgets(*one, depth + 1)]
        target = program.target(expr, scope)
        return self._member(target, depth) if target and _is_content(target.member.type) else []

    def _view(self, call: Expr, scope: Scope, depth: int) -> Widget:
        program, name = self._program, call.text
        widget = Widget(name, Place(scope.path, call.line))
        own = program.type_of(call, scope)[1]
        if own and (own in self._catalog.views or "ToolbarContent" in own.bases):
            if own in self._screens:
                self.embedded.setdefault(own, widget.place)
            else:
                for body in program.members(own, "body")[:1]:
                    inner = Scope(own, body, _properties(own, call, scope))
                    widget.children = self._member(inner, depth)
            return widget
        widget.interactive, widget.scrollable = name in _INTERACTIVE, name in _SCROLLABLE
        if name != "Image":
            first = call.argument("", "verbatim")
            widget.label = program.string(first, scope)
        content = [
            one
            for one in call.parts
            if one.kind == "closure" or one.label in ("header", "footer", "label")
        ]
        bare = next(iter(call.closures("")), None)
        if name == "Button" and bare and not call.argument("action"):
            handle(program, widget, "click", Value(bare, scope))
            content.remove(bare)
        elif name == "NavigationLink" and bare and not call.argument("destination", "value"):
            content.remove(bare)
        for one in call.parts:
            if one.label in _ACTIONS:
                handle(program, widget, _ACTIONS[one.label], Value(one, scope))
        for one in content:
            if one.label != "destination" and one.label not in _ACTIONS:
                widget.children += self._widgets(one, scope, depth + 1)
        if widget.interactive and not widget.label:
            widget.label = _first_label(widget)
        return widget

    def _modify(self, widget: Widget, modifier: Expr, scope: Scope, depth: int) -> None:
        program, name, first = self._program, modifier.text, modifier.argument("")
        older = name == "accessibility"  # `.accessibility(label:)`
        if name == "accessibilityLabel" or (older and modifier.argument("label")):
            widget.accessibility_label = program.string(modifier.argument("", "label"), scope)
        elif name == "accessibilityIdentifier" or (older and modifier.argument("identifier")):
            widget.name = program.string(modifier.argument("", "identifier"), scope)
        elif name == "scrollDisabled" and first and first.text == "true":
            widget.scrollable = False
        elif name in _EVENTS and (
            action := modifier.argument("perform", "action")
            or next(iter(modifier.closures("")), None)
        ):
            event = "refresh" if name == "refreshable" else event_of(name)
            handle(program, widget, event, Value(action, scope))
        elif name in _GESTURES and first:
            gesture, steps = unchained(first)
            widget.interactive = True
            for step in steps:
                if step.text in ("onEnded", "onChanged") and step.parts:
                    handle(program, widget, event_of(gesture.text), Value(step.parts[0], scope))
        elif name in _ADDING:
            for one in modifier.parts:
                if one.kind == "closure" or name in ("overlay", "navigationBarItems"):
                    widget.children += self._widgets(one, scope, depth + 1)


def _properties(view: Type, call: Expr, scope: Scope) -> dict[str, Value]:
    """A view's arguments are taken to be for its properties of the same names."""
    given = {one.label: Value(one, scope) for one in call.parts if one.label}
    free = [
        one.name
        for one in view.members
        if one.is_stored and one.name not in given and ("->" in one.type or one.type == "Content")
    ]
    return given | {
        name: Value(one, scope) for name, one in zip(free, call.closures(""), strict=False)
    }


def _is_content(written: str) -> bool:
    return written.endswith(("View", "Content")) or written == "Text"


def _first_label(widget: Widget) -> str:
    return widget.label or next(filter(None, map(_first_label, widget.children)), "")
