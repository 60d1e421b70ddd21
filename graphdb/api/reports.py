"""What an import and an export say when they are done."""

from __future__ import annotations

from msgspec import Struct


class ImportReport(Struct, frozen=True):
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


class ExportReport(Struct, frozen=True):
    """How many nodes and relationships were written. `notes` say what the format couldn't hold."""

    nodes: int
    relationships: int
    notes: list[str]
