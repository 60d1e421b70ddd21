"""The whole report: for the terminal, and for the figures section of the docs."""

from pathlib import Path

from benchmarks.report.chart import chart
from benchmarks.report.tables import answers, details, setting
from benchmarks.report.targets import targets
from benchmarks.results import Results

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
START, END = "<!-- figures: written by `make bench ARGS=--publish` -->", "<!-- end of figures -->"


def printout(results: Results) -> str:
    """The targets come last, where a terminal leaves them in view."""
    blocks = [setting(results), *details(results), "### Answers", *answers(results)]
    return "\n\n".join([*blocks, "### Targets", targets(results)])


def publish(results: Results, page: Path) -> None:
    """Rewrite what lies between the page's markers, and the chart beside it."""
    before, _, rest = page.read_text(encoding="utf-8").partition(START)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"{page} lacks the lines {START} and {END}")
    picture = page.with_suffix(".svg")
    blocks = [
        START,
        "## Targets",
        setting(results),
        targets(results),
        *answers(results),
        f"![Each warm query's speed against the best peer]({picture.name})",
        "## Figures",
        *details(results),
        END,
    ]
    picture.write_text(chart(results), encoding="utf-8")
    page.write_text(before + "\n\n".join(blocks) + after, encoding="utf-8")
