"""Timing a whole command, and the memory of all its processes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from time import perf_counter
from typing import NamedTuple

import click

from benchmarks import memory
from benchmarks.process import environment

_SAMPLING_SECONDS = 0.05


class Timed(NamedTuple):
    seconds: float
    peak: int  # Bytes of anonymous memory, summed over its processes.
    output: str


def python(*arguments: object) -> Timed:
    return timed([sys.executable, "-m", *arguments], Path(__file__).parents[2])


def timed(command: Sequence[object], directory: Path) -> Timed:
    words, peak, ended = list(map(str, command)), 0, Event()

    def sample() -> None:
        nonlocal peak
        while not ended.wait(_SAMPLING_SECONDS):
            peak = max(peak, _heap_of_tree(process.pid))

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = perf_counter()
        process = subprocess.Popen(
            words, cwd=directory, env=environment(), stdout=output, stderr=errors
        )
        sampler = Thread(target=sample)
        sampler.start()
        try:
            status = process.wait()
            seconds = perf_counter() - start
        finally:
            ended.set()
            sampler.join()
        output.seek(0)
        errors.seek(0)
        if status:
            raise click.ClickException(f"{' '.join(words)} failed:\n{errors.read()[-2000:]}")
        return Timed(seconds, peak, output.read())


def _heap_of_tree(pid: int) -> int:
    total = 0
    with suppress(OSError):  # It has just ended, or this is not Linux.
        total += memory.heap(pid)
        for thread in os.listdir(f"/proc/{pid}/task"):
            children = Path(f"/proc/{pid}/task/{thread}/children").read_text().split()
            total += sum(_heap_of_tree(int(child)) for child in children)
    return total
