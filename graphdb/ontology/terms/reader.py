"""A file's bytes to a `Blueprint`."""

from __future__ import annotations

import codecs
import functools
import os
import re
from importlib import resources
from pathlib import Path
from typing import Final

from graphdb.errors import BootstrapError
from graphdb.ontology.scaffold import KINDS
from graphdb.ontology.terms.blueprint import Blueprint, NodeSpec
from graphdb.ontology.terms.declarations import Declarations
from graphdb.ontology.terms.hierarchy import Hierarchy
from graphdb.ontology.terms.names import assign_roles, check_names, subjects_of
from graphdb.ontology.terms.nodes import NodeTable
from graphdb.ontology.terms.pairs import PairReader
from graphdb.ontology.terms.statements import Statements, read_statements
from graphdb.ontology.terms.term import LineError
from graphdb.ontology.terms.values import ValueReader

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS: Final = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
# Erlang's way to declare an encoding: a comment on one of the first two lines.
_LATIN_1_COMMENT: Final = re.compile(rb"(?:.*\n)?[ \t]*%.*coding\s*[:=]\s*latin-?1", re.IGNORECASE)


def read_blueprint(path: str | os.PathLike[str] | None) -> Blueprint:
    """Parse and validate a whole `.terms` file; `None` means the one that ships with graphdb.

    Raises `BootstrapError`, naming the file, the line and the cause.
    """
    if path is not None and not isinstance(path, str | os.PathLike):
        raise BootstrapError(f"expected the path of a .terms file, not {type(path).__name__}")
    file = resources.files("graphdb.schemas") / "bootstrap.terms" if path is None else Path(path)
    try:
        data = _unpacked(file.read_bytes())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise BootstrapError(f"{file}: can't read the file: {reason}") from None
    try:
        return blueprint_of(_decode(data))
    except LineError as error:
        raise BootstrapError(f"{file}, {error}") from None


def _unpacked(data: bytes) -> bytes:
    """An export is gzipped if its name ends in `.gz`."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip
    import zlib

    try:
        return gzip.decompress(data)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise ValueError("its gzip data is damaged or cut short") from None


def blueprint_of(text: str) -> Blueprint:
    """The same from text whose lines end in a line feed. Raises `LineError`."""
    # Importing Lark is slow, and only a new database needs it.
    from graphdb.ontology.terms.parser import parse_terms

    return _build(read_statements(parse_terms(text)))


@functools.cache
def default_blueprint() -> Blueprint:
    """Reading it is most of the cost of a new database, and a test suite makes thousands."""
    return read_blueprint(None)


def _decode(data: bytes) -> str:
    mark = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
    encoding = _BYTE_ORDER_MARKS.get(mark, "Latin-1" if _LATIN_1_COMMENT.match(data) else "UTF-8")
    data = data.removeprefix(mark)
    if not mark and b"\0" in data[:4]:
        raise LineError(1, "bad encoding: binary data, or UTF-16 without a byte order mark")
    try:
        return _with_line_feeds(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = _with_line_feeds(data[: error.start].decode(encoding)).count("\n") + 1
        cause = f"byte 0x{data[error.start]:02x} is not valid {encoding}"
        raise LineError(line, f"bad encoding: {cause}; save the file as UTF-8") from None


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _build(statements: Statements) -> Blueprint:
    nodes = NodeTable(statements)
    declared = Declarations(nodes, statements.declarations)
    values = ValueReader(nodes, declared.saying("type"))
    node_values = {node: values.of_node(node) for node in nodes}
    hierarchy = Hierarchy(nodes)
    pairs = PairReader(nodes, values, hierarchy, declared)
    for pair in statements.pairs:
        pairs.add(pair)
    hierarchy.finish()
    roles = assign_roles(nodes, hierarchy, declared.saying("role"), pairs.finish(), values.used)
    subjects = subjects_of(nodes, hierarchy, roles)
    declared.check(subjects, hierarchy)
    check_names(subjects, declared.saying("aliases"), declared.saying("names"))

    specs = tuple(
        NodeSpec(
            node.nref,
            node.kind,
            node.name,
            tuple(parent.nref for parent in hierarchy.parents[node]),
            tuple(cls.nref for cls in hierarchy.classes[node]),
            node_values[node],
            roles.get(node),
        )
        for node in sorted(nodes, key=lambda node: (KINDS.index(node.kind), node.nref))
    )
    return Blueprint(
        nodes.floor,
        specs,
        tuple(pairs.connections),
        tuple(pairs.labels.values()),
        hierarchy.values,
        declared.by_nref(),
        declared.lines(),
    )
