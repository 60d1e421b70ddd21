"""Checking that the engines gave the same answers to the same calls."""

import math
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, zip_longest
from typing import Any

from benchmarks.engines import GRAPHDB, Engine
from benchmarks.results import Verdict
from benchmarks.workload import Row


@dataclass(frozen=True)
class Question:
    """Calls that must have the same answer. `details` tells the parameters and the data's state."""

    topic: str
    details: str
    ordered: bool = False


class Ledger:
    """Every answer, kept until the timing is over."""

    def __init__(self) -> None:
        self._answers: dict[Question, dict[Engine, list[list[Row]]]] = defaultdict(dict)

    def record(self, engine: Engine, question: Question, rows: list[Row]) -> None:
        self._answers[question].setdefault(engine, []).append(rows)

    def lacks_a_peer(self, question: Question) -> bool:
        return list(self._answers.get(question, ())) == [GRAPHDB]

    def settle(self, verdict: Verdict) -> None:
        """Compare the answers so far, add the outcome to `verdict`, and forget them."""
        examples: dict[tuple[str, str], str] = {}
        for question, answers in self._answers.items():
            topic, ours = question.topic, len(answers.get(GRAPHDB, ()))
            if self.lacks_a_peer(question):
                verdict.unchecked[topic] = verdict.unchecked.get(topic, 0) + ours
            else:
                verdict.compared += ours
            for one, other in combinations(sorted(answers, key=lambda e: e != GRAPHDB), 2):
                pair = f"{one.title} and {other.title}"
                for rows in answers[one]:
                    if found := difference(rows, answers[other][0], question.ordered):
                        example = f"{pair} disagree on {topic} ({question.details}): {found}"
                        examples.setdefault((topic, pair), example)
        verdict.disagreements += examples.values()
        self._answers.clear()


def difference(one: list[Row], other: list[Row], ordered: bool) -> str | None:
    """The first rows that differ, in words."""
    for ours, theirs in zip_longest(_rows(one, ordered), _rows(other, ordered)):
        if not _same(ours, theirs):
            found = " against ".join("no row" if r is None else repr(r) for r in (ours, theirs))
            if len(one) != len(other):
                found += f" ({len(one)} rows against {len(other)})"
            return found
    return None


def _rows(answer: list[Row], ordered: bool) -> list[Any]:
    rows = [tuple(map(_plain, row)) for row in answer]
    return rows if ordered else sorted(rows, key=_order)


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
