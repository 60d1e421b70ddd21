"""Checking that a database holds together, and rebuilding what is derived."""

from graphdb.integrity.report import Finding, Report

__all__ = ["Finding", "Report"]
