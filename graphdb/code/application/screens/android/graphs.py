"""Navigation graphs in XML: their destinations, and the actions between them."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphdb.code.application.markup import Element
from graphdb.code.application.screens.android.catalogue import Catalogue, Screen
from graphdb.code.application.screens.android.manifests import Entrances
from graphdb.code.application.screens.android.modules import nearest
from graphdb.code.application.screens.android.resources import Resource, folded

_KINDS = {"fragment": "fragment", "dialog": "fragment", "activity": "activity"}


@dataclass(eq=False)
class _Node:
    """A destination, or a graph, which leads to its start destination."""

    file: Resource
    element: Element
    screen: Screen | None = None
    parents: list[_Node] = field(default_factory=list)  # Several graphs may include one.
    children: dict[str, _Node] = field(default_factory=dict)

    def outwards(self) -> list[_Node]:
        found = [self]
        for each in found:  # It grows meanwhile.
            found += [parent for parent in each.parents if parent not in found]
        return found


class Graphs:
    def __init__(self, catalogue: Catalogue, entrances: Entrances) -> None:
        self._catalogue, self._entrances = catalogue, entrances
        self._nodes: list[_Node] = []
        self._of_screen: dict[Screen, list[_Node]] = {}
        self._by_id: dict[str, list[tuple[_Node, Element]]] = {}  # Destinations and actions.
        files = catalogue.resources.files["navigation"]
        self._roots = {file.path: self._read(file, file.root) for file in files}
        for node in self._nodes:
            for each in node.element.find("include"):
                if included := self._root(each.get("app:graph"), node.file.path):
                    self._adopt(node, included)
        for node in self._nodes:
            self._link(node)

    def _read(self, file: Resource, element: Element) -> _Node:
        node = _Node(file, element)
        self._nodes.append(node)
        if element.tag in _KINDS and (name := element.get("android:name").strip()):
            node.screen = self._entrances.screen(name, _KINDS[element.tag], file, element)
            self._of_screen.setdefault(node.screen, []).append(node)
        for each in element, *element.find("action"):
            self._by_id.setdefault(folded(each.get("android:id")), []).append((node, each))
        for each in element.find("navigation", *_KINDS):
            self._adopt(node, self._read(file, each))
        return node

    def _adopt(self, graph: _Node, node: _Node) -> None:
        node.parents.append(graph)
        graph.children[folded(node.element.get("android:id"))] = node

    def _root(self, name: str, path: str) -> _Node | None:
        found = self._catalogue.resources.find("navigation", name, path)
        return self._roots[found[0].path] if found else None

    def _link(self, node: _Node) -> None:
        """A graph's own actions are global: only code tells which screens take them."""
        for each in node.element.find("action"):
            if node.screen and (end := self._end(node, each)):
                place = node.file.place(each)
                self._catalogue.out.navigates(node.screen.entity, end.entity, "action", place)
        for each in node.element.find("deepLink"):
            if screen := self._screen(node):
                uri = self._catalogue.resources.text(each.get("app:uri"), node.file.path)
                self._entrances.deep_link(screen, uri, node.file.place(each))

    def _screen(self, node: _Node | None) -> Screen | None:
        seen = set()
        while node is not None and node.screen is None and node not in seen:
            seen.add(node)
            node = node.children.get(folded(node.element.get("app:startDestination")))
        return node.screen if node else None

    def _end(self, node: _Node, element: Element) -> Screen | None:
        """Where an action of the node leads. The node's own element leads to the node."""
        if element is node.element:
            return self._screen(node)
        name = element.get("app:destination")
        if not name and element.get("app:popUpToInclusive") != "true":
            name = element.get("app:popUpTo")
        if not (name := folded(name)):
            return None
        for each in node.outwards():
            if name in each.children:
                return self._screen(each.children[name])
        found = [each for each, its in self._by_id.get(name, ()) if its is each.element]
        found = nearest(node.file.path, found, lambda each: each.file.path)
        return self._screen(found[0]) if len(found) == 1 else None

    def start(self, name: str, path: str) -> Screen | None:
        return self._screen(self._root(name, path))

    def target(self, screen: Screen, name: str) -> Screen | None:
        """Where the id of an action or a destination takes a screen."""
        found = self._by_id.get(folded(name), []) if name else []
        for each in (one for node in self._of_screen.get(screen, ()) for one in node.outwards()):
            for node, element in found:
                if node is each or (element is node.element and each in node.parents):
                    return self._end(node, element)
        found = nearest(screen.path, found, lambda it: it[0].file.path)
        ends = {self._end(*each) for each in found}
        return ends.pop() if len(ends) == 1 else None
