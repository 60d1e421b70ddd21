"""Which file a `.proto` import means, and which message a name does."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import msgpack

from graphdb.code.application.api.builder import Builder
from graphdb.code.application.api.proto_notes import Import, Message, ProtoFile, dotted
from graphdb.code.application.view import Application
from graphdb.code.facts import file_key

# Compilers and their plugins bring these, so few repositories hold them.
_SUPPLIED = ("google/", "buf/", "validate/", "gogoproto/", "protoc-gen-", "gnostic/", "nanopb.")


class Line(NamedTuple):
    path: str
    line: int


class Definition(NamedTuple):
    path: str
    full_name: str
    message: Message


class Names:
    """`files` leaves out the copies of another file."""

    def __init__(self, application: Application, builder: Builder) -> None:
        self._builder = builder
        notes = dict(application.notes("api.proto"))
        decoder = msgpack.Decoder(ProtoFile)
        self._all = {path: decoder.decode(each) for path, each in notes.items()}
        self._by_ending: dict[str, list[str]] = {}
        for path in application.paths:
            steps = path.split("/") if path.lower().endswith(".proto") else []
            for start in range(len(steps)):
                self._by_ending.setdefault("/".join(steps[start:]), []).append(path)
        self._imports = {
            path: [(self._imported(path, each), each.is_public) for each in file.imports]
            for path, file in self._all.items()
        }
        firsts: dict[object, str] = {}
        self._originals: dict[str, str] = {}
        for path, own in notes.items():
            content = own, *(notes.get(each) for each, _ in self._imports[path])
            self._originals[path] = first = firsts.setdefault(content, path)
            if first != path:
                builder.link("SIMILAR_TO", file_key(path), file_key(first), Line(path, 1))
        self.files = {path: self._all[path] for path in firsts.values()}
        self._definitions: dict[str, dict[str, Definition]] = {}
        for path, file in self.files.items():
            for message in file.messages:
                found = Definition(path, dotted(file.package, message.name), message)
                self._definitions.setdefault(found.full_name, {}).setdefault(path, found)
        self._visible: dict[str, dict[str, None]] = {}

    def resolve(self, name: str, scope: str, at: Line) -> Definition | None:
        """From the innermost scope outwards. None for what is declared elsewhere, or nowhere."""
        visible = self._seen_from(at.path)
        steps = [] if name.startswith(".") else scope.split(".")
        for length in range(len(steps), -1, -1):
            if files := self._definitions.get(dotted(*steps[:length], name.lstrip("."))):
                for path in visible:
                    if path in files:
                        return files[path]
        if "" not in visible:
            self._builder.problem(at, f"the type {name} is neither declared nor imported")
        return None

    def _seen_from(self, path: str) -> dict[str, None]:
        """Itself, its imports, and theirs that are public. "" stands for any that is not read."""
        if path not in self._visible:
            seen = self._visible[path] = {path: None}
            waiting = [each for each, _ in self._imports[path]]
            for each in waiting:
                if (original := self._originals.get(each, "")) not in seen:
                    seen[original] = None
                    waiting += [more for more, public in self._imports.get(each, ()) if public]
            if not all(self._all[each].is_whole for each in seen if each):
                seen[""] = None
        return self._visible[path]

    def _imported(self, path: str, stated: Import) -> str:
        """The compiler's include path is not known, so it is the nearest file that ends so."""
        at, name = Line(path, stated.line), posixpath.normpath(stated.name)
        found = _nearest(
            path, name, (each for each in self._by_ending.get(name, ()) if each != path)
        )
        if found and all(self._all.get(each) == self._all.get(found[0]) for each in found[1:]):
            self._builder.link("IMPORTS", file_key(path), file_key(found[0]), at)
            return found[0]
        if found:
            self._builder.problem(at, f"the import {name} may be {found[0]} or {found[1]}")
        elif not name.startswith(_SUPPLIED):
            self._builder.problem(at, f"the import {name} is not in the repository")
        return ""


def _nearest(path: str, name: str, candidates: Iterable[str]) -> list[str]:
    """Best is an include directory that holds the importer too."""
    ranked: dict[tuple[bool, int], list[str]] = {}
    for each in candidates:
        root = each.removesuffix(name)
        shared = len(posixpath.commonpath([root, path]))
        ranked.setdefault((path.startswith(root), shared), []).append(each)
    return ranked[max(ranked)] if ranked else []
