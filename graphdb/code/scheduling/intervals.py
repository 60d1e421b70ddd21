"""How often, as people write it: 90s, 15m, 1h30m."""

from __future__ import annotations

import re
from datetime import timedelta

from graphdb.errors import ValidationError

_UNITS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_INTERVAL = re.compile("".join(f"(?:([0-9]{{1,12}}){unit} ?)?" for unit in _UNITS))
LONGEST = 366 * _UNITS["d"]


def seconds_in(every: object) -> int:
    if isinstance(every, timedelta):
        seconds = every.total_seconds()
    elif isinstance(every, str) and every and (match := _INTERVAL.fullmatch(every)):
        counts = map(int, match.groups("0"))
        seconds = sum(count * size for count, size in zip(counts, _UNITS.values(), strict=True))
    else:
        raise ValidationError(
            f"expected an interval such as 90s, 15m, 1h30m or 7d, got {every!r:.60}"
        )
    if not 1 <= seconds <= LONGEST or seconds % 1:
        raise ValidationError(
            f"an interval must be whole seconds, from 1s to {spelled(LONGEST)}, not {every!s:.60}"
        )
    return int(seconds)


def spelled(seconds: int) -> str:
    text = ""
    for unit, size in _UNITS.items():
        count, seconds = divmod(seconds, size)
        text += f"{count}{unit}" if count else ""
    return text
