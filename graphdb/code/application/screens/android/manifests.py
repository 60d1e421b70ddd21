"""The activities of manifests: which is launched, and what links and actions open each."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from graphdb.code.application.markup import Element
from graphdb.code.application.screens.android.addresses import Addresses
from graphdb.code.application.screens.android.catalogue import Catalogue, Screen
from graphdb.code.application.screens.android.modules import home, nearest
from graphdb.code.application.screens.android.program import Type
from graphdb.code.application.screens.android.resources import Resource
from graphdb.code.application.screens.builder import Place

_PATHS = {
    "path": "{}",
    "pathPrefix": "{}.*",
    "pathSuffix": ".*{}",
    "pathPattern": "{}",
    "pathAdvancedPattern": "{}",
}
_LAUNCHERS = {"android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER"}


class Entrances:
    """The ways into screens from anywhere: deep links, and the actions of implicit intents."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.links, self.actions = Addresses[Screen](), Addresses[Screen]()
        self._seen: set[tuple[Screen, str]] = set()
        self._by_name: dict[str, list[Type]] = {}
        for each in catalogue.program.types:
            self._by_name.setdefault(each.name, []).append(each)

    def deep_link(self, screen: Screen, uri: str, place: Place, *, is_open: bool = False) -> None:
        """One that `is_open` takes any path."""
        if uri and (screen, uri) not in self._seen:
            self._seen.add((screen, uri))
            self._catalogue.out.deep_link(screen.entity, uri, place)
            patterns = [uri] if ":" in uri else [f"http://{uri}", f"https://{uri}"]
            for pattern in patterns:
                self.links.declare(pattern, place.path, screen)
                if is_open:
                    self.links.declare(f"{pattern.rstrip('/')}/*", place.path, screen)

    def screen(self, written: str, kind: str, file: Resource, element: Element) -> Screen:
        """By the name of its class in XML."""
        package, catalogue = file.root.get("package"), self._catalogue
        name = written.removeprefix("${applicationId}").replace("$", ".")
        name = name if "." in written else f".{name}"
        is_relative = name.startswith(".")
        full = f"{package}{name}".lstrip(".") if is_relative else name
        found = catalogue.program.named(full, file.path)
        if found is None:
            # The package may be in the build script, and a snippet may have none.
            alike = [
                each
                for each in self._by_name.get(name.rpartition(".")[2], ())
                if not each.unit.package
                or (is_relative and not package and each.qualified_name.endswith(name))
            ]
            alike = nearest(file.path, alike, lambda each: each.path)
            found = min(alike, key=lambda each: len(each.qualified_name), default=None)
        if found is None:
            return catalogue.without_code(full, kind, file.place(element))
        return catalogue.of_class(found, kind)

    def read_manifests(self) -> None:
        files = self._catalogue.resources.files["manifest"]
        for file in sorted(files, key=lambda each: home(each.path)[1] != "main"):
            for each in file.root.walk():
                is_activity = each.tag in ("activity", "activity-alias")
                if not is_activity or each.get("tools:node") == "remove":
                    continue
                attribute = "android:name" if each.tag == "activity" else "android:targetActivity"
                if name := each.get(attribute).strip():
                    screen = self.screen(name, "activity", file, each)
                    for one in each.find("intent-filter"):
                        self._filter(screen, file, one)
                else:
                    message = f"<{each.tag}> has no {attribute}"
                    self._catalogue.out.problem(file.path, each.line, message)

    def _filter(self, screen: Screen, file: Resource, element: Element) -> None:
        names = {each.get("android:name") for each in element.find("action", "category")}
        if "android.intent.action.MAIN" in names and names & _LAUNCHERS:
            screen.entity.values["is_entry"] = True
        for each in element.find("action"):
            if not each.get("android:name").startswith("android."):
                self.actions.declare(each.get("android:name"), file.path, screen)
        if "android.intent.action.VIEW" in names:
            for uri in self._uris(file, element.find("data")):
                place = file.place(element.find("data")[0])
                self.deep_link(screen, uri, place, is_open=uri.count("/") == 2)

    def _uris(self, file: Resource, data: list[Element]) -> Iterator[str]:
        """Android combines every scheme of a filter with every host and every path."""

        def text(element: Element, name: str) -> str:
            return self._catalogue.resources.text(element.get(f"android:{name}"), file.path)

        schemes = [scheme for each in data if (scheme := text(each, "scheme"))]
        hosts = [
            f"{host}:{text(each, 'port')}".rstrip(":")
            for each in data
            if (host := text(each, "host"))
        ]
        paths = [
            form.format(path)
            for each, (name, form) in product(data, _PATHS.items())
            if hosts and (path := text(each, name))
        ]
        for scheme, host, path in product(schemes, hosts or [""], paths or [""]):
            yield f"{scheme}://{host}{path}"
