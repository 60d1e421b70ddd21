"""Figures and tables as text."""

import math

from benchmarks.results import Timing


def number(value: float) -> str:
    """Three significant digits, or two below 1, and never an exponent."""
    digits = 3 if value >= 1 else 2
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"


def duration(timing: Timing | None) -> str:
    if timing is None:
        return "n/a"
    seconds = timing.seconds
    if timing.capped:
        return f"> {seconds:g} s"
    text = f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"
    return f"{text} ({timing.cut_to})" if timing.cut_to else text


def megabytes(size: int) -> str:
    return f"{number(size / 1e6)} MB" if size else "n/a"


def ratio(ours: Timing | None, theirs: Timing | None, loss: float = 1) -> str:
    """Bold above `loss`."""
    if ours is None or theirs is None or (ours.capped and theirs.capped):
        return "n/a"
    value = ours.seconds / theirs.seconds
    text = ("> " if ours.capped else "< " if theirs.capped else "") + number(value)
    return f"**{text}**" if value > loss else text


def table(header: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    """Padded, to be as readable in a terminal as on a page. Figures align to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]

    def line(cells: list[str]) -> str:
        padded = [
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(cells, widths, strict=True))
        ]
        return f"| {' | '.join(padded)} |"

    rule = [
        "-" * (width - 1) + ("-" if place < text_columns else ":")
        for place, width in enumerate(widths)
    ]
    return "\n".join(map(line, [header, rule, *rows]))
