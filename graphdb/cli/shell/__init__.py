"""The `shell` command: a prompt for people, and a runner of scripts.

`splitting` cuts input into statements and commands, and `interpreter` runs them on a `session`.
Only `editor` and what it imports need prompt-toolkit.
"""

from __future__ import annotations

import sys
from typing import Any

import click

from graphdb.cli.options import (
    db_option,
    format_option,
    help_option,
    import_dir_option,
    param_option,
    project_option,
    start,
)


@click.command()
@click.argument("file", required=False)
@db_option
@project_option
@format_option
@param_option
@click.option("--readonly", is_flag=True, help="Refuse every statement that writes.")
@import_dir_option
@help_option
def shell(
    file: str | None,
    db: str | None,
    project: str,
    format_: str,
    parameters: dict[str, Any],
    readonly: bool,
    import_dir: str | None,
) -> None:
    """Run statements at a prompt, or from a script.

    A script is FILE or what is piped in, and stops at its first error. Statements end with a
    semicolon, and :help lists the shell's own commands. The first write creates a missing database
    or project.

    \b
    Example:
      graphdb shell --db fleet.db
      graphdb shell setup.cypher --project depot
    """
    from graphdb.cli.shell.display import Display
    from graphdb.cli.shell.interpreter import Interpreter
    from graphdb.cli.shell.session import Session

    interactive = file is None and sys.stdin is not None and sys.stdin.isatty()
    with Session(start(db, import_dir), project, readonly=readonly) as session:
        interpreter = Interpreter(session, Display(format_, interactive=interactive), parameters)
        if interactive:
            from graphdb.cli.shell.conversation import converse

            converse(interpreter)
        else:
            interpreter.run_script("-" if file is None else file)
