"""The entries of earlier shells. They may hold secrets, so only their owner can read them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from prompt_toolkit.history import FileHistory, History, InMemoryHistory

VARIABLE = "GRAPHDB_HISTORY"


def lasting_history() -> History:
    state = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(state):  # The XDG specification says to ignore a relative one.
        state = os.path.expanduser("~/.local/state")
    path = os.environ.get(VARIABLE, os.path.join(state, "graphdb", "history"))
    return _PrivateHistory(os.path.abspath(os.path.expanduser(path))) if path else InMemoryHistory()


class _PrivateHistory(FileHistory):
    """If the file can't be used, the history lasts as long as the shell."""

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            return super().load_history_strings()
        return []

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            os.makedirs(os.path.dirname(self.filename), mode=0o700, exist_ok=True)
            os.close(os.open(self.filename, os.O_CREAT | os.O_WRONLY, 0o600))
            super().store_string(string)
