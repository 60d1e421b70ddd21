"""What to change and ask about: the graph's own hubs, which are the costliest cases."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.code.probe import IMPACT
from graphdb import Project, code

_BY_IMPORTERS = """MATCH (f:SourceFile) WHERE f.path ENDS WITH '.py'
  AND EXISTS { (f)-[:DEFINES]->(:Function)-[:Parent]->(f) }
RETURN f.path ORDER BY COUNT { (f)<-[:IMPORTS]-() } DESC, f.line_count DESC, f.path"""


def files(db: Project) -> dict[str, str]:
    """Of the Python files that have a function: the most imported, the middling one of the least,
    and the most imported that declares tables.
    """
    paths = [path for (path,) in db.query(_BY_IMPORTERS)]
    found = {"central": paths[0], "leaf": paths[len(paths) * 7 // 8]} if paths else {}
    declaring = {path for (path,) in db.query("MATCH ()-[r:HAS_TABLE]->() RETURN r.source_file")}
    if models := [path for path in paths if path in declaring]:
        found["models"] = models[0]
    return found


def function_in(db: Project, path: str) -> Any:
    return db.query(
        "MATCH (f:SourceFile {path: $path})<-[:Parent]-(g:Function) RETURN g.name ORDER BY g.line",
        {"path": path},
    ).scalar()


def cases(db: Project, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each a question and its arguments."""
    called = _hub(db, "(n:Function)<-[:CALLS]-()")
    calling = _hub(db, "(n:Function)-[:CALLS]->()")
    base = _hub(db, "(n:Class)<-[:INHERITS]-()")
    table = _hub(db, "(n:Table)<-[:DataAccess]-()")
    yield from (("callers", name) for name in dict.fromkeys([*called, *names]))
    for question in "callees", "call_chains":
        yield from ((question, name) for name in dict.fromkeys([*calling, *names]))
    yield from (("subclasses_with_method", name, "__init__") for name in base)
    yield from (("table_writers", name) for name in table)
    yield from (("screen_context", name) for name in _hub(db, "(n:Screen)--()"))
    yield from ((IMPACT, name) for name in dict.fromkeys([*called, *base, *table, *names]))
    for each in code.questions().values():
        if all(parameter.default is not None for parameter in each.parameters):
            yield (each.name,)


def _hub(db: Project, pattern: str) -> list[str]:
    """The one with the most such relationships, of those that no other shares a name with."""
    rows = db.query(
        f"""MATCH {pattern} WITH n.qualified_name AS name, count(*) AS degree
        WHERE COUNT {{ MATCH ({{qualified_name: name}}) }} = 1
        RETURN name ORDER BY degree DESC, name LIMIT 1"""
    )
    return [name for (name,) in rows]
