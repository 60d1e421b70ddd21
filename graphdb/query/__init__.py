"""openCypher: text -> `syntax` -> `checks` -> `planning` -> `codegen` and `arrays`."""

from graphdb.query.parsed import ParsedQuery, parse_query
from graphdb.query.results import Result, Row, Stream

__all__ = ["ParsedQuery", "Result", "Row", "Stream", "parse_query"]
