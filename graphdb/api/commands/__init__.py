"""Running the statements that are not queries: those on the ontology, projects and constraints."""

from graphdb.api.commands.dispatch import needs_project, run

__all__ = ["needs_project", "run"]
