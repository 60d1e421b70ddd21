"""From outcomes to scores. docs/code-results.md gives the same formulas in words."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

SCORES = ("risk_score", "bug_frequency", "flakiness", "test_count", "failure_count")
PASSED, FLAKY, FAILED = b"prf"

_HALF_LIFE = 10  # In runs of the test.
_DECAY = 0.5 ** (1 / _HALF_LIFE)
_HARM = {PASSED: 0.0, FLAKY: 0.5, FAILED: 1.0}
_LEAST = 0.0001


class Rates(NamedTuple):
    runs: int
    failures: int
    flakiness: float
    recent_failure: float


def rates(history: bytes) -> Rates:
    """Of one test. `history` has a letter for each run, the oldest first, and at least one."""
    runs, failures, retries = len(history), history.count(FAILED), history.count(FLAKY)
    if not failures and not retries:
        return Rates(runs, 0, 0.0, 0.0)
    streaks = sum(is_failed for is_failed, _ in groupby(each == FAILED for each in history))
    harm = total = 0.0
    for each in history:
        harm, total = harm * _DECAY + _HARM[each], total * _DECAY + 1
    flakiness = min(1.0, (2 * max(0, streaks - 1) + retries) / runs)
    return Rates(runs, failures, flakiness, harm / total)


def scores(tests: Iterable[tuple[Rates, float]]) -> dict[str, Any]:
    """Of what these tests exercise, each with its weight."""
    count = failures = 0
    total = frequency = flakiness = recent = worst = 0.0
    for test, weight in tests:
        count += 1
        total += weight
        if test.recent_failure:
            failures += test.failures
            frequency += weight * test.failures / test.runs
            flakiness += weight * test.flakiness
            recent += weight * test.recent_failure
            worst = max(worst, weight * test.recent_failure)
    # Without the floor, the weights of tests that are all far away would cancel out.
    total = max(1.0, total)
    shares = (recent / total + worst) / 2, frequency / total, flakiness / total
    return dict(zip(SCORES, (*map(_rounded, shares), count, failures), strict=True))


def _rounded(share: float) -> float:
    """Zero is kept for what has never happened."""
    return max(_LEAST, round(share, 4)) if share else 0.0
