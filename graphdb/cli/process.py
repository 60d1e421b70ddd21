"""What may be done only by a command that has the process to itself."""

from __future__ import annotations

import gc
import os
import sys

_is_ours = False


def claim() -> None:
    global _is_ours
    _is_ours = True


def stop_collecting() -> None:
    """For a command whose objects last nearly to its end. The system frees them much faster."""
    if _is_ours:
        gc.disable()


def leave() -> None:
    """End at once. An ordinary exit would wait for each thread that is still in a query."""
    if _is_ours:
        sys.stderr.flush()
        os._exit(0)
