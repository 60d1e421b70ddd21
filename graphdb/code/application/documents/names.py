"""What a document's mentions name in the repository."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict

from graphdb.code.application.documents.notes import Mention
from graphdb.code.application.view import Application
from graphdb.code.conventions import is_test_path
from graphdb.code.facts import EXTERNAL, Entity, file_key
from graphdb.code.registry import LANGUAGES
from graphdb.code.retrieval import words

_NAMED = ("Class", "Function", "Method", "Variable", "Script", "Screen", "DataModel", "Endpoint")
_SUFFIXES = (".proto", *(suffix for each in LANGUAGES for suffix in each.suffixes))
_PARAMETER = re.compile(r"\{[^/]*\}|<[^/]*>|(?<=/):\w+")
_SCREEN_WORDS = {"screen", "activity", "fragment", "view", "controller", "page"}
_MOST_NAMESAKES = 3  # A client for each platform, and the server.


def is_compound(name: str) -> bool:
    return sum(not part.isdigit() for part in words.parts(name)) > 1


def screen_words(name: str) -> list[str]:
    """`CartViewController` is the cart screen."""
    parts = words.parts(name)
    return [part for part in parts if part not in _SCREEN_WORDS] or parts


class Names:
    def __init__(self, application: Application) -> None:
        self._graph = graph = application.graph
        self._files: dict[str, list[str]] = defaultdict(list)  # By name.
        self._folders: dict[str, list[str]] = defaultdict(list)  # Their files, by path.
        for path in application.paths:
            folder, name = posixpath.split(path)
            self._files[name].append(path)
            while folder:
                self._folders[folder].append(path)
                folder = posixpath.dirname(folder)
        self._named: dict[str, list[Entity]] = defaultdict(list)
        self._tables: dict[str, list[Entity]] = defaultdict(list)
        self._routes: dict[str, list[Entity]] = defaultdict(list)
        self._screens: dict[str, list[Entity]] = defaultdict(list)
        for each in graph.entities.values():
            if each.cls == "Table":
                for name in {each.name, each.qualified_name.partition(":")[2]}:
                    self._tables[name.lower()].append(each)
            elif each.cls == "Endpoint":
                self._add_endpoint(each)
            elif each.cls in _NAMED and not each.key.startswith(EXTERNAL):
                self._named[each.name.rpartition(".")[2]].append(each)
                if each.cls == "Screen":
                    self._screens["".join(screen_words(each.name))].append(each)

    def _add_endpoint(self, endpoint: Entity) -> None:
        values = endpoint.values
        route = values.get("route", "")
        for base in {"", *(each.rstrip("/") for each in values.get("base_paths", ()))}:
            self._routes[_route(base + route)].append(endpoint)
        name = route.rpartition("/")[2] if values.get("method") == "RPC" else ""
        if name := name or values.get("operation_id"):
            self._named[name].append(endpoint)

    def find(self, mention: Mention, document: str) -> list[Entity]:
        """Nothing if it is ambiguous."""
        text = mention.text
        if mention.form == "table":
            return self._tables.get(text.lower(), [])
        if mention.form == "screen":
            parts = words.parts(text)
            names = ("".join(parts[start:]) for start in range(len(parts)))
            return next((self._screens[name] for name in names if name in self._screens), [])
        if mention.form == "endpoint":
            method, _, route = text.rpartition(" ")
            found = self._routes.get(_route(route), [])
            found = [each for each in found if method in ("", each.values.get("method"))]
            return found or ([] if method else self._at(text, document))
        if self.is_file(mention):
            found = self._at(text, document)
            if found or mention.form == "path":
                return found
        return self._data(text) + self._symbols(mention, document)

    @staticmethod
    def is_file(mention: Mention) -> bool:
        return mention.form == "path" or mention.text.endswith(_SUFFIXES)

    def is_checkable(self, mention: Mention) -> bool:
        """Whether it is surely meant as a name, and of a kind that would have been indexed."""
        text = mention.text
        if mention.form == "endpoint":
            return " " in text and bool(self._routes)
        if self.is_file(mention):
            is_meant = mention.is_code or "/" in text
            return is_meant and text.endswith(_SUFFIXES) and not self._ending_in(text)
        if mention.form == "table":
            return mention.is_code
        if mention.form == "screen" or re.search(
            r"\.(?:md|json|ya?ml|xml|txt|csv|html|toml)$", text
        ):
            return False
        if mention.is_code:
            return is_compound(text) or text.endswith("()")
        return "_" in text or text.endswith("()")

    def _at(self, text: str, document: str) -> list[Entity]:
        """A file, or those of a folder: from the document, from the root, or by a unique ending."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(document), text))
        entities, paths = self._graph.entities, self._ending_in(text)
        for path in beside, posixpath.normpath(text).lstrip("/"):
            if file_key(path) in entities:
                return [entities[file_key(path)]]
            if path in self._folders and (text.endswith("/") or "/" in path):
                return [entities[file_key(each)] for each in self._folders[path]]
        return [entities[file_key(paths[0])]] if len(paths) == 1 else []

    def _ending_in(self, text: str) -> list[str]:
        paths = self._files.get(posixpath.basename(text), [])
        return [path for path in paths if f"/{path}".endswith("/" + text.lstrip("./"))]

    def _data(self, text: str) -> list[Entity]:
        """A table, or one with its field. A plain word got here only by being in backticks."""
        if found := self._tables.get(text.lower()):
            return found if text in (found[0].name, text.lower(), text.upper()) else []
        name, _, column = text.lower().rpartition(".")
        return [
            each
            for table in self._tables.get(name, ())
            for part in self._graph.parts(table.key)
            if part.cls == "Field" and part.name.lower() == column
            for each in (table, part)
        ]

    def _symbols(self, mention: Mention, document: str) -> list[Entity]:
        file, _, name = mention.text.removesuffix("()").rpartition(":")
        paths = self._graph.paths
        found = self._named.get(name.rpartition(".")[2], [])
        if file:
            files = {paths[each.key] for each in self._at(file, document)}
            found = [each for each in found if paths[each.key] in files]
        if "." in name:
            found = [each for each in found if f".{each.qualified_name}".endswith(f".{name}")]
        elif not file:
            if name.lower() in self._tables and name.islower() and name == mention.text:
                return []
            meant = [each for each in found if _goes_by(each, mention)]
            if any(each.cls == "Method" and each not in meant for each in found):
                return []  # It may as well be that method.
            found = meant
        found = [each for each in found if not is_test_path(paths[each.key])] or found
        places = {paths[each.key] for each in found if each.cls not in ("Screen", "DataModel")}
        is_distinct = is_compound(name) or not name.islower()
        return found if len(places) <= (_MOST_NAMESAKES if is_distinct else 1) else []


def _goes_by(entity: Entity, mention: Mention) -> bool:
    """Whether its bare name is enough. `total` is more often a value than that method."""
    if entity.cls == "Variable":
        return entity.name.isupper() and is_compound(entity.name)
    if entity.cls == "Script":
        return False
    return entity.cls != "Method" or is_compound(entity.name) or mention.text.endswith("()")


def _route(route: str) -> str:
    return _PARAMETER.sub("{}", route.partition("?")[0]).rstrip("/")
