"""The ten speed targets, and whether a run met them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.engines import GRAPHDB, LADYBUG
from benchmarks.report.markdown import megabytes, number, table
from benchmarks.report.ratios import quotient, to_best_peer
from benchmarks.results import QueryTimes, Results, Timings
from benchmarks.workload import Reach

_GENERAL = ("social", "air-routes")
_ALL = (*_GENERAL, "ontology")


@dataclass(frozen=True)
class Outcome:
    measured: str
    met: bool
    # False when the run left out some of what the target covers.
    complete: bool = True


class _NotMeasuredError(Exception):
    """A figure is missing. A mean or a worst case without it would flatter."""


def targets(results: Results) -> str:
    rows = []
    for what, target, judge in _TARGETS:
        try:
            outcome = judge(results)
        except _NotMeasuredError:
            rows.append([what, target, "", "not measured"])
        else:
            status = "met" if outcome.met else "**missed**"
            status += "" if outcome.complete else " (partial run)"
            rows.append([what, target, outcome.measured, status])
    return table(["What", "Target", "Measured", "Result"], rows, text_columns=4)


def _queries(results: Results, workloads: Iterable[str]) -> dict[str, QueryTimes]:
    return {
        f"{name} {query.name}": query
        for name in workloads
        if name in results.reads
        for query in results.reads[name].queries
    }


def _complete(results: Results, workloads: Iterable[str]) -> bool:
    return all(name in results.reads and results.reads[name].complete for name in workloads)


def _known(ratio: float | None) -> float:
    if ratio is None:
        raise _NotMeasuredError
    return ratio


def _worst(ratios: Mapping[str, float | None]) -> tuple[float, str]:
    if not ratios:
        raise _NotMeasuredError
    return max((_known(ratio), name) for name, ratio in ratios.items())


def _speed(ratio: float) -> str:
    return f"{number(1 / ratio)}x faster" if ratio <= 1 else f"{number(ratio)}x slower"


def _to_ladybug(times: Timings) -> float | None:
    return quotient(times.get(GRAPHDB.name), times.get(LADYBUG.name))


def _against_best(results: Results, workloads: tuple[str, ...]) -> tuple[float, float, str]:
    """The geometric mean, the worst ratio, and both in words."""
    ratios = {name: to_best_peer(q.warm) for name, q in _queries(results, workloads).items()}
    worst, name = _worst(ratios)
    mean = geometric_mean(map(_known, ratios.values()))
    return mean, worst, f"{_speed(mean)}; worst {_speed(worst)} ({name})"


def _both_peers(results: Results) -> bool:
    return len(results.versions) > 2


def _warm(results: Results) -> Outcome:
    mean, worst, text = _against_best(results, _GENERAL)
    complete = _complete(results, _GENERAL) and _both_peers(results)
    return Outcome(text, mean <= 1 / 3 and worst <= 1.5, complete)


def _ontology(results: Results) -> Outcome:
    mean, _, text = _against_best(results, ("ontology",))
    return Outcome(text, mean <= 1 / 10, _complete(results, ["ontology"]) and _both_peers(results))


def allowance(warm: float) -> float:
    """The seconds that a query may take after another process's commit."""
    return 2 * warm + 0.001


def _after_commit(results: Results) -> Outcome:
    shares = {
        name: query.after_commit.seconds / allowance(query.before_commit.seconds)
        if query.after_commit and query.before_commit
        else None
        for name, query in _queries(results, _ALL).items()
    }
    worst, name = _worst(shares)
    within = sum(_known(share) <= 1 for share in shares.values())
    text = f"{within} of {len(shares)} within; worst {number(worst)}x the limit ({name})"
    return Outcome(text, worst <= 1, _complete(results, _ALL))


def _new_process(results: Results) -> Outcome:
    queries = _queries(results, _ALL)
    points = [q.first_used_arrays for q in queries.values() if q.reach is Reach.POINT]
    whole = {name: _to_ladybug(q.first) for name, q in queries.items() if q.reach is Reach.WHOLE}
    if None in points:
        raise _NotMeasuredError
    worst, name = _worst(whole)
    text = f"{points.count(False)} of {len(points)} read none; worst {number(worst)}x ({name})"
    return Outcome(text, not any(points) and worst <= 2, _complete(results, _ALL))


def _at_most(limit: float, times: Timings) -> Outcome:
    ratio = _known(_to_ladybug(times))
    return Outcome(_speed(ratio), ratio <= limit)


def _write(name: str, limit: float) -> Callable[[Results], Outcome]:
    return lambda results: _at_most(
        limit, results.writes[name].times if name in results.writes else {}
    )


def _scale(results: Results) -> Outcome:
    if (scale := results.scale) is None or not scale.footprint.heap:
        raise _NotMeasuredError
    point, scan = (
        _worst(
            {
                growth.title: quotient(growth.large, growth.base)
                for growth in scale.queries
                if (growth.reach is Reach.POINT) == points
            }
        )[0]
        for points in (True, False)
    )
    load = _known(quotient(scale.load.large, scale.load.base))
    heap = max(scale.footprint.heap, scale.footprint.load.peak_heap)
    text = (
        f"point {number(point)}x, scans {number(scan)}x, "
        f"import {number(load)}x, heap {megabytes(heap)}"
    )
    return Outcome(text, point <= 2 and max(scan, load) <= 12 and heap < 2e9, scale.complete)


def _readers(results: Results) -> Outcome:
    if results.readers is None:
        raise _NotMeasuredError
    gain = results.readers.two / results.readers.one
    return Outcome(f"{number(gain)}x", gain >= 1.8)


_TARGETS: list[tuple[str, str, Callable[[Results], Outcome]]] = [
    ("Warm reads, against the best peer", "mean 3x faster; none over 1.5x slower", _warm),
    ("Ontology workload, against the best peer", "mean 10x faster", _ontology),
    ("First run after another process's commit", "within 2x of warm, plus 1 ms", _after_commit),
    (
        "First run in a new process",
        "point queries read no whole column; whole-graph within 2x of Ladybug",
        _new_process,
    ),
    ("CSV import of the social graph", "no slower than Ladybug", _write("import", 1)),
    ("One durable commit", "within 2x of Ladybug", _write("commit", 2)),
    ("`UNWIND ... MERGE`", "2x faster than Ladybug", _write("merge", 1 / 2)),
    (
        '`graphdb query "RETURN 1"`, whole process',
        "within 1.5x of Ladybug",
        lambda results: _at_most(1.5, results.start_up),
    ),
    (
        "Ten times the size",
        "point queries within 2x, scans and import 12x, heap under 2 GB",
        _scale,
    ),
    ("Two reading processes", "1.8x the throughput of one", _readers),
]
