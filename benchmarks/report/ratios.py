"""graphdb's time over another's: below 1 is a win."""

from benchmarks.engines import ENGINES, GRAPHDB
from benchmarks.results import Timing, Timings


def best_peer(times: Timings, durable: bool = False) -> Timing | None:
    """With `durable`, only a peer that syncs its commits counts."""
    peers = [
        timing
        for name, timing in times.items()
        if name != GRAPHDB.name and not (durable and ENGINES[name].unsynced)
    ]
    return min(peers, key=lambda timing: timing.seconds, default=None)


def quotient(ours: Timing | None, theirs: Timing | None) -> float | None:
    """None unless graphdb finished. A peer stopped at the cap counts as taking only that long."""
    if ours is None or ours.capped or theirs is None:
        return None
    return ours.seconds / theirs.seconds


def to_best_peer(times: Timings) -> float | None:
    return quotient(times.get(GRAPHDB.name), best_peer(times))
