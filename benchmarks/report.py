"""The results as Markdown."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import geometric_mean

from benchmarks import machine
from benchmarks.answers import Verdict
from benchmarks.engines import GRAPHDB
from benchmarks.measure import Effort
from benchmarks.results import Results, Timing
from benchmarks.workload import Query, Workload


class Report:
    """`runs` has graphdb first, if it ran."""

    def __init__(
        self, workload: Workload, effort: Effort, runs: Sequence[Results], verdict: Verdict
    ) -> None:
        self._workload = workload
        self._effort = effort
        self._runs = runs
        self._verdict = verdict
        self._ours = runs[0] if runs[0].engine is GRAPHDB else None
        self._peers = runs[1:] if self._ours else []

    def markdown(self) -> str:
        sections = [self._heading(), self._warm()]
        if not self._effort.warm_only:
            sections += [self._first(), self._after_commit()]
        sections += [self._resources(), self._answers()]
        return "\n\n".join(block for section in sections for block in section)

    def _heading(self) -> Iterator[str]:
        yield f"## {self._workload.name} workload"
        versions = ", ".join(f"{run.engine.title} {run.version}" for run in self._runs)
        yield f"{self._workload.summary}.\n{versions}.\n{machine.describe()}."
        yield (
            "A ratio is graphdb's figure over the peer's: below 1 is a win, and a loss is bold.\n"
            "The core queries are marked †. A count in brackets gives the calls made when time\n"
            'ran out, and ">" marks a call stopped at the time cap.'
        )

    def _warm(self) -> Iterator[str]:
        effort = self._effort
        yield "### Warm"
        yield (
            f"The median of {effort.calls} calls, or of {effort.whole_graph_calls} for a query on "
            "the whole graph, each with all its rows fetched."
        )
        yield self._comparison(lambda run: run.warm)
        if summary := self._against_best():
            yield summary

    def _against_best(self) -> str | None:
        if self._ours is None:
            return None
        ratios = {}
        for query in self._workload.queries:
            ours = self._ours.warm.get(query.name)
            theirs = [run.warm[query.name] for run in self._peers if query.name in run.warm]
            # A mean that left out a query without a figure would flatter.
            if ours is None or ours.capped or not theirs:
                return None
            ratios[query.title] = ours.seconds / min(timing.seconds for timing in theirs)
        worst = max(ratios, key=ratios.__getitem__)
        return (
            "Against the best peer for each query, the ratios' geometric mean is "
            f"{_number(geometric_mean(ratios.values()))}.\n"
            f"graphdb loses {sum(ratio > 1 for ratio in ratios.values())} of {len(ratios)}, "
            f"and its worst ratio is {_number(ratios[worst])} ({worst})."
        )

    def _first(self) -> Iterator[str]:
        if not self._effort.new_processes:
            return
        yield "### First in a new process"
        yield (
            "Importing the engine, opening the database and one call, with the files and bytecode\n"
            f"cached. The median of {self._effort.new_processes} for each query."
        )
        yield self._comparison(lambda run: run.first)

    def _after_commit(self) -> Iterator[str]:
        yield "### First after a commit by another process"
        yield (
            "One call in a warm process, after another has added a node and a relationship.\n"
            f"The median of {self._effort.disturbances} for each query."
        )
        header = ["Query", *(run.engine.title for run in self._runs)]
        rows = []
        for query in self._workload.queries:
            cells = [
                "n/a" if run.engine.unshared else _time(run.after_commit.get(query.name))
                for run in self._runs
            ]
            if ours := self._ours:
                ratio = _time_ratio(ours.after_commit.get(query.name), ours.warm.get(query.name))
                cells.append(ratio.strip("*"))
            rows.append([_title(query), *cells])
        yield _table([*header, "graphdb / its warm time"] if self._ours else header, rows)
        engines = [run.engine for run in self._runs if run.engine.unshared]
        if engines:
            yield "\n".join(f"- {engine.title} can't: {engine.unshared}." for engine in engines)

    def _resources(self) -> Iterator[str]:
        runs = self._runs
        loads = [run.load for run in runs]
        rows = [self._time_row("load", [Timing(load.seconds) if load else None for load in loads])]
        notes = [f"- {run.engine.title} loads from {run.engine.loads_from}." for run in runs]
        notes += [
            f"- {run.engine.title}'s load figures are from an earlier run."
            for run in runs
            if run.reused
        ]
        if not self._effort.warm_only:
            rows.append(self._time_row("one durable commit", [run.commit for run in runs]))
            for column, run in enumerate(runs, 1):
                if run.engine.unsynced:
                    rows[-1][column] = "n/a"
                    notes.append(
                        f"- {run.engine.title}'s commit doesn't compare: {run.engine.unsynced}."
                    )
        memory = [load.peak_memory if load else None for load in loads]
        rows += [
            self._size_row("peak memory, loading", memory),
            self._size_row("peak memory, warm reads", [run.peak_memory for run in runs]),
            self._size_row("size on disk", [load.disk if load else None for load in loads]),
        ]
        notes.append("- Memory is the process's resident set, which counts mapped files.")
        yield "### Writes, memory and disk"
        yield _table(self._header("Measure"), rows)
        yield "\n".join(notes)

    def _answers(self) -> Iterator[str]:
        verdict = self._verdict
        yield "### Answers"
        if verdict.disagreements:
            yield "**The engines disagree.**"
        elif verdict.compared:
            yield f"The engines agree on all {verdict.compared:,} calls that two or more answered."
        if verdict.unchecked:
            yield f"Not checked, as no two engines answered: {', '.join(verdict.unchecked)}."
        problems = verdict.disagreements + [each for run in self._runs for each in run.failures]
        if problems:
            yield "\n".join(f"- {problem}" for problem in problems)

    def _comparison(self, timings: Callable[[Results], dict[str, Timing]]) -> str:
        rows = [
            self._time_row(_title(query), [timings(run).get(query.name) for run in self._runs])
            for query in self._workload.queries
        ]
        return _table(self._header("Query"), rows)

    def _header(self, first: str) -> list[str]:
        ratios = [f"graphdb / {run.engine.title}" for run in self._peers]
        return [first, *(run.engine.title for run in self._runs), *ratios]

    def _time_row(self, title: str, times: list[Timing | None]) -> list[str]:
        ratios = [_time_ratio(times[0], peer) for peer in times[1:]] if self._ours else []
        return [title, *map(_time, times), *ratios]

    def _size_row(self, title: str, sizes: list[int | None]) -> list[str]:
        cells = [f"{_number(size / 1e6)} MB" if size else "failed" for size in sizes]
        if self._ours:
            ours = sizes[0]
            cells += [_ratio(ours / peer) if ours and peer else "n/a" for peer in sizes[1:]]
        return [title, *cells]


def _title(query: Query) -> str:
    return f"{query.title} †" if query.core else query.title


def _time(timing: Timing | None) -> str:
    if timing is None:
        return "failed"
    if timing.capped:
        return f"> {timing.seconds:g} s"
    seconds = timing.seconds
    text = f"{_number(seconds)} s" if seconds >= 1 else f"{_number(seconds * 1000)} ms"
    return f"{text} ({timing.cut_to})" if timing.cut_to else text


def _time_ratio(ours: Timing | None, theirs: Timing | None) -> str:
    if ours is None or theirs is None or (ours.capped and theirs.capped):
        return "n/a"
    bound = "> " if ours.capped else "< " if theirs.capped else ""
    return _ratio(ours.seconds / theirs.seconds, bound)


def _ratio(ratio: float, bound: str = "") -> str:
    text = bound + _number(ratio)
    return f"**{text}**" if ratio > 1 else text


def _number(value: float) -> str:
    """Three significant digits, or two below 1, and never an exponent."""
    digits = 3 if value >= 1 else 2
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    """Padded, to be as readable in a terminal as on a page."""
    first, *others = (max(map(len, column)) for column in zip(header, *rows, strict=True))

    def line(cells: list[str]) -> str:
        padded = [cells[0].ljust(first), *map(str.rjust, cells[1:], others)]
        return f"| {' | '.join(padded)} |"

    rule = ["-" * first, *("-" * (width - 1) + ":" for width in others)]
    return "\n".join(map(line, [header, rule, *rows]))
