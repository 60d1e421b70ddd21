"""Starting a worker, asking it for things, and stopping it when it takes too long."""

import math
import os
import pickle
import select
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Self

from benchmarks import memory
from benchmarks.engines import Engine
from benchmarks.workload import Call, Row, Workload

# The kernel keeps no peak of anonymous memory, so it is sampled this often during a request.
_SAMPLING_SECONDS = 0.02


class EngineError(Exception):
    """The engine raised an error, or its process died."""


class TooSlowError(Exception):
    """A call passed the time cap, and its process was stopped."""

    def __init__(self, cap: float) -> None:
        super().__init__(f"a call took more than {cap:g} s")
        self.cap = cap


def environment() -> dict[str, str]:
    """Start-up is timed as users meet it, with bytecode cached."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Worker:
    """An engine with a database open in a process of its own, which restarts after a stop."""

    def __init__(self, engine: Engine, directory: Path, cap: float) -> None:
        self.engine = engine
        self.cap = cap
        self.peak_resident = 0
        self.peak_heap = 0
        self._command = [sys.executable, "-m", "benchmarks.worker", engine.name, str(directory)]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        try:
            # Or the next process would be timed recovering from a crash.
            if self._process and not error:
                self._ask("close")
        finally:
            self.stop()

    def opening(self) -> float:
        """Open the database unless it is open. Return the seconds of all that precedes calls."""
        return float(self._ask("opening"))

    def imported(self, module: str) -> bool:
        return bool(self._ask("imported", module))

    def load(self, workload: Workload, data: Path) -> float:
        seconds = float(self._ask("load", workload.tables, workload.ontology, data))
        self.stop()  # The load has closed the database.
        return seconds

    def run(self, calls: Sequence[Call], budget: float = 0) -> list[tuple[float, list[Row]]]:
        """Make the first call, then others for `budget` seconds. Each gives (seconds, rows)."""
        if self._process is None:
            self.opening()  # The cap is on the query alone.
        return list(self._ask("run", calls, budget, timeout=budget + self.cap))

    def run_all(self, calls: Sequence[Call]) -> list[tuple[float, list[Row]]]:
        done: list[tuple[float, list[Row]]] = []
        while len(done) < len(calls):
            done += self.run(calls[len(done) :], budget=1)
        return done

    def repeat(self, calls: Sequence[Call], seconds: float) -> tuple[float, list[list[Row]]]:
        """Go round the calls for this long. Return the calls a second, and the last answers."""
        rate, answers = self._ask("repeat", calls, seconds, timeout=seconds + self.cap)
        return rate, answers

    def spin(self, seconds: float) -> float:
        rate: float = self._ask("spin", seconds, timeout=seconds + self.cap)
        return rate

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _ask(self, method: str, *arguments: object, timeout: float = math.inf) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((method, arguments)))
            process.stdin.flush()
            deadline, replied = monotonic() + timeout, False
            while not replied:
                if monotonic() > deadline:
                    self.stop()
                    raise TooSlowError(self.cap)
                replied = bool(select.select([process.stdout], [], [], _SAMPLING_SECONDS)[0])
                self.peak_heap = max(self.peak_heap, memory.heap(process.pid))
            error, value, resident = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise EngineError(f"its process died with status {process.returncode}") from None
        self.peak_resident = max(self.peak_resident, resident)
        if error:
            raise EngineError(error)
        return value

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
            cwd=Path(__file__).parent.parent,
        )
