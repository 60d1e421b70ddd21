"""Tells a dialect by the things that only it would write. The names are sqlglot's."""

from __future__ import annotations

import re

DIALECTS = ("postgres", "mysql", "tsql", "oracle", "sqlite")
_SAMPLE = 100_000
_SIGNS = {
    "postgres": r"::[a-z\"]|\$\w*\$\s|\b(?:(?:big)?serial\s+(?:primary|not)|plpgsql|jsonb|bytea"
    r"|timestamptz|pg_catalog|owner\s+to|create\s+extension|from\s+stdin|table\s+only)\b|^\\c",
    "mysql": r"`\w+`|/\*!\d|^delimiter\s|^#\s|\bengine\s*=|\b(?:auto_increment|unsigned\s+not"
    r"|on\s+duplicate\s+key|longtext|mediumtext)\b",
    "tsql": r"^\s*go\s*$|\[\w+\]\.\[|\bidentity\s*\(\d|\(max\)|\b(?:dbo\.|declare\s+@)"
    r"|\b(?:(?:non)?clustered|nocount|nolock|uniqueidentifier|datetime2|create\s+proc)\b",
    "oracle": r"^/\s*$|\bnumber\s*\(|%rowtype|:new\.|^(?:rem|prompt|spool)\s"
    r"|\b(?:n?varchar2|sysdate|pctfree|nocache|package\s+body|from\s+dual)\b",
    "sqlite": r"\b(?:autoincrement|without\s+rowid|sqlite_\w+|virtual\s+table)\b|^pragma\s",
}
_PATTERNS = {name: re.compile(signs, re.MULTILINE) for name, signs in _SIGNS.items()}
_INERT = re.compile(r"--[^\n]*|/\*(?!!).*?(?:\*/|\Z)|'[^'\n]*'", re.DOTALL)
_HEADERS = {"-- postgresql database dump": "postgres", "-- mysql dump": "mysql"}


def detect(text: str) -> str:
    """Empty for SQL that could be anyone's."""
    sample = text[:_SAMPLE].lower()
    for header, dialect in _HEADERS.items():
        if header in sample[:300]:
            return dialect
    sample = _INERT.sub(" ", sample)
    scores = {name: len(set(pattern.findall(sample))) for name, pattern in _PATTERNS.items()}
    # SQLite takes the others' quotes, so a word of its own counts for more than any number of them.
    if scores["sqlite"]:
        return "sqlite"
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ""
