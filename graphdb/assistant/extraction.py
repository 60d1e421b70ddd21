"""Finding the query in a model's reply, which may wrap it in Markdown and talk around it."""

from __future__ import annotations

import re

from graphdb import GraphDBError, parse_query

# Writes are found too, so that they are refused by name and never cut down to their reading part.
_FIRST = "MATCH|OPTIONAL MATCH|WITH|UNWIND|CALL|RETURN|SHOW|CREATE|MERGE|LOAD CSV|DROP|ALTER"
_LATER = f"{_FIRST}|WHERE|AND|OR|ORDER BY|SKIP|LIMIT|UNION|SET|REMOVE|DELETE|DETACH|FOREACH|YIELD"
_START = re.compile(rf"\b(?:{_FIRST})\b|(?i:\b(?:optional )?match ?(?:\w+ ?= ?\w*)?\()")
_CONTINUES = re.compile(rf"(?i:{_LATER}|GROUP BY|HAVING)\b")
_FENCED = re.compile(r"```(?:[\w-]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_STATEMENT = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//.*|[^;])*+""")
_LONGEST = 20_000
_MOST_TRIED = 40


def query_in(reply: str) -> str | None:
    """The first statement. If none parses, the likeliest text, for the error that it gives."""
    reply = reply[:_LONGEST]
    for text in (*_FENCED.findall(reply), reply):
        if start := _START.search(text):
            rest = text[start.start() :]
            if text[: start.start()].endswith("`"):
                line = rest.partition("\n")[0]
                rest = line.rpartition("`")[0] or rest
            statement = _STATEMENT.match(rest)
            assert statement is not None
            return _without_prose(statement[0].strip())
    return None


def _without_prose(text: str) -> str:
    """A line that may be Cypher is never dropped: without it the query would mean another thing."""
    lines = text.split("\n")
    ends = [at for at, line in enumerate(lines) if at and _is_prose(line, lines[at - 1])]
    candidates = ["\n".join(lines[:end]).strip() for end in (len(lines), *ends[:_MOST_TRIED])]
    return next(filter(_parses, candidates), candidates[min(1, len(ends))])


def _is_prose(line: str, before: str) -> bool:
    if not before.strip() and re.match(r"[-*#>]+ ?\w|[A-Z][a-z]+ [a-z]+ [a-z]+", line):
        return True
    return bool(re.match(r"[A-Z][a-z]*\b[:,]?(?: |$)", line)) and not _CONTINUES.match(line)


def _parses(text: str) -> bool:
    try:
        parse_query(text)
    except GraphDBError:
        return False
    return True
