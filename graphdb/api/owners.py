"""Who is calling: a transaction belongs to one thread and, within it, to one asyncio task."""

from __future__ import annotations

import os
import sys
import threading
from typing import NamedTuple

from graphdb.errors import BusyError


class Owner(NamedTuple):
    process: int
    thread: int
    task: object

    @classmethod
    def current(cls) -> Owner:
        task = None
        if (asyncio := sys.modules.get("asyncio")) and hasattr(asyncio, "current_task"):
            try:
                task = asyncio.current_task()
            except RuntimeError:
                task = None  # No event loop is running.
        return cls(os.getpid(), threading.get_ident(), task)

    def is_calling(self) -> bool:
        return self.shares_thread() and self.task is Owner.current().task

    def shares_thread(self) -> bool:
        return self.thread == threading.get_ident() and self.process == os.getpid()

    def refuse_other_task(self, what: str) -> None:
        """Waiting for a task of the same thread would keep it from ever finishing."""
        if self.shares_thread():
            raise BusyError(f"another asyncio task of this thread has a transaction open on {what}")
