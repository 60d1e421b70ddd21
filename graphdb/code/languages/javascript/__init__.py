"""JavaScript and TypeScript, whose modules import each other."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from graphdb.code.analysis import Linking, Outline, Tree
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import link_with, parse_with
from graphdb.code.languages.javascript.manifests import aliases_by_file
from graphdb.code.languages.javascript.modules import ModuleWalker
from graphdb.code.languages.javascript.resolver import JavaScriptResolver


class TypeScriptWalker(ModuleWalker):
    GRAMMAR = ("tree_sitter_typescript", "language_typescript")


class TsxWalker(ModuleWalker):
    GRAMMAR = ("tree_sitter_typescript", "language_tsx")


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    return aliases_by_file(tree, paths)


def parse(path: str, context: str, data: bytes) -> Outline:
    walker: type[ModuleWalker] = ModuleWalker
    if path.endswith((".ts", ".mts", ".cts")):
        walker = TypeScriptWalker
    elif path.endswith(".tsx") or b"@flow" in data[:1000]:  # Flow's types are much the same.
        walker = TsxWalker
    return parse_with(walker, path, context, data)


def link(job: Linking) -> Mapping[str, Facts]:
    return link_with(JavaScriptResolver, job)
