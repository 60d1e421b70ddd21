"""Which classes and composables are screens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from graphdb.code.application.screens.android.model import Expr
from graphdb.code.application.screens.android.modules import home
from graphdb.code.application.screens.android.program import Bound, Routine, Scope, Type
from graphdb.code.application.screens.android.resources import Resources
from graphdb.code.application.screens.android.values import Values
from graphdb.code.application.screens.builder import Place, Screens
from graphdb.code.facts import Entity
from graphdb.code.languages.core.walker import words

DESTINATIONS = words("composable dialog bottomSheet animatedComposable entry")
_BASE = re.compile(r"(Activity|Fragment)(Compat)?$")
_FRAMEWORK = re.compile(
    r"(AppCompat|Component|Fragment|List|Preference|ActionBar|Tab)?Activity"
    r"|(AppCompatDialog|BottomSheetDialog|Dialog|List|Preference)?Fragment(Compat)?"
)
_LIFECYCLE = words("onCreate onCreateView onViewCreated onResume")
_OF_SCREENS = re.compile(r"(ViewModel|Nav(Host)?Controller|Navigator)\??$")
_SCREEN_NAME = re.compile(r"\w(Screen|Page)$")


@dataclass(eq=False)
class Screen:
    """It has a class, or composable functions, or a destination's own content, or no code."""

    entity: Entity
    path: str
    type: Type | None = None
    routines: list[Routine] = field(default_factory=list)
    content: Bound | None = None


def content_of(call: Expr) -> Expr | None:
    """The lambda of a call that declares a destination."""
    last = call.args[-1] if call.op == "call" and call.name in DESTINATIONS and call.args else None
    return last if last and last.op == "lambda" and (call.types or len(call.args) > 1) else None


class Catalogue:
    def __init__(self, values: Values, resources: Resources, out: Screens) -> None:
        self.values, self.program, self.resources, self.out = values, values.program, resources, out
        self.screens: list[Screen] = []
        self.of: dict[Type | Routine | Expr, Screen] = {}  # An `Expr` declares a destination.
        self._without_code: dict[tuple[str, str], Screen] = {}

    def find_classes(self) -> None:
        """A manifest or a navigation graph may yet name others."""
        types = self.program.types
        bases = {base for each in types for base in self.program.lineage(each)[1:]}
        for each in sorted(types, key=lambda it: home(it.path)[1] != "main"):
            is_base = each in bases and not self._is_started(each)
            if (kind := self._kind(each)) and not each.declared.abstract and not is_base:
                self.of_class(each, kind)

    def _is_started(self, type_: Type) -> bool:
        """Whether code makes one, or names its class, so that it is more than a base."""
        return any(
            self.values.class_of(expr, scope) is type_
            for expr, scope in self.program.mentions.get(type_.name, ())
        )

    def _kind(self, type_: Type) -> str:
        for each in self.program.lineage(type_):
            for base in each.declared.bases:
                full = each.unit.imports.get(base.name, base.name)
                if (match := _BASE.search(full)) and not self.program.resolve(base.name, each):
                    imports = (*each.unit.imports.values(), *each.unit.wildcards)
                    if (
                        _FRAMEWORK.fullmatch(full)
                        or any(self.resources.files.values())
                        or type_.members.keys() & _LIFECYCLE
                        or any(one.startswith("android") for one in imports)
                    ):
                        return match[1].lower()
        return ""

    def of_class(self, type_: Type, kind: str) -> Screen:
        if type_ not in self.of:
            place = type_.place(type_.declared.line)
            screen = self.of[type_] = self._add(type_.name, type_.qualified_name, kind, place)
            screen.type = type_
            if key := self.program.symbol(type_.path, type_.name, place.line):
                self.out.drawn_by(screen.entity, key, place)
        return self.of[type_]

    def without_code(self, qualified_name: str, kind: str, place: Place) -> Screen:
        key = home(place.path)[0], qualified_name
        if key not in self._without_code:
            name = re.split(r"[.$]", qualified_name)[-1]
            self._without_code[key] = self._add(name, qualified_name, kind, place)
        return self._without_code[key]

    def _add(self, name: str, qualified_name: str, kind: str, place: Place) -> Screen:
        if qualified_name in self.out.names:  # Another module or source set has one too.
            qualified_name += f"@{place.path}"
        screen = Screen(self.out.screen(name, qualified_name, place, type=kind), place.path)
        self.screens.append(screen)
        return screen

    def find_composables(self) -> None:
        routines = [each for each in self.program.routines if not each.declared.is_preview]
        for routine in routines:
            for call in routine.calls:
                if content := content_of(call):
                    self._destination(call, content, routine)
        called = {call.name for each in routines for call in each.calls}
        for each in filter(_draws, routines):
            name = each.declared.name
            is_root = name not in called and _stands_alone(each)
            if (is_root or _SCREEN_NAME.search(name)) and not _is_wrapper(each):
                self._of_composable(each)

    def _destination(self, call: Expr, content: Expr, routine: Routine) -> None:
        scope = routine.scope()
        shown = list(dict.fromkeys(self._shown(content, scope)))
        named = [each for each in shown if re.search("(Screen|Page|Route)$", each.declared.name)]
        is_host = any(each.name.endswith("NavHost") for each in content.walk())
        if (named or len(shown) == 1) and not is_host:
            self.of[call] = self._of_composable((named or shown)[0])
        elif call.name == "composable":
            route = call.argument("route", 0)
            written = call.types or self.values.texts(route, scope)
            name = re.split(r"[/?\0]", written[0])[0] or (route and route.dotted()) or call.name
            place = routine.owner.place(call.line)
            screen = self._add(name, f"{routine.qualified_name}.{name}", "composable", place)
            self.of[call], screen.content = screen, Bound(content, scope)

    def _shown(self, expr: Expr, scope: Scope) -> Iterator[Routine]:
        """The app's own composables in it, but for those that only wrap others."""
        for each in expr.walk(skip=content_of):
            if each.op == "call" and each.name[:1].isupper():
                routine = (called := self.values.callee(each, scope)) and called.routine
                if routine and _draws(routine) and not _is_wrapper(routine):
                    yield routine

    def _of_composable(self, routine: Routine) -> Screen:
        """`Cart` or `CartRoute` is one screen with the `CartScreen` it calls, as are overloads."""
        if routine in self.of:
            return self.of[routine]
        name, main = routine.declared.name, routine
        if not _SCREEN_NAME.search(name):
            stem = name.removesuffix("Route").removesuffix("Screen")
            shown = self._shown(routine.declared.body, routine.scope())
            main = next((each for each in shown if each.declared.name == f"{stem}Screen"), routine)
        if main is routine:
            place = routine.owner.place(routine.owner.members[name][0].declared.line)
            screen = self._add(name, routine.qualified_name, "composable", place)
        else:
            screen = self._of_composable(main)
        overloads = [each for each in routine.owner.members[name] if not each.declared.is_preview]
        screen.routines[:0] = overloads
        for each in overloads:
            self.of[each] = screen
            if key := self.program.key(each):
                self.out.drawn_by(screen.entity, key, each.owner.place(each.declared.line))
        return screen


def _draws(routine: Routine) -> bool:
    declared = routine.declared
    is_unit = declared.type in ("", "Unit") and declared.name[:1].isupper()
    return declared.is_composable and is_unit and not declared.is_preview


def _stands_alone(routine: Routine) -> bool:
    """By convention a component takes a `Modifier`, and leaves its state to its caller."""
    calls = {call.name for call in routine.calls}
    types = [each.type for each in routine.declared.parameters]
    if any(name.endswith("NavHost") for name in calls):
        return False
    if "Scaffold" in calls or any(map(_OF_SCREENS.search, types)):
        return True
    has_state = any(
        re.match(r"mutable\w*State|collectAs|(hiltV|v)iewModel", each) for each in calls
    )
    return has_state and "Modifier" not in types


def _is_wrapper(routine: Routine) -> bool:
    return any(each.name == "content" and "->" in each.type for each in routine.declared.parameters)
