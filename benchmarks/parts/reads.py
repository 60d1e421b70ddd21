"""A workload's queries: warm, first in a new process, and first after another's commit."""

from contextlib import ExitStack
from functools import partial
from itertools import count
from statistics import median

from benchmarks.bench import Bench
from benchmarks.engines import ENGINES, GRAPHDB, Engine
from benchmarks.process import Worker
from benchmarks.results import Footprint, QueryTimes, Reads, Timing
from benchmarks.turns import Contender, by_engine, take_turns, time_warm
from benchmarks.workload import Query, Workload

Sheet = list[tuple[Query, QueryTimes]]


def measure(bench: Bench, workload: Workload) -> None:
    sheet = [
        (query, QueryTimes(query.name, query.title, query.reach))
        for query in workload.queries
        if bench.wants(query.name)
    ]
    if not sheet:
        return
    footprints = bench.load(workload, bench.engines)
    if not footprints:
        return
    bench.results.reads[workload.name] = Reads(
        workload.title,
        workload.summary,
        complete=len(sheet) == len(workload.queries),
        queries=[times for _, times in sheet],
        footprints={engine.name: footprint for engine, footprint in footprints.items()},
    )
    # First, so that the new processes find the bytecode and the files cached.
    _warm(bench, workload, sheet, footprints)
    if bench.warm_only:
        return
    if bench.effort.new_processes:
        for query, times in sheet:
            _first(bench, workload, query, times)
    if GRAPHDB in footprints:
        referee = bench.referee if bench.referee in footprints else None
        with bench.attempt(GRAPHDB, f"{workload.name}, commits"):
            _after_commits(bench, workload, sheet, referee)


def _warm(
    bench: Bench, workload: Workload, sheet: Sheet, footprints: dict[Engine, Footprint]
) -> None:
    with ExitStack() as stack:
        workers = {e: stack.enter_context(bench.worker(e, workload)) for e in footprints}
        for query, times in sheet:
            entries = [(worker, workload, query) for worker in workers.values()]
            timings = time_warm(bench, f"{workload.name} {query.name}, warm", entries)
            times.warm = by_engine(list(workers), timings)
            if peers := [engine for engine in _answering(times) if engine is not GRAPHDB]:
                quickest = min(peers, key=lambda engine: times.warm[engine.name].seconds)
                calls = query.parameters("warm", bench.effort.calls[query.reach])
                bench.catch_up(workers[quickest], workload, query, calls)
        for engine, worker in workers.items():
            footprints[engine].resident = worker.peak_resident
            footprints[engine].heap = worker.peak_heap


def _answering(times: QueryTimes) -> list[Engine]:
    return [ENGINES[name] for name, timing in times.warm.items() if not timing.capped]


def _first(bench: Bench, workload: Workload, query: Query, times: QueryTimes) -> None:
    effort = bench.effort
    # The call with which each round of warm calls began, so a peer has answered it.
    calls = query.parameters("warm", effort.new_processes)

    def turn(engine: Engine, number: int) -> list[float]:
        with bench.worker(engine, workload) as worker:
            [seconds] = bench.ask(worker, workload, query, [calls[number]])
            if engine is GRAPHDB:
                times.first_used_arrays = times.first_used_arrays or worker.imported("numpy")
            return [worker.opening() + seconds]

    # The target names the referee alone, and another peer may read its whole graph on opening.
    engines = [engine for engine in _answering(times) if engine in bench.ours_and_referee]
    contenders = [Contender(engine, partial(turn, engine)) for engine in engines]
    step, rounds = f"{workload.name} {query.name}, new process", effort.new_processes
    timings = take_turns(bench, step, contenders, rounds, rounds, 2 * effort.budget)
    times.first = by_engine(engines, timings)


def _after_commits(bench: Bench, workload: Workload, sheet: Sheet, peer: Engine | None) -> None:
    """No peer shares a database with a writer, so the referee commits in its own process."""
    effort, numbers = bench.effort, count()
    with ExitStack() as stack:

        def on_a_copy(engine: Engine, processes: int) -> list[Worker]:
            copy = stack.enter_context(bench.store(workload).copy(engine))
            return [stack.enter_context(Worker(engine, copy, effort.cap)) for _ in range(processes)]

        reader, writer = on_a_copy(GRAPHDB, 2)
        referees = on_a_copy(peer, 1) if peer else []
        for query, times in sheet:
            if GRAPHDB not in _answering(times):
                continue
            step = f"{workload.name} {query.name}, after a commit"
            bench.say(step)
            before: list[float] = []
            after: list[float] = []
            for params in query.parameters("after a commit", effort.disturbances):
                warm = reader.run_all([query.call(GRAPHDB.name, params)] * 3)
                before.append(median(seconds for seconds, _ in warm))
                number = next(numbers)
                state = f", after commit {number}"
                writer.run([workload.disturbance.call(GRAPHDB.name, number, params)])
                after += bench.ask(reader, workload, query, [params], state=state)
                for referee in referees:
                    with bench.attempt(referee.engine, step):
                        referee.run(
                            [workload.disturbance.call(referee.engine.name, number, params)]
                        )
                        if referee.engine in _answering(times):
                            bench.ask(referee, workload, query, [params], state=state)
                if sum(before) > effort.budget:
                    break
            times.before_commit = Timing.of(before, effort.disturbances)
            times.after_commit = Timing.of(after, effort.disturbances)
