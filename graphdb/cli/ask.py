"""The `ask` command."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from graphdb.cli import databases
from graphdb.cli.options import db_option, format_option, help_option, project_option, report, start
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, printable
from graphdb.values.spelling import as_literal, as_name

if TYPE_CHECKING:
    from graphdb.assistant import Answer


@click.command()
@click.argument("question")
@db_option
@project_option
@click.option("--explain", is_flag=True, help="Have the model answer in prose too.")
@format_option
@help_option
def ask(question: str, db: str | None, project: str, explain: bool, format_: str) -> None:
    """Answer a question in plain words.

    A built-in question about code is tried first, and needs no model. Otherwise the model at
    $GRAPHDB_MODEL_URL writes a query, which is checked and run read-only. Failing that, the words
    are searched for. Which of these gave the rows is said on stderr.

    \b
    Example:
      graphdb ask "who calls Cart.total?"
      graphdb ask "which airport has the most routes?" --explain
    """
    from graphdb import assistant

    with databases.reading(start(db), project) as target:
        answer = assistant.ask(target, question, explain=explain)
    _say_how(answer)
    rows = map(_drawn, answer.rows) if format_ == "table" else answer.rows
    write_rows(format_, answer.columns, rows, sys.stdout)
    if cut := answer.truncated_by:
        report(f"The result was cut at {counted(len(answer.rows), 'row')} by the limit on {cut}")
    if answer.explanation is not None:
        prose = f"The model's explanation:\n{_quoted(answer.explanation)}"
        if format_ == "table":
            encoding = sys.stdout.encoding or "utf-8"
            print(f"\n{prose}".encode(encoding, "backslashreplace").decode(encoding), flush=True)
        else:
            report(prose)


class _Pattern:
    """Text that a table shows with no quotes, even within a list."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def _drawn(value: Any) -> Any:
    """Nodes and relationships as patterns, where their JSON would overfill a table."""
    match value:
        case {"nref": _, "kind": "instance", "labels": list(labels), "properties": dict(own)}:
            return _Pattern(f"({_entity(labels, own)})")
        case {"reciprocal_properties": _, "type": str(name), "properties": dict(own)}:
            return _Pattern(f"[{_entity([name], own)}]")
        case dict():
            return {key: _drawn(item) for key, item in value.items()}
        case list():
            return [_drawn(item) for item in value]
    return value


def _entity(labels: list[Any], own: dict[str, Any]) -> str:
    head = "".join(f":{as_name(str(label))}" for label in labels)
    return f"{head} {as_literal(own)}".lstrip() if own else head


def _say_how(answer: Answer) -> None:
    for number, (query, problem) in enumerate(answer.attempts):
        report(f"The model {'repaired it to' if number else 'wrote'}:\n{_quoted(query)}")
        if problem is not None:
            report(f"That was refused:\n{_quoted(problem)}")
    for warning in answer.warnings:
        report(f"Warning: {printable(warning)}")
    if answer.source == "built-in":
        given = "".join(f" {name}={value}" for name, value in answer.parameters.items())
        report(f"Built-in question: {answer.built_in}{printable(given)}")
    elif answer.source == "search":
        report("No query answered the question, so this is a search for its words")


def _quoted(text: str) -> str:
    """Indented, so that a model's lines can't pass for ours."""
    lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
    return "\n".join(f"  {printable(line)}".rstrip() for line in lines)
