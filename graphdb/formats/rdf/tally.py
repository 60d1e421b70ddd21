"""What an import left out or changed, counted by kind."""

from __future__ import annotations

from collections import Counter, defaultdict

_SHOWN = 8


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._details: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, what: str, detail: str | None = None, count: int = 1) -> None:
        if count:
            self._counts[what] += count
            if detail is not None:
                self._details[what][detail] += count

    def notes(self) -> list[str]:
        return [f"{what}: {count:,}{self._examples(what)}" for what, count in self._counts.items()]

    def _examples(self, what: str) -> str:
        details = self._details[what]
        shown = [
            printable(detail) + (f" {count:,}" if count > 1 and len(details) > 1 else "")
            for detail, count in details.most_common(_SHOWN)
        ]
        if len(details) > _SHOWN:
            shown.append(f"and {len(details) - _SHOWN:,} more")
        return f" ({', '.join(shown)})" if shown else ""


def printable(text: str) -> str:
    """Text from a file, short and harmless to a terminal."""
    text = text if len(text) <= 200 else text[:197] + "..."
    return text if text.isprintable() else repr(text)[1:-1]
