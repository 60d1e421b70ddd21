"""Turns what is found on either platform into facts of the same shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct, field

from graphdb.code.facts import (
    Confidence,
    Entity,
    Facts,
    Key,
    Link,
    Problem,
    Source,
    file_key,
    shared_key,
)
from graphdb.code.sheets import file_of


class Place(NamedTuple):
    """Where a fact was found, and how."""

    path: str
    line: int
    source: Source = "ast"
    confidence: Confidence = "compiler"


class Widget(Struct):
    """`name` is its id, if it has one. `handlers` are symbols, by event."""

    type: str
    place: Place
    name: str = ""
    label: str = ""  # The text that it shows.
    accessibility_label: str = ""
    interactive: bool = False
    scrollable: bool = False
    handlers: dict[str, tuple[Key, Place]] = field(default_factory=dict)
    children: list[Widget] = field(default_factory=list)


class Screens:
    """`facts` are by path."""

    def __init__(self, platform: str) -> None:
        self.platform = platform
        self.facts: dict[str, Facts] = {}
        self.names = Counter[str]()  # The qualified ones that screens have asked for.

    def screen(self, name: str, qualified_name: str, place: Place, **values: Any) -> Entity:
        """Its qualified name gets the platform, so that it is not that of its class."""
        values |= {"platform": self.platform}
        full = f"{self.platform}:{_ranked(qualified_name, self.names)}"
        return self._entity("Screen", name, full, file_key(place.path), place, values)

    def drawn_by(self, screen: Entity, symbol: Key, place: Place) -> None:
        self.link("DRAWS", symbol, screen.key, place)
        self.link("RENDERS_SCREEN", file_of(symbol) or symbol, screen.key, place)

    def state(self, screen: Entity, name: str, place: Place, **values: Any) -> None:
        full = f"{screen.qualified_name}.{name}"
        held = self._entity("Field", name, full, screen.key, place, values)
        self.link("HAS_FIELD", screen.key, held.key, place)

    def navigates(self, start: Entity, end: Entity, via: str, place: Place) -> None:
        self.link("NAVIGATES_TO", start.key, end.key, place, via=via)

    def deep_link(self, screen: Entity, uri: str, place: Place) -> None:
        full = f"{screen.qualified_name}<{uri}>"
        entry = self._entity("DeepLink", uri, full, screen.key, place, {"path": place.path})
        self.navigates(entry, screen, "deep_link", place)

    def frame(self, screen: Entity, name: str, place: Place, widgets: Iterable[Widget]) -> None:
        """Each screen has its own copy of a layout that several use."""
        values = {"screen": screen.name, "path": place.path}
        full = f"{screen.qualified_name}/{name}"
        frame = self._entity("Frame", name, full, screen.key, place, values)
        self.link("HAS_FRAME", screen.key, frame.key, place)
        frame.values["widget_count"] = self._components(frame, frame, place.path, widgets)

    def link(self, type_: str, start: Key, end: Key, place: Place, **values: Any) -> None:
        link = Link(type_, start, end, [place.line], place.source, place.confidence, values)
        self._at(place.path).links.append(link)

    def problem(self, path: str, line: int, message: str) -> None:
        self._at(path).problems.append(Problem(path, line, message))

    def _components(
        self, frame: Entity, whole: Entity, path: str, widgets: Iterable[Widget]
    ) -> int:
        count, taken = 0, Counter[str]()
        for widget in widgets:
            name, place = widget.name or widget.type, widget.place
            full = f"{whole.qualified_name}/{_ranked(name, taken)}"
            values = {
                "type": widget.type,
                "label": widget.label,
                "accessibility_label": widget.accessibility_label,
                "interactive": widget.interactive or bool(widget.handlers),
                "scrollable": widget.scrollable,
                "path": "" if place.path == path else place.path,
            }
            component = self._entity("Component", name, full, whole.key, place, values)
            self._handlers(frame, component, widget)
            count += 1 + self._components(frame, component, place.path, widget.children)
        return count

    def _handlers(self, frame: Entity, component: Entity, widget: Widget) -> None:
        events = sorted(widget.handlers)
        if events:
            component.values["events"] = events
        for symbol, place in widget.handlers.values():
            own = [event for event in events if widget.handlers[event][0] == symbol]
            self.link("HANDLES", symbol, component.key, place, events=own)
            self.link("ON_EVENT", frame.key, file_of(symbol) or symbol, place)

    def _entity(
        self, cls: str, name: str, full: str, whole: Key, place: Place, values: dict[str, Any]
    ) -> Entity:
        given = {key: value for key, value in values.items() if value not in ("", None)}
        entity = Entity(shared_key(cls, full), cls, name, full, whole, {"line": place.line} | given)
        self._at(place.path).entities.append(entity)
        return entity

    def _at(self, path: str) -> Facts:
        return self.facts.setdefault(path, Facts())


def _ranked(name: str, taken: Counter[str]) -> str:
    """The second of a name is `name[2]`."""
    taken[name] += 1
    return name if taken[name] == 1 else f"{name}[{taken[name]}]"
