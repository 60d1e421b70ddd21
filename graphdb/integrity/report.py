"""What a check found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphdb.storage.arrays import Ints

ENVIRONMENT = "the environment"
SHOWN = 10  # Findings of one kind in one database. The rest are only counted.


@dataclass(frozen=True)
class Finding:
    """`database` is "the environment" or, say, "project 'depot'". docs/check.md lists the kinds.

    `count` is above 1 in the finding that stands for those of its kind that are not shown.
    """

    database: str
    kind: str
    message: str
    count: int = 1

    def __str__(self) -> str:
        return f"{self.database}: {self.kind}: {self.message}"


@dataclass
class Report:
    """After a repair, `damage` and `warnings` are what remains."""

    damage: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    repaired: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether there is no damage. Warnings don't count."""
        return not self.damage


class Findings:
    """Collects one database's findings, and keeps the first few of each kind."""

    def __init__(self, database: str) -> None:
        self.database = database
        self.totals: Counter[str] = Counter()
        self._shown: dict[str, list[Finding]] = {}

    def add(self, kind: str, message: str) -> None:
        shown = self._shown.setdefault(kind, [])
        if len(shown) < SHOWN:
            shown.append(Finding(self.database, kind, message))
        self.totals[kind] += 1

    def add_each(self, kind: str, cases: Ints, describe: Callable[[Any], str]) -> None:
        """A finding for each item of an array. Only those that may be shown cost a message."""
        for case in cases[:SHOWN].tolist():
            self.add(kind, describe(case))
        if len(cases) > SHOWN:
            self.totals[kind] += len(cases) - SHOWN

    def listed(self) -> list[Finding]:
        found = []
        for kind, shown in self._shown.items():
            found += shown
            if rest := self.totals[kind] - len(shown):
                found.append(Finding(self.database, kind, f"and {rest:,} more", rest))
        return found

    def gone_from(self, later: Findings) -> list[Finding]:
        """Those that a later check no longer finds."""
        gone = []
        for kind, shown in self._shown.items():
            fewer, left = self.totals[kind] - later.totals[kind], later._shown.get(kind, [])
            # Unless all that remain are shown, there is no telling which ones went.
            named = [f for f in shown if f not in left] if later.totals[kind] <= SHOWN else []
            gone += named
            if (rest := fewer - len(named)) > 0:
                message = f"and {rest:,} more" if named else f"{rest:,} of {self.totals[kind]:,}"
                gone.append(Finding(self.database, kind, message, rest))
        return gone
