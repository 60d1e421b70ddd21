"""Sketches what a file does that an ORM may give meaning to, for the analyzer of SQL."""
