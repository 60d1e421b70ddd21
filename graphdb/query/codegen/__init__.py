"""From a plan to a Python function of nested loops."""
