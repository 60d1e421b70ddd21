"""The frames that an activity or a fragment inflates from XML, with their listeners."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.application.markup import Element
from graphdb.code.application.screens.android.catalogue import Catalogue, Screen
from graphdb.code.application.screens.android.graphs import Graphs
from graphdb.code.application.screens.android.handlers import Handler, event_name, handler
from graphdb.code.application.screens.android.model import Expr
from graphdb.code.application.screens.android.program import Bound, Scope, Type
from graphdb.code.application.screens.android.resources import Resource, folded
from graphdb.code.application.screens.builder import Widget

_MOST = 2000  # Components of a frame. Includes can multiply.
_DEEPEST = 100
_INTERACTIVE = re.compile(
    r"(Button|EditText|CheckBox|Switch|SwitchCompat|SwitchMaterial|Spinner|SeekBar|RatingBar|Slider"
    r"|Chip|SearchView|AutoCompleteTextView|Picker|TabLayout|NavigationView|NavigationRailView)$"
)
_SCROLLABLE = re.compile(r"(ScrollView|RecyclerView|ListView|GridView|ViewPager2?|WebView)$")
_NOT_VIEWS = ("data", "requestFocus", "tag")
_LISTENER = re.compile(r"(?:set|add)(?:On)?(\w+)Listener|do(?:On)?(\w*TextChanged)")
_BOUND = re.compile(r"@\{\s*(?:\([^()]*\)\s*->|\w+\s*->)?\s*(\w+)\s*(?:\.|::)\s*(\w+)")
_FINDERS = ("findViewById", "requireViewById", "bindView", "find")
_OWN_WINDOW = ("this", "super", "DataBindingUtil")
_MAKES_VIEW = re.compile(r"onCreate(View|Dialog)|(get|create|inflate|provide)\w*(Binding|View)")
_LAYOUT_MEMBER = re.compile(r"(get|provide)?(content)?(layout|view)(res|resource)?(id)?", re.I)


class Layouts:
    def __init__(self, catalogue: Catalogue, graphs: Graphs, screen: Screen, type_: Type) -> None:
        self._catalogue, self._graphs, self._screen, self._type = catalogue, graphs, screen, type_
        self._values, self._resources = catalogue.values, catalogue.resources
        self._lineage = catalogue.program.lineage(type_)
        self._listeners: dict[str, dict[str, Handler]] = {}  # By folded id, then by event.
        self._count = 0

    def add_frames(self) -> None:
        files = {
            file.path: file
            for name, package, owner in self._inflated()
            for file in self._resources.find("layout", name, owner.path, package)
        }
        for owner in self._lineage[::-1] if files else ():
            for routine in owner.routines:
                self._listen(routine.declared.body, routine.scope(self._type), None)
        names = set()
        for file in files.values():
            name = f"{file.name}-{file.qualifiers}" if file.qualifiers else file.name
            if name not in names:
                names.add(name)
                self._count = 0
                widgets = self._widgets(file, file.root, (file,), 0)
                self._catalogue.out.frame(self._screen.entity, name, file.place(file.root), widgets)

    # Which layouts

    def _inflated(self) -> Iterator[tuple[str, str, Type]]:
        """Each layout's name, the package that it is named through, and the class that does so."""
        overridden: set[str] = set()
        for owner in self._lineage:
            scope = Scope(owner, this=self._type)
            for base in (*owner.declared.bases, *owner.declared.annotations):
                for each in base.args:
                    yield from self._layouts(each, scope)
                    yield from _binding(each.of.dotted() if each.of else "", owner)
                for written in base.types:
                    yield from _binding(written, owner)
            for held in owner.declared.properties:
                if _LAYOUT_MEMBER.fullmatch(held.name):
                    yield from self._layouts(held.value, scope)
                if held.name.lower().lstrip("_m") in ("binding", "viewbinding", "databinding"):
                    yield from _binding(held.type, owner)
                    for part in held.value.walk() if held.value else ():
                        for written in (part.dotted(), *part.types):
                            yield from _binding(written, owner)
            for routine in owner.routines:
                name, scope = routine.declared.name, routine.scope(self._type)
                if name in overridden and name != "onCreate":
                    continue
                if _LAYOUT_MEMBER.fullmatch(name) or name.startswith("getLayout"):
                    for part in routine.declared.body.walk():
                        yield from self._layouts(part.of if part.op == "return" else None, scope)
                for call in routine.calls:
                    yield from self._inflation(call, scope, name)
            overridden |= owner.members.keys() - {""}

    def _inflation(self, call: Expr, scope: Scope, within: str) -> Iterator[tuple[str, str, Type]]:
        """A row or a dialog that the screen inflates elsewhere is not its frame."""
        if call.name in ("setContentView", "super"):
            if call.of and call.of.name not in _OWN_WINDOW and within != "onCreateDialog":
                return
            for each in call.args:
                yield from self._layouts(each, scope)
                view = each.of if each.name in ("root", "getRoot") else each
                for made, its in self._values.of(view, scope):
                    if made.name == "inflate":
                        yield from self._inflation(made, its, "onCreateView")
        elif call.name in ("inflate", "bind") and (
            _MAKES_VIEW.fullmatch(within) or (within == "onViewCreated" and call.name == "bind")
        ):
            yield from _binding(call.of.dotted() if call.of else "", scope.owner)
            for each in call.args[:2]:
                yield from self._layouts(each, scope)

    def _layouts(self, expr: Expr | None, scope: Scope) -> Iterator[tuple[str, str, Type]]:
        for end in self._values.of(expr, scope):
            for name, package in self._values.resources("layout", *end):
                yield name, package, end.scope.owner

    # Listeners that code sets

    def _listen(self, expr: Expr, scope: Scope, subject: Expr | None) -> None:
        """`subject` is what `apply` or `let` has made the receiver, or `it`."""
        if expr.op == "call" and expr.args and (match := _LISTENER.fullmatch(expr.name)):
            view = subject if expr.of is None or expr.of.dotted() == "it" else expr.of
            event = match[1] or match[2]
            found = handler(self._values, Bound(expr.args[-1], scope), f"on{event}")
            for name in self._ids(view, scope) if found else ():
                assert found
                self._listeners.setdefault(folded(name), {})[event_name(event)] = found
        inner = subject
        if expr.op == "call" and expr.name in ("apply", "run", "let", "also", "with"):
            inner = expr.of or expr.argument("receiver", 0)
        for each in expr.parts():
            self._listen(each, scope, inner if each.op == "lambda" else subject)

    def _ids(self, view: Expr | None, scope: Scope) -> Iterator[str]:
        for each, its in self._values.of(view, scope):
            if each.op == "call" and each.name in _FINDERS and each.args:
                yield from (name for name, _ in self._values.resources("id", each.args[-1], its))
            elif each.op == "name":
                yield each.name  # A field of a binding.

    # Components

    def _widgets(
        self, file: Resource, element: Element, within: tuple[Resource, ...], depth: int
    ) -> list[Widget]:
        """`within` are the files that are being included, so that none includes itself."""
        if element.tag in _NOT_VIEWS or self._count >= _MOST or depth > _DEEPEST:
            return []
        self._count += 1
        if element.tag == "include":
            found = self._resources.find("layout", element.get("layout"), file.path)
            if found and all(found[0].path != each.path for each in within):
                widgets = self._widgets(found[0], found[0].root, (*within, found[0]), depth + 1)
                if len(widgets) == 1 and (name := _id(element)) and found[0].root.tag != "merge":
                    widgets[0].name = name
                    widgets[0].handlers |= self._listeners.get(folded(name), {})
                return widgets
        children = [
            widget
            for each in element.children
            for widget in self._widgets(file, each, within, depth + 1)
        ]
        if element.tag in ("layout", "merge"):
            return children
        self._embedded(file, element)
        return [self._widget(file, element, children)]

    def _widget(self, file: Resource, element: Element, children: list[Widget]) -> Widget:
        def text(*names: str) -> str:
            written = next(filter(None, map(element.get, names)), "")
            return self._resources.text(written, file.path)

        type_ = (element.get("class") if element.tag == "view" else "") or element.tag
        own = self._catalogue.program.named(type_, file.path)
        lineage = self._catalogue.program.lineage(own) if own else []
        kinds = [type_, *(base.name for each in lineage for base in each.declared.bases)]
        clickable = element.get("android:clickable") == "true" or element.get("android:onClick")
        listeners = self._listeners.get(folded(_id(element)), {})
        return Widget(
            type_.rpartition(".")[2],
            file.place(element),
            _id(element),
            text("android:text", "android:hint", "app:title", "android:title"),
            text("android:contentDescription"),
            bool(clickable) or any(map(_INTERACTIVE.search, kinds)),
            any(map(_SCROLLABLE.search, kinds)),
            dict(self._declared_handlers(file, element)) | listeners,
            children,
        )

    def _declared_handlers(self, file: Resource, element: Element) -> Iterator[tuple[str, Handler]]:
        program = self._catalogue.program
        for attribute, value in element.attributes.items():
            if not re.match(r"(android|app):(on[A-Z]|afterText)", attribute):
                continue
            owner: Type | None = self._type
            if match := _BOUND.match(value):
                variables = (each for data in file.root.find("data") for each in data.children)
                type_ = next((v.get("type") for v in variables if v.get("name") == match[1]), "")
                owner = program.named(type_, file.path) or program.resolve(type_, self._type)
            name = match[2] if match else value
            lineage = program.lineage(owner) if owner else []
            found = [one for each in lineage for one in each.members.get(name, ())]
            if found and (key := program.key(found[0])):
                yield event_name(attribute.partition(":")[2]), (key, file.place(element))

    def _embedded(self, file: Resource, element: Element) -> None:
        """The screens that a fragment container or a navigation menu brings up."""
        catalogue, screen = self._catalogue, self._screen
        ends: list[tuple[Screen | None, str]] = []
        if graph := element.get("app:navGraph"):
            ends.append((self._graphs.start(graph, file.path), "start_destination"))
        elif element.tag == "fragment" or element.tag.endswith("FragmentContainerView"):
            name = element.get("android:name") or element.get("class")
            type_ = catalogue.program.named(name, file.path)
            ends.append((catalogue.of_class(type_, "fragment") if type_ else None, "fragment"))
        elif "Navigation" in element.tag:
            for menu in self._resources.find("menu", element.get("app:menu"), file.path)[:1]:
                ids = (each.get("android:id") for each in menu.root.walk())
                ends += [(self._graphs.target(screen, each), "menu") for each in ids]
        for end, via in ends:
            if end:
                catalogue.out.navigates(screen.entity, end.entity, via, file.place(element))


def _id(element: Element) -> str:
    return element.get("android:id").rpartition("/")[2]


def _binding(written: str, owner: Type) -> Iterator[tuple[str, str, Type]]:
    """`ActivityCartBinding` is generated from `activity_cart.xml`."""
    written = written.rstrip("?")
    package, _, name = owner.unit.imports.get(written, written).rpartition(".")
    if name.endswith("Binding"):
        yield name.removesuffix("Binding"), package.removesuffix(".databinding"), owner
