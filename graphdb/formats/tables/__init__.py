"""Plain tables, whose rows become instances, classes or relationships."""
