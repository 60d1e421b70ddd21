"""The figures behind the targets, as blocks of Markdown."""

from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks.engines import ENGINES, GRAPHDB, LADYBUG
from benchmarks.report.markdown import duration, megabytes, number, ratio, table
from benchmarks.report.ratios import best_peer, to_best_peer
from benchmarks.report.targets import allowance
from benchmarks.results import QueryTimes, Reads, Results, Scale, Timings
from benchmarks.workload import Reach

_LEGEND = """\
A ratio is graphdb's time over the best peer's: below 1 is a win, and a loss is bold, as is a first
run or a growth that misses its target. A count in brackets gives the calls made when time ran out,
and ">" marks a call stopped at the time cap. Point queries are marked ·, and whole-graph ones †."""
_MARKS = {Reach.POINT: " ·", Reach.REGION: "", Reach.WHOLE: " †"}


def setting(results: Results) -> str:
    versions = ", ".join(f"{ENGINES[name].title} {v}" for name, v in results.versions.items())
    return f"{versions}.\n{results.machine}."


def details(results: Results) -> Iterator[str]:
    yield _LEGEND
    for reads in results.reads.values():
        yield from _reads(reads)
    yield from _writes(results)
    if results.scale:
        yield from _scale(results.scale)
    if results.reads:
        yield from _footprints(results)


def answers(results: Results) -> Iterator[str]:
    verdict = results.verdict
    if verdict.disagreements:
        yield "**The engines disagree.**"
    elif verdict.compared:
        yield f"All {verdict.compared:,} answers of graphdb's that were compared match the peers'."
    if verdict.unchecked:
        counts = ", ".join(f"{topic} ({count})" for topic, count in verdict.unchecked.items())
        yield f"Not checked, as no peer answered: {counts}."
    if problems := verdict.disagreements + results.failures + results.skipped:
        yield "\n".join(f"- {problem}" for problem in problems)


def _reads(reads: Reads) -> Iterator[str]:
    engines, queries = list(reads.footprints), reads.queries
    columns = {"Query": [query.title + _MARKS[query.reach] for query in queries]}
    for name in engines:
        columns[ENGINES[name].title] = [duration(query.warm.get(name)) for query in queries]
    if GRAPHDB.name in engines and len(engines) > 1:
        columns["Ratio"] = [ratio(q.warm.get(GRAPHDB.name), best_peer(q.warm)) for q in queries]
    if any(query.after_commit for query in queries):
        columns["After a commit"] = list(map(_after_commit, queries))
    for name in engines:
        if any(name in query.first for query in queries):
            title = "New process" if name == GRAPHDB.name else f"{ENGINES[name].title}, new"
            columns[title] = [_first(query, name) for query in queries]

    yield f"### {reads.title}"
    yield f"{reads.summary}."
    yield table(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])
    ratios = [found for query in queries if (found := to_best_peer(query.warm))]
    if len(ratios) == len(queries):
        yield (
            f"The ratios' geometric mean is {number(geometric_mean(ratios))}. "
            f"graphdb loses {sum(found > 1 for found in ratios)} of {len(ratios)}."
        )


def _after_commit(query: QueryTimes) -> str:
    before, after = query.before_commit, query.after_commit
    missed = before and after and after.seconds > allowance(before.seconds)
    return f"**{duration(after)}**" if missed else duration(after)


def _first(query: QueryTimes, engine: str) -> str:
    timing, theirs = query.first.get(engine), query.first.get(LADYBUG.name)
    if query.reach is Reach.WHOLE:
        missed = bool(timing and theirs and timing.seconds > 2 * theirs.seconds)
    else:
        missed = query.reach is Reach.POINT and bool(query.first_used_arrays)
    return f"**{duration(timing)}**" if missed and engine == GRAPHDB.name else duration(timing)


def _writes(results: Results) -> Iterator[str]:
    def row(title: str, times: Timings, durable: bool) -> list[str]:
        cells = [duration(times.get(name)) for name in results.versions]
        return [title, *cells, ratio(times.get(GRAPHDB.name), best_peer(times, durable))]

    rows = [row(w.title, w.times, name != "import") for name, w in results.writes.items()]
    if results.start_up:
        rows.append(row("a whole process that asks RETURN 1", results.start_up, False))
    if not rows and not results.readers:
        return
    yield "### Writes and processes"
    engines = [ENGINES[name] for name in results.versions]
    if rows:
        yield table(["Work", *(engine.title for engine in engines), "Ratio"], rows)
    for engine in engines:
        if engine.unsynced and set(results.writes) - {"import"}:
            yield f"{engine.title}'s commits are left out of the ratios: {engine.unsynced}."
    if readers := results.readers:
        yield (
            f"One graphdb process answers {readers.one:,.0f} of the social point queries a second, "
            f"and two answer {readers.two:,.0f}. In the same rounds, two processes ran a plain "
            f"Python loop {readers.ceiling:.2f}x as fast as one."
        )


def _scale(scale: Scale) -> Iterator[str]:
    rows = [
        [
            growth.title + _MARKS[growth.reach],
            duration(growth.base),
            duration(growth.large),
            ratio(growth.large, growth.base, 2 if growth.reach is Reach.POINT else 12),
        ]
        for growth in (*scale.queries, scale.load)
    ]
    footprint = scale.footprint
    yield "### Ten times the size"
    yield f"{scale.summary}."
    yield table(["graphdb", "Base size", "Ten times", "Growth"], rows)
    yield (
        f"The heap peaks at {megabytes(footprint.load.peak_heap)} in the import and "
        f"{megabytes(footprint.heap)} in the reads.\n"
        f"The files take {megabytes(footprint.load.disk)}."
        + (" The imports' figures are from an earlier run." if footprint.reused else "")
    )


def _footprints(results: Results) -> Iterator[str]:
    rows = [
        [
            reads.title,
            ENGINES[name].title + (" (loaded earlier)" if footprint.reused else ""),
            f"{number(footprint.load.seconds)} s",
            *map(megabytes, (footprint.load.peak_heap, footprint.heap, footprint.resident)),
            megabytes(footprint.load.disk),
        ]
        for reads in results.reads.values()
        for name, footprint in reads.footprints.items()
    ]
    header = ["Workload", "Engine", "Load", "Heap, load", "Heap, reads", "Resident, reads", "Disk"]
    yield "### Loading, peak memory and disk"
    yield table(header, rows, text_columns=2)
