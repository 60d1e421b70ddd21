"""The values that a database holds, and references to its nodes."""
