"""The process in which one engine runs. All clocks are read here, away from the pipe.

It imports neither NumPy nor another engine, so that start-up time and memory are the engine's own.
"""

import os
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks import memory
from benchmarks.engines import ENGINES
from benchmarks.workload import Call, Params, Row, Table


class Session:
    def __init__(self, engine: str, directory: Path) -> None:
        start = perf_counter()
        self._driver = ENGINES[engine].open(directory)
        self._opening = perf_counter() - start
        self._prepared: dict[str, Callable[[Params], list[Any]]] = {}
        self._preparing = 0.0

    def opening(self) -> float:
        """The seconds spent so far on importing the engine, opening and preparing statements."""
        return self._opening + self._preparing

    def imported(self, module: str) -> bool:
        return module in sys.modules

    def close(self) -> None:
        self._driver.close()

    def load(self, tables: Sequence[Table], ontology: Sequence[str], data: Path) -> float:
        """Load and close: an engine may put off its writing until then."""
        load = self._driver.loader(tables, ontology, data)
        start = perf_counter()
        load()
        self._driver.close()
        return perf_counter() - start

    def run(self, calls: Sequence[Call], budget: float) -> list[tuple[float, list[Row]]]:
        """The seconds and rows of each call. None starts once `budget` seconds are spent."""
        done = []
        for ready in list(map(self._ready, calls)):
            start = perf_counter()
            rows = ready()
            seconds = perf_counter() - start
            done.append((seconds, rows))
            budget -= seconds
            if budget <= 0:
                break
        return [(seconds, self._plain(rows)) for seconds, rows in done]

    def repeat(self, calls: Sequence[Call], seconds: float) -> tuple[float, list[list[Row]]]:
        """Go round the calls for this long. Return the calls a second, and the last answers."""
        ready = list(map(self._ready, calls))
        made, start = 0, perf_counter()
        while True:
            answers = [call() for call in ready]
            made += len(ready)
            if (spent := perf_counter() - start) >= seconds:
                return made / spent, list(map(self._plain, answers))

    def spin(self, seconds: float) -> float:
        """The turns a second of a loop that shares nothing with any other process."""
        turns, start = 0, perf_counter()
        while (spent := perf_counter() - start) < seconds:
            turns += bool(sum({number: number for number in range(2000)}))
        return turns / spent

    def _ready(self, call: Call) -> Callable[[], list[Any]]:
        steps = [partial(self._prepare(text), params) for text, params in call]
        return steps[0] if len(steps) == 1 else lambda: [step() for step in steps].pop()

    def _prepare(self, text: str) -> Callable[[Params], list[Any]]:
        if text not in self._prepared:
            start = perf_counter()
            self._prepared[text] = self._driver.prepare(text)
            self._preparing += perf_counter() - start
        return self._prepared[text]

    def _plain(self, rows: list[Any]) -> list[Row]:
        return [self._driver.row(row) for row in rows]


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
        replies.write(pickle.dumps((error, value, memory.peak_resident())))
        replies.flush()


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))
