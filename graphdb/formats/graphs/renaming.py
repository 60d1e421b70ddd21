"""Stand-ins for the names that a format can't hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable


def unused(name: str, taken: set[str], fold: Callable[[str], str] = str) -> str:
    """The name with as many underscores as make it new. It is then taken too.

    `taken` holds names as `fold` gives them.
    """
    while fold(name) in taken:
        name += "_"
    taken.add(fold(name))
    return name


def stand_ins(names: Iterable[str], mend: Callable[[str], str]) -> dict[str, str]:
    """A distinct name for each. Those that need no mending keep theirs."""
    mended = {name: mend(name) for name in names}
    taken = {name for name, new in mended.items() if new == name}
    return {name: name if new == name else unused(new, taken) for name, new in mended.items()}
