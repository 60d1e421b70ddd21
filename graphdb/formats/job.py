"""An import under way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from graphdb.instances.writer import GraphWriter

# It is told how much is done and how much there is: bytes for files, and otherwise rows.
Progress = Callable[[int, int], None]


@dataclass(slots=True)
class Job:
    """One statement's writer. If the loader raises, all that it wrote is rolled back."""

    writer: GraphWriter
    progress: Progress
    notes: list[str] = field(default_factory=list)
