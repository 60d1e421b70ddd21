"""What the shell shows: rows and text on stdout, paged if they overflow, and notices on stderr."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from graphdb.cli.options import report
from graphdb.cli.output import FORMATS
from graphdb.cli.shell import pager
from graphdb.cli.table import grid_lines
from graphdb.cli.terminal import Paint, counted, is_dumb, painter, say, unpainted, width_of

DEFAULT_LIMIT = 1000
SEE_ALL = ":limit off shows all"

Lines = Callable[[Paint], Iterable[str]]


class Display:
    def __init__(self, format_: str, *, interactive: bool) -> None:
        self.format = format_
        self._interactive = interactive
        self._is_watched = interactive and sys.stdout.isatty()
        self.limit = DEFAULT_LIMIT if self._is_watched else None  # Of rows, or of a tree's nodes.
        self.encoding = sys.stdout.encoding or "utf-8"

    def rows(
        self,
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
        total: int | None,
        seconds: float | None = None,
    ) -> None:
        """`total` counts those that were left out too, and is None if they were too many."""
        footer = f"({_count(len(rows), total)}{self._timing(', {}', seconds)}"
        footer += ")" if total == len(rows) else f"; {SEE_ALL})"
        if self.format == "table":
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
            self.show(lambda paint: grid_lines(columns, rows, width, self.encoding, paint), footer)
        elif self._is_watched:
            self.show(lambda _: FORMATS[self.format](columns, rows, sys.stdout), footer)
        else:
            self.show(lambda _: FORMATS[self.format](columns, rows, sys.stdout))
            if total != len(rows):
                say(footer)

    def text(self, lines: Sequence[str]) -> None:
        self.show(lambda _: lines)

    def show(self, lines: Lines, footer: str = "") -> None:
        """Write printable lines. The footer stays on the screen when a pager has gone."""

        def footed(paint: Paint) -> Iterator[str]:
            return chain(lines(paint), [paint(footer, "dim")] if footer else [])

        paint = painter(sys.stdout)
        is_long = self._is_watched and not is_dumb() and _overflows(footed(unpainted))
        if is_long and pager.page(lambda ok: footed(paint if ok else unpainted), self.encoding):
            self._write([paint(footer, "dim")] if footer else [])
        else:
            self._write(footed(paint))

    def warn(self, message: str) -> None:
        say(f"Warning: {message}", "yellow")

    def done(self, message: str, seconds: float | None = None) -> None:
        report(message + self._timing(" ({})", seconds))

    def _timing(self, template: str, seconds: float | None) -> str:
        """A script's output has no times, so that two runs can be compared."""
        if seconds is None or not self._interactive:
            return ""
        return template.format(f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s")

    def _write(self, lines: Iterable[str]) -> None:
        for line in lines:
            sys.stdout.write(line + "\n")
        sys.stdout.flush()


def _count(shown: int, total: int | None) -> str:
    if total == shown:
        return counted(shown, "row")
    return f"first {shown:,} of {'many more rows' if total is None else counted(total, 'row')}"


def _overflows(lines: Iterable[str]) -> bool:
    width, room = shutil.get_terminal_size()
    room -= 1  # For the prompt.
    for line in chain.from_iterable(text.split("\n") for text in lines):
        room -= max(1, -(-width_of(line) // width))
        if room < 0:
            return True
    return False
