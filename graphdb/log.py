"""The `graphdb` logger, which costs nothing in a program that keeps no log."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger


def heard(name: str = "graphdb") -> Logger | None:
    """The logger, if a handler listens. Otherwise Python would print its warnings to stderr."""
    if "logging" not in sys.modules:
        return None
    import logging

    logger = logging.getLogger(name)
    return logger if logger.hasHandlers() else None
