"""What can be known of a query without a database: its faults, and its tree in normal form."""

from graphdb.query.checks.statement import Checked, check

__all__ = ["Checked", "check"]
