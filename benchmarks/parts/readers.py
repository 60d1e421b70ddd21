"""The throughput of two graphdb processes that read one database, against that of one."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.bench import Bench, question
from benchmarks.engines import GRAPHDB
from benchmarks.process import Worker
from benchmarks.results import Readers
from benchmarks.workload import Reach, Workload

_CALLS_EACH = 20


def measure(bench: Bench, workload: Workload) -> None:
    loaded = bench.load(workload, bench.ours_and_referee)
    if GRAPHDB not in loaded:
        return
    bench.say("readers")
    queries = [query for query in workload.queries if query.reach is Reach.POINT]
    drawn = [(query, query.parameters("readers", _CALLS_EACH)) for query in queries]
    asked = [(query, params) for query, calls in drawn for params in calls]
    calls = [query.call(GRAPHDB.name, params) for query, params in asked]

    def throughput(workers: Sequence[Worker]) -> float:
        # The threads only wait for the processes.
        with ThreadPoolExecutor(len(workers)) as pool:
            done = list(pool.map(lambda w: w.repeat(calls, bench.effort.reading_seconds), workers))
        for _, answers in done:
            for (query, params), rows in zip(asked, answers, strict=True):
                bench.ledger.record(GRAPHDB, question(workload, query, params), rows)
        return sum(rate for rate, _ in done)

    def spinning(workers: Sequence[Worker]) -> float:
        with ThreadPoolExecutor(len(workers)) as pool:
            return sum(pool.map(lambda each: each.spin(bench.effort.reading_seconds), workers))

    with (
        bench.attempt(GRAPHDB, "readers"),
        bench.worker(GRAPHDB, workload) as one,
        bench.worker(GRAPHDB, workload) as other,
    ):
        throughput([one, other])  # Warms both up.
        rates = [
            (throughput([one]), throughput([one, other]), spinning([one, other]) / spinning([one]))
            for _ in range(bench.effort.rounds)
        ]
        bench.results.readers = Readers(*map(median, zip(*rates, strict=True)))

    if (referee := bench.referee) and referee in loaded:
        with bench.worker(referee, workload) as peer:
            for query, parameters in drawn:
                bench.catch_up(peer, workload, query, parameters)
