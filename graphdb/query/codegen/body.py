"""The body of one generated function: the loops that are open, and the variables that are bound.

A *pipeline* is a nest of loops that rows stream through. It ends where all rows must be in hand,
and the next starts at the margin. Where rows must be pulled instead, as LIMIT does, the pipeline so
far becomes a generator of its own.
"""

from __future__ import annotations

from collections.abc import Iterable

from graphdb.query.codegen.source import Line, Source

_DEEPEST = 12  # Python allows 20 nested blocks.


def row_of(items: Iterable[str]) -> str:
    """A tuple, as a value or as a loop's target."""
    return "(" + "".join(f"{item}, " for item in items) + ")"


class Body:
    def __init__(self, source: Source, arguments: list[str], last_use: dict[str, int]) -> None:
        self.arguments = arguments  # They are seen throughout, and need no carrying.
        self.source = source
        self.depth = 0
        self.offset = 0
        self.position = 0  # Of the operator that is being written.
        self.lines: list[Line] = []
        self.deferred: tuple[str, str] | None = None
        self._last_use = last_use
        self._bound: dict[str, None] = {}
        self._start = 0  # Of the open pipeline, in `lines`.

    def bind(self, *names: str) -> None:
        self._bound.update(dict.fromkeys(names))

    def keep_only(self, *names: str) -> None:
        self._bound = {name: None for name in names if name not in self.arguments}

    def visible(self) -> set[str]:
        return {*self.arguments, *self._bound}

    def is_older(self, one: str, other: str) -> bool:
        order = [*self.arguments, *self._bound]
        return order.index(one) < order.index(other)

    def live(self, *, here: bool = False) -> list[str]:
        """The Python variables that later operators need; with `here`, that this one does too."""
        last = self.position - here
        self._bound = {name: None for name in self._bound if self._last_use.get(name, -1) > last}
        return list(map(self.source.variable, self._bound))

    def emit(self, text: str, indent: int = 0) -> None:
        self.lines.append(Line(self.depth + indent, text, self.offset))

    def defer(self, name: str, text: str) -> None:
        """Put off the line that sets a variable until `settle`."""
        self.deferred = name, text

    def settle(self) -> None:
        """Write that line, unless nothing from here on reads the variable."""
        if self.deferred:
            (name, text), self.deferred = self.deferred, None
            if self._last_use.get(name, -1) >= self.position:
                self.emit(text)

    def before_pipeline(self, text: str) -> None:
        self.lines.insert(self._start, Line(0, text, self.offset))

    def loop(self, target: str, items: str) -> None:
        self.emit(f"for {target} in {self.source.bound('context.paced')}({items}):")
        self.depth += 1

    def require(self, condition: str) -> None:
        if not self.depth:
            self.loop("_", "(0,)")
        self.emit(f"if not {condition}: continue")

    def end_pipeline(self) -> None:
        self.depth, self._start = 0, len(self.lines)

    def as_generator(self, row: str) -> str:
        """End the pipeline by making it a generator of such rows. Returns a call of it."""
        self.emit(f"yield {row}")
        name = self.source.temporary("stage")
        inner = [line._replace(depth=line.depth + 1) for line in self.lines[self._start :]]
        self.lines[self._start :] = [Line(0, f"def {name}():", self.offset), *inner]
        self.end_pipeline()
        return f"{name}()"

    def materialise(self) -> str:
        """End the pipeline by putting its rows in a list. Returns its name."""
        held, row = self.source.temporary("held"), row_of(self.live())
        self.before_pipeline(f"{held} = []")
        self.emit(f"{held}.append({row})")
        self.end_pipeline()
        return held

    def make_room(self) -> None:
        if self.depth >= _DEEPEST:
            self.settle()
            row = row_of(self.live(here=True))
            self.loop(row, self.as_generator(row))
