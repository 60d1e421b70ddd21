"""The analyzer of SQL: schema files, and queries wherever they are written.

It links last, since it also takes what other analyzers find: their strings, and their models.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from graphdb.code.analysis import Linking, Outline, Text, Tree
from graphdb.code.decoding import as_unicode_or_ansi, with_line_feeds
from graphdb.code.facts import Entity, Facts, Problem, file_key, symbol_key

__all__ = ["contexts", "link", "parse", "summarise"]

_UNDOES = "undoes"


def contexts(tree: Tree, paths: Collection[str]) -> Mapping[str, str]:
    from graphdb.code.sql.migrations import undoes

    known = set(paths)
    return {path: _UNDOES if undoes(path, known) else "" for path in paths}


def parse(path: str, context: str, data: bytes) -> Outline:
    from graphdb.code.sql.migrations import upward
    from graphdb.code.sql.reading import Reader

    text = with_line_feeds(as_unicode_or_ansi(data))
    values = {"line": 1, "end_line": text.count("\n", 0, -1) + 1}
    key = symbol_key(path, path)
    script = Entity(key, "Script", path.rpartition("/")[2], path, file_key(path), values)
    reader = Reader()
    if context != _UNDOES:
        reader.script(upward(text), key)
    problems = [Problem(path, line, message) for line, message in reader.problems]
    return Outline(Facts([script], problems=problems), reader.finish().encode())


def summarise(path: str, texts: Iterable[Text]) -> bytes:
    """The summary of a file of code, from its strings. It is empty if none of them is SQL."""
    from graphdb.code.sql.reading import Reader

    reader = Reader()
    for text in texts:
        reader.string(text)
    return reader.finish().encode()


def link(job: Linking) -> Mapping[str, Facts]:
    from graphdb.code.sql.linking import Linker

    models = {}
    if job.derived:
        from graphdb.code.sql.orm.linking import ModelLinker

        models = ModelLinker(job.state, job.tree.name).link(job.derived)
    return Linker(job).link(models)
