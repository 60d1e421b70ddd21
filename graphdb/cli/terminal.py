"""Writing for people: messages, progress, and text that a terminal must not act on."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

# Control characters, line separators, overrides of the text's direction, and lone surrogates.
UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"

Paint = Callable[[str, str], str]  # From text and one of rich's styles, or "", to what is written.


def printable(text: str) -> str:
    """The text with each unsafe character as its backslash escape."""
    if text.isprintable():
        return text
    return re.sub(UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def width_of(text: str) -> int:
    """How many of a terminal's cells printable text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def unpainted(text: str, style: str) -> str:
    return text


def painter(stream: TextIO | None) -> Paint:
    """Styles for a terminal that shows them, unless NO_COLOR is set."""
    if stream is None or not stream.isatty() or is_dumb() or os.environ.get("NO_COLOR"):
        return unpainted
    from rich.style import Style

    return lambda text, style: Style.parse(style).render(text) if style else text


def is_dumb() -> bool:
    return os.environ.get("TERM", "").lower() in ("dumb", "unknown")


def say(message: str, style: str = "") -> None:
    """Write to stderr. If that is closed or full, there is nowhere left to report it."""
    if sys.stderr is not None:
        text = "\n".join(map(printable, message.split("\n")))
        with suppress(OSError):
            print(painter(sys.stderr)(text, style) if style else text, file=sys.stderr, flush=True)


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
