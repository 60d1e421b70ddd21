"""Measures the Python analyzer's calls against a trace of a package's own tests."""
