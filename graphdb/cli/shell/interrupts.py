"""Steps that Ctrl-C must not cut in two."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def holding_interrupts() -> Iterator[list[int]]:
    """Ctrl-C only adds to the list meanwhile. A child process still gets it as usual."""
    heard: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield heard  # Only the main thread is ever interrupted.
        return
    previous = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield heard
    finally:
        signal.signal(signal.SIGINT, previous)
