"""The method: which calls one engine gets, in which processes, and which of them are timed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count

from benchmarks.engines import Engine
from benchmarks.process import EngineError, TooSlowError, Worker
from benchmarks.results import Answer, Results, Timing
from benchmarks.store import Store
from benchmarks.workload import Params, Query, Workload


@dataclass(frozen=True)
class Effort:
    """How often each thing is timed. A series of calls ends early after `budget` seconds."""

    warm_ups: int = 5
    calls: int = 200
    whole_graph_calls: int = 15
    new_processes: int = 3
    disturbances: int = 5
    commits: int = 200
    budget: float = 3
    cap: float = 30
    warm_only: bool = False


QUICK = Effort(
    warm_ups=1, calls=20, whole_graph_calls=3, new_processes=1, disturbances=2, commits=3
)


class Measurement:
    """One engine's turn at a workload."""

    def __init__(
        self,
        engine: Engine,
        version: str,
        workload: Workload,
        store: Store,
        effort: Effort,
        say: Callable[[str], None],
    ) -> None:
        self._engine = engine
        self._workload = workload
        self._store = store
        self._effort = effort
        self._say = say
        self._results = Results(engine, version)
        self._write_numbers = count()
        self._current_step = ""

    def run(self) -> Results:
        results, engine = self._results, self._engine
        with self._step("load"):
            results.load = self._store.kept(engine, results.version)
            results.reused = results.load is not None
            results.load = results.load or self._store.load(engine, results.version)
        if results.load is None:
            return results

        # First, so that the new processes find the bytecode and the files cached.
        with self._step("warm reads"), self._worker() as worker:
            for query in self._workload.queries:
                with self._step(f"{query.name}, warm", results.warm, query):
                    self._warm(worker, query)
            results.peak_memory = worker.peak_memory

        if not self._effort.warm_only:
            for query in self._workload.queries:
                self._first(query)
            with self._step("writes"):
                self._writes()
        return results

    def _warm(self, worker: Worker, query: Query) -> None:
        effort = self._effort
        # The first call goes alone, so that the cap applies to it exactly.
        if self._series(worker, query, "first", 1)[0] < effort.budget:
            self._series(worker, query, "warm-up", effort.warm_ups, effort.budget / 3)
        planned = effort.whole_graph_calls if query.whole_graph else effort.calls
        times = self._series(worker, query, "warm", planned, effort.budget)
        self._results.warm[query.name] = Timing.of(times, planned)

    def _first(self, query: Query) -> None:
        results, effort = self._results, self._effort
        warm = results.warm.get(query.name)
        if warm is None or not effort.new_processes:
            return
        if warm.capped:
            results.first[query.name] = warm
            return
        with self._step(f"{query.name}, new process", results.first, query):
            times: list[float] = []
            while len(times) < effort.new_processes and sum(times) < effort.budget:
                with self._worker() as worker:
                    opening = worker.open()
                    times.append(opening + self._series(worker, query, f"new {len(times)}", 1)[0])
            results.first[query.name] = Timing.of(times, effort.new_processes)

    def _writes(self) -> None:
        with ExitStack() as stack:
            copy = stack.enter_context(self._store.copy(self._engine))
            writer = reader = stack.enter_context(Worker(self._engine, copy, self._effort.cap))
            if not self._engine.unshared:
                reader = stack.enter_context(Worker(self._engine, copy, self._effort.cap))
            for query in self._workload.queries:
                self._after_commit(reader, writer, query)
            self._commit(writer)

    def _after_commit(self, reader: Worker, writer: Worker, query: Query) -> None:
        """An engine that can't share commits in its own process, untimed, to check the answers."""
        results, effort, write = self._results, self._effort, self._workload.disturbance
        warm, timed = results.warm.get(query.name), reader is not writer
        # Untimed reads only check the answers, which is not worth a long wait.
        patience = effort.cap if timed else effort.budget / effort.disturbances
        reading = warm is not None and not warm.capped and warm.seconds < patience
        if timed and warm is not None and warm.capped:
            results.after_commit[query.name] = warm

        step = f"{query.name}, after a commit"
        if timed and reading:
            with self._step(step, results.after_commit, query):
                warm_ups = query.calls("warm-up", effort.warm_ups)
                reader.run(query.text_for(self._engine.name), warm_ups, effort.budget)
        times: list[float] = []
        for place, params in enumerate(query.calls("after a commit", effort.disturbances)):
            # Made even when the read is not, to keep all the engines' graphs the same.
            writer.run(write.text, [write.draw(next(self._write_numbers), params)])
            if reading:
                with self._step(step, results.after_commit if timed else {}, query):
                    times += self._ask(reader, query, f"after commit {place}", [params], 0)
                reading = len(times) > place
        if timed and reading:
            results.after_commit[query.name] = Timing.of(times, effort.disturbances)

    def _commit(self, worker: Worker) -> None:
        write, effort = self._workload.commit, self._effort
        calls = [write.draw(next(self._write_numbers), {}) for _ in range(effort.commits)]
        # One by one, as every commit must be made however long they take together.
        times = [seconds for params in calls for seconds, _ in worker.run(write.text, [params])]
        if not self._engine.unsynced:
            self._results.commit = Timing.of(times, effort.commits)
        [(_, rows)] = worker.run(self._workload.commit_check, [{}])
        self._results.answers["commit", "check", 0] = Answer({}, rows)

    def _series(
        self, worker: Worker, query: Query, series: str, calls: int, budget: float = 0
    ) -> list[float]:
        return self._ask(worker, query, series, query.calls(series, calls), budget)

    def _ask(
        self, worker: Worker, query: Query, series: str, calls: list[Params], budget: float
    ) -> list[float]:
        done = worker.run(query.text_for(self._engine.name), calls, budget)
        for place, (_, rows) in enumerate(done):
            answer = Answer(calls[place], rows, query.ordered)
            self._results.answers[query.name, series, place] = answer
        return [seconds for seconds, _ in done]

    def _worker(self) -> Worker:
        return Worker(self._engine, self._store.database(self._engine), self._effort.cap)

    @contextmanager
    def _step(
        self, title: str, timings: dict[str, Timing] | None = None, query: Query | None = None
    ) -> Iterator[None]:
        """Note a failure or a stop at the cap, and let the run go on."""
        if title != self._current_step:
            self._current_step = title
            self._say(f"{self._engine.title}: {title}")
        try:
            yield
        except EngineError as error:
            self._results.failures.append(f"{self._engine.title} failed at {title}: {error}")
        except TooSlowError:
            if timings is None or query is None:
                self._results.failures.append(f"{self._engine.title} passed the cap at {title}")
            else:
                timings[query.name] = Timing(self._effort.cap, capped=True)
