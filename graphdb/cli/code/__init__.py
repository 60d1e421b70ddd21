"""The `code` commands. Each imports `graphdb.code` only when it runs."""

from __future__ import annotations

import click

from graphdb.cli.code.asking import ask, impact
from graphdb.cli.code.finding import context, embed, search
from graphdb.cli.code.history import cat, diff, drop_syncs, snapshot, syncs
from graphdb.cli.code.index import index
from graphdb.cli.code.load import load
from graphdb.cli.code.results import drop_results, results
from graphdb.cli.code.slice import slice_
from graphdb.cli.code.summary import summary
from graphdb.cli.code.watching import schedule, watch
from graphdb.cli.options import help_option


@click.group(
    commands=[
        *(index, load, ask, impact, search, embed, context, slice_, summary),
        *(syncs, cat, snapshot, diff, drop_syncs, results, drop_results),
        *(schedule, watch),
    ]
)
@help_option
def code() -> None:
    """Index source code, and ask about it.

    \b
    Example:
      graphdb code index .
      graphdb code ask callers Cart.total
      graphdb code impact Cart.total
    """
