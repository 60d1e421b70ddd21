"""Reads storyboards and xibs. A xib is one scene, whose controller is its File's Owner."""

from __future__ import annotations

from msgspec import Struct, field, msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.markup import Element, MarkupError, parse_xml
from graphdb.code.application.screens.builder import Place
from graphdb.code.application.screens.ios.notes import is_library
from graphdb.code.application.screens.ios.uikit import INTERACTIVE, SCROLLABLE, event_of
from graphdb.code.facts import Facts, Problem

# Elements that have an id and are not seen.
_UNSEEN = frozenset(
    {"constraint", "viewLayoutGuide", "layoutGuides", "connections", "placeholder", "exit"}
    | {"collectionViewFlowLayout", "collectionViewLayout", "customObject", "variation"}
)
_CLASSES = {"mapView": "MKMapView", "wkWebView": "WKWebView", "containerView": "UIView"}


class Action(Struct, array_like=True):
    """`target` is the class that gets it, if that is not the scene's controller."""

    event: str
    selector: str
    target: str
    line: int


class View(Struct, array_like=True):
    type: str
    line: int
    outlet: str  # The controller's name for it.
    name: str
    label: str
    accessibility_label: str
    interactive: bool
    scrollable: bool
    actions: list[Action]
    children: list[View]


class Segue(Struct, array_like=True):
    """The `kind` of a relationship is that relationship. `action` is that of an unwind."""

    kind: str
    destination: str
    identifier: str
    action: str
    line: int


class Scene(Struct, array_like=True, eq=False):
    """A reference has the `storyboard` that it leads to, and the `identifier` of a scene there."""

    path: str
    id: str
    tag: str
    line: int
    custom_class: str
    identifier: str
    title: str
    storyboard: str = ""
    views: list[View] = field(default_factory=list)
    segues: list[Segue] = field(default_factory=list)


class Document(Struct, array_like=True):
    initial: str
    scenes: list[Scene]


def declared_at(path: str, line: int) -> Place:
    return Place(path, line, "derived", "derived")


def parse(path: str, context: str, data: bytes) -> Outline:
    if is_library(path):
        return Outline(Facts())
    try:
        root = parse_xml(data)
    except MarkupError as error:
        return Outline(Facts(problems=[Problem(path, error.line, error.message)]))
    is_other = root.get("targetRuntime").startswith(("MacOSX", "watchKit"))
    if root.tag != "document" or is_other or root.get("launchScreen") == "YES":
        return Outline(Facts())
    groups = [one for one in root.walk() if one.tag == "objects"]
    scenes = [scene for objects in groups if (scene := _scene(path, objects))]
    return Outline(Facts(), msgpack.encode(Document(root.get("initialViewController"), scenes)))


def _scene(path: str, objects: Element) -> Scene | None:
    owners = [
        one
        for one in objects.children
        if one.get("sceneMemberID") == "viewController"
        or one.get("placeholderIdentifier") == "IBFilesOwner"
        or one.tag.endswith(("Controller", "ControllerPlaceholder"))
    ]
    if not owners:
        return None
    owner = owners[0]
    bars = [one.get("title") for one in owner.find("navigationItem", "tabBarItem")]
    scene = Scene(
        path,
        owner.get("id"),
        owner.tag,
        owner.line,
        owner.get("customClass"),
        owner.get("referencedIdentifier") or owner.get("storyboardIdentifier"),
        next(filter(None, [owner.get("title"), owner.get("userLabel"), *bars]), ""),
        owner.get("storyboardName"),
    )
    for one in objects.walk():
        if one.tag == "segue":
            kind, action = one.get("relationship") or one.get("kind"), one.get("unwindAction")
            segue = Segue(kind, one.get("destination"), one.get("identifier"), action, one.line)
            scene.segues.append(segue)
    reader = _Views(objects, owner)
    loose = [one for one in objects.children if one is not owner]
    scene.views = reader.views(owner.children + loose)
    return scene


def _connections(element: Element, *tags: str) -> list[Element]:
    return [one for group in element.find("connections") for one in group.find(*tags)]


class _Views:
    def __init__(self, objects: Element, owner: Element) -> None:
        self._owner = owner
        self._elements = {one.get("id"): one for one in objects.walk() if one.get("id")}
        outlets = _connections(owner, "outlet")
        self._outlets = {one.get("destination"): one.get("property") for one in outlets}
        self._names = {  # A cell has outlets of its own.
            one.get("destination"): one.get("property")
            for one in objects.walk()
            if one.tag == "outlet" and one.get("property") not in ("delegate", "dataSource")
        }

    def views(self, elements: list[Element]) -> list[View]:
        found = []
        for one in elements:
            if one.tag in _UNSEEN or one.tag.endswith("GestureRecognizer"):
                continue
            found += [self._view(one)] if one.get("id") else self.views(one.children)
        return found

    def _view(self, element: Element) -> View:
        tag, outlet = element.tag, self._outlets.get(element.get("id"), "")
        builtin = _CLASSES.get(tag, f"UI{tag[0].upper()}{tag[1:]}")
        access = next(iter(element.find("accessibility")), Element("", {}, 0))
        actions = self._actions(element, "click")
        for one in _connections(element, "outletCollection"):
            gesture = self._elements.get(one.get("destination"))
            if gesture and one.get("property") == "gestureRecognizers":
                actions += self._actions(gesture, event_of(gesture.tag))
        responds = builtin in INTERACTIVE or bool(actions or _connections(element, "segue"))
        if tag == "textView" and element.get("editable") == "NO":
            responds = bool(actions)
        return View(
            element.get("customClass") or builtin,
            element.line,
            outlet,
            outlet
            or self._names.get(element.get("id"))
            or access.get("identifier")
            or element.get("userLabel"),
            _label(element),
            access.get("label") or _attribute(element, "accessibilityLabel"),
            responds and element.get("userInteractionEnabled") != "NO",
            builtin in SCROLLABLE and element.get("scrollEnabled") != "NO",
            actions,
            self.views(element.children),
        )

    def _actions(self, element: Element, default: str) -> list[Action]:
        found = []
        for one in _connections(element, "action"):
            target = self._elements.get(one.get("destination"), self._owner)
            event = event_of(one.get("eventType")) or default
            name = "" if target is self._owner else target.get("customClass")
            found.append(Action(event, one.get("selector"), name, one.line))
        return found


def _label(element: Element) -> str:
    texts = [element.get("text"), element.get("title")]
    texts += [
        one.text for one in element.find("string", "mutableString") if one.get("key") == "text"
    ]
    texts += [one.get("title") for one in element.find("buttonConfiguration")]
    texts += [one.get("title") for one in element.find("state") if one.get("key") == "normal"]
    for styled in element.find("attributedString"):
        texts.append("".join(one.get("content") for one in styled.find("fragment")))
    return next(filter(None, texts), element.get("placeholder") or element.get("systemItem"))


def _attribute(element: Element, key: str) -> str:
    groups = element.find("userDefinedRuntimeAttributes")
    given = (one for group in groups for one in group.children if one.get("keyPath") == key)
    return next((one.get("value") for one in given), element.get(key))
