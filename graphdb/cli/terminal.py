"""Writing for people: messages, progress, and text that a terminal must not act on."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# Control characters, line separators, overrides of the text's direction, and lone surrogates.
UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """The text with each unsafe character as its backslash escape."""
    if text.isprintable():
        return text
    return re.sub(UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """Write to stderr. If that is closed or full, there is nowhere left to report it."""
    if sys.stderr is not None:
        with suppress(OSError):
            print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


@contextmanager
def progress_bar(
    title: str, *, of_bytes: bool = True
) -> Iterator[Callable[[int, int], None] | None]:
    """A function of bytes done and bytes in all, or None if stderr is not a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn("line"),
        progress.TextColumn(title),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.DownloadColumn() if of_bytes else progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(title, total=None)
        # One byte short of the end keeps the clock running while the import commits.
        yield lambda done, total: bar.update(task, completed=min(done, total - 1), total=total)
