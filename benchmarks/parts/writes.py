"""The writes workload: bulk import, single commits, a read-write mix and a large MERGE."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from statistics import fmean

from benchmarks import social
from benchmarks.answers import Question
from benchmarks.bench import Bench
from benchmarks.engines import Engine
from benchmarks.process import Worker
from benchmarks.results import Footprint, Timing, WriteTimes
from benchmarks.social.writes import STATE, Writes
from benchmarks.turns import Contender, by_engine, take_turns
from benchmarks.workload import Call, Workload, call_of

NAMES = ("import", "commit", "mix", "merge")
# In time caps: a peer may need half a minute for the MERGE, which is why it is made once.
_PATIENCE = 6


def measure(bench: Bench, people: int) -> None:
    if not any(map(bench.wants, NAMES)):
        return
    workload, writes, effort = social.workload(people), Writes(people), bench.effort
    footprints = bench.load(workload, bench.engines)
    if bench.wants("import"):
        _imports(bench, workload, footprints)
    if not any(map(bench.wants, NAMES[1:])):
        return

    with ExitStack() as stack:
        workers = []
        for engine in footprints:
            copy = stack.enter_context(bench.store(workload).copy(engine))
            workers.append(stack.enter_context(Worker(engine, copy, _PATIENCE * effort.cap)))
        series = _Series(bench, workers)
        if bench.wants("commit"):
            each = effort.commits // effort.rounds
            calls = partial(writes.commits, each)
            series.time("commit", "one durable commit", calls, effort.rounds, each)
        if bench.wants("mix"):
            calls = partial(writes.mix, effort.mixed_calls // effort.rounds)
            series.time("mix", "90:10 reads and writes, mean of a call", calls, effort.rounds)
        if bench.wants("merge"):
            title = f"UNWIND ... MERGE of {people:,} rows"
            series.time("merge", title, writes.merge, rounds=1)


def _imports(bench: Bench, workload: Workload, footprints: dict[Engine, Footprint]) -> None:
    def turn(engine: Engine, number: int) -> list[float]:
        version = bench.results.versions[engine.name]
        return [bench.store(workload).trial_load(engine, version).seconds]

    engines = [engine for engine in bench.ours_and_referee if engine in footprints]
    contenders = [Contender(engine, partial(turn, engine)) for engine in engines]
    rounds = bench.effort.imports
    timings = take_turns(bench, "writes import", contenders, rounds, rounds, bench.effort.cap)
    # Another peer keeps the time of the load that the reads use.
    once = {
        engine.name: Timing.of([footprint.load.seconds], rounds)
        for engine, footprint in footprints.items()
        if engine not in engines
    }
    times = by_engine(engines, timings) | once
    bench.results.writes["import"] = WriteTimes("import of the social graph", times)


class _Series:
    """Writes that every engine makes in full, so that the databases stay alike."""

    def __init__(self, bench: Bench, workers: list[Worker]) -> None:
        self._bench = bench
        self._workers = workers

    def time(
        self, name: str, title: str, calls: Callable[[int], list[Call]], rounds: int, each: int = 1
    ) -> None:
        """The median of the calls if a round has `each` of them, else of the rounds' means."""
        bench, step = self._bench, f"writes {name}"

        def turn(worker: Worker, number: int) -> list[float]:
            done = worker.run_all(calls(number))
            for place, (_, rows) in enumerate(done):
                # A write has no rows: the state afterwards is its answer.
                if name == "mix":
                    bench.ledger.record(worker.engine, Question(step, f"{number}, {place}"), rows)
            times = [seconds for seconds, _ in done]
            return times if each > 1 else [fmean(times)]

        contenders = [Contender(worker.engine, partial(turn, worker)) for worker in self._workers]
        timings = take_turns(bench, step, contenders, rounds, rounds * each, math.inf)
        times = by_engine([worker.engine for worker in self._workers], timings)
        bench.results.writes[name] = WriteTimes(title, times)

        # One that failed or was stopped has other data from now on.
        finished = [name for name, timing in times.items() if not timing.capped]
        self._workers = [worker for worker in self._workers if worker.engine.name in finished]
        for worker in self._workers:
            with bench.attempt(worker.engine, f"{step}, final state"):
                for text in STATE:
                    [(_, rows)] = worker.run([call_of(text, {})])
                    bench.ledger.record(worker.engine, Question(step, text, ordered=True), rows)
