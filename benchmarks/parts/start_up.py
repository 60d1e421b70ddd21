"""A whole process that opens the social graph and answers `RETURN 1`."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks.answers import Question
from benchmarks.bench import Bench
from benchmarks.engines import GRAPHDB, LADYBUG, Engine
from benchmarks.process import EngineError, environment
from benchmarks.turns import Contender, by_engine, take_turns
from benchmarks.workload import Workload

_LADYBUG_PROGRAM = """\
import sys, ladybug
print(ladybug.Connection(ladybug.Database(sys.argv[1])).execute("RETURN 1").get_all()[0][0])
"""


def measure(bench: Bench, workload: Workload) -> None:
    engines = list(bench.load(workload, [e for e in bench.engines if e in (GRAPHDB, LADYBUG)]))

    def turn(engine: Engine, number: int) -> list[float]:
        command = _command(engine, bench.store(workload).database(engine))
        if number == 0:
            _run(command)  # Caches the bytecode.
        seconds, output = _run(command)
        # graphdb prints a table: the row comes last, but for a count in brackets.
        answer = tuple(output.partition("(")[0].split()[-1:])
        bench.ledger.record(engine, Question("start-up", "RETURN 1"), [answer])
        return [seconds]

    contenders = [Contender(engine, partial(turn, engine)) for engine in engines]
    rounds = bench.effort.start_ups
    timings = take_turns(bench, "start-up", contenders, rounds, rounds, bench.effort.cap)
    bench.results.start_up = by_engine(engines, timings)


def _command(engine: Engine, directory: Path) -> list[str]:
    database = str(directory / engine.file)
    if engine is LADYBUG:
        return [sys.executable, "-c", _LADYBUG_PROGRAM, database]
    script = shutil.which("graphdb", path=Path(sys.executable).parent)
    program = [script] if script else [sys.executable, "-m", "graphdb"]
    return [*program, "query", "RETURN 1", "--db", database]


def _run(command: list[str]) -> tuple[float, str]:
    # No timeout: with one, subprocess polls for the exit, which adds to the time.
    start = perf_counter()
    done = subprocess.run(command, env=environment(), capture_output=True, encoding="utf-8")
    seconds = perf_counter() - start
    if done.returncode:
        raise EngineError(done.stderr.strip())
    return seconds, done.stdout
