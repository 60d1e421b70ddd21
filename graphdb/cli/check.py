"""The `check` command."""

from __future__ import annotations

import sys

import click

from graphdb.cli.options import db_option, help_option, report, start
from graphdb.cli.output import FORMATS, write_rows
from graphdb.cli.terminal import counted, printable
from graphdb.integrity import Finding, Report

_COLUMNS = ("status", "database", "kind", "message", "count")


@click.command()
@db_option
@click.option(
    "--project", metavar="NAME", help="Check only the environment and this project.  [default: all]"
)
@click.option("--repair", is_flag=True, help="Rebuild what is derived, then check again.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", *FORMATS]),
    default="text",
    show_default=True,
    help="How to print the findings.",
)
@help_option
def check(db: str | None, project: str | None, repair: bool, format_: str) -> None:
    """Look for damage, while others read and write.

    The status is 1 if there is damage, and 0 if there are only warnings.

    \b
    Example:
      graphdb check --db fleet.db --repair
    """
    from graphdb.api.checking import check_path

    found = check_path(start(db).data_path, repair=repair, project=project)
    groups = ("repaired", found.repaired), ("damage", found.damage), ("warning", found.warnings)
    listed = [(status, finding) for status, findings in groups for finding in findings]
    if format_ == "text":
        for status, finding in listed:
            print(printable(f"{status}: {finding}"))
        sys.stdout.flush()
    else:
        rows = [(status, f.database, f.kind, f.message, f.count) for status, f in listed]
        write_rows(format_, _COLUMNS, rows, sys.stdout)
    report(_summary(found, repair))
    if not found.ok:
        click.get_current_context().exit(1)


def _summary(found: Report, repair: bool) -> str:
    faults = counted(_total(found.damage), "fault")
    parts = ["No damage" if found.ok else f"{faults} beyond repair" if repair else faults]
    if found.repaired:
        parts.append(f"{_total(found.repaired):,} repaired")
    if found.warnings:
        parts.append(counted(_total(found.warnings), "warning"))
    return ", ".join(parts)


def _total(findings: list[Finding]) -> int:
    return sum(finding.count for finding in findings)
