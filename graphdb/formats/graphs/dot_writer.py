"""Graphviz's DOT: a drawing of the graph.

Values go into labels and tooltips only. As attributes, one called `image` would name a file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from graphdb.formats.graphs.elements import Vertex
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_file

_CAPTIONS = ("name", "title", "label", "code", "id")
_PIECE = 2000  # Characters. Graphviz refuses a literal of over 16,384 bytes.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f\ufffe\uffff]")
# Graphviz expands entities and backslash escapes in a label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})


def write(view: View, destination: str) -> None:
    with output_file(destination, "DOT") as file:
        file.writelines(line.encode() for line in _lines(view))


def _lines(view: View) -> Iterator[str]:
    yield "digraph {\n  node [shape=box, style=rounded];\n"
    for vertex in view.vertices():
        yield f"  n{vertex.id} [label={_quoted(_caption(vertex))}{_tooltip(vertex.values)}];\n"
    for edge in view.edges():
        # UML's mark for composition.
        style = "dir=back, arrowtail=diamond" if edge.type == "Child" else ""
        style = style or f"label={_quoted(edge.type)}"
        yield f"  n{edge.start} -> n{edge.end} [{style}{_tooltip(edge.values)}];\n"
    yield "}\n"


def _caption(vertex: Vertex) -> str:
    found = (vertex.values[name] for name in _CAPTIONS if name in vertex.values)
    classes = "".join(f":{label}" for label in vertex.labels)
    return f"{next(found, f'#{vertex.id}')}\n{classes}".removesuffix("\n")


def _tooltip(values: dict[str, Any]) -> str:
    text = "\n".join(f"{name}: {value}" for name, value in values.items())
    return f", tooltip={_quoted(text)}" if text else ""


def _quoted(text: str) -> str:
    text = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    pieces = (text[start : start + _PIECE] for start in range(0, len(text) or 1, _PIECE))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)
