"""What the commands that write a code graph share: the run modes, and the summary."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click
import msgspec

from graphdb.cli.options import report
from graphdb.cli.output import FORMATS, write_rows
from graphdb.cli.terminal import counted, printable

if TYPE_CHECKING:
    from graphdb.code.reports import IndexReport

F = TypeVar("F", bound=Callable[..., Any])

_SHOWN = 20
report_format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(list(FORMATS)),
    help="Also print the whole report to standard output, as one row.",
)
_OPTIONS = (
    click.option("--wipe", is_flag=True, help="Delete what earlier runs made, and start afresh."),
    click.option(
        "--incremental",
        is_flag=True,
        help="Keep nrefs and your own values, and mark what is gone as stale.  [default]",
    ),
    click.option("--prune", is_flag=True, help="Delete the entities that are stale."),
    click.option(
        "--yes", is_flag=True, help="Wipe without asking, even if your own values would go."
    ),
    report_format_option,
)


def run_options(command: F) -> F:
    """Adds `wipe`, `incremental`, `prune`, `yes` and `format_`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def check_mode(wipe: bool, incremental: bool) -> None:
    if wipe and incremental:
        raise click.UsageError("give --wipe or --incremental, not both")


def confirmed(run: Callable[[bool], IndexReport], yes: bool) -> tuple[IndexReport, float]:
    """Run, given `force`, and ask if a wipe is refused. Also returns the seconds that it took."""
    from graphdb.code.reports import WipeRefused

    started = time.perf_counter()
    try:
        return run(yes), time.perf_counter() - started
    except WipeRefused as refusal:
        if sys.stdin is None or not sys.stdin.isatty():
            raise WipeRefused(refusal.loss, "--yes") from None
        try:
            click.confirm(f"{printable(refusal.loss)}. Go on?", abort=True, err=True)
        except click.Abort:
            raise click.ClickException("nothing was changed") from None
    return confirmed(run, True)


def summarise(verb: str, done: IndexReport, seconds: float, format_: str | None) -> None:
    for line in _summary(verb, done, seconds):
        report(printable(line))
    if format_ is not None:
        row = msgspec.structs.asdict(done)
        for name in "stale", "problems", "renamed":
            row[name] = list(map(msgspec.structs.asdict, row[name]))
        write_rows(format_, list(row), [list(row.values())], sys.stdout)


def _summary(verb: str, done: IndexReport, seconds: float) -> list[str]:
    lines = [
        f"{verb} {done.repository} in {seconds:.1f} s: {counted(done.files, 'file')}, "
        f"{counted(done.symbols, 'symbol')}, {counted(done.relationships, 'relationship')} "
        f"and {counted(done.unresolved_calls, 'unresolved call')}"
    ]
    for change in "created", "updated", "deleted":
        nodes, edges = done.stats[f"nodes_{change}"], done.stats[f"relationships_{change}"]
        if nodes or edges:
            lines.append(
                f"{change.title()} {counted(nodes, 'entity', 'entities')} "
                f"and {counted(edges, 'relationship')}"
            )
    if not any(done.stats.values()):
        lines.append("Nothing has changed")
    if done.sync_id is not None:
        lines.append(f"Recorded as sync {done.sync_id}")
    if done.renamed:
        lines.append(f"{counted(len(done.renamed), 'rename')}:")
        lines += some(
            [
                f"{each.cls} {each.old_name} is now {each.new_name} ({each.similarity:.0%} alike)"
                + (f", still called by {', '.join(each.callers)}" if each.callers else "")
                for each in sorted(done.renamed, key=lambda each: not each.callers)
            ]
        )
    if done.stale:
        stale = counted(len(done.stale), "stale entity", "stale entities")
        lines.append(f"Pruned {stale}:" if done.pruned else f"{stale}, which --prune deletes:")
        lines += some(
            [
                f"{each.cls} {each.qualified_name}"
                + (f", still called by {', '.join(each.callers)}" if each.callers else "")
                for each in sorted(done.stale, key=lambda each: not each.callers)
            ]
        )
    if done.problems:
        lines.append(f"{counted(len(done.problems), 'problem')}:")
        lines += some(list(map(str, done.problems)))
    if done.undeclared:
        lines.append("The project holds what nobody has declared:")
        lines += some(done.undeclared)
    return lines


def some(items: list[str]) -> list[str]:
    if len(items) > _SHOWN + 1:
        items = [*items[:_SHOWN], f"and {len(items) - _SHOWN:,} more; --format json lists them all"]
    return [f"  {item}" for item in items]
