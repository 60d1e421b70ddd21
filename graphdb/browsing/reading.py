"""How the views reach a project, and the checks of what their callers give."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from graphdb import Project, Snapshot
from graphdb.errors import ValidationError
from graphdb.instances.graph import Graph
from graphdb.values.types import brief


def frozen(db: Project) -> AbstractContextManager[Project]:
    """A snapshot, for an answer that takes several calls."""
    return nullcontext(db) if isinstance(_checked(db), Snapshot) else db.snapshot()


def reading(db: Project) -> AbstractContextManager[Graph]:
    """The API copies whole lists, so pages and samples are read below it."""
    return _checked(db)._reading()


def is_bookkeeping(name: str) -> bool:
    return name.startswith("_")


def check_count(name: str, value: object, most: int, least: int = 1) -> None:
    if type(value) is not int or not least <= value <= most:
        raise ValidationError(
            f"{name} must be an integer from {least} to {most:,}, not {brief(value)}"
        )


def _checked(db: Project) -> Project:
    if not isinstance(db, Project):
        raise ValidationError(f"expected a project or a snapshot, got {brief(db)}")
    return db
