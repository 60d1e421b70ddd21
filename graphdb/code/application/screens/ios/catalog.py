"""Which types and scenes could be screens, and which of them an expression stands for."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec import msgpack

from graphdb.code.application.screens.ios import uikit
from graphdb.code.application.screens.ios.declarations import Scope, Value, nearest
from graphdb.code.application.screens.ios.notes import Expr, Member, Type
from graphdb.code.application.screens.ios.plists import Info
from graphdb.code.application.screens.ios.program import DEEPEST, Program
from graphdb.code.application.screens.ios.storyboards import Document, Scene
from graphdb.code.application.view import Application
from graphdb.code.languages.core.walker import words

Target = Type | Scene  # A scene only if it has no class in Swift.

STACKS = words("NavigationStack NavigationView NavigationSplitView")
# These show what they hold. The last three do so only if they hold one view.
_WRAPPERS = STACKS | words("Group AnyView LazyView Tab ZStack VStack ScrollView")
_LAYOUTS = words("ZStack VStack ScrollView")
_CONTAINER_TAGS = words("navigationController tabBarController splitViewController")
_FACTORIES = ("instantiate", "make", "create", "fromStoryboard", "loadFrom", "storyboardInstance")
_MOST_STEPS = 2000  # For one expression. Functions may call each other in many ways.


class Catalog:
    def __init__(self, application: Application) -> None:
        self.program = program = Program(application)
        self.documents = {
            path: msgpack.decode(data, type=Document)
            for path, data in application.notes("screens.ios.storyboards").items()
        }
        self.infos = {
            path: msgpack.decode(data, type=Info)
            for path, data in application.notes("screens.ios.plists").items()
        }
        self._stems: dict[str, list[str]] = {}
        for path in self.documents:
            self._stems.setdefault(PurePosixPath(path).name, []).append(path)
        self.scenes = [
            scene
            for path, document in self.documents.items()
            if not path.lower().endswith(".xib")
            for scene in document.scenes
        ]
        self._ids = {(scene.path, scene.id): scene for scene in self.scenes}
        self._identified: dict[str, list[Scene]] = {}
        for scene in self.scenes:
            if scene.identifier and not _is_reference(scene):
                self._identified.setdefault(scene.identifier, []).append(scene)
        placed = {self.class_of(scene) for scene in self.scenes if scene.tag not in _CONTAINER_TAGS}
        self.controllers = dict.fromkeys(
            one
            for one in program.types
            if one.kind == "class"
            and not program.bases(one) & uikit.CONTAINERS
            and (one in placed or self._is_controller(one))
        )
        self.views = dict.fromkeys(
            one for one in program.types if one.kind == "struct" and "View" in program.bases(one)
        )
        self._steps = 0
        self.guessed: set[Target] = set()  # Of those last `shown`, by a name alone.

    def _is_controller(self, type_: Type) -> bool:
        """A library's base class is known by its name."""
        foreign = [b for b in self.program.bases(type_) if not self.program.find(b, type_.path)]
        if "NSViewController" in foreign:
            return False
        return any(b in uikit.CONTROLLERS or b.endswith("ViewController") for b in foreign)

    # Storyboards

    def class_of(self, scene: Scene) -> Type | None:
        return self.program.find(scene.custom_class, scene.path)

    def document(self, name: str, near: str) -> str:
        """The path of a storyboard or xib. Of its localized copies, that of the base."""
        paths = nearest(self._stems.get(name, []), near, str)
        return min(paths, key=lambda path: "Base.lproj/" not in path, default="")

    def scene(self, path: str, id_: str) -> Scene | None:
        return self._ids.get((path, id_))

    def initial(self, path: str) -> Scene | None:
        return self.scene(path, self.documents[path].initial) if path else None

    def own(self, scene: Scene) -> Target | None:
        """None for a reference, and for a container that only holds other scenes."""
        if (type_ := self.class_of(scene)) in self.controllers:
            return type_
        return None if scene.tag in _CONTAINER_TAGS or _is_reference(scene) else scene

    def behind(self, scene: Scene | None) -> list[Target]:
        """What is seen on going to a scene."""
        found, waiting, seen = [], [scene], set()
        while waiting:
            if (scene := waiting.pop()) is None or scene in seen:
                continue
            seen.add(scene)
            if target := self.own(scene):
                found.append(target)
            elif _is_reference(scene):
                path = scene.path
                if scene.storyboard:
                    path = self.document(f"{scene.storyboard}.storyboard", path)
                named = [s for s in self._identified.get(scene.identifier, ()) if s.path == path]
                waiting += named if scene.identifier else [self.initial(path)]
            else:
                held = [one for one in scene.segues if "viewcontroller" in one.kind.lower()]
                waiting += [self.scene(scene.path, one.destination) for one in held[::-1]]
        return found

    def action(self, type_: Type, selector: str) -> Member | None:
        """The method behind a selector: `saveWithSender:` is `save(sender:)`."""
        name = selector.partition(":")[0]
        for stem in name, name.rpartition("With")[0]:
            methods = [one for one in self.program.members(type_, stem) if one.kind == "func"]
            if methods:
                return min(methods, key=lambda one: len(one.parameters) != selector.count(":"))
        return None

    def _instantiated(self, call: Expr, scope: Scope) -> list[Target]:
        path = self._storyboard(call.base, scope)
        if call.text == "instantiateInitialViewController":
            return self.behind(self.initial(path))
        name = self.program.string(call.argument("withIdentifier", "identifier"), scope)
        scenes = [one for one in self._identified.get(name, ()) if path in ("", one.path)]
        if not scenes and (namesake := self.program.find(name, scope.path)) in self.controllers:
            assert namesake
            self.guessed.add(namesake)
            return [namesake]
        scenes = nearest(scenes, scope.path, lambda one: one.path)
        return self.behind(scenes[0]) if len(scenes) == 1 else []

    def _storyboard(self, expr: Expr | None, scope: Scope) -> str:
        for _ in range(DEEPEST):
            if expr is None:
                break
            if expr.kind == "call" and expr.text == "UIStoryboard":
                name = self.program.string(expr.argument("name"), scope)
                return self.document(f"{name}.storyboard", scope.path)
            expr, scope = next(iter(self._values(expr, scope)), (None, scope))
        return ""

    # Code

    def shown(self, expr: Expr | None, scope: Scope) -> list[Target]:
        """The controllers and views that an expression may give."""
        self._steps, self.guessed = 0, set()
        return list(dict.fromkeys(self._all([Value(expr, scope)] if expr else [], 0)))

    def callbacks(self, expr: Expr, scope: Scope) -> tuple[Type, list[Expr]] | None:
        """A screen, and the closures that a coordinator gives it to call."""
        closures = [one for one in expr.parts if one.kind == "closure"]
        if not closures or scope.owner in self.controllers or scope.owner in self.views:
            return None
        whole = expr.base.base if expr.kind == "assign" and expr.base else expr
        if not whole or (whole is expr and not expr.text[:1].isupper()):
            return None
        type_ = self.program.type_of(whole, scope)[1]
        if type_ and (type_ in self.controllers or type_ in self.views) and not is_wrapper(type_):
            return type_, closures
        return None

    def _all(self, values: Iterable[Value], depth: int) -> list[Target]:
        return [target for value in values for target in self._shown(*value, depth + 1)]

    def _shown(self, expr: Expr, scope: Scope, depth: int) -> list[Target]:
        self._steps += 1
        if depth > 4 * DEEPEST or self._steps > _MOST_STEPS:
            return []
        if (
            expr.kind == "call"
            and expr.text.startswith("instantiate")
            and "Controller" in expr.text
        ):
            if found := self._instantiated(expr, scope):
                return found
        elif expr.kind == "call" and expr.text[:1].isupper():
            return self._made(expr, scope, depth)
        elif expr.is_initializer and expr.base:
            return self._made(expr.base, scope, depth)
        if found := self._all(self._values(expr, scope), depth):
            return found
        type_ = self.program.type_of(expr, scope)[1] if expr.text != "self" else None
        if not type_ and expr.base and expr.kind == "call" and expr.text.startswith(_FACTORIES):
            type_ = self.program.type_of(expr.base, scope)[1]
            for one in expr.parts:  # `storyboard.instantiate(Cart.self)`
                if one.kind == "member" and one.text == "self":
                    type_ = self.program.type_of(one, scope)[1]
            self.guessed.update([type_] if type_ else [])
        # A value whose type has subclasses may be any of them.
        return [type_] if type_ in self.controllers and type_ not in self.program.heirs else []

    def _values(self, expr: Expr, scope: Scope) -> list[Value]:
        """One step towards where a value comes from."""
        program = self.program
        if expr.kind in ("closure", "choice"):
            body = expr.parts if expr.kind == "closure" else [expr]
            return [Value(one, scope) for one in program.results(body, scope)]
        if expr.kind == "array":
            return [Value(one, scope) for one in expr.parts]
        if (values := program.local(expr, scope)) is not None:
            return values
        target = program.target(expr, scope)
        if target and target.owner.name != "View":
            return [Value(one, target) for one in program.results(target.member.body, target)]
        if expr.kind == "call" and not expr.base and expr.text in scope.given:
            return [scope.given[expr.text]]
        is_modifier = expr.kind == "call" and expr.base and expr.base.kind in ("call", "name")
        if expr.base and (expr.kind == "cast" or (is_modifier and self._is_view(expr.base, scope))):
            return [Value(expr.base, scope)]
        return []

    def _is_view(self, expr: Expr, scope: Scope) -> bool:
        """A controller's methods are no modifiers."""
        return self.program.type_of(expr, scope)[1] not in self.controllers

    def _made(self, call: Expr, scope: Scope, depth: int) -> list[Target]:
        program = self.program
        type_ = program.type_of(call, scope)[1]
        if type_ and type_ in self.controllers:
            return [type_]
        if type_ and type_ in self.views and call.text not in _WRAPPERS:
            inside = call.closures("", "content") if is_wrapper(type_) else []
            if not inside:
                return [type_]
            return self._all([Value(one, scope) for one in inside if is_single(one)], depth)
        if type_ and (makers := program.members(type_, "makeUIViewController")):
            inner = Scope(type_, makers[0])
            made = program.results(makers[0].body, inner)
            return self._all([Value(one, inner) for one in made], depth)
        if held := call.argument("rootViewController", "rootView"):
            return self._shown(held, scope, depth + 1)
        if call.text not in _WRAPPERS:
            return []
        inside = call.closures("", "content", "root") or (
            [] if call.text == "Tab" else call.parts[:1]
        )
        if call.text in _LAYOUTS and not all(map(is_single, inside)):
            return []
        return self._all([Value(one, scope) for one in inside], depth)


def is_wrapper(view: Type) -> bool:
    """It only dresses the content that it is given."""
    stored = [one for one in view.members if one.is_stored]
    return any(one.type.endswith("Content") or "@ViewBuilder" in one.marks for one in stored)


def is_single(closure: Expr) -> bool:
    return sum(one.kind != "bind" for one in closure.parts) == 1


def _is_reference(scene: Scene) -> bool:
    return scene.tag == "viewControllerPlaceholder"
