"""Answers from the code graph: the built-in questions, and the impact of a change."""
