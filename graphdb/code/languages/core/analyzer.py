"""Joins a language's walker and resolver into what `graphdb.code.analysis` asks for."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from msgspec import msgpack

from graphdb.code.analysis import Linking, Outline
from graphdb.code.decoding import as_unicode, with_line_feeds
from graphdb.code.facts import Facts, Problem
from graphdb.code.languages.core.links import FileLinker
from graphdb.code.languages.core.outline import fingerprint
from graphdb.code.languages.core.program import Program
from graphdb.code.languages.core.resolver import Resolver
from graphdb.code.languages.core.walker import Walker
from graphdb.extras import require

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Tree

_MINIFIED_SIZE = 10_000  # Bytes in all,
_MINIFIED_LINE = 500  # and in the average line.
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@cache
def _language(module: str, function: str) -> Language:
    purpose = f"Indexing {module.removeprefix('tree_sitter_').title()}"
    require("tree_sitter", purpose)
    require(module, purpose)
    from tree_sitter import Language

    return Language(getattr(importlib.import_module(module), function)())


def syntax_tree(walker: type[Walker], source: bytes) -> Tree:
    language = _language(*walker.GRAMMAR)
    from tree_sitter import Parser

    parser = Parser(language)
    source += b"\n"  # Some grammars need one after the last line.
    tree = parser.parse(source)
    if tree.root_node.has_error and (repaired := walker.repair(source)) != source:
        again = parser.parse(repaired)
        lines = [_first_error(one.root_node) or len(source) for one in (tree, again)]
        return again if lines[1] > lines[0] else tree
    return tree


def as_utf8(data: bytes) -> bytes:
    return with_line_feeds(as_unicode(data)).encode()


def is_minified(source: bytes) -> bool:
    return len(source) > max(_MINIFIED_SIZE, _MINIFIED_LINE * (source.count(b"\n") + 1))


def _first_error(node: Node) -> int | None:
    """Its line. None if all that is missing is a token that no one writes."""
    stack = [node]
    line = None
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            line = (_unbalanced(node) or node).start_point[0] + 1
            stack.clear()  # An error that spans much has the true place inside it.
        stack += [one for one in reversed(node.children) if one.has_error]
    return line


def _unbalanced(error: Node) -> Node | None:
    """A parser that gives up puts all that is open in one error. Its brackets tell where."""
    opened: list[Node] = []
    for one in error.children:
        if one.type in _CLOSERS:
            opened.append(one)
        elif one.type in _CLOSERS.values() and not (
            opened and _CLOSERS[opened.pop().type] == one.type
        ):
            return one
    return opened[-1] if opened else None


def parse_with(walker: type[Walker], path: str, context: str, data: bytes) -> Outline:
    source = as_utf8(data)
    problems = []
    if is_minified(source):
        problems.append(Problem(path, 0, "its lines are so long that it is taken as minified"))
        source = b""
    root = syntax_tree(walker, source).root_node
    if root.has_error and (line := _first_error(root)):
        problems.append(Problem(path, line, "syntax error; only what could be parsed is indexed"))
    walk = walker(path, context, source, root)
    walk.walk()
    walk.unit.fingerprint = fingerprint(walk.unit)
    facts = Facts(list(walk.entities.values()), problems=problems)
    return Outline(facts, msgpack.encode(walk.unit), walk.texts())


def link_with(resolver: type[Resolver], job: Linking) -> Mapping[str, Facts]:
    program = Program(job)
    settings = resolver.configure(job.tree)
    encoded = b"" if settings is None else msgpack.encode(settings, order="deterministic")
    return {
        path: FileLinker(resolver(program, path, settings)).facts()
        for path in program.update(resolver.topics, encoded)
    }
