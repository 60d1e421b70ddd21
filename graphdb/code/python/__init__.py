"""The analyzer for Python.

`parsing` turns each file into its symbols and a summary, which `ir` describes. `linking` follows
names and values through the summaries. Each is imported only by the processes that need it.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from graphdb.code.analysis import WITH_STATEMENTS, Linking, Outline, Tree
from graphdb.code.facts import Facts
from graphdb.code.python.layout import Layout

__all__ = ["contexts", "link", "parse"]


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    layout = Layout(tree, paths)
    return {path: layout.context(path) for path in paths}


def parse(path: str, context: str, data: bytes) -> Outline:
    from graphdb.code.python.parsing.outline import outline

    return outline(path, context.partition("\n")[0], data, context.endswith(WITH_STATEMENTS))


def link(job: Linking) -> Mapping[str, Facts]:
    from graphdb.code.python.linking.linker import Linker

    return Linker(job).link()
