"""Extreme shapes give the right answers, for work that grows in proportion to their size.

The quick run counts function calls, which no busy machine changes. The full run prints time and
memory at a tenth of the size and at all of it, and asserts only the answers.
"""

import cProfile
import resource
import shutil
import time
from typing import NamedTuple

import pytest

import graphdb
from tests.soak.shapes import chain, hub, long_string, projects
from tests.soak.support import FULL, assert_check_passes, assert_sound
from tests.soak.workers import process

# Four times the size may take this many times the calls. Quadratic work takes up to 16 times.
MOST_GROWTH = 5.5


class Cost(NamedTuple):
    seconds: float  # Of processor time.
    megabytes: float  # The rise in peak resident memory, the mapped file included.
    calls: int


def run_steps(pipe, steps, size, scratch):
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))
    with graphdb.open(scratch / "db", sync=False) as env:
        return [measure(step, env, size, scratch) for step in steps]


def measure(step, *arguments):
    profile, memory, start = cProfile.Profile(), peak_megabytes(), time.process_time()
    if FULL:
        step(*arguments)
    else:
        profile.runcall(step, *arguments)
    calls = sum(entry.callcount for entry in profile.getstats())
    return Cost(time.process_time() - start, peak_megabytes() - memory, calls)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def costs(steps, size, scratch):
    (scratch / str(size)).mkdir(exist_ok=True)
    with process(run_steps, steps, size, scratch / str(size)) as worker:
        return worker.receive()


def print_growth(steps, size, scratch):
    """A peak of memory belongs to a whole process, so each step has its own."""
    print(f"\nfrom {size // 10:,} to {size:,}")
    for step in steps:
        (a,), (b,) = (costs([step], each, scratch) for each in (size // 10, size))
        times = f"{a.seconds:7.2f} ->{b.seconds:7.2f} s  x{b.seconds / a.seconds:<6.1f}"
        memory = f"{a.megabytes:6.0f} ->{b.megabytes:6.0f} MB"
        ratio = b.megabytes / max(a.megabytes, 1)
        print(f"  {step.__name__:32}{times}{memory}  x{ratio:.1f}", flush=True)


def assert_linear(steps, size, scratch):
    small, large = (costs(steps, each, scratch) for each in (size // 4, size))
    growth = {s.__name__: b.calls / a.calls for s, a, b in zip(steps, small, large, strict=True)}
    assert {name: ratio for name, ratio in growth.items() if ratio > MOST_GROWTH} == {}


@pytest.mark.parametrize(
    ("shape", "quick", "full"),
    [
        pytest.param(hub, 600, 1_000_000, id="hub"),
        pytest.param(chain, 400, 100_000, id="chain"),
        pytest.param(long_string, 1_000_000, 50_000_000, id="string"),
        pytest.param(projects, 40, 2_000, id="projects"),
    ],
)
def test_work_grows_in_proportion(tmp_path, shape, quick, full):
    size = full if FULL else quick
    (print_growth if FULL else assert_linear)(shape.STEPS, size, tmp_path)
    path = tmp_path / str(size) / "db"
    if FULL or shape is chain:
        assert_check_passes(path)
    else:
        with graphdb.open(path, readonly=True) as env:
            assert_sound(env)
    shutil.rmtree(tmp_path)
