"""What every answer starts from: one view of the graph, a repository, and how much to trust."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from graphdb import Environment, Project, Result, Snapshot
from graphdb.code.collecting import without_collection
from graphdb.code.facts import CONFIDENCES
from graphdb.errors import NotFoundError, ValidationError, did_you_mean

_SLOTTED = "CYPHER runtime=slotted "


class Scope(NamedTuple):
    db: Project
    repositories: list[str]  # All that there are.
    repository: str | None
    confidences: list[str]

    def query(self, text: str, **parameters: Any) -> Result:
        """For what lies around a starting point. It never stops to build a whole graph's arrays."""
        return self.survey(_SLOTTED + text, **parameters)

    def survey(self, text: str, **parameters: Any) -> Result:
        """For what reads much of the graph."""
        narrowing = {"repository": self.repository, "confidences": self.confidences, "path": None}
        return self.db.query(text, narrowing | parameters)

    def only(self, repository: str | None) -> Scope:
        """The only repository needs no test for being in it."""
        return self._replace(repository=repository if len(self.repositories) > 1 else None)


@contextmanager
def reading(
    db: Project | Environment, repository: str | None, min_confidence: str
) -> Iterator[Scope]:
    db = db.project(create=False) if isinstance(db, Environment) else db
    if not isinstance(db, Project):
        raise ValidationError(f"expected a project or an environment, got {db!r:.60}")
    confidences = at_least(min_confidence)
    with (
        without_collection(),
        nullcontext(db) if isinstance(db, Snapshot) else db.snapshot() as view,
    ):
        rows = view.query(f"{_SLOTTED}MATCH (r:Repository) RETURN r.name ORDER BY r.name")
        names = [name for (name,) in rows]
        if not names:
            raise NotFoundError(
                f"project {db.name!r} holds no code; add some with `graphdb code index`"
            )
        if repository is not None and repository not in names:
            raise NotFoundError(
                f"there is no repository {repository!r:.80}; "
                f"the project has {', '.join(map(repr, names))}"
            )
        yield Scope(view, names, None, confidences).only(repository)


def at_least(confidence: str) -> list[str]:
    """The confidences from the most trusted down to this one."""
    if confidence not in CONFIDENCES:
        hint = did_you_mean(str(confidence), CONFIDENCES)
        raise ValidationError(
            f"min_confidence must be one of {', '.join(CONFIDENCES)}, not {confidence!r:.60}{hint}"
        )
    return list(CONFIDENCES[: CONFIDENCES.index(confidence) + 1])
