"""Reads manifests, layouts, navigation graphs, menus and strings, and finds them by name."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.markup import Element, MarkupError, parse_xml
from graphdb.code.application.registry import ANDROID_XML
from graphdb.code.application.screens.android.lowering import unescaped
from graphdb.code.application.screens.android.modules import home, is_test, nearest
from graphdb.code.application.screens.builder import Place
from graphdb.code.facts import Facts, Problem
from graphdb.code.languages.core.analyzer import as_utf8

_NAMESPACE = b"schemas.android.com/apk/res"
_PREFIXES = {
    "http://schemas.android.com/apk/res/android": "android",
    "http://schemas.android.com/apk/res-auto": "app",
    "http://schemas.android.com/tools": "tools",
}
_UNREAD = re.compile(
    r"values-.*|(drawable|mipmap|anim|animator|color|font|raw|transition|xml)(-.*)?"
)
_ROOTS = {"manifest": "manifest", "navigation": "navigation", "menu": "menu", "resources": "values"}
# Markup within a string, such as <b> or <xliff:g>, would part its text from its element.
_STYLING = re.compile(rb"</?(?:[biu]|em|strong|font|small|big|annotation|a|xliff:g)(?: [^<>\n]*)?>")


def parse(path: str, context: str, data: bytes) -> Outline:
    folder = PurePosixPath(path).parent.name
    if is_test(path) or _UNREAD.fullmatch(folder):
        return Outline(Facts())
    try:
        root = parse_xml(_STYLING.sub(b"", data) if folder == "values" else data, _PREFIXES)
    except MarkupError as error:
        return Outline(Facts(problems=[Problem(path, error.line, error.message)]))
    if root.tag == "resources":
        root.children = root.find("string")
    is_android = _NAMESPACE in as_utf8(data) or (re.search(ANDROID_XML, path) and "res/" in path)
    if not (root.children if root.tag == "resources" else is_android and _kind(path, root)):
        return Outline(Facts())
    return Outline(Facts(), msgpack.encode(root))


def _kind(path: str, root: Element) -> str:
    is_layout = (
        PurePosixPath(path).parent.name.partition("-")[0] == "layout"
        or root.tag in ("layout", "merge")
        or root.tag.rpartition(".")[2][:1].isupper()
    )
    return _ROOTS.get(root.tag, "layout" if is_layout else "")


def folded(name: str) -> str:
    """What `@+id/save_button` and the `saveButton` that is generated from it have in common."""
    return name.rpartition("/")[2].replace("_", "").lower()


class Resource(NamedTuple):
    path: str
    root: Element

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def qualifiers(self) -> str:
        """`land`, of `layout-land`."""
        kind, _, rest = PurePosixPath(self.path).parent.name.partition("-")
        return rest if kind in ("layout", "navigation", "menu") else ""

    def place(self, element: Element) -> Place:
        return Place(self.path, element.line, "derived", "derived")


class Resources:
    """`packages` are those of each module's code, by the module's directory."""

    def __init__(self, notes: Mapping[str, bytes], packages: Mapping[str, set[str]]) -> None:
        self._packages = packages
        self._named: dict[tuple[str, str], list[Resource]] = {}
        self.files: dict[str, list[Resource]] = {"manifest": [], "navigation": []}  # By kind.
        for path, data in notes.items():
            file = Resource(path, msgpack.decode(data, type=Element))
            self.files.setdefault(kind := _kind(path, file.root), []).append(file)
            self._named.setdefault((kind, folded(file.name)), []).append(file)
            for each in file.root.find("string") if kind == "values" else ():
                name = each.get("name").replace(".", "_")
                self._named.setdefault(("string", name), []).append(Resource(path, each))

    def find(self, kind: str, name: str, path: str, package: str = "") -> list[Resource]:
        """A resource as the file at `path` sees it: the default one first, then its variants.

        `package` is that of the generated class through which the file names it.
        """
        found = self._named.get((kind, name if kind == "string" else folded(name)), [])
        if name.startswith("@android:") or package == "android":
            return []
        if package and len(found) > 1:
            found = [each for each in found if self._is_of(each.path, package)] or found
        chosen = {each.qualifiers: each for each in nearest(path, found, lambda it: it.path)[::-1]}
        return [chosen[qualifiers] for qualifiers in sorted(chosen)]

    def _is_of(self, path: str, package: str) -> bool:
        return package in self._packages.get(home(path)[0], ())

    def text(self, value: str, path: str, package: str = "") -> str:
        """An attribute's text. A reference that can't be followed stays as it is written."""
        for _ in range(5):
            name = value.removeprefix("@string/").replace(".", "_")
            found = self.find("string", name, path, package) if value.startswith("@string/") else []
            if not found:
                break
            value = " ".join(found[0].root.text.split())
            value = value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else value
        return "" if value == "@null" else unescaped(value)
