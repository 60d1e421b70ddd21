"""The `code search`, `code embed` and `code context` commands."""

from __future__ import annotations

import sys

import click

from graphdb.cli import databases
from graphdb.cli.code.asking import repository_option, warn
from graphdb.cli.options import db_option, format_option, help_option, project_option, report, start
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, progress_bar

_IN_TABLE = ("score", "qualified_name", "kind", "repository", "file", "line", "summary")

_mode_option = click.option(
    "--mode",
    type=click.Choice(["text", "semantic", "hybrid"]),
    default="text",
    show_default=True,
    help="Search by words, by meaning, or by both. The last two need `code embed`.",
)


@click.command()
@click.argument("text")
@db_option
@project_option
@repository_option
@_mode_option
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="The most matches to show.",
)
@format_option
@help_option
def search(
    text: str,
    db: str | None,
    project: str,
    repository: str | None,
    mode: str,
    limit: int,
    format_: str,
) -> None:
    """Find the symbols, files and tables that fit a text best.

    \b
    Example:
      graphdb code search "parse a date header"
      graphdb code search "where are prices rounded" --mode hybrid --format json
    """
    from graphdb.code.retrieval import searching

    with databases.reading(start(db), project) as target:
        found = searching.search(target, text, mode=mode, repository=repository, limit=limit)
    columns: tuple[str, ...] = searching.Match._fields
    if format_ == "table":
        several = len({each.repository for each in found.matches} - {None}) > 1
        columns = tuple(name for name in _IN_TABLE if several or name != "repository")
    matches = (each._replace(score=round(each.score, 3)) for each in found.matches)
    rows = (tuple(getattr(each, name) for name in columns) for each in matches)
    write_rows(format_, columns, rows, sys.stdout)
    warn(found.warnings)


@click.command()
@db_option
@project_option
@click.option(
    "--model",
    metavar="NAME|DIR",
    help="An ONNX sentence model on Hugging Face or in a folder.  "
    "[default: the last one used, else Xenova/all-MiniLM-L6-v2]",
)
@click.option("--replace", is_flag=True, help="Embed everything afresh, as another model needs.")
@help_option
def embed(db: str | None, project: str, model: str | None, replace: bool) -> None:
    """Make the vectors that semantic and hybrid search need.

    The model is downloaded if it isn't here yet. Only texts that have changed are embedded again.
    It needs graphdb-engine[embeddings].

    \b
    Example:
      graphdb code embed --db code.db
      graphdb code embed --model ~/models/minilm --replace
    """
    from graphdb.code.retrieval import embedding

    with (
        databases.writing(start(db), project) as target,
        progress_bar("Embedding", of_bytes=False) as progress,
    ):
        done = embedding.embed(target, model, replace=replace, progress=progress)
    entities = counted(done.entities, "entity has", "entities have")
    report(f"Embedded {counted(done.embedded, 'text')} with {done.model}; {entities} vectors")


@click.command()
@click.argument("task")
@db_option
@project_option
@repository_option
@click.option(
    "--budget",
    metavar="TOKENS",
    type=click.IntRange(min=1),
    default=8000,
    show_default=True,
    help="The most Markdown to print, at 4 bytes a token.",
)
@click.option(
    "--hops",
    metavar="N",
    type=click.IntRange(0, 3),
    default=3,
    show_default=True,
    help="How far to go from a match.",
)
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1, 100),
    default=100,
    show_default=True,
    help="The most entities to give.",
)
@click.option(
    "--relationship",
    "relationships",
    metavar="TYPE",
    multiple=True,
    help="Follow only this type, such as CALLS. Repeat it for each.",
)
@_mode_option
@click.option(
    "--format",
    "format_",
    type=click.Choice(["markdown", "json"]),
    default="markdown",
    show_default=True,
    help="How to print the pieces.",
)
@help_option
def context(
    task: str,
    db: str | None,
    project: str,
    repository: str | None,
    budget: int,
    hops: int,
    limit: int,
    relationships: tuple[str, ...],
    mode: str,
    format_: str,
) -> None:
    """Print the code that matters for a task, where it is, and why.

    It searches for the task, and follows calls, references, inheritance and containment from what
    it finds. The best are shown with their code, and the next are listed.

    \b
    Example:
      graphdb code context "round prices when the cart is totalled"
      graphdb code context Cart.total --budget 2000 --relationship CALLS --format json
    """
    from graphdb.code.retrieval import contexts, pieces

    with databases.reading(start(db), project) as target:
        found = contexts.context(
            target,
            task,
            budget=budget,
            hops=hops,
            limit=limit,
            relationships=relationships or None,
            mode=mode,
            repository=repository,
        )
    if format_ == "json":
        write_rows(format_, pieces.Piece._fields, found.pieces, sys.stdout)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(found.markdown.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    warn(found.warnings)
    report(f"{counted(len(found.pieces), 'piece')} in about {counted(found.tokens, 'token')}")
