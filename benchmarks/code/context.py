"""How much of the right code `context` finds, beside plain BM25 at the same budget.

python -m benchmarks.code.context PACKAGE...

A task is a function's docstring, which is cut out of the source before that is indexed. Its answer
is the function and its dependencies: what it certainly calls within the package.
"""

import ast
import random
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import click

import graphdb
from benchmarks.markdown import head, row
from graphdb import Project, code
from graphdb.code.answers.scope import reading
from graphdb.code.retrieval.entities import Entities
from graphdb.code.retrieval.packing import pack
from graphdb.code.retrieval.sources import Sources
from graphdb.code.retrieval.spreading import Ranked

_LEAST_WORDS = 8
_FIELDS = ["name", "signature", "docstring"]
_AT = "MATCH (:SourceFile {path: $path})-[:DEFINES]->(f:Function {line: $line})"
_ANSWER = f"""{_AT}-[r:CALLS {{confidence: 'compiler'}}]->(g:Symbol)
WHERE r.dispatch IS NULL AND g <> f AND NOT (g)-[:Parent*]->(f)
RETURN id(f), id(g)"""


class Task(NamedTuple):
    text: str
    function: int
    dependencies: set[int]


class Score(NamedTuple):
    function: float  # Whether it is there, with its code or listed.
    recall: float  # Of the dependencies, likewise.
    recall_as_code: float
    precision: float  # The share of the pieces that are in the answer.
    milliseconds: float


Method = Callable[[str], list[code.Piece]]


def prepare(db: Project, package: Path, tree: Path, count: int, seed: int) -> list[Task]:
    """Index a copy that lacks some docstrings: at most a third, so that it is still documented."""
    shutil.copytree(package, tree / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    code.index(db, tree)
    documented = list(_documented(tree))
    fit = [each for each in documented if db.query(_ANSWER, _place(tree, *each[:2]))]
    chosen = random.Random(seed).sample(fit, min(count, len(fit), len(documented) // 3))
    for file, function, _ in chosen:
        lines, docstring = file.read_bytes().splitlines(keepends=True), function.body[0]
        first, last = docstring.lineno - 1, docstring.end_lineno or docstring.lineno
        lines[first:last] = [b"\n"] * (last - first)  # Line numbers stay as they were.
        file.write_bytes(b"".join(lines))
    code.index(db, tree, prune=True)
    tasks = []
    for file, function, text in chosen:
        rows = db.query(_ANSWER, _place(tree, file, function))
        tasks.append(Task(text, rows[0][0], {each[-1] for each in rows}))
    return tasks


def _place(tree: Path, file: Path, function: ast.stmt) -> dict[str, object]:
    return {"path": file.relative_to(tree).as_posix(), "line": function.lineno}


def _documented(tree: Path) -> Iterator[tuple[Path, ast.FunctionDef | ast.AsyncFunctionDef, str]]:
    for file in sorted(tree.rglob("*.py")):
        try:
            nodes = ast.walk(ast.parse(file.read_bytes()))
        except (SyntaxError, ValueError):
            continue
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and len(node.body) > 1:
                text, (first, second) = ast.get_docstring(node) or "", node.body[:2]
                is_apart = node.lineno < first.lineno and (first.end_lineno or 0) < second.lineno
                if len(text.split()) >= _LEAST_WORDS and is_apart:
                    yield file, node, text


def methods(db: Project, budget: int, model: str | None) -> dict[str, Method]:
    _index_bodies(db)
    found: dict[str, Method] = {
        "BM25": partial(_plain, db, _FIELDS, budget),
        "BM25 on source": partial(_plain, db, ["source_text"], budget),
        "context, 0 hops": lambda text: code.context(db, text, budget=budget, hops=0).pieces,
        "context": lambda text: code.context(db, text, budget=budget).pieces,
    }
    if model:
        code.embed(db, model)
        found["context, hybrid"] = lambda t: (
            code.context(db, t, budget=budget, mode="hybrid").pieces
        )
    return found


def _index_bodies(db: Project) -> None:
    """For the stronger baseline: the whole text of each function, and each class's heading."""
    rows = db.query("MATCH (n:Symbol) WHERE n:Function OR n:Class RETURN id(n)")
    with reading(db, None, "regex") as scope:
        sources, texts = Sources(scope.db), {}
        for each in Entities(scope).read(nref for (nref,) in rows):
            lines = (each.file and sources[each.file]) or []
            body = "\n".join(lines[(each.line or 1) - 1 : each.end_line])
            text = f"{each.signature} {each.docstring}" if each.kind == "Class" else body
            texts[each.nref] = f"{each.qualified_name} {text}"
    db.query(
        "UNWIND $rows AS row MATCH (n) WHERE id(n) = row[0] SET n.source_text = row[1]",
        {"rows": [list(each) for each in texts.items()]},
    )
    db.create_text_index("source_text", ["source_text"])


def _plain(db: Project, attributes: list[str], budget: int, text: str) -> list[code.Piece]:
    """The engine's best functions and classes, packed just as a context is."""
    with reading(db, None, "regex") as scope:
        hits = [
            hit
            for cls in ("Function", "Class")
            for hit in scope.db.search_text(text, attributes, cls=cls, limit=100)
        ]
        hits.sort(key=lambda hit: -hit.score)
        ranked = [Ranked(hit.node.nref, hit.score, 0) for hit in hits[:100]]
        entities = Entities(scope)
        entities.read(each.nref for each in ranked)
        return pack(entities, Sources(scope.db), ranked, budget)


def score(task: Task, method: Method) -> Score:
    start = time.perf_counter()
    pieces = method(task.text)
    elapsed = time.perf_counter() - start
    given = {each.nref for each in pieces}
    shown = {each.nref for each in pieces if each.code is not None and not each.truncated}
    return Score(
        task.function in given,
        len(given & task.dependencies) / len(task.dependencies),
        len(shown & task.dependencies) / len(task.dependencies),
        len(given & {task.function, *task.dependencies}) / (len(given) or 1),
        elapsed * 1000,
    )


def _row(package: str, method: str, scores: list[Score]) -> None:
    *shares, times = zip(*scores, strict=True)
    figures = [f"{mean(each):.1%}" for each in shares]
    row(package, len(scores), method, *figures, f"{median(times):.0f}")


@click.command(epilog="Example: python -m benchmarks.code.context flask-3.1.3/src/flask")
@click.argument(
    "packages", nargs=-1, required=True, type=click.Path(True, file_okay=False, path_type=Path)
)
@click.option("--budget", type=click.IntRange(min=1), default=8000, show_default=True)
@click.option("--tasks", "count", type=click.IntRange(min=1), default=40, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--model", help="Also measure the hybrid mode, with this model.")
def main(packages: tuple[Path, ...], budget: int, count: int, seed: int, model: str | None) -> None:
    """Print a Markdown table of means over the tasks, and the median time."""
    measures = "Function found", "Recall", "Recall as code", "Precision", "ms"
    head("Package", "Tasks", "Method", *measures)
    totals = defaultdict[str, list[Score]](list)
    for package in map(Path.resolve, packages):
        with tempfile.TemporaryDirectory() as scratch, graphdb.temporary() as env:
            db = env.project()
            tasks = prepare(db, package, Path(scratch), count, seed)
            for name, method in methods(db, budget, model).items() if tasks else ():
                scores = [score(task, method) for task in tasks]
                totals[name] += scores
                _row(package.name, name, scores)
    for name, scores in totals.items():
        _row("All", name, scores)


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.code.context")
