"""Markdown documents: requirements with the code that implements them, and documented domains."""
