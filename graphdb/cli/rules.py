"""The `rules` commands."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence

import click

from graphdb import Project
from graphdb.cli import databases
from graphdb.cli.options import db_option, format_option, help_option, project_option, report, start
from graphdb.cli.output import Rows, write_rows
from graphdb.cli.terminal import counted
from graphdb.errors import NotFoundError
from graphdb.ontology import lookup
from graphdb.values.rules import MIN_CONFIDENCE, MIN_SUPPORT, Violation

_POSITIVE = click.IntRange(min=1)
_NO_RULES = "There are no rules; CREATE RULE or `graphdb rules learn --store` adds some"

_show_option = click.option(
    "--show",
    metavar="PROPERTY",
    default="name",
    show_default=True,
    help="The property to print beside each instance's nref.",
)


@click.group()
@help_option
def rules() -> None:
    """List, check, learn and apply rules.

    A rule says what the members of a class should be like. Write one with CREATE RULE in a query,
    or have `learn` find some in the data.

    \b
    Example:
      graphdb rules learn --store
      graphdb rules check
      graphdb rules suggest 'Van 7'
    """


@rules.command("list")
@db_option
@project_option
@format_option
@help_option
def list_(db: str | None, project: str, format_: str) -> None:
    """Show the stored rules, which all projects share.

    \b
    Example:
      graphdb rules list --format csv
    """
    with databases.reading(start(db), project) as target:
        result = target.query("SHOW RULES")
    write_rows(format_, result.columns, result, sys.stdout)


@rules.command()
@click.argument("names", metavar="[RULE]...", nargs=-1)
@db_option
@project_option
@click.option("--limit", metavar="N", type=_POSITIVE, help="Stop after this many violations.")
@_show_option
@format_option
@help_option
def check(
    names: tuple[str, ...], db: str | None, project: str, limit: int | None, show: str, format_: str
) -> None:
    """List the instances that break the rules.

    Without a RULE, it checks them all. The status is 1 if there is a violation.

    \b
    Example:
      graphdb rules check 'cars have a maker' --limit 20
    """
    found: list[Violation] = []
    with databases.reading(start(db), project) as target, target.snapshot() as snapshot:
        show = _property(snapshot, show)
        chosen = list(dict.fromkeys(names)) or [row[0] for row in snapshot.query("SHOW RULES")]
        for name in chosen:
            # One more than is shown tells whether there are more.
            found += snapshot.check_rule(name, limit=limit and limit + 1 - len(found))
    shown = found[:limit]
    rows = [(v.rule, v.instance.nref, v.instance[show], v.expected, v.found) for v in shown]
    columns = "rule", "nref", f"instance.{show}", "expected", "found"
    write_rows(format_, columns, rows, sys.stdout)
    if not chosen:
        report(_NO_RULES)
    elif not found:
        report(f"No violations of {counted(len(chosen), 'rule')}")
    else:
        violations, broken = counted(len(shown), "violation"), len({v.rule for v in found})
        whole = f"{violations} of {counted(broken, 'rule')}, out of {len(chosen):,} checked"
        report(whole if len(shown) == len(found) else f"Stopped at {violations}; there are more")
        click.get_current_context().exit(1)


def _property(target: Project, name: str) -> str:
    """Its current name, which is the one that a node's values are under."""
    with target._reading() as graph:
        ontology = graph.ontology
        if name not in ontology.names["property"]:
            raise NotFoundError(lookup.unknown_notice(ontology, "property", name))
        return ontology.name(ontology.names["property"][name])


def _share(_: click.Context, __: click.Parameter, share: float) -> float:
    if not 0 <= share <= 1:  # Click's own range lets NaN in.
        raise click.BadParameter("expected a number from 0 to 1, such as 0.9")
    return share


@rules.command()
@db_option
@project_option
@click.option(
    "--min-support",
    metavar="N",
    type=_POSITIVE,
    default=MIN_SUPPORT,
    show_default=True,
    help="How many cases must bear a rule out.",
)
@click.option(
    "--min-confidence",
    metavar="SHARE",
    type=float,
    callback=_share,
    default=MIN_CONFIDENCE,
    show_default=True,
    help="What share of all its cases those must be, from 0 to 1.",
)
@click.option(
    "--class", "cls", metavar="NAME", help="Learn only about this class and its subclasses."
)
@click.option("--store", is_flag=True, help="Store the rules, all or none, without enforcing them.")
@format_option
@help_option
def learn(
    db: str | None,
    project: str,
    min_support: int,
    min_confidence: float,
    cls: str | None,
    store: bool,
    format_: str,
) -> None:
    """Propose rules that a project's data mostly keeps.

    Every format but the table also gives the CREATE RULE statement that stores each.

    \b
    Example:
      graphdb rules learn --class Car --min-confidence 0.95 --store
    """
    from graphdb.rules import spelling

    settings = start(db)
    with databases.reading(settings, project) as target:
        proposals = target.learn_rules(min_support, min_confidence, cls=cls)
    outcome = f"{counted(len(proposals), 'rule')} proposed; --store stores them"
    if not proposals:
        outcome = "No rules found; a lower --min-support or --min-confidence may find some"
    elif store:
        with databases.changing(settings) as env, env.transaction():
            known = {rule.nref for rule in env.list_rules()}
            new = len({env.store_rule(proposal) for proposal in proposals} - known)
        outcome = f"Stored {counted(new, 'new rule')}"
        if new < len(proposals):
            outcome += f", and updated the figures of {len(proposals) - new:,}"
    try:
        _write_ranked(format_, spelling.PROPOSAL_COLUMNS, map(spelling.proposal_row, proposals))
    finally:
        report(outcome)


@rules.command()
@click.argument("instance")
@db_option
@project_option
@click.option("--relationship", metavar="NAME", help="Suggest only this relationship.")
@click.option(
    "--limit",
    metavar="N",
    type=_POSITIVE,
    default=10,
    show_default=True,
    help="How many suggestions to give.",
)
@_show_option
@format_option
@help_option
def suggest(
    instance: str,
    db: str | None,
    project: str,
    relationship: str | None,
    limit: int,
    show: str,
    format_: str,
) -> None:
    """Suggest relationships that an instance lacks.

    They come from the stored rules, the likeliest first. INSTANCE is an nref or a name. A name that
    is a number needs quotes of its own, as in "'747'".

    \b
    Example:
      graphdb rules suggest 'Van 7' --relationship MADE_BY --limit 3
    """
    from graphdb.cli.shell import subjects

    with databases.reading(start(db), project) as target:
        nref, show = subjects.instance(target, instance), _property(target, show)
        found = target.suggest_relationships(nref, relationship=relationship, limit=limit)
        has_rules = bool(found or target.query("SHOW RULES"))
    columns = "relationship", "incoming", "nref", f"target.{show}", "confidence", "reason", "rule"
    rows = [
        (s.relationship, s.incoming, s.target.nref, s.target[show], s.confidence, s.reason, s.rule)
        for s in found
    ]
    _write_ranked(format_, columns, rows)
    if not has_rules:
        report(_NO_RULES)


def _write_ranked(format_: str, columns: Sequence[str], rows: Rows) -> None:
    """A table is for people, and leaves out the last column, which another one says too."""
    if format_ == "table":
        columns, at = columns[:-1], columns.index("confidence")
        # Rounded down, so that only a rule without exceptions has 1.0.
        rows = [(*r[:at], math.floor(r[at] * 1000) / 1000, *r[at + 1 : -1]) for r in rows]
    write_rows(format_, columns, rows, sys.stdout)
