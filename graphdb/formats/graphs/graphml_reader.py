"""GraphML from any program, read as a stream."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from graphdb.errors import ValidationError
from graphdb.formats import cells
from graphdb.formats.graphs.elements import UNTYPED, Edge, Vertex, keep_id
from graphdb.formats.graphs.graphml_writer import GRAPHML, OURS
from graphdb.formats.graphs.json_values import from_json
from graphdb.formats.graphs.loader import Loader
from graphdb.formats.job import Job
from graphdb.formats.sources import Source
from graphdb.values.types import brief

_BLOCK = 1 << 16
_NAMESPACES = ("", GRAPHML, f"{GRAPHML}/graphml")
_INFINITIES = {"inf": "Infinity", "infinity": "Infinity", "nan": "NaN"}
# TinkerPop's names, and APOC's. NetworkX has none, but its users often choose `type`.
_LABEL_KEYS = {"node": ("labelV", "labels"), "edge": ("labelE", "label", "type")}


def load(job: Job, sources: Sequence[Source]) -> None:
    done, total = 0, sum(source.size for source in sources)
    for source in sources:
        loader, document = Loader(job), _Document(source)  # Ids are a document's own.
        with source.open() as file:
            while block := source.read(file, _BLOCK):
                loader.add(source, document.feed(block))
                job.progress(done := done + len(block), total)
            loader.add(source, document.feed(b""))
        loader.finish()
        job.notes += [f"{source.name}: {note}" for note in document.notes()]


@dataclass(slots=True)
class _Key:
    name: str
    domain: str
    type: str
    is_json: bool
    is_label: bool
    default: Any = None

    def parse(self, text: str) -> Any:
        if self.is_json:
            try:
                return from_json(json.loads(text))
            except (ValueError, RecursionError):
                raise ValidationError(f"expected JSON, got {brief(text)}") from None
        if self.type == "string":
            return text
        if not (text := text.strip()):
            return None
        if self.type == "boolean":
            return cells.boolean({"0": "false", "1": "true"}.get(text, text))
        if self.type in ("float", "double"):
            bare = text.lstrip("+-")
            return cells.floating(text.replace(bare, _INFINITIES.get(bare.lower(), bare)))
        return cells.integer(text)


@dataclass(slots=True)
class _Open:
    """An element whose end tag is still to come."""

    tag: str
    attributes: dict[str, str]
    line: int
    values: dict[str, Any] = field(default_factory=dict)
    label: Any = None
    text: list[str] = field(default_factory=list)
    is_drawing: bool = False


class _Document:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._keys: dict[str, _Key] = {}
        self._open: list[_Open] = []
        self._foreign: list[str] = []  # Open tags of another vocabulary, such as yEd's.
        self._ready: list[Vertex | Edge] = []
        self._left_out = Counter[str]()
        self._notes: dict[str, None] = {}
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def feed(self, block: bytes) -> Iterator[Vertex | Edge]:
        """An empty block ends the document."""
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            raise self._source.error(error.lineno, cause) from None
        except (ValueError, LookupError) as error:
            raise self._source.error(1, f"{error}; save the file as UTF-8") from None
        ready, self._ready = self._ready, []
        return iter(ready)

    def notes(self) -> list[str]:
        return [*self._notes, *(f"left out {what}: {n:,}" for what, n in self._left_out.items())]

    def _refuse_entity(self, name: str, *rest: object) -> None:
        cause = f"the XML entity {brief(name)} is not expanded; write its text in its place"
        raise self._source.error(self._parser.CurrentLineNumber, cause)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(" ")
        line = self._parser.CurrentLineNumber
        if not self._open and (tag != "graphml" or namespace not in _NAMESPACES):
            raise self._source.error(line, f"expected GraphML, but the root is {brief(name)}")
        if self._foreign or namespace not in _NAMESPACES or self._inside("data", "default"):
            holder = self._open[-1]
            if not holder.is_drawing:
                holder.is_drawing, holder.text = True, []
            self._foreign.append(tag)
        else:
            self._open.append(_Open(tag, attributes, line))
            if tag == "key":
                self._declare(self._open[-1])

    def _inside(self, *tags: str) -> bool:
        return bool(self._open) and self._open[-1].tag in tags

    def _characters(self, text: str) -> None:
        if self._inside("data", "default"):
            holder = self._open[-1]
            if not holder.is_drawing or self._foreign[-1:] in (["NodeLabel"], ["EdgeLabel"]):
                holder.text.append(text)

    def _end(self, name: str) -> None:
        if self._foreign:
            self._foreign.pop()
            return
        element = self._open.pop()
        try:
            if element.tag == "data":
                self._take_data(element)
            elif element.tag == "default" and self._inside("key") and not element.is_drawing:
                key = self._keys[self._open[-1].attributes["id"]]
                key.default = key.parse("".join(element.text))
            elif element.tag == "node":
                self._take_node(element)
            elif element.tag == "edge":
                self._take_edge(element)
            elif element.tag in ("hyperedge", "port", "locator"):
                self._left_out[f"{element.tag}s"] += 1
        except ValidationError as error:
            raise self._source.error(element.line, error) from None

    def _declare(self, element: _Open) -> None:
        given = element.attributes
        type_ = given.get("attr.type", "string").lower()
        if type_ not in ("boolean", "int", "integer", "long", "float", "double"):
            type_ = "string"
        if "id" not in given:
            raise self._source.error(element.line, "the key has no id")
        self._keys[given["id"]] = _Key(
            given.get("attr.name") or given["id"],
            given.get("for", "all"),
            type_,
            is_json="attr.list" in given or given.get(f"{OURS} encoding") == "json",
            is_label=given.get(f"{OURS} role") == "label",
        )

    def _take_data(self, data: _Open) -> None:
        holder, id_, text = self._open[-1], _required(data, "key"), "".join(data.text)
        if data.is_drawing:
            self._left_out["drawings, such as shapes and positions"] += 1
            if text.strip():
                holder.values.setdefault("label", text.strip())
        elif holder.tag not in ("node", "edge"):
            self._left_out[f"values of a {holder.tag}"] += 1
        else:
            # APOC declares no keys unless it is asked for types.
            key = self._keys.get(id_) or _Key(id_, "all", "string", False, False)
            try:
                value = key.parse(text)
            except ValidationError as error:
                raise ValidationError(f"the value of {brief(key.name)}: {error}") from None
            if key.is_label:
                holder.label = value
            else:
                holder.values[key.name] = value

    def _take_node(self, node: _Open) -> None:
        id_, values = _required(node, "id"), self._values(node)
        label = self._label(node, values, "labels")
        if isinstance(label, str):
            label = list(filter(None, label.split(":"))) if label.startswith(":") else [label]
        if not isinstance(label, list | None) or not all(isinstance(x, str) for x in label or ()):
            raise ValidationError(f"expected the node's labels, got {brief(label)}")
        if not self._is_ours():
            self._notes[f"the ids of nodes are kept as {keep_id(values, id_)!r}"] = None
        self._ready.append(Vertex(id_, label or [], values, node.line))
        if whole := next((each for each in reversed(self._open) if each.tag == "node"), None):
            self._ready.append(Edge("Child", _required(whole, "id"), id_, {}, place=node.line))
            self._notes["the nodes of a nested graph became parts of the node around them"] = None

    def _take_edge(self, edge: _Open) -> None:
        values = self._values(edge)
        type_ = self._label(edge, values, "label")
        if not isinstance(type_, str):
            type_ = UNTYPED
            self._notes[f"edges without a label became {UNTYPED} relationships"] = None
        is_directed = self._open[-1].attributes.get("edgedefault") != "undirected"
        if edge.attributes.get("directed", str(is_directed).lower()) == "false":
            self._notes["an undirected edge is stored once; match it without a direction"] = None
        ends = _required(edge, "source"), _required(edge, "target")
        self._ready.append(Edge(type_, *ends, values, place=edge.line))

    def _values(self, element: _Open) -> dict[str, Any]:
        for key in self._keys.values():
            if key.default is not None and key.domain in ("all", element.tag):
                element.values.setdefault(key.name, key.default)
        return element.values

    def _label(self, element: _Open, values: dict[str, Any], attribute: str) -> Any:
        """A node's labels or an edge's type, which is taken out of the values if it is there."""
        if self._is_ours():
            return element.label
        given = element.attributes.get(attribute)
        for name in _LABEL_KEYS[element.tag]:
            if isinstance(found := values.get(name), str) and found and given in (None, found):
                return values.pop(name)
        return given or None

    def _is_ours(self) -> bool:
        return f"{OURS} ids" in self._open[-1].attributes


def _required(element: _Open, attribute: str) -> str:
    if attribute not in element.attributes:
        raise ValidationError(f"the {element.tag} has no {attribute}")
    return element.attributes[attribute]
