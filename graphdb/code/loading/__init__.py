"""Facts that another tool supplies, as JSON lines."""
