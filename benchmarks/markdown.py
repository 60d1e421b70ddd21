"""Printing Markdown tables, a row at a time."""

import click


def head(*titles: str) -> None:
    click.echo()
    row(*titles)
    click.echo("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")
