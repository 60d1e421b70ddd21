"""The `code ask` and `code impact` commands."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from graphdb.cli import databases
from graphdb.cli.options import (
    db_option,
    format_option,
    help_option,
    param_option,
    project_option,
    report,
    start,
)
from graphdb.cli.output import write_rows
from graphdb.cli.terminal import counted, painter, printable
from graphdb.code.facts import CONFIDENCES
from graphdb.values.spelling import as_text

if TYPE_CHECKING:
    from graphdb.code.answers.question import Question
    from graphdb.code.answers.reach import Impact
    from graphdb.code.answers.unresolved import UnresolvedCall

_MOST_LISTED = 20
_COLUMNS = ("depth", "reason", "qualified_name", "kind", "file", "line", "confidence")

repository_option = click.option(
    "--repository", metavar="NAME", help="Look only in this repository.  [default: all]"
)
_confidence_option = click.option(
    "--min-confidence",
    type=click.Choice(CONFIDENCES),
    default=CONFIDENCES[-1],
    show_default=True,
    help="Pass over relationships that are trusted less. The first is the most trusted.",
)


@click.command()
@click.argument("question", required=False)
@click.argument("arguments", metavar="[VALUE | NAME=VALUE]...", nargs=-1)
@click.option(
    "--list", "list_", is_flag=True, help="Show the questions, or one, with their Cypher."
)
@db_option
@project_option
@repository_option
@_confidence_option
@param_option
@format_option
@help_option
def ask(
    question: str | None,
    arguments: tuple[str, ...],
    list_: bool,
    db: str | None,
    project: str,
    repository: str | None,
    min_confidence: str,
    parameters: dict[str, Any],
    format_: str,
) -> None:
    """Answer a built-in question about indexed code.

    A symbol goes by its qualified name or an ending of that, and a file by its path. How many
    calls went unresolved is said on stderr.

    \b
    Example:
      graphdb code ask --list
      graphdb code ask callers Cart.total
      graphdb code ask call_chains shop.main depth=3
    """
    from graphdb.code.answers import asking

    if list_:
        chosen = [asking.question_named(question)] if question else [*asking.questions().values()]
        _list(chosen, format_)
        return
    if question is None:
        raise click.UsageError(f"Name a question, or use --list: {', '.join(asking.questions())}")
    asked = asking.question_named(question)
    values = asking.bound(asked, *_parsed(asked, arguments, parameters))
    with databases.reading(start(db), project) as target:
        answer = asking.ask(
            target, question, repository=repository, min_confidence=min_confidence, **values
        )
    if answer.subject and answer.subject.qualified_name not in values.values():
        report(f"About {answer.subject}")
    write_rows(format_, answer.columns, answer, sys.stdout)
    _bounds(answer.warnings, answer.unresolved)
    if asked.namesakes and answer.subject:
        calls = answer.unresolved_calls
        lines = [f"{len(calls):,} of them {'has' if len(calls) == 1 else 'have'} the name "]
        lines[0] += f"{answer.subject.name!r}{':' if calls else ''}"
        lines += [f"  {printable(_call(each))}" for each in calls[:_MOST_LISTED]]
        if len(calls) > _MOST_LISTED:
            lines.append(f"  and {len(calls) - _MOST_LISTED:,} more, which `code impact` lists")
        report("\n".join(lines))


def _parsed(
    question: Question, arguments: Sequence[str], parameters: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Words as the types that the question's parameters have."""
    defaults = {each.name: each.default for each in question.parameters}
    positional: list[Any] = []
    named = dict(parameters)
    for argument in arguments:
        name, equals, text = argument.partition("=")
        if not (equals and name.isidentifier() and text.strip("=")):  # `operator==` is a name.
            in_order = list(defaults.values())[len(positional) :]
            positional.append(_typed(argument, in_order[0] if in_order else None))
        elif name in named:
            raise click.UsageError(f"{name} is given twice")
        else:
            named[name] = _typed(text, defaults.get(name))
    return positional, named


def _typed(text: str, default: object) -> object:
    if isinstance(default, bool):
        return {"true": True, "false": False}.get(text.lower(), text)
    if isinstance(default, float):
        with suppress(ValueError):
            return float(text)
    return int(text) if isinstance(default, int) and text.isdecimal() and len(text) < 20 else text


def _list(questions: list[Question], format_: str) -> None:
    if format_ != "table":
        rows = (
            (each.name, each.description, list(_parameters(each)), each.text) for each in questions
        )
        write_rows(format_, ("name", "description", "parameters", "text"), rows, sys.stdout)
        return
    # It is a script for the shell, so that any part of it can be pasted there.
    print("// Every question needs these in the shell. Null is any repository, or any file.")
    print(f":param {as_text({'repository': None, 'path': None, 'confidences': [*CONFIDENCES]})}")
    for question in questions:
        print(f"\n// {question.name}: {question.description}")
        for each in question.parameters:
            print(f"// ${each.name}: {each.description}")
        for each in question.parameters:
            value = "qualified.name" if each.classes else each.name
            print(f":param {as_text({each.name: value if each.default is None else each.default})}")
        print(f"{question.text};")


def _parameters(question: Question) -> Iterator[dict[str, Any]]:
    for each in question.parameters:
        yield {"name": each.name, "description": each.description, "default": each.default}


@click.command()
@click.argument("name")
@db_option
@project_option
@repository_option
@click.option(
    "--depth", metavar="N", type=click.IntRange(min=1), help="Stop after N steps.  [default: none]"
)
@_confidence_option
@format_option
@help_option
def impact(
    name: str,
    db: str | None,
    project: str,
    repository: str | None,
    depth: int | None,
    min_confidence: str,
    format_: str,
) -> None:
    """Show all that a change to a symbol, file, table or field would reach.

    The tree has callers, references, overriders, subclasses, importers and users of tables, each
    once, at the place where it uses the one above it. Unresolved calls of the same name follow.

    \b
    Example:
      graphdb code impact Cart.total --depth 2
      graphdb code impact shop/cart.py --min-confidence compiler --format json
    """
    from graphdb.code.answers import reach

    with databases.reading(start(db), project) as target:
        found = reach.impact(
            target, name, depth=depth, repository=repository, min_confidence=min_confidence
        )
    if format_ == "table":
        encoding = sys.stdout.encoding or "utf-8"
        for line in _tree(found, encoding.lower().startswith("utf")):
            print(
                line
                if line.isascii()
                else line.encode(encoding, "backslashreplace").decode(encoding)
            )
        sys.stdout.flush()
    else:
        write_rows(format_, (*_COLUMNS, "via", "nref", "parent"), _rows(found), sys.stdout)
    count = sum(each.depth > 0 for each in found.reached)
    limit = f" within {counted(depth, 'step')}" if depth else ""
    report(f"A change reaches {counted(count, 'entity', 'entities')}{limit}")
    _bounds(found.warnings, found.unresolved)


def _tree(found: Impact, unicode: bool) -> Iterator[str]:
    paint = painter(sys.stdout)
    fork, end, rail = ("├─ ", "└─ ", "│  ") if unicode else ("|- ", "`- ", "|  ")
    last = {each.parent: each.nref for each in found.reached}
    margins = {found.subject.nref: ""}
    yield paint(printable(str(found.subject)), "bold")
    for each in found.reached:
        margin, is_last = margins[each.parent], last[each.parent] == each.nref
        if each.nref in last:
            margins[each.nref] = margin + ("   " if is_last else rail)
        doubt = "" if each.confidence == CONFIDENCES[0] else f", {each.confidence}"
        pieces = (
            paint(margin + (end if is_last else fork), "dim") + printable(str(each.qualified_name)),
            paint(f"({each.reason}{doubt})", "yellow" if each.confidence == "regex" else "dim"),
            paint(printable(_place(each.file, each.line)), "cyan"),
        )
        yield "  ".join(pieces).rstrip()
    if found.unresolved_calls:
        yield ""
        yield paint("Unresolved calls of the same name, which may be more callers:", "bold")
        yield from (f"  {printable(_call(each))}" for each in found.unresolved_calls)


def _rows(found: Impact) -> Iterator[tuple[Any, ...]]:
    root = found.subject
    names = {root.nref: root.qualified_name} | {r.nref: r.qualified_name for r in found.reached}
    place = root.file, root.line
    yield 0, "changed", root.qualified_name, root.kind, *place, None, None, root.nref, None
    for each in found.reached:
        yield *each[2:], names[each.parent], each.nref, each.parent
    for call in found.unresolved_calls:
        yield (
            None,
            "unresolved",
            call.caller,
            None,
            call.file,
            call.line,
            None,
            call.name,
            None,
            None,
        )


def _place(file: str | None, line: int | None) -> str:
    return f"{file or ''}{f':{line}' if line else ''}"


def _call(call: UnresolvedCall) -> str:
    return f"{call.caller}  ({call.name})  {_place(call.file, call.line)}"


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        report(f"Warning: {warning}")


def _bounds(warnings: list[str], unresolved: int) -> None:
    warn(warnings)
    report(f"{counted(unresolved, 'call')} in scope went unresolved")
