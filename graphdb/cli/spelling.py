"""How the command line spells values."""

from graphdb.values.spelling import as_json, as_text

__all__ = ["as_json", "as_text"]
