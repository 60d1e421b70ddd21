"""Measures how well requirements that name no code are mapped to the code of real packages."""
