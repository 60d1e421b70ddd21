"""The log that `log_path` asks for."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from graphdb.cli.terminal import say
from graphdb.errors import ValidationError


@contextmanager
def logging_to(path: str) -> Iterator[None]:
    """Send graphdb's log to a file."""
    logger, handler = logging.getLogger("graphdb"), _LogFile(path)
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)
        with suppress(OSError):  # A failed write has been reported already.
            handler.close()


class _LogFile(logging.FileHandler):
    def __init__(self, path: str) -> None:
        try:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            super().__init__(path, encoding="utf-8", errors="backslashreplace")
        except OSError as error:
            raise ValidationError(f"can't write the log at {path}: {error.strerror}") from None
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))

    def handleError(self, record: logging.LogRecord) -> None:
        """Warn once and go on: the command may have committed by now."""
        say(f"Warning: can't write the log at {self.baseFilename}: {sys.exception()}")
        self.setLevel(logging.CRITICAL + 1)
