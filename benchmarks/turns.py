"""Timing in turns: a machine's speed drifts, so compared times are taken close together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.bench import Bench
from benchmarks.engines import Engine
from benchmarks.process import TooSlowError, Worker
from benchmarks.results import Timing
from benchmarks.workload import Query, Workload


@dataclass(frozen=True)
class Contender:
    engine: Engine
    # Given the number of a round, it makes that round's calls and returns their times.
    turn: Callable[[int], list[float]]


def take_turns(
    bench: Bench,
    step: str,
    contenders: Sequence[Contender],
    rounds: int,
    planned: int,
    budget: float,
) -> list[Timing | None]:
    """Each contender's median of `planned` calls, or None if it failed.

    One that has spent `budget` seconds sits out the remaining rounds.
    """
    bench.say(step)
    times: list[list[float]] = [[] for _ in contenders]
    out: dict[int, Timing | None] = {}
    for number in range(rounds):
        for place, contender in enumerate(contenders):
            if place in out or sum(times[place]) >= budget:
                continue
            out[place] = None
            with bench.attempt(contender.engine, step):
                try:
                    times[place] += contender.turn(number)
                    del out[place]
                except TooSlowError as stop:
                    out[place] = Timing(stop.cap, capped=True)
    return [
        out[place] if place in out else Timing.of(taken, planned)
        for place, taken in enumerate(times)
    ]


def by_engine(engines: Sequence[Engine], timings: Sequence[Timing | None]) -> dict[str, Timing]:
    pairs = zip(engines, timings, strict=True)
    return {engine.name: timing for engine, timing in pairs if timing}


def time_warm(
    bench: Bench, step: str, entries: Sequence[tuple[Worker, Workload, Query]]
) -> list[Timing | None]:
    """The warm time of each worker at its query. The queries are of one reach."""
    effort = bench.effort
    planned = effort.calls[entries[0][2].reach]

    def turn(worker: Worker, workload: Workload, query: Query, number: int) -> list[float]:
        if number == 0:
            calls = [query.call(worker.engine.name, p) for p in query.parameters("up", 2 * planned)]
            # The first goes alone: it may build caches, which shouldn't use up the others' time.
            [(seconds, _)] = worker.run(calls[:1])
            if seconds < effort.budget:
                worker.run(calls[1:], effort.warm_up)
        share = query.parameters("warm", planned)[number :: effort.rounds]
        return bench.ask(worker, workload, query, share, effort.budget / effort.rounds)

    contenders = [Contender(entry[0].engine, partial(turn, *entry)) for entry in entries]
    return take_turns(bench, step, contenders, effort.rounds, planned, effort.budget)
