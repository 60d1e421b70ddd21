"""A repository remembers whether its statements are indexed, in `has_statements`."""

from __future__ import annotations

from graphdb import Project
from graphdb.code import stored
from graphdb.code.facts import REPOSITORY, Entity, Facts
from graphdb.code.ledger import Ledger
from graphdb.code.stored import Numbers


def remembered(db: Project, repository: str) -> bool:
    nodes = stored.nodes_by_key(db, [Numbers(repository)[REPOSITORY]]).values()
    return any(node.values.get("has_statements") is True for node in nodes)


def remember(ledger: Ledger, repository: str, is_on: bool) -> None:
    """It is a fact of no file, so the run writes it as it does any other value."""
    entity = Entity(REPOSITORY, "Repository", repository, repository, "", {"has_statements": True})
    ledger.put("", "flow", Facts([entity]) if is_on else None)
