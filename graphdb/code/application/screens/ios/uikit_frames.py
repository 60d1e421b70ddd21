"""A controller's frames: its scenes and xibs, and the views that its code makes and sets up."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

from graphdb.code.application.screens.builder import Place, Widget
from graphdb.code.application.screens.ios import uikit
from graphdb.code.application.screens.ios.catalog import Catalog, Target
from graphdb.code.application.screens.ios.declarations import Scope, Value, bare
from graphdb.code.application.screens.ios.handlers import handle
from graphdb.code.application.screens.ios.notes import Expr, Member, Type, walk
from graphdb.code.application.screens.ios.storyboards import Scene, View, declared_at

Frame = tuple[str, Place, list[Widget]]
_ADDERS = ("addSubview", "addArrangedSubview", "insertSubview")
_DEEPEST = 60


class Layouts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.scenes: dict[Target, list[Scene]] = {}
        for path, document in catalog.documents.items():
            if catalog.document(PurePosixPath(path).name, path) != path and ".lproj/" in path:
                continue
            for scene in document.scenes:
                is_xib = scene.tag == "placeholder"
                if target := self._owner(scene) if is_xib else catalog.own(scene):
                    self.scenes.setdefault(target, []).append(scene)

    def _owner(self, xib: Scene) -> Type | None:
        name = xib.custom_class or PurePosixPath(xib.path).stem
        return self._catalog.program.find(name, xib.path)

    def frames(self, target: Target) -> list[Frame]:
        catalog, owner = self._catalog, target if isinstance(target, Type) else None
        scenes = self.scenes.get(target, [])
        code = _Code(catalog, owner) if owner else None
        if owner and code:
            inherited = (self.scenes.get(one, []) for one in catalog.program.lineage(owner)[1:])
            scenes = scenes or [s for each in inherited for s in each if s.tag == "placeholder"][:1]
            scenes = list(dict.fromkeys([*scenes, *code.nibs()]))
        found: list[Frame] = []
        outlets: dict[str, list[Widget]] = {}
        for scene in scenes:
            name = PurePosixPath(scene.path).stem
            if any(name == frame[0] for frame in found):
                name = f"{name}#{scene.identifier or scene.id}"
            widgets = [self._widget(one, scene, owner, outlets) for one in scene.views]
            found.append((name, declared_at(scene.path, scene.line), widgets))
        if owner and code and (widgets := code.widgets(outlets)):
            found.append(("code", Place(owner.path, owner.line), widgets))
        return found

    def _widget(
        self, view: View, scene: Scene, owner: Type | None, outlets: dict[str, list[Widget]]
    ) -> Widget:
        program = self._catalog.program
        widget = Widget(
            view.type,
            declared_at(scene.path, view.line),
            view.name,
            view.label,
            view.accessibility_label,
            view.interactive,
            view.scrollable,
            children=[self._widget(one, scene, owner, outlets) for one in view.children],
        )
        outlets.setdefault(view.outlet, []).append(widget)
        for action in view.actions:
            type_ = program.find(action.target, scene.path) if action.target else owner
            method = self._catalog.action(type_, action.selector) if type_ else None
            if method and (symbol := program.symbol(method)):
                widget.handlers[action.event] = symbol, declared_at(scene.path, action.line)
        return widget


class _Code:
    """What a controller and its base classes do with views."""

    def __init__(self, catalog: Catalog, owner: Type) -> None:
        self._catalog, self._program = catalog, catalog.program
        classes = [one for one in self._program.lineage(owner) if one.kind == "class"]
        self._scopes = [Scope(owner, member) for one in classes for member in one.members]
        self._outlets: dict[str, list[Widget]] = {}
        self._made: dict[Member | int, Widget] = {}  # By property, or by the call that makes it.
        self._wholes: dict[int, Widget] = {}

    def _values(self) -> Iterator[Value]:
        for scope in self._scopes:
            yield from (Value(e, scope) for e in walk(scope.member.body + scope.member.observers))

    def nibs(self) -> Iterator[Scene]:
        for expr, scope in self._values():
            if name := self._program.string(expr.argument("nibName"), scope):
                path = self._catalog.document(f"{name}.xib", scope.path)
                yield from self._catalog.documents[path].scenes if path else ()

    def widgets(self, outlets: dict[str, list[Widget]]) -> list[Widget]:
        """The outermost of those made in code. Those of the outlets are completed."""
        self._outlets = outlets
        for expr, scope in self._values():
            if expr.kind == "call" and expr.text == "UIBarButtonItem":
                self._find(expr, scope)
            elif expr.kind == "call" and expr.text == "UIStackView":
                for whole in self._find(expr, scope):
                    held = expr.argument("arrangedSubviews")
                    for one in held.parts if held else ():
                        self._add(whole, one, scope)
            elif expr.kind == "assign" and expr.base and expr.base.base and expr.parts:
                self._set(expr.base, expr.parts[0], scope)
            elif expr.kind == "call" and expr.base and expr.parts:
                self._call(expr, expr.base, scope)
        made = {id(one): one for one in self._made.values()}
        return [one for key, one in made.items() if key not in self._wholes]

    def _set(self, property_: Expr, value: Expr, scope: Scope) -> None:
        names = {
            "accessibilityLabel": "accessibility_label",
            "text": "label",
            "placeholder": "label",
        }
        name = names.get(property_.text)
        if name and property_.base and (text := self._program.string(value, scope)):
            for widget in self._find(property_.base, scope):
                if name != "label" or not widget.label:
                    setattr(widget, name, text)

    def _call(self, call: Expr, receiver: Expr, scope: Scope) -> None:
        program, first = self._program, call.parts[0]
        if call.text in _ADDERS:
            self._add(next(iter(self._find(receiver, scope)), None), first, scope)
        elif call.text == "setTitle":
            for widget in self._find(receiver, scope):
                widget.label = widget.label or program.string(first, scope)
        elif call.text in ("addTarget", "addAction", "addGestureRecognizer"):
            source, where = (
                self._origin(first, scope) if call.text != "addTarget" else (call, scope)
            )
            action = source.argument("action", "handler") or next(iter(source.closures("")), None)
            given = call.argument("for") or source
            for widget in self._find(receiver, scope) if action else ():
                for event in given.parts if given.kind == "array" else [given]:
                    if action:
                        handle(program, widget, uikit.event_of(event.text), Value(action, where))

    def _add(self, whole: Widget | None, expr: Expr, scope: Scope) -> None:
        for widget in self._find(expr, scope):
            above, depth = whole, 0
            while above is not None and above is not widget:
                above, depth = self._wholes.get(id(above)), depth + 1
            is_free = id(widget) not in self._wholes and any(
                widget is w for w in self._made.values()
            )
            if whole and is_free and above is None and depth < _DEEPEST:
                whole.children.append(widget)
                self._wholes[id(widget)] = whole

    def _origin(self, expr: Expr, scope: Scope) -> Value:
        if values := self._program.local(expr, scope):
            expr, scope = values[0]
        return Value(expr.base if expr.kind == "cast" and expr.base else expr, scope)

    def _find(self, expr: Expr, scope: Scope) -> list[Widget]:
        """The widgets that an expression names. One that code makes is made when first named."""
        program, name = self._program, expr.text if expr.kind != "call" else ""
        expr, scope = self._origin(expr, scope)
        key: Member | int = id(expr)
        if expr.kind != "call":
            if expr.base and expr.base.text != "self":
                return []
            if name in self._outlets and name:
                return self._outlets[name]
            held = program.target(expr, scope)
            if not held or not held.member.is_stored or "@IBOutlet" in held.member.marks:
                return []
            expr, scope = self._initial(held) or (expr, held)
            key = id(expr) if expr.kind == "call" else held.member
        if (initial := self._initial(scope)) and initial.expr is expr:
            name = scope.member.name
        if key not in self._made:
            written, type_ = program.type_of(expr, scope)
            kinds = program.bases(type_) if type_ else {bare(written)}
            if not kinds & uikit.VIEWS:
                return []
            widget = self._made[key] = Widget(bare(written), Place(scope.path, expr.line), name)
            widget.interactive = bool(kinds & uikit.INTERACTIVE)
            widget.scrollable = bool(kinds & uikit.SCROLLABLE)
            widget.label = program.string(expr.argument("title"), scope)
            if action := expr.argument("action"):
                handle(program, widget, "click", Value(action, scope))
        self._made[key].name = self._made[key].name or name
        return [self._made[key]]

    def _initial(self, scope: Scope) -> Value | None:
        """The call that makes a property's value, perhaps in a closure that sets it up."""
        body = scope.member.body if scope.member.is_stored else []
        if body and body[0].kind == "closure":
            body = self._program.results(body[0].parts, scope)
        made = self._origin(body[0], scope) if body else None
        return made if made and made.expr.kind == "call" else None
