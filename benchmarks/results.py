"""What a run of one engine yields."""

from dataclasses import dataclass, field
from statistics import median

from benchmarks.engines import Engine
from benchmarks.workload import Params, Row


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


@dataclass(frozen=True)
class Load:
    version: str
    seconds: float
    peak_memory: int
    disk: int


@dataclass(frozen=True)
class Answer:
    params: Params
    rows: list[Row]
    ordered: bool = False


# A query's name, a series of calls to it, and a place in that series: the same for all engines.
Call = tuple[str, str, int]


@dataclass
class Results:
    """The timings are by query name. One that failed has none, and an entry in `failures`."""

    engine: Engine
    version: str
    load: Load | None = None
    reused: bool = False
    peak_memory: int | None = None
    warm: dict[str, Timing] = field(default_factory=dict)
    first: dict[str, Timing] = field(default_factory=dict)
    after_commit: dict[str, Timing] = field(default_factory=dict)
    commit: Timing | None = None
    answers: dict[Call, Answer] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
