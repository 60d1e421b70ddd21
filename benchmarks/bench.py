"""What the parts of a run share: the engines, their databases, the answers and the results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.answers import Ledger, Question
from benchmarks.effort import Effort
from benchmarks.engines import ENGINES, GRAPHDB, Engine
from benchmarks.process import EngineError, TooSlowError, Worker
from benchmarks.results import Footprint, Results
from benchmarks.store import Store
from benchmarks.workload import Params, Query, Workload


@dataclass
class Bench:
    root: Path
    effort: Effort
    results: Results
    say: Callable[[str], None]
    # The names of the queries and writes to measure, or None for all.
    chosen: Sequence[str] | None = None
    warm_only: bool = False
    # Don't use a database that graphdb loaded in an earlier run.
    reload: bool = False
    ledger: Ledger = field(default_factory=Ledger)
    _loaded: set[Path] = field(default_factory=set)

    @property
    def engines(self) -> list[Engine]:
        return [ENGINES[name] for name in self.results.versions]

    @property
    def referee(self) -> Engine | None:
        """The peer that answers, untimed, what only graphdb is timed on."""
        return next((engine for engine in self.engines if engine is not GRAPHDB), None)

    @property
    def ours_and_referee(self) -> list[Engine]:
        return [engine for engine in self.engines if engine in (GRAPHDB, self.referee)]

    def wants(self, name: str) -> bool:
        return self.chosen is None or name in self.chosen

    def store(self, workload: Workload) -> Store:
        return Store(self.root, workload)

    def load(self, workload: Workload, engines: Iterable[Engine]) -> dict[Engine, Footprint]:
        """Give each engine a database of the workload. One that fails to load is left out."""
        store, footprints = self.store(workload), {}
        for engine in engines:
            version, directory = self.results.versions[engine.name], store.database(engine)
            load = store.kept(engine, version)
            stale = self.reload and engine is GRAPHDB and directory not in self._loaded
            with self.attempt(engine, f"{workload.name} load"):
                if load is None or stale:
                    self.say(f"{workload.name}: loading {engine.title}")
                    load = store.load(engine, version)
                    self._loaded.add(directory)
                footprints[engine] = Footprint(load, reused=directory not in self._loaded)
        return footprints

    def worker(self, engine: Engine, workload: Workload) -> Worker:
        return Worker(engine, self.store(workload).database(engine), self.effort.cap)

    def ask(
        self,
        worker: Worker,
        workload: Workload,
        query: Query,
        calls: Sequence[Params],
        budget: float | None = None,
        state: str = "",
    ) -> list[float]:
        """Make the calls, or as many as `budget` allows. Keep the answers and return the times."""
        texts = [query.call(worker.engine.name, params) for params in calls]
        done = worker.run_all(texts) if budget is None else worker.run(texts, budget)
        for params, (_, rows) in zip(calls, done, strict=False):
            self.ledger.record(worker.engine, question(workload, query, params, state), rows)
        return [seconds for seconds, _ in done]

    def catch_up(
        self, peer: Worker, workload: Workload, query: Query, calls: Sequence[Params]
    ) -> None:
        """Put to a peer those of the calls that graphdb alone has answered."""
        distinct = {question(workload, query, params): params for params in calls}
        missing = [params for asked, params in distinct.items() if self.ledger.lacks_a_peer(asked)]
        with self.attempt(peer.engine, f"{workload.name} {query.name}, checking"):
            self.ask(peer, workload, query, missing)

    @contextmanager
    def attempt(self, engine: Engine, step: str) -> Iterator[None]:
        """Note a failure, and let the run go on."""
        try:
            yield
        except (EngineError, TooSlowError) as error:
            self.results.failures.append(f"{engine.title} failed at {step}: {error}")


def question(workload: Workload, query: Query, params: Params, state: str = "") -> Question:
    return Question(f"{workload.name} {query.name}", f"{params}{state}", query.ordered)
