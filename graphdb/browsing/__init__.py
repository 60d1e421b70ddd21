"""Bounded, read-only views of one project, which the services and `ask` share."""
