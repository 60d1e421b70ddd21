"""Checking that a database agrees with itself, and rebuilding what is derived."""
