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
    """A peak of memory belongs to a whole process, so at full size each step has its own."""
    scratch.mkdir()
    found = []
    for some in [[step] for step in steps] if FULL else [steps]:
        with process(run_steps, some, size, scratch) as worker:
            found += worker.receive()
    return found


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
    sizes = (full // 10, full) if FULL else (quick // 4, quick)
    small, large = (costs(shape.STEPS, size, tmp_path / str(size)) for size in sizes)
    steps = list(zip((step.__name__ for step in shape.STEPS), small, large, strict=True))
    path = tmp_path / str(sizes[1]) / "db"
    if FULL:
        print(f"\nfrom {sizes[0]:,} to {sizes[1]:,}")
        for name, a, b in steps:
            times = f"{a.seconds:7.2f} ->{b.seconds:7.2f} s  x{b.seconds / a.seconds:<6.1f}"
            ratio = b.megabytes / max(a.megabytes, 1)
            print(f"  {name:32}{times}{a.megabytes:6.0f} ->{b.megabytes:6.0f} MB  x{ratio:.1f}")
    else:
        growth = {name: b.calls / a.calls for name, a, b in steps}
        assert {name: ratio for name, ratio in growth.items() if ratio > MOST_GROWTH} == {}
    if FULL or shape is chain:
        assert_check_passes(path)
    else:
        with graphdb.open(path, readonly=True) as env:
            assert_sound(env)
    shutil.rmtree(tmp_path)
