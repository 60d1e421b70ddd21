"""The process in which one engine runs. All clocks are read here, away from the pipe.

It imports neither NumPy nor another engine, so that start-up time and memory are the engine's own.
"""

import os
import pickle
import resource
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.engines import ENGINES
from benchmarks.workload import Params, Row, Table


class Session:
    def __init__(self, engine: str, directory: Path) -> None:
        start = perf_counter()
        self._driver = ENGINES[engine].driver()(directory)
        self._opening = perf_counter() - start
        self._statements: dict[str, Callable[[Params], list[Any]]] = {}

    def opening(self) -> float:
        """The seconds that it took to import the engine and open the database."""
        return self._opening

    def close(self) -> None:
        self._driver.close()

    def load(self, tables: Sequence[Table], data: Path) -> float:
        """Load and close: an engine may put off its writing until then."""
        load = self._driver.loader(tables, data)
        start = perf_counter()
        load()
        self._driver.close()
        return perf_counter() - start

    def run(
        self, text: str, calls: Sequence[Params], budget: float
    ) -> list[tuple[float, list[Row]]]:
        """The seconds and rows of each call. None starts once `budget` seconds are spent."""
        done = []
        for params in calls:
            start = perf_counter()
            statement = self._statements.get(text)
            if statement is None:
                statement = self._statements[text] = self._driver.prepare(text)
            rows = statement(params)
            seconds = perf_counter() - start
            done.append((seconds, [self._driver.row(row) for row in rows]))
            budget -= seconds
            if budget <= 0:
                break
        return done


def peak_memory() -> int:
    """The most bytes that were resident at once, mapped files included."""
    if sys.platform == "linux":
        # Linux's getrusage would count the parent's peak too, which survives exec.
        status = Path("/proc/self/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def serve(engine: str, directory: Path) -> None:
    """Answer each (method, arguments) on stdin with (error, value, peak memory) on stdout."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What an engine prints must not end up among the replies.
    session = None
    while True:
        try:
            method, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            session = session or Session(engine, directory)
            error, value = None, getattr(session, method)(*arguments)
        except Exception as raised:
            error, value = f"{type(raised).__name__}: {raised}", None
        replies.write(pickle.dumps((error, value, peak_memory())))
        replies.flush()


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))
