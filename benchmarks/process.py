"""Starting a worker, asking it for things, and stopping it when it takes too long."""

import os
import pickle
import select
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from benchmarks.engines import Engine
from benchmarks.workload import Params, Row, Table


class EngineError(Exception):
    """The engine raised an error, or its process died."""


class TooSlowError(Exception):
    """A call passed the time cap, and its process was stopped."""


class Worker:
    """An engine with a database open in a process of its own, which restarts after a stop."""

    def __init__(self, engine: Engine, directory: Path, cap: float) -> None:
        self.peak_memory = 0
        self._command = [sys.executable, "-m", "benchmarks.worker", engine.name, str(directory)]
        self._cap = cap
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        try:
            # Or the next process would be timed recovering from a crash.
            if self._process and not error:
                self._ask("close")
        finally:
            self._stop()

    def open(self) -> float:
        """Open the database unless it is open, and return the seconds that opening took."""
        return float(self._ask("opening"))

    def load(self, tables: Sequence[Table], data: Path) -> float:
        seconds = float(self._ask("load", tables, data))
        self._stop()  # The load has closed the database.
        return seconds

    def run(
        self, text: str, calls: Sequence[Params], budget: float = 0
    ) -> list[tuple[float, list[Row]]]:
        """Make the first call, then others for `budget` seconds. Each gives (seconds, rows)."""
        if self._process is None:
            self.open()  # The cap is on the query alone.
        return list(self._ask("run", text, calls, budget, timeout=budget + self._cap))

    def _ask(self, method: str, *arguments: object, timeout: float | None = None) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((method, arguments)))
            process.stdin.flush()
            if not select.select([process.stdout], [], [], timeout)[0]:
                self._stop()
                raise TooSlowError(f"a call took more than {self._cap:g} s")
            error, value, memory = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self._stop()
            raise EngineError(f"its process died with status {process.returncode}") from None
        self.peak_memory = max(self.peak_memory, memory)
        if error:
            raise EngineError(error)
        return value

    def _start(self) -> subprocess.Popen[bytes]:
        environment = dict(os.environ)
        # Start-up is timed as users meet it, with bytecode cached.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            cwd=Path(__file__).parent.parent,
        )

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()
