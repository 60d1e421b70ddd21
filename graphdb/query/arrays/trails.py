"""A short walk of variable length, as one expansion for each of its steps."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from graphdb.query.arrays.expansion import Expansion
from graphdb.query.arrays.run import Run
from graphdb.query.arrays.vectors import Frame
from graphdb.query.planning import operators as op


class Trails(Struct):
    """Gives the end of each trail. A step carries the pairs so far, so that none is used twice."""

    walk: op.Trails
    steps: list[Expansion]
    keep: set[str]

    @classmethod
    def unrolled(cls, walk: op.Trails, keep: set[str]) -> Trails:
        most, steps, here = walk.length[1] or 0, [], walk.source
        pairs: tuple[str, ...] = ()
        for number in range(1, most + 1):
            pair, there = f"#pair{number}", f"#node{number}"
            step = op.Expand(here, pair, there, walk.route, walk.pattern, distinct_from=pairs)
            pairs, here = (*pairs, pair), there
            carried = {*keep, there, *(pairs if number < most else ())}
            steps.append(Expansion(step, carried))
        return cls(walk, steps, keep)

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        return self._from(run, frame, self.walk.source, 0)

    def _from(self, run: Run, frame: Frame, end: str, length: int) -> Iterator[Frame]:
        if length >= self.walk.length[0]:
            result = frame.only(self.keep)
            result.columns[self.walk.target] = frame.columns[end]
            yield result
        for step in self.steps[length : length + 1]:
            for longer in step(run, frame):
                if longer.size:
                    yield from self._from(run, longer, step.step.target, length + 1)
