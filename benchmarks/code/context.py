"""How much of the right code `context` finds, beside plain BM25 at the same budget.

python -m benchmarks.code.context --package DIRECTORY TRACE ...

A task is a function's docstring, which is cut out of the source before that is indexed. Its answer
is the function and its dependencies: the functions of the package that it called in a trace of
benchmarks/code_accuracy/tracer.py. So neither the tasks nor the answers owe anything to the graph.
"""

import ast
import random
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import click

import graphdb
from benchmarks.code_accuracy.__main__ import traced_calls
from benchmarks.markdown import head, row
from graphdb import Project, code
from graphdb.code.answers.scope import reading
from graphdb.code.retrieval.entities import Entities
from graphdb.code.retrieval.packing import pack
from graphdb.code.retrieval.sources import Sources
from graphdb.code.retrieval.spreading import Ranked, sharpened

_LEAST_WORDS = 8
_FIELDS = ["name", "signature", "docstring"]
_MOST = 100  # Pieces, as in a context.

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Task(NamedTuple):
    text: str
    function: str
    dependencies: set[str]


class Score(NamedTuple):
    function: float  # Whether it is there, with its code or listed.
    recall: float  # Of the dependencies, likewise.
    recall_as_code: float
    precision: float  # The share of the pieces that are in the answer.
    milliseconds: float


Method = Callable[[str, int], list[code.Piece]]  # From a task and a budget.


def prepare(package: Path, trace: Path, tree: Path, count: int, seed: int) -> list[Task]:
    """Make a copy that lacks some docstrings: at most a third, so that it is still documented."""
    copy = tree / package.name
    shutil.copytree(package, copy, ignore=shutil.ignore_patterns("__pycache__"))
    called = defaultdict[str, set[str]](set)
    for edge in traced_calls(trace):
        caller, callee = (f"{_module(Path(copy.name, path))}.{name}" for path, name in edge)
        if not f"{callee}.".startswith(f"{caller}."):  # Its own code holds those.
            called[caller].add(callee)
    documented = list(_documented(tree))
    fit = [each for each in documented if each[1] in called]
    tasks = []
    for file, name, function in random.Random(seed).sample(
        fit, min(count, len(fit), len(documented) // 3)
    ):
        lines, docstring = file.read_bytes().splitlines(keepends=True), function.body[0]
        first, last = docstring.lineno - 1, docstring.end_lineno or docstring.lineno
        lines[first:last] = [b"\n"] * (last - first)  # Line numbers stay as they were.
        file.write_bytes(b"".join(lines))
        tasks.append(Task(ast.get_docstring(function) or "", name, called[name]))
    return tasks


def _module(path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def _documented(tree: Path) -> Iterator[tuple[Path, str, Function]]:
    for file in sorted(tree.rglob("*.py")):
        try:
            module = ast.parse(file.read_bytes())
        except (SyntaxError, ValueError):
            continue
        for name, node in _functions(module, _module(file.relative_to(tree))):
            if len(node.body) > 1 and len((ast.get_docstring(node) or "").split()) >= _LEAST_WORDS:
                first, second = node.body[:2]
                if node.lineno < first.lineno and (first.end_lineno or 0) < second.lineno:
                    yield file, name, node


def _functions(parent: ast.AST, owner: str) -> Iterator[tuple[str, Function]]:
    for node in ast.iter_child_nodes(parent):
        name = f"{owner}.{node.name}" if isinstance(node, Function | ast.ClassDef) else owner
        if isinstance(node, Function):
            yield name, node
        yield from _functions(node, name)


def methods(db: Project, model: str | None) -> dict[str, Method]:
    _index_bodies(db)
    found: dict[str, Method] = {
        "BM25": partial(_plain, db, _FIELDS),
        "BM25 on source": partial(_plain, db, ["source_text"]),
        "search": partial(_search, db),
        "context": partial(_context, db, "text"),
    }
    if model:
        code.embed(db, model)
        found["context, hybrid"] = partial(_context, db, "hybrid")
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


def _plain(db: Project, attributes: list[str], text: str, budget: int) -> list[code.Piece]:
    hits = [
        hit
        for cls in ("Function", "Class")
        for hit in db.search_text(text, attributes, cls=cls, limit=_MOST)
    ]
    return _packed(db, {hit.node.nref: hit.score for hit in hits}, budget)


def _search(db: Project, text: str, budget: int) -> list[code.Piece]:
    """What a context would be without the graph's relationships."""
    matches = code.search(db, text, limit=_MOST).matches
    return _packed(db, {each.nref: each.score for each in matches}, budget)


def _context(db: Project, mode: str, text: str, budget: int) -> list[code.Piece]:
    return code.context(db, text, budget=budget, mode=mode).pieces


def _packed(db: Project, scores: dict[int, float], budget: int) -> list[code.Piece]:
    """Just as a context is. Scores that were not sharpened would give code only to the shortest."""
    ranked = [Ranked(nref, score, 0) for nref, score in sharpened(scores).items()]
    ranked = sorted(ranked, key=lambda each: -each.score)[:_MOST]
    with reading(db, None, "regex") as scope:
        entities = Entities(scope)
        entities.read(each.nref for each in ranked)
        return pack(entities, Sources(scope.db), ranked, budget)[0]


def score(task: Task, method: Method, budget: int) -> Score:
    start = time.perf_counter()
    pieces = method(task.text, budget)
    elapsed = time.perf_counter() - start
    given = {each.qualified_name for each in pieces}
    shown = {each.qualified_name for each in pieces if each.code is not None and not each.truncated}
    return Score(
        task.function in given,
        len(given & task.dependencies) / len(task.dependencies),
        len(shown & task.dependencies) / len(task.dependencies),
        len(given & {task.function, *task.dependencies}) / (len(given) or 1),
        elapsed * 1000,
    )


def _row(package: str, budget: int, method: str, scores: list[Score]) -> None:
    *shares, times = zip(*scores, strict=True)
    figures = [f"{mean(each):.1%}" for each in shares]
    row(package, len(scores), budget, method, *figures, f"{median(times):.0f}")


@click.command(epilog="Example: python -m benchmarks.code.context --package src/flask flask.json")
@click.option(
    "--package",
    "packages",
    type=(
        click.Path(True, file_okay=False, resolve_path=True, path_type=Path),
        click.Path(True, dir_okay=False, path_type=Path),
    ),
    multiple=True,
    required=True,
    help="A package and its trace. Repeat it for each.",
)
@click.option("--budget", "budgets", type=click.IntRange(1), multiple=True, default=[8000, 2000])
@click.option("--tasks", "count", type=click.IntRange(min=1), default=40, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--model", help="Also measure the hybrid mode, with this model.")
def main(
    packages: list[tuple[Path, Path]], budgets: list[int], count: int, seed: int, model: str | None
) -> None:
    """Print a Markdown table of means over the tasks, and the median time."""
    measures = "Function found", "Recall", "Recall as code", "Precision", "ms"
    head("Package", "Tasks", "Budget", "Method", *measures)
    totals = defaultdict[tuple[int, str], list[Score]](list)
    for package, trace in packages:
        with tempfile.TemporaryDirectory() as scratch, graphdb.temporary() as env:
            if not (tasks := prepare(package, trace, Path(scratch), count, seed)):
                raise click.ClickException(f"no documented function of {package} is in {trace}")
            code.index(db := env.project(), scratch)
            for budget, (name, method) in product(budgets, methods(db, model).items()):
                scores = [score(task, method, budget) for task in tasks]
                totals[budget, name] += scores
                _row(package.name, budget, name, scores)
    for (budget, name), scores in totals.items():
        _row("All", budget, name, scores)


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.code.context")
