"""Formats that hold a whole graph: its nodes and its relationships."""
