"""The interactive shell, and scripts piped to it."""
