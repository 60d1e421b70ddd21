"""Places in OpenAPI documents, and the `$ref`s between them. Nothing is ever fetched."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import msgpack

from graphdb.code.application.api.builder import Builder, written
from graphdb.code.application.api.tree import Node
from graphdb.code.application.view import Application
from graphdb.code.facts import file_key

_READER = "api.openapi"
_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_LONGEST_CHAIN = 20
_DECODER = msgpack.Decoder(Node)

Address = tuple[str, tuple[str, ...]]


class Place(NamedTuple):
    """A node, and the way to it. What is missing reads as null."""

    path: str
    pointer: tuple[str, ...]
    node: Node

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def address(self) -> Address:
        return self.path, self.pointer

    @property
    def mapping(self) -> dict[str, Node]:
        return self.node.value if isinstance(self.node.value, dict) else {}

    @property
    def is_null(self) -> bool:
        return self.node.value is None

    def at(self, key: str) -> Place:
        node = self.mapping.get(key) or Node(self.line, None)
        return Place(self.path, (*self.pointer, key), node)

    def text(self, key: str) -> str:
        node = self.mapping.get(key)
        if node is None or node.value is None or isinstance(node.value, dict | list):
            return ""
        return written(node.value).strip()

    def entries(self) -> list[tuple[str, Place]]:
        return [(key, self.at(key)) for key in self.mapping]

    def items(self) -> list[Place]:
        nodes = self.node.value if isinstance(self.node.value, list) else []
        return [Place(self.path, (*self.pointer, str(n)), each) for n, each in enumerate(nodes)]

    def find(self, pointer: tuple[str, ...]) -> Place | None:
        node = self.node
        for token in pointer:
            held = node.value
            if isinstance(held, dict) and token in held:
                node = held[token]
            elif (
                isinstance(held, list)
                and re.fullmatch("[0-9]{1,9}", token)
                and int(token) < len(held)
            ):
                node = held[int(token)]
            else:
                return None
        return Place(self.path, self.pointer + pointer, node)

    def walk(self) -> Iterator[Place]:
        """The collections in it, and itself."""
        waiting = [self]
        while waiting:
            if isinstance((place := waiting.pop()).node.value, dict | list):
                yield place
                waiting += place.items() or [each for _, each in place.entries()]


class References:
    """`schemas` are the OpenAPI documents, YAML first. `originals` are by their copies' paths."""

    def __init__(self, application: Application, builder: Builder) -> None:
        self._application, self._builder = application, builder
        notes = application.notes(_READER)
        paths = sorted(notes, key=lambda path: (path.lower().endswith(".json"), path))
        self.schemas = [Place(path, (), _DECODER.decode(notes[path])) for path in paths]
        self._files: dict[str, Place | str] = {each.path: each for each in self.schemas}
        self._named: dict[str, dict[str, Place]] = {}
        self._passed: dict[Address, Place | None] = {}
        self._depth = 0
        self.originals = _originals(self.schemas)

    def original(self, place: Place) -> Place:
        """The same place in the document that this one is a copy of, if it is there."""
        original = self.originals.get(place.path)
        return (original and original.find(place.pointer)) or place

    def target(self, place: Place) -> Place | None:
        """Where its `$ref` leads. One that leads nowhere is reported."""
        at, reference = place.at("$ref"), place.text("$ref")
        found = self._resolve(place.path, reference) if reference else "is not a reference"
        if isinstance(found, str):
            self._builder.problem(at, f"$ref {reference!r} {found}")
            return None
        if found.path != place.path:
            self._builder.link("IMPORTS", file_key(place.path), file_key(found.path), at)
        return self.original(found)

    def chain(self, place: Place) -> list[Place]:
        """The place, and each that its `$ref` leads on to. Empty if they come to no end."""
        chain = {place.address: place}
        while "$ref" in place.mapping:
            if (target := self.target(place)) is None:
                return []
            if target.address in chain or len(chain) > _LONGEST_CHAIN:
                message = f"$ref {place.text('$ref')!r} leads only to more $refs"
                self._builder.problem(place.at("$ref"), message)
                return []
            place = chain[target.address] = target
        return list(chain.values())

    def entries(self, place: Place, what: str) -> dict[str, Place]:
        """Of a mapping. What stands beside a `$ref` adds to what it leads to."""
        entries: dict[str, Place] = {}
        for each in reversed(self.chain(place) or [place]):
            if not isinstance(each.node.value, dict | None):
                self._builder.problem(each, f"{what} is not a mapping")
            entries |= each.entries()
        entries.pop("$ref", None)
        return entries

    def components(self, schema: Place, kind: str, former: str) -> dict[str, Place]:
        """`former` is the section's name in OpenAPI 2."""
        section = self.entries(schema.at("components"), "components").get(kind)
        return self.entries(section, kind) if section else self.entries(schema.at(former), former)

    def follow(self, place: Place) -> Place | None:
        return chain[-1] if (chain := self.chain(place)) else None

    def _resolve(self, path: str, reference: str) -> Place | str:
        """Or else why not."""
        location, _, fragment = reference.partition("#")
        document = self._locate(path, location) if location else self._files[path]
        if isinstance(document, str):
            return (not fragment and self._names(path).get(location)) or document
        if (fragment := unquote(fragment)) and not fragment.startswith("/"):
            found = self._names(document.path).get(f"#{fragment}")
        else:
            tokens = fragment.split("/")[1:] if fragment != "/" else []
            pointer = tuple(token.replace("~1", "/").replace("~0", "~") for token in tokens)
            found = document.find(pointer) or self._through(document, pointer)
        return found or "leads to nothing"

    def _through(self, document: Place, pointer: tuple[str, ...]) -> Place | None:
        """Bundlers let a pointer pass through a `$ref`, as in `schemas: {$ref: all.yaml}`."""
        address = document.path, document.pointer + pointer
        if address not in self._passed and self._depth < _LONGEST_CHAIN:
            self._passed[address] = None
            self._depth += 1
            place: Place | None = document
            for token in pointer:
                if place and token not in place.mapping:
                    place = self.follow(place)
                place = place and place.find((token,))
            self._depth -= 1
            self._passed[address] = place
        return self._passed.get(address)

    def _locate(self, path: str, location: str) -> Place | str:
        if _REMOTE.match(location):
            return self._names(path).get(location) or "is remote, and is never fetched"
        relative = unquote(location).replace("\\", "/")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        if path.startswith(("/", "../")):
            return "leads out of the repository"
        if not path.lower().endswith((".json", ".yaml", ".yml")):
            return "is not to a .json, .yaml or .yml file"
        if path not in self._files:
            if notes := self._application.referenced(_READER, path):
                self._files[path] = Place(path, (), _DECODER.decode(notes))
            else:
                state = "is missing or ignored" if notes is None else "can't be read"
                self._files[path] = f"leads to {path}, which {state}"
        return self._files[path]

    def _names(self, path: str) -> dict[str, Place]:
        """The schemas that JSON Schema's `$id` and `$anchor` name."""
        if path not in self._named:
            names, document = self._named.setdefault(path, {}), self._files[path]
            for place in document.walk() if isinstance(document, Place) else ():
                if name := place.text("$id"):
                    names[name] = place
                if name := place.text("$anchor"):
                    names[f"#{name}"] = place
        return self._named[path]


def _originals(schemas: list[Place]) -> dict[str, Place]:
    """A copy says the same as its original, or has its name and title in another format."""
    originals: dict[str, Place] = {}
    firsts: dict[object, Place] = {}
    for schema in schemas if len(schemas) > 1 else ():
        content = msgpack.encode(schema.node.plain(), order="sorted")
        # The same words mean other files in another directory.
        is_relative = re.search(rb"\xa4\$ref(?:[\xa1-\xbf]|\xd9.)[^#]", content, re.DOTALL)
        marks = [
            (content, posixpath.dirname(schema.path) if is_relative else None),
            (posixpath.splitext(schema.path)[0], schema.at("info").text("title")),
        ]
        first = next((firsts[mark] for mark in marks if mark in firsts), schema)
        for mark in marks:
            firsts.setdefault(mark, first)
        if first is not schema:
            originals[schema.path] = first
    return originals
