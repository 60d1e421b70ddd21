"""An SVG chart of each warm query's speed against the best peer, on a log scale."""

import math
from html import escape

from benchmarks.report.markdown import number
from benchmarks.report.ratios import to_best_peer
from benchmarks.results import Results

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 820, 290, 780, 62, 19
# The chart brings its own background, so it reads the same on light and dark pages.
_PAPER, _INK, _GRID, _WIN, _LOSS = "#ffffff", "#24292f", "#d8dee4", "#2171b5", "#d94801"


def chart(results: Results) -> str:
    groups = {
        reads.title: {q.title: 1 / ratio for q in reads.queries if (ratio := to_best_peer(q.warm))}
        for reads in results.reads.values()
    }
    powers = [math.log10(speed) for speeds in groups.values() for speed in speeds.values()]
    # With room for the label at the end of each bar.
    low, high = min([-1.0, *(p - 0.5 for p in powers)]), max([1.0, *(p + 0.4 for p in powers)])
    bottom = _TOP + _ROW * (len(powers) + len(groups)) + 6

    def x_of(power: float) -> float:
        return _LEFT + (power - low) / (high - low) * (_RIGHT - _LEFT)

    shapes = [
        f'<rect width="{_WIDTH}" height="{bottom + 14}" rx="8" fill="{_PAPER}"/>',
        _text(16, 26, "Warm queries: graphdb against the best peer (log scale)", bold=True),
    ]
    for power in range(math.ceil(low), math.floor(high) + 1):
        x, side = x_of(power), "faster" if power > 0 else "slower"
        label = f"{10 ** abs(power):,}x {side}" if power else "equal"
        shapes.append(_bar(x - 0.5, _TOP - 4, 1, bottom - _TOP + 4, _GRID if power else _INK))
        shapes.append(_text(x, _TOP - 10, label, "middle"))

    y = _TOP
    for title, speeds in groups.items():
        y += _ROW
        shapes.append(_text(16, y - 4, title, bold=True))
        for query, speed in speeds.items():
            y += _ROW
            start, end = sorted((x_of(0), x_of(math.log10(speed))))
            shapes.append(_text(28, y - 4, query))
            shapes.append(_bar(start, y - 15, end - start, 13, _WIN if speed >= 1 else _LOSS))
            if speed >= 1:
                shapes.append(_text(end + 5, y - 4, f"{number(speed)}x"))
            else:
                shapes.append(_text(start - 5, y - 4, f"{number(1 / speed)}x", "end"))

    size = f'width="{_WIDTH}" height="{bottom + 14}" viewBox="0 0 {_WIDTH} {bottom + 14}"'
    font = 'font-family="Helvetica, Arial, sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} fill="{_INK}">'
    return "\n".join([opening, *shapes, "</svg>\n"])


def _bar(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{color}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}"{weight}>{escape(text)}</text>'
