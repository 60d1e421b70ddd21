"""Running the statements that are not queries: those on the ontology, projects and constraints."""

from graphdb.api.commands.dispatch import listing, needs_project, run

__all__ = ["listing", "needs_project", "run"]
