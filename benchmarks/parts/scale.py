"""graphdb on a social graph ten times the size, against itself at the base size."""

from dataclasses import replace

from benchmarks import social
from benchmarks.bench import Bench
from benchmarks.engines import GRAPHDB
from benchmarks.results import Growth, Scale, Timing
from benchmarks.turns import time_warm
from benchmarks.workload import Reach

FACTOR = 10
# At this size a peer takes seconds to check one answer that isn't a point query's.
_FEW_CALLS = {Reach.REGION: 15, Reach.WHOLE: 5}


def measure(bench: Bench, people: int) -> None:
    if GRAPHDB not in bench.engines:
        return
    calls = {reach: min(n, _FEW_CALLS.get(reach, n)) for reach, n in bench.effort.calls.items()}
    effort = replace(bench.effort, calls=calls, cap=bench.effort.cap * FACTOR)
    bench = replace(bench, effort=effort)
    base, large = social.workload(people), replace(social.workload(people * FACTOR), name="scale")

    small = bench.load(base, bench.ours_and_referee)
    big = bench.load(large, reversed(bench.ours_and_referee))
    if GRAPHDB not in small or GRAPHDB not in big:
        return
    footprint, base_load = big[GRAPHDB], small[GRAPHDB].load
    if not footprint.reused:
        # Right after the large load, while the machine runs at the same speed.
        with bench.attempt(GRAPHDB, "scale, base load"):
            base_load = bench.store(base).trial_load(GRAPHDB, base_load.version)
    load = Growth("import", Reach.WHOLE, Timing(base_load.seconds), Timing(footprint.load.seconds))
    pairs = [p for p in zip(base.queries, large.queries, strict=True) if bench.wants(p[0].name)]

    growths = []
    with bench.worker(GRAPHDB, base) as on_base, bench.worker(GRAPHDB, large) as on_large:
        for query, twin in pairs:
            entries = [(on_base, base, query), (on_large, large, twin)]
            timings = time_warm(bench, f"scale {query.name}", entries)
            growths.append(Growth(query.title, query.reach, *timings))
        footprint.resident, footprint.heap = on_large.peak_resident, on_large.peak_heap
    complete = len(pairs) == len(base.queries)
    bench.results.scale = Scale(large.summary, complete, load, growths, footprint)

    if (referee := bench.referee) and referee in small and referee in big:
        bench.say(f"scale: checking against {referee.title}")
        for workload in base, large:
            with bench.worker(referee, workload) as peer:
                for query in workload.queries:
                    asked = query.parameters("warm", calls[query.reach])
                    bench.catch_up(peer, workload, query, asked)
