"""Writes docs/commands.md from the commands' own help. `make docs` runs it."""

from pathlib import Path

import click

from graphdb.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
OPENING = """# Command reference

What `graphdb COMMAND --help` prints; `make docs` writes this page. [The command line](cli.md)
explains what the commands share.
"""


def names(group):
    """Each command below the group as it is typed, such as `rules` and `rules list`."""
    found = []
    for name, child in getattr(group, "commands", {}).items():
        found += [name, *(f"{name} {rest}" for rest in names(child))]
    return found


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=96, max_content_width=96)
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from sections(child, child_name, context)


def page():
    return OPENING + "".join(sections(main, "graphdb"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
