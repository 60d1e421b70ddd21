"""Keeping the graph of a repository up to date: by the clock, and as its files change."""
