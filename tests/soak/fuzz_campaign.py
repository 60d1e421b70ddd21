"""What the fuzzers share: the rounds of a run, and the watch kept on each input.

`FUZZ_SEED` is the seed of the first round. A failure names its round's seed, so setting the
variable to that replays it.
"""

import contextlib
import itertools
import os
import resource
import signal
import sys
import time

from tests.soak.support import FULL

FULL_SECONDS = 600
# For one input. Processor time, which a busy machine does not stretch.
MOST_SECONDS = 15
MOST_BYTES = 500 << 20


class Hang(BaseException):
    """Not an `Exception`, so that no handler in the engine can take it for its own."""


def seeds(quick_rounds):
    first = int(os.environ.get("FUZZ_SEED", "0"))
    if not FULL:
        return range(first, first + quick_rounds)
    end = time.monotonic() + FULL_SECONDS
    return itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first))


@contextlib.contextmanager
def watched(seed, given):
    """Fail if the block takes too much time or memory. Any failure names the input."""
    peak = _peak_bytes()
    previous = signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        yield
        assert _peak_bytes() - peak < MOST_BYTES, "runaway memory"
    except BaseException as error:
        error.add_note(f"FUZZ_SEED={seed}, on {given!a}")
        raise
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def _give_up(*_):
    raise Hang(f"still running after {MOST_SECONDS} s of processor time")


def _peak_bytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
