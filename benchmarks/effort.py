"""How often each thing is timed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from benchmarks.workload import Reach


@dataclass(frozen=True)
class Effort:
    # The engines take turns, in this many rounds, at a query's warm calls.
    rounds: int = 5
    calls: Mapping[Reach, int] = field(
        default_factory=lambda: {Reach.POINT: 500, Reach.REGION: 50, Reach.WHOLE: 15}
    )
    # An engine warms up with twice as many other calls, or for this many seconds.
    warm_up: float = 0.3
    new_processes: int = 3
    disturbances: int = 5
    imports: int = 3
    commits: int = 200
    mixed_calls: int = 2000
    start_ups: int = 15
    reading_seconds: float = 0.5
    # An engine sits out the rest of a series after `budget` seconds. A call is stopped at `cap`.
    budget: float = 1.5
    cap: float = 15


QUICK = Effort(
    rounds=1,
    calls={Reach.POINT: 20, Reach.REGION: 5, Reach.WHOLE: 3},
    warm_up=0,
    new_processes=1,
    disturbances=1,
    imports=1,
    commits=3,
    mixed_calls=30,
    start_ups=1,
    reading_seconds=0.01,
)
