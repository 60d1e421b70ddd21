"""Ranking instances by their text or their vectors. Only `indexes` does without NumPy."""
