"""Checking that the engines gave the same answers to the same calls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations, zip_longest
from typing import Any

from benchmarks.results import Answer, Results


@dataclass
class Verdict:
    compared: int = 0
    # One example for each query and pair of engines.
    disagreements: list[str] = field(default_factory=list)
    # The queries that no two engines answered.
    unchecked: list[str] = field(default_factory=list)


def check(runs: Sequence[Results]) -> Verdict:
    """Compare every call that two engines made. A slow engine has made only some of them."""
    compared = set()
    examples: dict[tuple[str, str, str], str] = {}
    for one, other in combinations(runs, 2):
        titles = one.engine.title, other.engine.title
        for call, answer in one.answers.items():
            if call not in other.answers:
                continue
            compared.add(call)
            if found := difference(answer, other.answers[call]):
                examples.setdefault(
                    (call[0], *titles),
                    f"{' and '.join(titles)} disagree on {call[0]} ({call[1]}) "
                    f"with {answer.params}: {found}",
                )
    checked = {name for name, _, _ in compared}
    asked = dict.fromkeys(name for run in runs for name in run.warm)
    unchecked = [name for name in asked if name not in checked]
    return Verdict(len(compared), list(examples.values()), unchecked)


def difference(one: Answer, other: Answer) -> str | None:
    """The first rows that differ, in words."""
    for ours, theirs in zip_longest(_rows(one), _rows(other)):
        if not _same(ours, theirs):
            found = " against ".join("no row" if r is None else repr(r) for r in (ours, theirs))
            if len(one.rows) != len(other.rows):
                found += f" ({len(one.rows)} rows against {len(other.rows)})"
            return found
    return None


def _rows(answer: Answer) -> list[Any]:
    rows = [tuple(map(_plain, row)) for row in answer.rows]
    return rows if answer.ordered else sorted(rows, key=_order)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        # collect() promises no order.
        return sorted(map(_plain, value), key=_order)
    if isinstance(value, Decimal):
        # Ladybug's sums of integers.
        return int(value)
    return value


def _order(value: Any) -> str:
    """A key for any mix of types, blind to the last digits of a float."""
    if isinstance(value, tuple | list):
        return repr([_order(item) for item in value])
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def _same(one: Any, other: Any) -> bool:
    if type(one) is not type(other):
        return False
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float):
        # A sum of floats depends on the order of its terms.
        return math.isclose(one, other, rel_tol=1e-9)
    return bool(one == other)
