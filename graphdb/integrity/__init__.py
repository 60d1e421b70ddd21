"""Checking that a database agrees with itself, and rebuilding what is derived."""

from graphdb.integrity.report import Finding, Report

__all__ = ["Finding", "Report"]
