"""The environment: the scaffold, attributes, classes and projects, and how they change."""
