"""The `graphdb` command: a thin layer over the public API."""

from graphdb.cli.program import main

__all__ = ["main"]
