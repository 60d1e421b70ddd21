"""The interactive loop: read an entry, run it, and survive whatever it does."""

from __future__ import annotations

from graphdb import log
from graphdb.cli.shell.commands import Exit
from graphdb.cli.shell.editor import reader
from graphdb.cli.shell.interpreter import Interpreter
from graphdb.cli.shell.splitting import lines_of
from graphdb.cli.terminal import printable, say
from graphdb.errors import GraphDBError


def converse(shell: Interpreter) -> None:
    session, read = shell.session, reader(shell)
    mode = " (read-only)" if session.readonly else ""
    say(f"graphdb shell on {printable(session.settings.data_path)}{mode}", "bold")
    say("End a statement with a semicolon. :help lists the commands, and Ctrl-D leaves.", "dim")
    shell.mention_absence()
    is_warned = False
    while True:
        try:
            state = " (transaction)" if session.in_transaction else ""
            if _attempt(shell, read(printable(session.project), state)):
                is_warned = False
        except KeyboardInterrupt:
            is_warned = False
        except (Exit, EOFError):
            if is_warned or not session.in_transaction:
                break
            shell.display.warn("a transaction is open; :commit it, or leave again to roll it back")
            is_warned = True
    if session.in_transaction:
        session.rollback()
        shell.display.done("Rolled back")


def _attempt(shell: Interpreter, text: str) -> bool:
    """Run an entry, and say whether there was anything in it."""
    try:
        shell.run(lines_of(text))
    except KeyboardInterrupt:
        still = "; the transaction is still open" if shell.session.in_transaction else ""
        say(f"\nCancelled{still}")
    except (Exit, OSError):  # There is no going on without the terminal.
        raise
    except GraphDBError as error:
        _complain(str(error))
    except UnicodeEncodeError as error:
        _complain(
            f"can't write {error.object[error.start]!a} as {error.encoding}; try :format json"
        )
    except MemoryError:
        _complain("out of memory")
    except Exception as error:  # A bug of ours must not cost the user an open transaction.
        if logger := log.heard("graphdb.cli"):
            logger.exception("internal error")
        _complain(f"internal error, {type(error).__name__}: {error}")
    return bool(text.strip())


def _complain(message: str) -> None:
    if logger := log.heard("graphdb.cli"):
        logger.error("%s", message)
    say(f"Error: {message}", "red")
