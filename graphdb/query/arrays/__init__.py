"""The operators that work on a batch of rows at a time, in NumPy."""
