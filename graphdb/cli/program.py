"""The process: running a command, and turning whatever stops it into a message and a status."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from graphdb import log
from graphdb.cli import process
from graphdb.cli.commands import commands
from graphdb.cli.terminal import say
from graphdb.errors import GraphDBError


class Program(click.Group):
    def __call__(self, *args: Any, **options: Any) -> Any:
        """Run as the whole process, whose settings are then ours to choose."""
        # No query uses BLAS, and each of its threads takes time to start and 48 MB of addresses.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        process.claim()
        gc.freeze()  # The modules stay to the end, so no collection need look through them.
        try:
            return super().__call__(*args, **options)
        finally:
            gc.freeze()  # Everything is closed, and the system frees memory faster than Python.

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # Here, while a failure can still be reported.
            return result
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            _fail("interrupted", 128 + signal.SIGINT)
        except BrokenPipeError:
            # The reader has had enough, as `head` does; other tools say nothing either.
            _discard_output()
            sys.exit(128 + signal.SIGPIPE)
        except GraphDBError as error:
            _fail(str(error))
        except UnicodeEncodeError as error:
            _fail(
                f"can't write {error.object[error.start]!a} as {error.encoding}; "
                "set PYTHONIOENCODING=utf-8, or use --format json"
            )
        except MemoryError:
            _fail("out of memory")
        except OSError as error:
            _discard_output()
            _fail(_describe(error))
        except Exception as error:
            if logger := log.heard("graphdb.cli"):
                logger.exception("internal error")
            _fail(
                f"internal error, {type(error).__name__}: {error} "
                "(set log_path in graphdb.toml to record where)"
            )

    def main(self, args: Sequence[str] | None = None, *rest: Any, **options: Any) -> Any:
        if sys.stdout is None:
            _fail("standard output is closed")
        try:
            return super().main(args, *rest, **options)
        except OSError as error:  # From --help or --version, which run before `invoke`.
            _discard_output()
            _fail(_describe(error))


@click.group("graphdb", cls=Program, commands=commands)
@click.help_option("-h", "--help")
@click.version_option(package_name="graphdb-engine", message="graphdb %(version)s")
def main() -> None:
    """An embedded ontology graph database, queried with openCypher.

    \b
    Example:
      graphdb import nodes.csv edges.csv
      graphdb query "MATCH (n) RETURN count(n)"
    """


def _fail(message: str, status: int = 1) -> NoReturn:
    if logger := log.heard("graphdb.cli"):
        logger.error("%s", message)
    say(f"Error: {message}")
    sys.exit(status)


def _describe(error: OSError) -> str:
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause


def _discard_output() -> None:
    """Python flushes stdout again as it exits, and would complain of the same failure."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
