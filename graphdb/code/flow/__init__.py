"""Statements of Python functions: control flow, control and data dependence, and slices."""
