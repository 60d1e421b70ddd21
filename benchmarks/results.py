"""What a run yields. It is all plain data, so that it can be saved and reported again."""

from dataclasses import dataclass, field
from statistics import median

from benchmarks.workload import Reach


@dataclass(frozen=True)
class Timing:
    seconds: float
    # The number of calls, where time ran out before all were made.
    cut_to: int | None = None
    # A call was stopped, so `seconds` is only a lower bound.
    capped: bool = False

    @classmethod
    def of(cls, times: list[float], planned: int) -> "Timing":
        return cls(median(times), len(times) if len(times) < planned else None)


# By engine. One that failed or didn't run has no entry.
Timings = dict[str, Timing]


@dataclass(frozen=True)
class Load:
    version: str
    seconds: float
    peak_resident: int
    peak_heap: int
    disk: int


@dataclass
class Footprint:
    load: Load
    # The load's figures are from an earlier run.
    reused: bool
    # The peaks during the warm reads.
    resident: int = 0
    heap: int = 0


@dataclass
class QueryTimes:
    name: str
    title: str
    reach: Reach
    warm: Timings = field(default_factory=dict)
    first: Timings = field(default_factory=dict)
    # Whether a first run of graphdb imported NumPy, without which it can hold no column.
    first_used_arrays: bool | None = None
    # graphdb's, with the same parameters on each side of another process's commit.
    before_commit: Timing | None = None
    after_commit: Timing | None = None


@dataclass
class Reads:
    title: str
    summary: str
    # False when only some of the workload's queries were asked.
    complete: bool
    queries: list[QueryTimes]
    footprints: dict[str, Footprint] = field(default_factory=dict)


@dataclass(frozen=True)
class Growth:
    """graphdb's time for one thing on the social graph, and on one ten times the size."""

    title: str
    reach: Reach
    base: Timing | None
    large: Timing | None


@dataclass
class Scale:
    summary: str
    complete: bool
    load: Growth
    queries: list[Growth]
    footprint: Footprint


@dataclass(frozen=True)
class Readers:
    """Calls a second, in all."""

    one: float
    two: float
    ceiling: float  # What a second process adds to a plain loop here, as a ratio.


@dataclass(frozen=True)
class WriteTimes:
    title: str
    times: Timings


@dataclass
class Verdict:
    # graphdb's answers that were compared with a peer's, and by query those that no peer gave.
    compared: int = 0
    unchecked: dict[str, int] = field(default_factory=dict)
    # One example for each query and pair of engines.
    disagreements: list[str] = field(default_factory=list)


@dataclass
class Results:
    machine: str
    versions: dict[str, str]
    reads: dict[str, Reads] = field(default_factory=dict)
    writes: dict[str, WriteTimes] = field(default_factory=dict)
    start_up: Timings = field(default_factory=dict)
    scale: Scale | None = None
    readers: Readers | None = None
    verdict: Verdict = field(default_factory=Verdict)
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
