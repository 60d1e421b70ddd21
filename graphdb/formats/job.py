"""An import under way, and what it reports when it is done."""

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


@dataclass(frozen=True, slots=True)
class ImportReport:
    """What an import did, or in a dry run would do.

    `stats` has the counts of `Result.stats`, and `nodes_updated` and `relationships_updated`.
    `classes`, `attributes` and `relationships` are the names that it added to the ontology.
    `notes` say what it left out, and what it assumed.
    """

    stats: dict[str, int]
    classes: list[str]
    attributes: list[str]
    relationships: list[str]
    notes: list[str]
    dry_run: bool
