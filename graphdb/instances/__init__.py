"""A project's instances, read and written under the ontology's rules."""
