"""From a checked query to the operators that answer it at the least estimated cost."""
